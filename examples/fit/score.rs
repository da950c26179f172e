//! How well a model predicts the rows that were held out.

use spherical_kernels::prelude::*;

use crate::common::Result;
use crate::common::columns::{Data, Targets};
use crate::common::predictions::deviations;

/// Half the width of a normal distribution's 90% interval, in standard deviations.
const HALF_WIDTH_90: f64 = 1.644_853_626_951_472;

/// Each row counts once, whatever its weight.
pub struct Score {
    pub rows: usize,
    pub measure: Measure,
}

pub enum Measure {
    /// The root mean square error, and on request the share of rows within their 90% intervals.
    Error { rmse: f64, coverage: Option<f64> },
    /// The rows that get the right label.
    Correct(usize),
}

impl Score {
    pub fn new(model: &Model, test: &Data, intervals: bool) -> Result<Self> {
        let (rows, points) = (test.rows.len(), &test.points);
        let measure = match &test.targets {
            Targets::Labels(labels) => {
                let guesses = Classifier::from_model(model.clone())?.predict(points)?;
                Measure::Correct(guesses.iter().zip(labels).filter(|(a, b)| a == b).count())
            }
            Targets::Numbers(targets) => {
                let errors = model.predict(points)? - spherical_kernels::ndarray::aview1(targets);
                let root = (rows as f64).sqrt();
                let deviations = intervals.then(|| deviations(model, points)).transpose()?;
                let coverage = deviations.map(|deviations| {
                    let pairs = errors.iter().zip(deviations);
                    let inside = pairs.filter(|(error, size)| error.abs() <= HALF_WIDTH_90 * size);
                    inside.count() as f64 / rows as f64
                });
                let rmse = errors.fold(0.0, |norm, error| (error / root).hypot(norm));
                Measure::Error { rmse, coverage }
            }
        };
        Ok(Self { rows, measure })
    }
}
