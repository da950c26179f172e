//! NTK paper: caps, the beta function and integrals over the sphere.

use std::f64::consts::{FRAC_PI_2, PI};

use proptest::prelude::*;

use crate::common::seeded;
use crate::integrals::integral;
use crate::{angle, at_most, close, kappa, sphere};

/// `B((a − 1)/2, 1/2) = ∫ sin^(a−2)` over `[0, π]`, as a ratio of areas.
fn beta(a: usize) -> f64 {
    let equator = if a == 2 { 2.0_f64.ln() } else { sphere(a - 1).ln_area() };
    (sphere(a).ln_area() - equator).exp()
}

/// `I_x((a − 1)/2, 1/2)`, by its power series.
fn incomplete_beta(a: usize, x: f64) -> f64 {
    let p = 0.5 * (a as f64 - 1.0);
    let (mut sum, mut term) = (0.0, 1.0);
    for k in (0..4000).map(f64::from) {
        sum += term / (p + k);
        term *= x * (k + 0.5) / (k + 1.0);
    }
    x.powf(p) * sum * libm::tgamma(p + 0.5) / (libm::tgamma(p) * PI.sqrt())
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn ntk_lemma_08_cap_area(a in 2..100_usize, phi in 0.01..1.45_f64) {
        let (area, r) = (sphere(a).cap_area(phi)?, angle(phi).chord());
        for x in [phi.sin().powi(2), r * r * (1.0 - r * r / 4.0)] {
            prop_assert!(close(area, 0.5 * sphere(a).area() * incomplete_beta(a, x), 1e-12));
        }
    }

    #[test]
    fn ntk_lemma_09_incomplete_beta_bounds(a in 2..100_usize, x in 1e-4..1.0_f64) {
        let value = 2.0 * sphere(a).cap_fraction(x.sqrt().asin())?;
        let s = a as f64 - 1.0;
        let low = 2.0 * x.powf(0.5 * s) / (s * beta(a));
        prop_assert!(at_most(low, value) && at_most(value, low / (1.0 - x).sqrt()));
    }

    #[test]
    fn ntk_lemma_10_beta_bounds(a in prop_oneof![2..10_usize, 10..100_000_usize]) {
        prop_assert!(at_most(1.0 / (a as f64).sqrt(), beta(a)) && at_most(beta(a), PI));
        prop_assert!(a < 5 || at_most(beta(a), 4.0 / (a as f64 - 3.0).sqrt()));
    }

    #[test]
    fn ntk_lemma_18_powers_of_the_sine(k in 2..200_usize) {
        prop_assert!(close(beta(k + 2), (k - 1) as f64 / k as f64 * beta(k), 1e-12));
    }

    #[test]
    fn ntk_lemma_19_product_of_cosines(theta in 0.0..=PI) {
        let value = integral(theta - FRAC_PI_2, FRAC_PI_2, |a| a.cos() * (a - theta).cos());
        prop_assert!((value - FRAC_PI_2 * kappa(2, theta)).abs() < 1e-14);
    }
}
