//! Needlet regression under the penalties of exponent 1 and 1/2.

use ndarray::Array1;
use spherical_kernels::prelude::*;

use crate::Result;
use crate::case::Case;

pub fn lasso(case: &mut Case) -> Result<()> {
    let (x, y) = case.noisy_train(0.1)?;
    let m = x.len() as f64;
    let kernel = Needlet::new(Sphere::S2, case.count("order"))?;
    let steepest = |values: &Array1<f64>| {
        let sums = kernel.apply(&x, &x, values).expect("the lengths agree");
        2.0 * sums.fold(0.0, |most, sum| sum.abs().max(most)) / m
    };
    let lambda = case.real("ratio") * steepest(&y);
    let assess = |model: &Model, q: f64| {
        let residual = &y - model.predict(&x).expect("the points were fitted");
        let penalty = model.coefficients().abs().powf(q).sum();
        (residual.dot(&residual) / m + lambda * penalty, residual, model.centres().len() as f64)
    };

    let lasso = Lasso::new(kernel.clone(), lambda).tolerance(case.real("tol"));
    let check = |model: &Model| {
        let (objective, residual, nonzero) = assess(model, 1.0);
        let u = (lambda / steepest(&residual)).min(1.0) * residual;
        let gap = 1.0 - (2.0 * u.dot(&y) - u.dot(&u)) / m / objective;
        vec![("gap", gap), ("objective", objective), ("nonzero", nonzero)]
    };
    case.time(Some("l1"), || lasso.fit(&x, &y), check)?;

    let half = Bridge::new(kernel.clone(), lambda, 0.5);
    let check = |model: &Model| {
        let (objective, _, nonzero) = assess(model, 0.5);
        vec![("objective_half", objective), ("nonzero", nonzero)]
    };
    case.time(Some("half"), || half.fit(&x, &y), check)
}
