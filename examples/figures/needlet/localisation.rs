//! Lemma 2.1: the needlet kernel's peak and tails.

use std::f64::consts::PI;

use spherical_kernels::prelude::*;

use crate::common::Result;
use crate::figure::{Axis, Effort, Figure, LOOKS, Line, Panel, Sample, Series, colour};

/// The steps for each unit of `nθ`, which is about a third of a ripple.
const STEPS: usize = 10;

/// The first panel ends at this `nθ`.
const PEAK: f64 = 10.0;

pub fn figure(_: Effort) -> Result<Figure> {
    let mut figure = Figure {
        panels: vec![
            Panel {
                title: "the peak".into(),
                x: Axis::linear("*nθ*"),
                y: Axis::linear("*K*(cos *θ*) / *n*²"),
            },
            Panel {
                title: "the tails".into(),
                x: Axis::log("1 + *nθ*"),
                y: Axis::log("largest |*K*| / *n*² beyond *θ*"),
            },
        ],
        columns: 2,
        choices: vec!["The sphere is S^2. The sharp window is 1 up to degree 2n - 1.".into()],
        ..Figure::default()
    };
    for (n, (colour, _)) in [4, 16, 64].into_iter().zip(LOOKS) {
        let series = Series::curve(format!("*n* = {n}"), colour, Line::Solid);
        add(&mut figure, series, &Needlet::new(Sphere::S2, n)?)?;
    }
    let sharp = Needlet::with_window(Sphere::S2, 64, |s| f64::from(s < 2.0))?;
    add(&mut figure, Series::curve("*n* = 64, sharp window", colour::BLACK, Line::Dashed), &sharp)?;
    Ok(figure)
}

fn add(figure: &mut Figure, look: Series, kernel: &Needlet) -> Result<()> {
    let (series, n) = (figure.series.len(), kernel.frequency() as f64);
    figure.series.push(look);
    let mut envelope = 0.0;
    for step in (0..=(PI * n * STEPS as f64) as usize).rev() {
        let x = step as f64 / STEPS as f64;
        let y = kernel.at_angle(x / n)? / (n * n);
        envelope = y.abs().max(envelope);
        if x <= PEAK {
            figure.exact.push(Sample { panel: 0, series, x, y });
        }
        if x <= PEAK || step.is_multiple_of(STEPS) {
            figure.exact.push(Sample { panel: 1, series, x: 1.0 + x, y: envelope });
        }
    }
    Ok(())
}
