//! NTK paper: inequalities for the kernels' values.

use std::f64::consts::PI;

use proptest::prelude::*;
use spherical_kernels::prelude::*;

use crate::common::seeded;
use crate::{at_most, close, kappa};

/// Angles, with both ends.
fn angles() -> impl Strategy<Value = f64> {
    prop_oneof![1 => Just(0.0), 1 => Just(PI), 10 => 0.0..PI]
}

/// Cosines, crowded at both ends.
fn cosines() -> impl Strategy<Value = f64> {
    angles().prop_map(f64::cos)
}

proptest! {
    #![proptest_config(seeded(4096))]

    #[test]
    fn ntk_lemma_34_gap_below_one(d in 2..1000_usize, theta in angles(), small in 1e-4..0.1_f64) {
        let floor = (PI - 1.0) / (2.0 * PI) * theta.sin().powi(2);
        prop_assert!(1.0 - kappa(d, theta) >= floor - 1e-15);
        prop_assert!(((1.0 - kappa(d, small)) / small.sin().powi(2) - 0.5).abs() < small);
    }

    #[test]
    fn ntk_lemma_41_arccos_is_hoelder(a in cosines(), b in cosines()) {
        let change = Angle::from_cosine(a)?.radians() - Angle::from_cosine(b)?.radians();
        prop_assert!(at_most(change.abs(), PI * (0.5 * (a - b).abs()).sqrt()));
    }

    #[test]
    fn ntk_lemma_42_perturbed_two_layer_kernel(
        a1 in -2.0..2.0_f64,
        shift in prop_oneof![Just(0.0), -2.0..2.0_f64],
        a2 in cosines(),
        moved in cosines(),
    ) {
        let share = |t| TwoLayer::new(Sphere::S2).at_cosine(t).unwrap() / t;
        let change = (a1 + shift) * share(moved) - a1 * share(a2);
        let bound = 0.5 * shift.abs() + a1.abs() * (2.0 * (moved - a2).abs()).sqrt() / 4.0;
        prop_assert!(change.abs() <= bound + 1e-15);
    }

    #[test]
    fn ntk_lemma_43_kappa_is_in_the_unit_interval(d in 2..1000_usize, theta in angles()) {
        prop_assert!(kappa(d, theta) >= 0.0 && at_most(kappa(d, theta), 1.0));
        prop_assert!(close(kappa(d, 0.0), 1.0, 1e-15) && kappa(d, PI) < 1e-40);
    }
}
