//! The rows that count in a fit, with their weights.

use std::borrow::Cow;

use ndarray::{Array2, Axis};

use crate::error::{Error, Result, count_in, same_length};
use crate::linalg::largest;
use crate::neighbours::Repeats;
use crate::sphere::Points;

/// A weight below this share of the largest counts as 0. The rest can be divided by.
const NEGLIGIBLE: f64 = 1e-60;

/// The rows of positive weight.
pub(super) struct Rows<'a> {
    pub points: Points,
    pub targets: Cow<'a, Array2<f64>>,
    /// Of mean 1, or `None` if all are 1.
    pub weights: Option<Vec<f64>>,
}

impl<'a> Rows<'a> {
    /// Checks the `weights`, which are one for each point.
    pub fn new(points: &Points, targets: &'a Array2<f64>, weights: Option<&[f64]>) -> Result<Self> {
        let mut rows =
            Self { points: points.clone(), targets: Cow::Borrowed(targets), weights: None };
        let Some(given) = weights else { return Ok(rows) };
        let (kept, most) = (Self::kept(given, points.len())?, largest(given));
        if kept.len() < points.len() {
            rows.points = points.select(&kept)?;
            let shape = (kept.len(), targets.len_of(Axis(1)));
            rows.targets = Cow::Owned(Array2::from_shape_fn(shape, |(i, k)| targets[[kept[i], k]]));
        }
        let shares = || kept.iter().map(|&row| given[row] / most);
        let mean = shares().sum::<f64>() / kept.len() as f64;
        rows.weights = Some(shares().map(|share| share / mean).collect());
        Ok(rows)
    }

    /// The rows that count, after a check of the `weights` of so many `rows`.
    pub fn kept(weights: &[f64], rows: usize) -> Result<Vec<usize>> {
        same_length("weights", rows, weights.len())?;
        for (row, &value) in weights.iter().enumerate() {
            if !value.is_finite() {
                return Err(Error::NotFinite { row, what: "weight", value });
            } else if value < 0.0 {
                return Err(Error::NegativeWeight { row, value });
            }
        }
        let most = largest(weights);
        let kept: Vec<usize> = (0..rows).filter(|&row| weights[row] / most > NEGLIGIBLE).collect();
        count_in("the number of positive weights", kept.len(), 1, usize::MAX)?;
        Ok(kept)
    }

    pub fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    /// The number of rows at each distinct site, whatever their weights.
    pub fn counts(&self) -> Vec<f64> {
        let repeats = Repeats::find(&self.points);
        let mut counts = vec![0.0; repeats.firsts.len()];
        repeats.sites.iter().for_each(|&site| counts[site] += 1.0);
        counts
    }
}
