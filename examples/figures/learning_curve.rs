//! Learning curves predicted from spectra, beside simulated ones.

use std::sync::Arc;

use spherical_kernels::prelude::*;

use crate::common::Result;
use crate::figure::{Effort, Figure, LOOKS, Line, Panel, Sample, Series};
use crate::ntk::Type;
use crate::simulation::{Data, test_set};

/// The degree at which the kernels' spectra are cut.
const DEGREE: usize = 100;

pub fn figure(effort: Effort) -> Result<Figure> {
    let sphere = Sphere::in_ambient(15)?;
    let (two, three) = (TwoLayer::new(sphere), ThreeLayer::new(sphere));
    let kernels: [(&str, Arc<dyn Zonal>); 3] = [
        ("3 layers", Arc::new(three)),
        ("2 layers", Arc::new(two)),
        ("2 layers, balanced bias", Arc::new(two.with_bias(Bias::BALANCED))),
    ];
    let panels = [
        ("*σ*² = 0, *λ* = 0", 0.0, 0.0),
        ("*σ*² = 0.01, *λ* = 0", 0.01, 0.0),
        ("*σ*² = 0.01, *λ* = 10⁻⁴", 0.01, 1e-4),
    ];
    let (tests, test_choice) = test_set(effort);
    let mut figure = Figure {
        panels: panels.map(|(title, ..)| Panel::errors(title, "sample size *n*")).into(),
        columns: 3,
        shared_range: true,
        trials: effort.trials(10),
        choices: vec![
            "The target is t^2 + t^3 in the first coordinate t, with d = 15.".into(),
            format!("Predictions use spectra up to degree {DEGREE}."),
            test_choice,
        ],
        ..Figure::default()
    };
    let sizes = effort.grid(&[20, 50, 100, 200, 500, 1000, 2000], &[20, 100, 500]);
    // Predictions are cheap, so they also fill the steps between the simulated sizes.
    let between = |pair: &[usize]| [0, 1, 2].map(|step| pair[0] + (pair[1] - pair[0]) * step / 3);
    let fine: Vec<_> = sizes.windows(2).flat_map(between).chain(sizes.last().copied()).collect();
    for ((name, kernel), look) in kernels.into_iter().zip(LOOKS) {
        let (predicted, simulated) = (figure.series.len(), figure.series.len() + 1);
        figure.series.extend([
            Series::curve(format!("{name}: predicted"), look.0, Line::Solid),
            Series { line: None, ..Series::new(format!("{name}: simulated"), look) },
        ]);
        let spectrum = kernel.spectrum(DEGREE)?;
        for (panel, (_, variance, lambda)) in panels.into_iter().enumerate() {
            let target = Type::C.target(sphere, variance)?;
            let curve = LearningCurve::new(&spectrum, &target.powers(sphere)?)?
                .lambda(lambda)
                .noise_variance(variance);
            for &n in &fine {
                let y = curve.test_error(n)?;
                figure.exact.push(Sample { panel, series: predicted, x: n as f64, y });
            }
            for &n in &sizes {
                let (ridge, targets) = (Ridge::new(kernel.clone(), lambda), [target.clone()]);
                figure.simulate("learning curve", move |rng| {
                    let data = Data::draw(sphere, &targets, [n, tests], rng)?;
                    let y = data.errors(&ridge.fit(&data.train.points, &data.train.values)?)?[0];
                    Ok(vec![Sample { panel, series: simulated, x: n as f64, y }])
                });
            }
        }
    }
    Ok(figure)
}
