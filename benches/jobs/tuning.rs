//! The choice of a ridge by leave-one-out.

use ndarray::{Array1, Array2};
use spherical_kernels::prelude::*;

use crate::Result;
use crate::case::{Case, Figures};

pub fn loocv(case: &mut Case) -> Result<()> {
    let (x, y) = case.noisy_train(0.1)?;
    let kernel = ThreeLayer::new(case.sphere()?);
    let lambdas = Array1::logspace(10.0, -9.0, -1.0, 50);
    // Fitting the identity gives the inverse, and so the exact error at the chosen value.
    let figures = |lambda: f64| -> Result<Figures> {
        let ridge = Ridge::new(kernel, lambda).method(Method::Dense);
        let model = ridge.fit(&x, &Array2::<f64>::eye(x.len()))?;
        let inverse = model.coefficients();
        let squares = (inverse.dot(&y) / inverse.diag()).pow2().sum();
        Ok(vec![("best_lam", lambda), ("loo_mse", squares / x.len() as f64)])
    };
    let check =
        |model: &Model| figures(model.report().lambda).unwrap_or(vec![("loo_mse", f64::NAN)]);
    let estimator = Ridge::tuned(kernel).intercept(false).lambdas(&lambdas);
    case.time(None, || estimator.fit(&x, &y), check)
}
