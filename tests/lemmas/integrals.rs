//! Integrals in the angle, where the kernels are analytic. They use no spectrum and no Gauss rule
//! but Legendre's.

use std::f64::consts::PI;
use std::sync::LazyLock;

use spherical_kernels::prelude::*;

use crate::angle;

static LEGENDRE: LazyLock<GaussRule> = LazyLock::new(|| GaussRule::new(Sphere::S2, 96).unwrap());

/// `∫ f` from `low` to `high`.
pub fn integral(low: f64, high: f64, f: impl Fn(f64) -> f64) -> f64 {
    let at = |t: f64| f(low + 0.5 * (high - low) * (t + 1.0));
    (high - low) * LEGENDRE.mean(|node| at(node.cosine())).unwrap()
}

/// The mean over the sphere in ℝᵈ of a function of the angle to a pole. `d` may be 1.
pub fn mean(d: usize, f: impl Fn(Angle) -> f64) -> f64 {
    if d == 1 {
        return 0.5 * (f(Angle::ZERO) + f(Angle::STRAIGHT));
    }
    let density = |theta: f64| theta.sin().powi(d as i32 - 2);
    integral(0.0, PI, |theta| density(theta) * f(angle(theta))) / integral(0.0, PI, density)
}

/// `E_z[K(x · z) p(a · z)]`, where `apart` is the angle between `x` and `a`.
pub fn convolve(kernel: &dyn Zonal, p: &Gegenbauer, apart: Angle) -> f64 {
    let d = p.sphere().ambient_dim();
    mean(d, |theta| {
        let (along, across) = (theta.cosine() * apart.cosine(), theta.sine() * apart.sine());
        let cosine = |phi: Angle| (along + across * phi.cosine()).clamp(-1.0, 1.0);
        kernel.value(theta) * mean(d - 1, |phi| p.at_cosine(cosine(phi)).unwrap())
    })
}
