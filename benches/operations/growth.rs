//! The operations whose documentation states a growth, at a usual size and at ten times that.

use spherical_kernels::prelude::*;

use crate::analysis::quadrature;
use crate::data::three_layer;
use crate::limit::madds;
use crate::suite::{Job, Result, Suite, job};
use crate::{fits, harmonics, kernels, models};

pub fn add(suite: &mut Suite) {
    let mut add = |name: &str, usual: usize, set_up: fn(usize) -> Result<Job>| {
        for n in [usual, 10 * usual] {
            suite.add(format!("growth/{name}/n={n}"), move || set_up(n));
        }
    };
    add("apply-on-s2", 100_000, |n| kernels::apply(n, n, 3, 1));
    add("apply", 5000, |n| kernels::apply(n, n, 7, 1));
    add("predict", 100_000, |n| models::predict(n, 5000, 7, 1));
    add("ridge-on-s2", 30_000, |n| fits::ridge(n, 3, 1));
    add("deviations", 3000, |n| models::deviations([n, 30_000, 3, 1], false));
    add("scattered", 300_000, |n| harmonics::evaluate(n, 100));
    add("needlet-ridge", 300_000, |n| {
        let estimator = Ridge::new(Needlet::new(Sphere::S2, 40)?, 1e-6);
        fits::fit(n, 3, 1, move |x, y| estimator.fit(x, y))
    });
    add("centres", 30_000, |n| {
        let estimator = Ridge::new(three_layer(7)?, 1e-6).random_centres(300, 0);
        fits::fit(n, 7, 1, move |x, y| estimator.fit(x, y))
    });
    add("taylor", 3000, |n| {
        let kernel = three_layer(7)?;
        job(madds(4 * n * n), move || kernel.taylor(n))
    });
    add("spectrum", 400, |n| {
        let kernel = three_layer(7)?;
        job(quadrature(n), move || kernel.spectrum(n))
    });
}
