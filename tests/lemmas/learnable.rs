//! NTK paper: eigenvalues and learnable sets.

use proptest::collection::vec;
use proptest::prelude::*;
use spherical_kernels::prelude::*;

use crate::common::{rng, seeded};
use crate::integrals::convolve;
use crate::{at_most, close, sphere, two_layer, zonal};

/// The size of a biased kernel's corner at the angle 0, with the unbiased one's as 1.
fn corner(b: f64) -> f64 {
    (1.0 - b * b).sqrt()
}

/// The supremum of the ratios of Taylor coefficients, which tend to `limit`. By Lemma 52 it bounds
/// the ratios of eigenvalues.
fn largest_ratio(above: &dyn Zonal, below: &dyn Zonal, limit: f64) -> f64 {
    let (above, below) = (above.taylor(1000).unwrap(), below.taylor(1000).unwrap());
    above.coefficients().iter().zip(below.coefficients()).map(|(a, b)| a / b).fold(limit, f64::max)
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn ntk_proposition_46_polynomials_are_learnable(
        (d, terms) in (2..7_usize).prop_flat_map(|d| {
            (Just(d), vec((-1.0..1.0_f64, vec(-1.0..1.0_f64, d)), 1..7))
        }),
        b in prop_oneof![Just(0.0), 0.1..0.9_f64],
        seed: u64,
    ) {
        let x = sphere(d).sample(1, &mut rng(seed))?;
        let (mut f, mut expected) = (zonal(d, vec![0.0]), 0.0);
        for (i, (c, a)) in terms.iter().enumerate() {
            let power = Taylor::new([vec![0.0; i], vec![*c]].concat())?;
            f = f.plus(&RidgePolynomial::new(a, &power)?)?;
            expected += c * x.view().row(0).dot(&ndarray::aview1(a)).powi(i as i32);
        }
        let kernel = ThreeLayer::new(sphere(d)).with_bias(Bias::new(b)?);
        let g = LearnableSet::new(kernel.spectrum(6)?).density(&f)?;
        let term = |(i, p)| convolve(&kernel, p, x.angle(0, g.axes(), i).unwrap());
        let value: f64 = g.profiles().iter().enumerate().map(term).sum();
        prop_assert!((value - expected).abs() <= 1e-14 * g.sup_bound(), "{value} {expected}");
    }

    #[test]
    fn ntk_proposition_47_learnable_sets_are_nested(
        d in 2..30_usize,
        [b1, b2] in [0.1..0.9_f64, 0.1..0.9_f64],
        coefficients in vec(0.1..1.0_f64, 4..60),
    ) {
        let set = |kernel: &dyn Zonal| LearnableSet::new(kernel.spectrum(60).unwrap());
        let (plain, first, second) = (two_layer(d, 0.0), two_layer(d, b1), two_layer(d, b2));
        let (three, scale) = (ThreeLayer::new(sphere(d)), 2.0 * d as f64);
        let g = zonal(d, coefficients);
        // Moving to the larger set stretches ‖g‖₂ by a factor that is free of the degree.
        for (smaller, larger, limit) in [
            (&plain, &three as &dyn Zonal, 2.0 * scale),
            (&first, &three, corner(b1) * scale),
            (&plain, &first, 2.0 / corner(b1)),
            (&first, &second, corner(b1) / corner(b2)),
        ] {
            let moved = set(larger).density(&set(smaller).function(&g)?)?;
            let factor = largest_ratio(smaller, larger, limit);
            let mut norms = moved.norms_by_degree().into_iter().zip(g.norms_by_degree());
            prop_assert!(norms.all(|(after, before)| at_most(after, factor * before)));
        }
        let odd: Vec<usize> = (3..=g.degree()).step_by(2).collect();
        prop_assert_eq!(set(&plain).unlearnable_degrees(&set(&first).function(&g)?)?, odd);
    }

    #[test]
    fn ntk_proposition_48_three_layer_eigenvalues_are_positive(
        d in prop_oneof![2..6_usize, 6..1000_usize],
        degree in 0..200_usize,
    ) {
        let spectrum = ThreeLayer::new(sphere(d)).spectrum(degree)?;
        prop_assert!(spectrum.masses().iter().all(|&mass| mass > 0.0));
        prop_assert!(spectrum.ln_eigenvalues().iter().all(|ln| ln.is_finite()));
    }

    #[test]
    fn ntk_lemma_51_eigenvalues_have_one_order(
        d in 2..7_usize,
        [b1, b2] in [0.2..0.8_f64, 0.2..0.8_f64],
        k in 100..150_usize,
    ) {
        // The ratios tend to those of the corners. Without bias, a second corner at π doubles the
        // even eigenvalues of two layers.
        let mu = |kernel: &dyn Zonal| kernel.spectrum(2 * k + 1).unwrap().eigenvalues().to_vec();
        let [plain, first, second] = [0.0, b1, b2].map(|b| mu(&two_layer(d, b)));
        let three = mu(&ThreeLayer::new(sphere(d)));
        prop_assert!(close(first[2 * k] / plain[2 * k], 0.5 * corner(b1), 0.005));
        for l in [2 * k, 2 * k + 1] {
            prop_assert!(close(first[l] / second[l], corner(b1) / corner(b2), 0.005));
            prop_assert!(close(2.0 * d as f64 * three[l] / first[l], 1.0 / corner(b1), 0.005));
        }
    }
}
