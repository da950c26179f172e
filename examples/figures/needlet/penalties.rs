//! Theorem 4.1: what the exponent of the penalty changes.

use std::sync::Arc;

use spherical_kernels::prelude::*;

use super::{Regression, choices};
use crate::common::Result;
use crate::figure::{Axis, Effort, Figure, LOOKS, Line, Marker, Panel, Sample, Series, colour};

const EXPONENTS: [f64; 4] = [0.5, 1.0, 1.5, 2.0];

pub fn figure(effort: Effort) -> Result<Figure> {
    let problem = Arc::new(Regression::new(2.0)?);
    let m = problem.size(effort.pick(4, 3));
    let (rate, kernel) = problem.rules(m)?;
    let shares = effort.pick(&[1.0, 0.3, 0.1, 0.03, 0.01, 0.003, 0.001][..], &[1.0, 0.003]);
    let x = "*λ* / the largest that Theorem 4.1 allows";
    let sparsity = Panel { y: Axis::log("non-zero coefficients"), ..Panel::errors("sparsity", x) };
    let mut figure = Figure {
        panels: vec![Panel::errors(format!("error, *r* = 2, *m* = {m}"), x), sparsity],
        columns: 2,
        trials: effort.trials(5),
        choices: choices(),
        ..Figure::default()
    };
    figure.choices.push("The largest lambda is m^(q - 1) m^(-2r/(2r + 2)).".into());
    let looks = LOOKS.into_iter().chain([(colour::PURPLE, Marker::Diamond)]);
    for (series, (q, look)) in EXPONENTS.into_iter().zip(looks).enumerate() {
        figure.series.push(Series::new(format!("*q* = {q}"), look));
        let (problem, largest) = (Arc::clone(&problem), rate.lq_lambda(q)?);
        let lambdas: Vec<f64> = shares.iter().map(|share| share * largest).collect();
        let bridge = Bridge::new(kernel.clone(), largest, q);
        figure.simulate("penalties", move |rng| {
            let (data, mut samples) = (problem.draw(m, rng)?, Vec::new());
            for (&x, model) in shares.iter().zip(bridge.path(&data.sites, &data.noisy, &lambdas)?) {
                let kept = model.coefficients().iter().filter(|&&a| a != 0.0).count();
                samples.push(Sample { panel: 0, series, x, y: problem.errors(&model)?[0] });
                samples.push(Sample { panel: 1, series, x, y: kept as f64 });
            }
            Ok(samples)
        });
    }
    figure.series.push(Series::curve("least squares", colour::BLACK, Line::Dashed));
    let least_squares = MinNorm::new(kernel);
    figure.simulate("penalties", move |rng| {
        let data = problem.draw(m, rng)?;
        let y = problem.errors(&least_squares.fit(&data.sites, &data.noisy)?)?[0];
        Ok(shares.iter().map(|&x| Sample { panel: 0, series: EXPONENTS.len(), x, y }).collect())
    });
    Ok(figure)
}
