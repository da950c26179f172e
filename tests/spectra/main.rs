//! The Taylor series and spectra of the built-in kernels.

#[path = "../common/mod.rs"]
mod common;
mod families;
mod identities;
mod tables;

use std::sync::Arc;

use spherical_kernels::prelude::*;

/// The random-feature, two-layer and three-layer kernels for points in ℝᵈ.
fn family(d: usize, b: f64) -> [Arc<dyn Zonal>; 3] {
    let (sphere, bias) = (Sphere::in_ambient(d).unwrap(), Bias::new(b).unwrap());
    [
        Arc::new(RandomFeature::new(sphere).with_bias(bias)),
        Arc::new(TwoLayer::new(sphere).with_bias(bias)),
        Arc::new(ThreeLayer::new(sphere).with_bias(bias)),
    ]
}

/// The relative error, which is infinite if an exact zero is missed.
fn error(found: f64, exact: f64) -> f64 {
    if found == exact { 0.0 } else { ((found - exact) / exact).abs() }
}
