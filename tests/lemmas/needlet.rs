//! Needlet paper. Its integrals are against the surface measure: the area times a mean.

use std::f64::consts::PI;

use proptest::collection::vec;
use proptest::prelude::*;
use spherical_kernels::prelude::*;

use crate::common::{rng, seeded};
use crate::integrals::{convolve, mean};
use crate::{angle, at_most, close, sphere, two_layer, zonal};

/// An orthonormal basis of the harmonics of degree `k` at a point of S¹ or S².
fn harmonics(k: usize, x: &[f64]) -> Vec<f64> {
    let wave = |m: usize, size: f64| {
        let (sine, cosine) = (m as f64 * x[1].atan2(x[0])).sin_cos();
        let size = size / PI.sqrt();
        if m == 0 { vec![size / 2.0_f64.sqrt()] } else { vec![size * cosine, size * sine] }
    };
    let [_, _, z] = *x else { return wave(k, 1.0) };
    // The associated Legendre function of unit norm on [-1, 1].
    let legendre = |m: usize| {
        let step = |l: usize| (((l * l - m * m) as f64) / ((4 * l * l) as f64 - 1.0)).abs().sqrt();
        let start = (1..=m).map(|i| (1.0 + 0.5 / i as f64).sqrt() * x[0].hypot(x[1]));
        let start = (0.0, start.product::<f64>() / 2.0_f64.sqrt());
        (m..k).fold(start, |(old, new), l| (new, (z * new - step(l) * old) / step(l + 1))).1
    };
    (0..=k).flat_map(|m| wave(m, legendre(m))).collect()
}

/// `K_n * f`, and the needlet's learnable set.
fn smoothed(n: usize, f: &RidgePolynomial) -> (RidgePolynomial, LearnableSet) {
    let needlet = Needlet::new(f.sphere(), n).unwrap();
    let set = LearnableSet::new(needlet.spectrum(f.degree().max(2 * n)).unwrap());
    (set.function(&times(f.sphere().area(), f)).unwrap(), set)
}

/// A multiple of a function along the first coordinate.
fn times(factor: f64, f: &RidgePolynomial) -> RidgePolynomial {
    let coefficients = f.profiles()[0].coefficients().iter().map(|c| factor * c);
    zonal(f.sphere().ambient_dim(), coefficients.collect())
}

/// The largest of `|d^r K_n / dt^r| (1 + nθ)^k / n^(s + 2r)` on a fine grid, for `r` = 0 or 1.
fn localisation_constant(d: usize, n: usize, k: i32, r: usize) -> f64 {
    let spectrum = Needlet::new(sphere(d), n).unwrap().spectrum(2 * n).unwrap();
    // P_l' is l (l + d − 2) / (d − 1) times P_{l−1} of two dimensions more.
    let slope = |l: usize| ((l * (l + d - 2)) as f64 / (d - 1) as f64).powi(r as i32);
    let terms: Vec<f64> = (r..2 * n).map(|l| slope(l) * spectrum.masses()[l]).collect();
    let series = Gegenbauer::new(sphere(d + 2 * r), terms).unwrap();
    let weighted = |theta| series.value(angle(theta)).abs() * (1.0 + n as f64 * theta).powi(k);
    let grid = (0..=16 * n).map(|i| PI * (i as f64 / (16 * n) as f64));
    grid.map(weighted).fold(0.0, f64::max) / (n as f64).powi((d - 1 + 2 * r) as i32)
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn needlet_addition_formula(d in 2..=3_usize, k in 0..60_usize, seed: u64) {
        let points = sphere(d).sample(2, &mut rng(seed))?;
        let (x, z) = points.as_slice().split_at(d);
        let sum: f64 = harmonics(k, x).iter().zip(harmonics(k, z)).map(|(a, b)| a * b).sum();
        let p = Gegenbauer::polynomial(sphere(d), k)?.value(points.angle(0, &points, 1)?);
        let peak = sphere(d).multiplicity(k)? as f64 / sphere(d).area();
        prop_assert!((sum / peak - p).abs() < 1e-12);
    }

    #[test]
    fn needlet_orthogonality(d in 2..12_usize, k in 0..20_usize, j in 0..20_usize) {
        let (p, rule) = (Gegenbauer::polynomial(sphere(d), k)?, GaussRule::new(sphere(d), 20)?);
        for j in [j, k] {
            let q = Gegenbauer::polynomial(sphere(d), j)?;
            let root = ((sphere(d).multiplicity(k)? * sphere(d).multiplicity(j)?) as f64).sqrt();
            let product = |angle| root * p.value(angle) * q.value(angle);
            for value in [mean(d, product), rule.mean(product)?] {
                prop_assert!((value - f64::from(j == k)).abs() < 1e-12);
            }
        }
    }

    #[test]
    fn needlet_funk_hecke_formula(
        d in 2..8_usize,
        k in 0..12_usize,
        b in prop_oneof![Just(0.0), 0.2..0.9_f64],
        apart in (0.0..PI).prop_map(angle),
    ) {
        let (p, bias) = (Gegenbauer::polynomial(sphere(d), k)?, Bias::new(b)?);
        for kernel in [
            &Needlet::new(sphere(d), 4)? as &dyn Zonal,
            &RandomFeature::new(sphere(d)).with_bias(bias),
            &two_layer(d, b),
            &ThreeLayer::new(sphere(d)).with_bias(bias),
        ] {
            let expected = kernel.spectrum(k)?.eigenvalues()[k] * p.value(apart);
            let error = convolve(kernel, &p, apart) - expected;
            prop_assert!(error.abs() < 1e-14 * kernel.value(Angle::ZERO));
        }
    }

    #[test]
    fn needlet_lemma_2_1_localisation(
        d in 2..5_usize,
        n in 64..200_usize,
        k in 1..5,
        r in 0..2_usize,
    ) {
        let constant = |n| localisation_constant(d, n, k, r);
        prop_assert!(constant(n) <= 1.25 * constant(32));
    }

    #[test]
    fn needlet_lemma_2_2_reproduction(
        d in 2..7_usize,
        n in 1..10_usize,
        coefficients in vec(-1.0..1.0_f64, 30),
        apart in (0.0..PI).prop_map(angle),
    ) {
        let p = Gegenbauer::new(sphere(d), coefficients[..=n].to_vec())?;
        let value = sphere(d).area() * convolve(&Needlet::new(sphere(d), n)?, &p, apart);
        prop_assert!((value - p.value(apart)).abs() < 1e-11);

        // In L² both constants are 1, and the best approximation is the truncated series.
        let best_error = zonal(d, [&vec![0.0; n + 1], &coefficients[n + 1..]].concat()).norm();
        let f = zonal(d, coefficients);
        let (smooth, _) = smoothed(n, &f);
        prop_assert_eq!(smooth.degree(), 2 * n - 1);
        prop_assert!(at_most(smooth.norm(), f.norm()));
        prop_assert!(at_most(times(-1.0, &smooth).plus(&f)?.norm(), best_error));
    }

    #[test]
    fn needlet_lemma_2_3_hilbert_space(
        d in 2..7_usize,
        n in 1..8_usize,
        a in vec(-1.0..1.0_f64, 1..12),
        seed: u64,
    ) {
        // The lemma's formula gives Σ aᵢ K(xᵢ · x) the squared norm aᵀKa that defines the space.
        let needlet = Needlet::new(sphere(d), n)?;
        let x = sphere(d).sample(a.len(), &mut rng(seed))?;
        let spectrum = needlet.spectrum(2 * n)?;
        let mut f = zonal(d, vec![0.0]);
        for (a, centre) in a.iter().zip(x.as_slice().chunks(d)) {
            let terms: Vec<f64> = spectrum.masses().iter().map(|mass| a * mass).collect();
            f = f.plus(&RidgePolynomial::zonal(centre, &Gegenbauer::new(sphere(d), terms)?)?)?;
        }
        let (set, a) = (LearnableSet::new(spectrum), ndarray::aview1(&a));
        prop_assert!(close(set.kernel_norm(&f)?.powi(2), a.dot(&needlet.gram(&x)?.dot(&a)), 1e-11));
        prop_assert_eq!(set.unlearnable_degrees(&zonal(d, vec![1.0; 2 * n + 1]))?, [2 * n]);
    }

    #[test]
    fn needlet_lemma_5_1_jackson_inequality(
        d in 2..6_usize,
        n in 1..40_usize,
        excess in 0.25..2.0_f64,
        sizes in vec(0.5..1.0_f64, 200),
    ) {
        // Every octave adds alike to the Sobolev norm, and all peak at one point.
        let (s, area) = (d as f64 - 1.0, sphere(d).area());
        let r = 0.5 * s + excess;
        let term = |(l, size): (usize, &f64)| {
            size * (0.5 * sphere(d).ln_multiplicity(l)).exp() * (l as f64 + 1.0).powf(-r - 0.5)
        };
        let f = zonal(d, sizes.iter().enumerate().map(term).collect());
        let error = times(-1.0, &smoothed(n, &f).0).plus(&f)?;
        let (norm, n) = (f.sobolev_norm(r)?, n as f64);
        prop_assert!(area.sqrt() * error.norm() <= n.powf(-r) * norm);
        // Cauchy-Schwarz, with N(d, l) ≤ 2 (l + (d − 2)/2)^(s − 1), gives the uniform constant.
        prop_assert!(error.sup_bound() <= n.powf(-excess) * norm / (excess * area).sqrt());
    }

    #[test]
    fn needlet_lemma_5_2_norm_of_the_smoothed_target(
        d in 2..7_usize,
        n in 1..20_usize,
        coefficients in vec(-1.0..1.0_f64, 1..50),
    ) {
        let ratio = |f: RidgePolynomial| {
            let (smooth, set) = smoothed(n, &f);
            set.kernel_norm(&smooth).unwrap().powi(2) / (sphere(d).area() * f.sup_bound().powi(2))
        };
        prop_assert!(close(ratio(zonal(d, coefficients[..1].to_vec())), 1.0, 1e-13));
        prop_assert!(at_most(ratio(zonal(d, coefficients)), 1.0));
    }
}
