//! What simulations share: targets, drawn data and test errors.

use rand_distr::StandardNormal;
use spherical_kernels::ndarray::{Array1, Array2};
use spherical_kernels::prelude::*;
use spherical_kernels::rand::{Rng, RngExt};

use crate::common::Result;
use crate::figure::Effort;

/// Points, with a column of values for each output.
pub struct Labelled {
    pub points: Points,
    pub values: Array2<f64>,
}

/// A polynomial in the first coordinate, and the variance of the noise on its training labels.
#[derive(Clone)]
pub struct Target {
    pub polynomial: Taylor,
    pub noise_variance: f64,
}

impl Target {
    /// The mean square of the part of each degree.
    pub fn powers(&self, sphere: Sphere) -> Result<Vec<f64>> {
        let series = self.polynomial.to_gegenbauer(sphere)?;
        let spectrum = Spectrum::from_masses(sphere, series.coefficients())?;
        Ok(spectrum.masses().iter().zip(spectrum.eigenvalues()).map(|(a, b)| a * b).collect())
    }
}

/// One trial's data. All targets share the points and, up to its scale, the noise.
pub struct Data {
    pub train: Labelled,
    test: Labelled,
}

impl Data {
    /// Draws `n` training points and `tests` test points uniformly.
    pub fn draw(
        sphere: Sphere,
        targets: &[Target],
        [n, tests]: [usize; 2],
        rng: &mut impl Rng,
    ) -> Result<Self> {
        let mut draw = |count| -> Result<_> {
            let points = sphere.sample(count, rng)?;
            let values = Array2::from_shape_fn((count, targets.len()), |(row, column)| {
                targets[column].polynomial.value(points.view()[[row, 0]])
            });
            Ok(Labelled { points, values })
        };
        let (mut train, test) = (draw(n)?, draw(tests)?);
        let scales: Array1<f64> = targets.iter().map(|t| t.noise_variance.sqrt()).collect();
        for mut row in train.values.rows_mut() {
            row.scaled_add(rng.sample(StandardNormal), &scales);
        }
        Ok(Self { train, test })
    }

    /// Each target's test error under the min-norm interpolant.
    pub fn interpolation_errors(&self, kernel: impl Kernel + 'static) -> Result<Vec<f64>> {
        self.errors(&MinNorm::new(kernel).fit(&self.train.points, &self.train.values)?)
    }

    /// Each target's mean squared error on the test points.
    pub fn errors(&self, model: &Model) -> Result<Vec<f64>> {
        let count = self.test.points.len();
        self.test.errors(model, &Array1::from_elem(count, 1.0 / count as f64))
    }
}

impl Labelled {
    /// Each output's squared errors, summed with the `weights` of the points.
    pub fn errors(&self, model: &Model, weights: &Array1<f64>) -> Result<Vec<f64>> {
        let squares = (model.predict_many(&self.points)? - &self.values).pow2();
        Ok(weights.dot(&squares).to_vec())
    }
}

/// The number of test points for [`Data`], and the sentence that records it.
pub fn test_set(effort: Effort) -> (usize, String) {
    let count = effort.pick(4000, 1000);
    (count, format!("Each trial is tested on {count} new uniform points, without noise."))
}
