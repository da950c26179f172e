//! Predictive standard deviations.

use ndarray::{Array1, Array2};

use super::problem::Problem;
use crate::sphere::Points;

/// What a model keeps of its data, to work out deviations from. The ridge is the report's λ times
/// the sum of the weights.
pub(crate) struct Evidence {
    /// The distinct sites.
    pub sites: Points,
    /// A positive weight for each site. They sum to the number of rows.
    pub weights: Vec<f64>,
    /// The sites' mean targets, with a row for each output, in units of its scale.
    pub targets: Array2<f64>,
    /// The positive unit of each output.
    pub scales: Array1<f64>,
    /// For each output, the rows' weighted sum of squares about their sites' means, in its unit.
    pub scatter: Array1<f64>,
    /// Whether an intercept was fitted.
    pub intercept: bool,
}

impl Evidence {
    pub(super) fn new(problem: Problem<'_>) -> Self {
        Self {
            sites: problem.gram.sites.points().clone(),
            weights: problem.weights,
            targets: problem.targets,
            scales: problem.units.scales,
            scatter: problem.units.scatter,
            intercept: problem.intercept,
        }
    }
}
