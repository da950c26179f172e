//! The lasso and the bridge, checked on the dense design with every row kept apart.

#[path = "../common/mod.rs"]
mod common;
mod optimality;
mod options;

use std::sync::Arc;

use spherical_kernels::ndarray::{Array1, Array2};
use spherical_kernels::prelude::*;

/// A data set with its kernel.
struct Case {
    kernel: Arc<dyn Kernel>,
    x: Points,
    y: Array1<f64>,
    design: Array2<f64>,
}

impl Case {
    /// Random sites, of which the first twenty come twice and the first five thrice.
    fn new(kernel: impl Kernel + 'static, sphere: Sphere, sites: usize) -> Self {
        let rows: Vec<usize> = (0..sites).chain(0..20).chain(0..5).collect();
        Self::on(kernel, sphere.sample(sites, &mut common::rng(1)).unwrap().select(&rows).unwrap())
    }

    fn on(kernel: impl Kernel + 'static, x: Points) -> Self {
        let at = x.view();
        let y = Array1::from_shape_fn(x.len(), |i| {
            5.0 + 3.0 * (3.0 * at[[i, 0]]).sin() * at[[i, 1]].exp() + 0.3 * ((i * i) as f64).sin()
        });
        Self { design: kernel.gram(&x).unwrap(), kernel: Arc::new(kernel), x, y }
    }

    fn needlet() -> Self {
        Self::new(Needlet::new(Sphere::S2, 3).unwrap(), Sphere::S2, 300)
    }

    /// Low rank, low rank with a large hole, singular but stored, full rank, and a network.
    fn all() -> Vec<Self> {
        let needlet = |order| Needlet::new(Sphere::S2, order).unwrap();
        let north = Points::fibonacci(1000).unwrap().select(&Vec::from_iter(0..250)).unwrap();
        let high = Sphere::in_ambient(6).unwrap();
        let network = TwoLayerFeatures::sample(high, 8, &mut common::rng(2)).unwrap();
        vec![
            Self::needlet(),
            Self::on(needlet(5), north),
            Self::new(needlet(4), Sphere::S2, 90),
            Self::new(ThreeLayer::new(Sphere::S2), Sphere::S2, 150),
            Self::new(network, high, 150),
        ]
    }

    fn lasso(&self, lambda: f64) -> Lasso {
        Lasso::new(self.kernel.clone(), lambda)
    }

    fn bridge(&self, lambda: f64, q: f64) -> Bridge {
        Bridge::new(self.kernel.clone(), lambda, q)
    }

    fn lambda_max(&self, intercept: bool) -> f64 {
        self.lasso(1.0).intercept(intercept).lambda_max(&self.x, &self.y).unwrap()
    }

    /// A coefficient for each row: shared evenly at a site for `q > 1`, else on its first row.
    fn by_row(&self, model: &Model, q: f64) -> Array1<f64> {
        let (mut all, centres) = (Array1::zeros(self.x.len()), model.centres().view());
        for (centre, a) in centres.outer_iter().zip(model.coefficients().column(0)) {
            let rows = (0..all.len()).filter(|&i| self.x.view().row(i) == centre);
            let rows: Vec<usize> = rows.take(if q > 1.0 { usize::MAX } else { 1 }).collect();
            rows.iter().for_each(|&i| all[i] = a / rows.len() as f64);
        }
        all
    }

    fn residual(&self, model: &Model) -> Array1<f64> {
        &self.y - model.predict(&self.x).unwrap()
    }

    /// The loss's downhill slope in each coefficient.
    fn pull(&self, residual: &Array1<f64>) -> Array1<f64> {
        self.design.dot(residual) * 2.0 / self.y.len() as f64
    }

    fn objective(&self, model: &Model, q: f64) -> f64 {
        let penalty = self.by_row(model, q).abs().powf(q).sum();
        self.residual(model).pow2().mean().unwrap() + model.report().lambda * penalty
    }
}

#[track_caller]
fn assert_close(got: &Array1<f64>, want: &Array1<f64>, tolerance: f64) {
    let distance = (got - want).abs();
    assert!(distance.iter().all(|&apart| apart <= tolerance), "{distance}");
}
