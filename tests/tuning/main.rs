//! Tuned fits against refits, dense inverses and known functions.

mod choices;
#[path = "../common/mod.rs"]
mod common;
mod errors;
mod options;
mod refusals;

use ndarray::Array1;
use rand_distr::{Distribution, StandardNormal};
use spherical_kernels::prelude::*;

fn truth(x: &Points) -> Array1<f64> {
    let stretch = (x.sphere().ambient_dim() as f64 / 3.0).sqrt();
    let at =
        |p: ndarray::ArrayView1<'_, f64>| (3.0 * stretch * p[0]).sin() + (stretch * p[1]).exp();
    x.view().outer_iter().map(at).collect()
}

/// Uniform points in `d` coordinates, and the truth with normal noise.
fn data(n: usize, d: usize, noise: f64) -> (Points, Array1<f64>) {
    let mut rng = common::rng(1);
    let x = Sphere::in_ambient(d).unwrap().sample(n, &mut rng).unwrap();
    let errors: Array1<f64> =
        Distribution::<f64>::sample_iter(StandardNormal, &mut rng).take(n).collect();
    let y = truth(&x) + noise * errors;
    (x, y)
}

fn tuning(model: &Model) -> &Tuning {
    model.report().tuning.as_ref().unwrap()
}

fn best(model: &Model) -> &Candidate {
    &tuning(model).curve[tuning(model).chosen]
}

fn rmse(model: &Model) -> f64 {
    let x = Points::fibonacci(1000).unwrap();
    (model.predict(&x).unwrap() - truth(&x)).pow2().mean().unwrap().sqrt()
}
