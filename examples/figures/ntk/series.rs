//! Figures 9 and 10: two layers with the normal bias learn `Σ i^α tⁱ`, for `i` up to `k`, on the
//! circle.

use std::f64::consts::PI;
use std::sync::Arc;

use spherical_kernels::ndarray::{Array1, Array2};
use spherical_kernels::prelude::*;
use spherical_kernels::rand::rngs::ChaCha8Rng;

use super::GRID;
use crate::common::Result;
use crate::figure::{Effort, Figure, LOOKS, Panel, Sample, Series};
use crate::simulation::Labelled;

const EXPONENTS: [f64; 3] = [-3.5, -3.0, -1.1];

/// Figure 9.
pub fn against_size(effort: Effort) -> Result<Figure> {
    let (mut figure, targets) = frame(effort, vec![3, 100, 100_000])?;
    figure.columns = 3;
    figure.panels = EXPONENTS.map(|alpha| Panel::errors(named(alpha), "sample size *n*")).into();
    let series = |(k, look)| Series::new(format!("*k* = {k}"), look);
    figure.series = ["3", "10²", "10⁵"].into_iter().zip(LOOKS).map(series).collect();
    for n in effort.grid(&[10, 20, 50, 100, 200, 500, 1000], &[10, 50, 200]) {
        let targets = Arc::clone(&targets);
        figure.simulate("series", move |rng| {
            targets.trial(n, rng, |panel, series, y| Sample { panel, series, x: n as f64, y })
        });
    }
    Ok(figure)
}

/// Figure 10.
pub fn against_length(effort: Effort) -> Result<Figure> {
    let lengths = [3, 10, 30, 100, 300, 1000, 3000, 10_000, 30_000, 100_000];
    let (mut figure, targets) = frame(effort, effort.grid(&lengths, &[3, 100, 3000, 100_000]))?;
    figure.columns = 2;
    figure.choices.push("So are the four sample sizes.".into());
    let series = |(alpha, look)| Series::new(named(alpha), look);
    figure.series = EXPONENTS.into_iter().zip(LOOKS).map(series).collect();
    for (panel, n) in [50, 100, 200, 500].into_iter().enumerate() {
        figure.panels.push(Panel::errors(format!("*n* = {n}"), "number of terms *k*"));
        let targets = Arc::clone(&targets);
        figure.simulate("series", move |rng| {
            let x = |length: usize| targets.sums.lengths[length] as f64;
            targets.trial(n, rng, |series, length, y| Sample { panel, series, x: x(length), y })
        });
    }
    Ok(figure)
}

fn named(alpha: f64) -> String {
    format!("*α* = −{}", -alpha)
}

fn frame(effort: Effort, lengths: Vec<usize>) -> Result<(Figure, Arc<Targets>)> {
    let nodes = effort.pick(4000, 2000);
    let figure = Figure {
        shared_range: true,
        trials: effort.trials(10),
        choices: vec![
            "Targets have unit norm for the uniform probability measure.".into(),
            format!(
                "The test error is a midpoint rule in u with {nodes} nodes, at the angle \
                 pi u |u| from the target's spike."
            ),
            "In a trial, the curves share their points.".into(),
            GRID.into(),
        ],
        ..Figure::default()
    };
    Ok((figure, Arc::new(Targets::new(lengths, nodes)?)))
}

/// The series for each exponent, cut at each of several rising lengths.
struct Sums {
    lengths: Vec<usize>,
    /// `i^α` from `i = 1`.
    coefficients: Vec<[f64; 3]>,
}

impl Sums {
    /// A row for each point, in which the exponent varies fastest.
    fn at(&self, points: &Points) -> Result<Array2<f64>> {
        let mut values = Vec::new();
        for &t in points.view().column(1) {
            let (mut sums, mut power, mut terms) = ([0.0; 3], 1.0_f64, 0);
            for &length in &self.lengths {
                // Later terms are lost in rounding.
                while terms < length && power.abs() > 1e-18 {
                    power *= t;
                    sums.iter_mut()
                        .zip(self.coefficients[terms])
                        .for_each(|(s, c)| *s += c * power);
                    terms += 1;
                }
                values.extend(sums);
            }
        }
        Ok(Array2::from_shape_vec((points.len(), EXPONENTS.len() * self.lengths.len()), values)?)
    }
}

/// The sums, with a quadrature rule that crowds their spike.
struct Targets {
    sums: Sums,
    test: Labelled,
    weights: Array1<f64>,
    squared_norms: Array1<f64>,
}

impl Targets {
    fn new(lengths: Vec<usize>, nodes: usize) -> Result<Self> {
        let indices = 1..=lengths.last().copied().unwrap_or(0);
        let coefficients = indices.map(|i| EXPONENTS.map(|alpha| (i as f64).powf(alpha))).collect();
        let sums = Sums { lengths, coefficients };
        let u = Array1::from_shape_fn(nodes, |node| (2 * node + 1) as f64 / nodes as f64 - 1.0);
        let place = |u: f64| <[f64; 2]>::from((PI * u * u.abs()).sin_cos());
        let points = Points::new(&Array2::from(u.iter().map(|&u| place(u)).collect::<Vec<_>>()))?;
        let (values, weights) = (sums.at(&points)?, u.abs() * (2.0 / nodes as f64));
        let squared_norms = weights.dot(&values.pow2());
        Ok(Self { sums, test: Labelled { points, values }, weights, squared_norms })
    }

    /// Fits `n` points. `place` takes the indices of an exponent and a length, and the test error.
    fn trial(
        &self,
        n: usize,
        rng: &mut ChaCha8Rng,
        place: impl Fn(usize, usize, f64) -> Sample,
    ) -> Result<Vec<Sample>> {
        let points = Sphere::S1.sample(n, rng)?;
        let kernel = TwoLayer::new(Sphere::S1).with_bias(Bias::NORMAL);
        let model = MinNorm::new(kernel).fit(&points, &self.sums.at(&points)?)?;
        // The fit is linear, so scaling the error is scaling the target.
        let errors = Array1::from(self.test.errors(&model, &self.weights)?) / &self.squared_norms;
        let sample = |(index, y)| place(index % EXPONENTS.len(), index / EXPONENTS.len(), y);
        Ok(errors.into_iter().enumerate().map(sample).collect())
    }
}
