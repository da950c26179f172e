//! Figures 2 and 8: three layers without bias, on noisy labels of type C in ℝ³.

use spherical_kernels::prelude::*;
use spherical_kernels::rand::rngs::ChaCha8Rng;

use super::{GRID, SINGULAR, Type};
use crate::common::Result;
use crate::figure::{Average, Effort, Figure, LOOKS, Line, Panel, Sample, Series, colour};
use crate::simulation::{Data, test_set};

/// The widths of a network, where `None` is infinite.
type Widths = (Option<usize>, Option<usize>);

/// Figure 2.
pub fn against_widths(effort: Effort) -> Result<Figure> {
    const VARIANCES: &[f64] = &[0.04, 0.01, 0.0];
    type Network = fn(usize) -> Widths;
    let panels: [(_, _, Network); 4] = [
        ("*p*₁ = *p*₂", "width *p*₁ = *p*₂", |p| (Some(p), Some(p))),
        ("*p*₂ = 200", "first width *p*₁", |p| (Some(p), Some(200))),
        ("*p*₂ = ∞", "first width *p*₁", |p| (Some(p), None)),
        ("*p*₁ = 200", "second width *p*₂", |p| (Some(200), Some(p))),
    ];
    let (mut figure, tests) = frame(effort, VARIANCES);
    figure.average = Average::Median;
    figure.series[1].has_boxes = true;
    figure.choices.extend([
        "The prose confuses panels (b) and (c): we take p2 = 200 in (b) and infinite in (c)."
            .into(),
        "Whiskers reach the furthest trial within 1.5 interquartile ranges of the box.".into(),
    ]);
    for (panel, (title, axis, network)) in panels.into_iter().enumerate() {
        figure.panels.push(Panel::errors(title, axis));
        for p in effort.grid(&[20, 50, 100, 200, 500, 1000], &[20, 50, 200, 1000]) {
            figure.simulate("noise", move |rng| {
                Ok(samples(panel, p, errors(network(p), VARIANCES, [200, tests], rng)?))
            });
        }
    }
    Ok(figure)
}

/// Figure 8.
pub fn against_size(effort: Effort) -> Result<Figure> {
    const VARIANCES: &[f64] = &[0.01, 0.0];
    let panels =
        [("*p*₁ = 200, *p*₂ = 500", (Some(200), Some(500))), ("*p*₁ = *p*₂ = ∞", (None, None))];
    let (mut figure, tests) = frame(effort, VARIANCES);
    figure.series.push(Series::curve("noise effect", colour::BLACK, Line::Dashed));
    for (panel, (title, widths)) in panels.into_iter().enumerate() {
        figure.panels.push(Panel::errors(title, "sample size *n*"));
        for n in effort.grid(&[25, 50, 100, 200, 400, 800, 1600], &[50, 200, 800]) {
            figure.simulate("noise", move |rng| {
                let mut errors = errors(widths, VARIANCES, [n, tests], rng)?;
                errors.push(errors[0] - errors[1]);
                Ok(samples(panel, n, errors))
            });
        }
    }
    Ok(figure)
}

/// A figure with a series for each noise variance, and its number of test points.
fn frame(effort: Effort, variances: &[f64]) -> (Figure, usize) {
    let (tests, test_choice) = test_set(effort);
    let series = |(variance, look)| Series::new(format!("*σ*² = {variance}"), look);
    let shared = "In a trial, the curves share their points, weights and unscaled noise.";
    let figure = Figure {
        columns: 2,
        shared_range: true,
        series: variances.iter().zip(LOOKS).map(series).collect(),
        trials: effort.trials(20),
        choices: vec![test_choice, shared.into(), SINGULAR.into(), GRID.into()],
        ..Figure::default()
    };
    (figure, tests)
}

/// One trial's test error for each noise variance.
fn errors(
    widths: Widths,
    variances: &[f64],
    sizes: [usize; 2],
    rng: &mut ChaCha8Rng,
) -> Result<Vec<f64>> {
    let sphere = Sphere::S2;
    let targets: Result<Vec<_>> = variances.iter().map(|&v| Type::C.target(sphere, v)).collect();
    let data = Data::draw(sphere, &targets?, sizes, rng)?;
    match widths {
        (Some(p1), Some(p2)) => {
            data.interpolation_errors(ThreeLayerFeatures::sample(sphere, p1, p2, rng)?)
        }
        (Some(p1), None) => data.interpolation_errors(MixedFeatures::sample(sphere, p1, rng)?),
        (None, _) => data.interpolation_errors(ThreeLayer::new(sphere)),
    }
}

fn samples(panel: usize, x: usize, errors: Vec<f64>) -> Vec<Sample> {
    (0..).zip(errors).map(|(series, y)| Sample { panel, series, x: x as f64, y }).collect()
}
