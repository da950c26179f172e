//! NTK paper: Taylor coefficients, and how they become harmonic ones.

use std::f64::consts::{FRAC_1_PI, PI, TAU};

use proptest::collection::vec;
use proptest::prelude::*;
use spherical_kernels::prelude::*;

use crate::common::seeded;
use crate::integrals::mean;
use crate::{at_most, close, kappa_series, sphere, u};

/// `(2k − 1)!! / (2k)!!`.
fn wallis(k: usize) -> f64 {
    (1..=k).map(|i| 1.0 - 0.5 / i as f64).product()
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn ntk_lemma_16_wallis_inequality(k in prop_oneof![1..5_usize, 5..2000_usize]) {
        // By Lemma 17 the ratio is a multiple of a two-layer coefficient.
        let ratio = u(0.0, 2 * k + 2)[2 * k + 2] * TAU * (2 * k + 1) as f64;
        let bound = |shift: f64| 1.0 / (PI * (k as f64 + shift)).sqrt();
        prop_assert!(at_most(bound(4.0 / PI - 1.0), ratio) && ratio < bound(0.25));
    }

    #[test]
    fn ntk_lemma_17_taylor_series(d in 2..1000_usize, k in prop_oneof![0..4_usize, 4..500_usize]) {
        let (even, term) = (2 * k + 2, wallis(k) / (TAU * (2 * k + 1) as f64));
        let (two, kappa) = (TwoLayer::new(sphere(d)).taylor(even + 1)?, kappa_series(d, even + 1));
        for (series, expected) in
            [(two, [0.0, 0.25, term, 0.0]), (kappa, [FRAC_1_PI, 0.5, term / (k + 1) as f64, 0.0])]
        {
            for (power, expected) in [0, 1, even, even + 1].into_iter().zip(expected) {
                prop_assert!(close(series.coefficients()[power], expected, 1e-12), "t^{power}");
            }
        }
    }

    #[test]
    fn ntk_lemma_49_three_layer_coefficients_are_positive(
        order in 100..1500_usize,
        t in -0.7..0.7_f64,
    ) {
        let series = ThreeLayer::u(order)?;
        prop_assert!(series.coefficients().iter().all(|&u| u > 0.0));
        let sum = series.coefficients().iter().rev().fold(0.0, |sum, u| sum * t + u);
        prop_assert!(close(sum, 6.0 * ThreeLayer::new(Sphere::S2).at_cosine(t)?, 1e-13));
    }

    #[test]
    fn ntk_lemma_50_harmonics_of_a_power(d in 2..20_usize, a in 0..24_usize, b in 0..24_usize) {
        let mut power = vec![0.0; 25];
        power[a] = 1.0;
        let series = Taylor::new(power)?.to_gegenbauer(sphere(d))?;
        let c = series.coefficients()[b];
        let sign_is_right = if b <= a && (a + b) % 2 == 0 { c > 0.0 } else { c == 0.0 };
        prop_assert!(sign_is_right);
        let p = Gegenbauer::polynomial(sphere(d), b)?;
        let q = mean(d, |angle| angle.cosine().powi(a as i32) * p.value(angle));
        prop_assert!((q - c / sphere(d).multiplicity(b)? as f64).abs() < 1e-14);
    }

    #[test]
    fn ntk_lemma_52_taylor_ratios_bound_harmonic_ratios(
        d in 2..200_usize,
        pairs in vec((0.01..1.0_f64, 0.01..1.0_f64), 1..60),
    ) {
        let (alpha, beta): (Vec<f64>, Vec<f64>) = pairs.iter().copied().unzip();
        let expand = |powers| Taylor::new(powers)?.to_gegenbauer(sphere(d));
        let (alpha, beta) = (expand(alpha)?, expand(beta)?);
        for l in 0..pairs.len() {
            let ratio = alpha.coefficients()[l] / beta.coefficients()[l];
            let tail = || pairs[l..].iter().step_by(2).map(|(a, b)| a / b);
            prop_assert!(tail().any(|r| at_most(r, ratio)) && tail().any(|r| at_most(ratio, r)));
        }
    }

    #[test]
    fn ntk_lemma_66_even_coefficients_fall_slowly(k in 1..500_usize, m in 0..2000_usize) {
        let (u, x) = (u(0.0, 2 * (k + m + 1)), k as f64);
        prop_assert!((1..=k).all(|i| u[2 * i] >= u[2 * k]));
        prop_assert!(u[2 * (k + m)] / u[2 * k] >= (2.0 + 2.0 * m as f64 / x).powi(-2));
        let step = (2.0 * x - 1.0).powi(2) / (2.0 * x * (2.0 * x + 1.0)); // Eq. (113)
        prop_assert!(close(u[2 * k + 2] / u[2 * k], step, 1e-12));
    }

    #[test]
    fn ntk_lemma_69_renewal_floor(d in 2..100_usize, k in 1..40_usize, order in 40..420_usize) {
        let kappa = kappa_series(d, order);
        let square = kappa.product(&kappa)?;
        let (b, rest) = (square.coefficients(), 1.0 - square.coefficients()[0]);
        // The coefficients of 1 / (1 − κ²).
        let mut e = vec![1.0 / rest];
        for j in 1..=order {
            e.push((1..=j).map(|i| b[i] * e[j - i]).sum::<f64>() / rest);
        }
        let floor = |k: usize| {
            let t = |i: usize| (1.0 - b[..=i].iter().sum::<f64>()) / rest;
            // By Lemma 70, all the T_i sum to 2 κ'(1) / (1 − κ(0)²), and κ'(1) = 1.
            e[..k].iter().copied().fold(1.0, f64::min) - (2.0 / rest - (0..k).map(t).sum::<f64>())
        };
        prop_assert!(e.iter().all(|&e| e >= floor(k)));
        prop_assert!((floor(3) - 0.069316).abs() < 1e-6);
    }
}
