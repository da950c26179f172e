//! Theorem 3.1: how the error of kernel ridge regression falls, and how its law narrows.

use std::sync::Arc;

use spherical_kernels::ndarray::{self, Array1, stack};
use spherical_kernels::prelude::*;

use super::{Regression, choices};
use crate::common::Result;
use crate::figure::{Axis, Effort, Figure, LOOKS, Line, Marker, Panel, Sample, Series, colour};

/// The height of the line that shows the theorem's slope. The paper gives no constant.
const GUIDE: f64 = 0.6;

pub fn against_size(effort: Effort) -> Result<Figure> {
    let panels = [
        ("*r* = 1.5: exponent 3/5", 1.5, effort.grid(&[3, 4, 5, 6, 8, 10], &[3, 4, 7])),
        ("*r* = 2: exponent 2/3", 2.0, effort.grid(&[3, 4, 5, 6, 7], &[3, 4, 5])),
    ];
    let mut figure = Figure {
        columns: 2,
        shared_range: true,
        series: vec![
            Series::new("*λ* = 0", LOOKS[0]),
            Series::new("largest *λ*", (colour::ORANGE, Marker::Diamond)),
            Series::new("*λ* = 0, no noise", LOOKS[2]),
            Series::curve("slope −2*r* / (2*r* + 2)", colour::BLACK, Line::Dashed),
        ],
        trials: effort.trials(20),
        choices: choices(),
        ..Figure::default()
    };
    figure.choices.push("The largest lambda is m^(-2r/(2r + 2)) / M^2.".into());
    for (panel, (title, smoothness, frequencies)) in panels.into_iter().enumerate() {
        figure.panels.push(Panel::errors(title, "sample size *m*"));
        let problem = Arc::new(Regression::new(smoothness)?);
        for frequency in frequencies {
            let (problem, m) = (Arc::clone(&problem), problem.size(frequency));
            let (rate, kernel) = problem.rules(m)?;
            let ridge = Ridge::new(kernel.clone(), rate.ridge_lambda(problem.bound)?);
            let least_squares = MinNorm::new(kernel);
            let at = move |series, y| Sample { panel, series, x: m as f64, y };
            figure.exact.push(at(3, GUIDE * rate.epsilon()));
            figure.simulate(format!("rate {m}"), move |rng| {
                let data = problem.draw(m, rng)?;
                let both = stack![ndarray::Axis(1), data.noisy, data.clean];
                let plain = problem.errors(&least_squares.fit(&data.sites, &both)?)?;
                let ridged = problem.errors(&ridge.fit(&data.sites, &data.noisy)?)?;
                Ok(vec![at(0, plain[0]), at(1, ridged[0]), at(2, plain[1])])
            });
        }
    }
    Ok(figure)
}

pub fn transition(effort: Effort) -> Result<Figure> {
    let panel =
        |title: &str, x| Panel { title: title.into(), x, y: Axis::linear("P(test MSE > *ε*)") };
    let mut figure = Figure {
        panels: vec![
            panel("*r* = 2", Axis::log("accuracy *ε*")),
            panel("the same, scaled by the rate", Axis::linear("*ε* / rate at *m*")),
        ],
        columns: 2,
        trials: effort.trials(200),
        choices: choices(),
        ..Figure::default()
    };
    figure.choices.push("Fits have the largest lambda of Theorem 3.1.".into());
    let problem = Arc::new(Regression::new(2.0)?);
    for (series, (frequency, (colour, _))) in [3, 4, 5].into_iter().zip(LOOKS).enumerate() {
        let (problem, m) = (Arc::clone(&problem), problem.size(frequency));
        figure.series.push(Series::curve(format!("*m* = {m}"), colour, Line::Solid));
        let (rate, kernel) = problem.rules(m)?;
        let ridge = Ridge::new(kernel, rate.ridge_lambda(problem.bound)?);
        figure.simulate(format!("transition {m}"), move |rng| {
            let data = problem.draw(m, rng)?;
            let error = problem.errors(&ridge.fit(&data.sites, &data.noisy)?)?[0];
            let outcomes = |multiple: f64| {
                let accuracy = multiple * rate.epsilon();
                let y = f64::from(error > accuracy);
                [(0, accuracy), (1, multiple)].map(|(panel, x)| Sample { panel, series, x, y })
            };
            let multiples = Array1::range(30.0, 91.0, 1.0) / 200.0;
            Ok(multiples.into_iter().flat_map(outcomes).collect())
        });
    }
    Ok(figure)
}
