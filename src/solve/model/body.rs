//! The sum that a model evaluates.

use std::sync::Arc;

use ndarray::Array2;

use crate::error::Result;
use crate::gram::Prepared;
use crate::harmonics::{Coefficients, ScatteredTransform};
use crate::kernel::Kernel;
use crate::memory::Purpose;
use crate::product::{self, TOLERANCE};
use crate::solve::{Method, harmonic};
use crate::sphere::Points;

const PREDICTIONS: Purpose = Purpose { what: "the predictions", remedy: "predict fewer at a time" };

/// The function without its intercept: a weighted sum of the kernel at some centres, or a
/// harmonic series for each output and no centres.
pub(crate) struct Body {
    pub kernel: Arc<dyn Kernel>,
    pub centres: Prepared,
    pub coefficients: Array2<f64>,
    pub series: Option<Vec<Coefficients>>,
}

impl Body {
    pub(super) fn evaluate(&self, points: &Points, method: Method) -> Result<Array2<f64>> {
        let Some(series) = &self.series else {
            let (kernel, weights) = (&*self.kernel, self.coefficients.view());
            // A split fit's residual already counts the error of that product.
            return match method {
                Method::Split => {
                    product::evaluate(kernel, points, &self.centres, weights, TOLERANCE)
                }
                _ => product::evaluate_precisely(kernel, points, &self.centres, weights),
            };
        };
        let shape = (points.len(), series.len());
        let values = Array2::from_shape_vec(shape, PREDICTIONS.zeros(shape.0, shape.1)?);
        let mut values = values.expect("the lengths agree");
        let transform =
            ScatteredTransform::new(points, series[0].degree(), harmonic::TRANSFORM_ERROR)?;
        for (mut column, series) in values.columns_mut().into_iter().zip(series) {
            column.assign(&transform.synthesis(series)?);
        }
        Ok(values)
    }

    /// By the addition theorem, `Σ aᵢ K(zᵢ, ·)` has the coefficients `κ_l Σ aᵢ Y_lm(zᵢ)`.
    pub(super) fn harmonics(&self) -> Result<Vec<Coefficients>> {
        if let Some(series) = &self.series {
            return Ok(series.clone());
        }
        let centres = self.centres.points();
        let degree = harmonic::degree(&*self.kernel, centres.sphere())?;
        let eigenvalues = harmonic::eigenvalues(&*self.kernel, degree)?;
        let transform = ScatteredTransform::new(centres, degree, harmonic::TRANSFORM_ERROR)?;
        let outputs = self.coefficients.columns().into_iter();
        outputs.map(|weights| transform.adjoint(&weights)?.filtered(|l| eigenvalues[l])).collect()
    }
}
