//! NTK paper: what holds for every draw of the weights, or on average over them.

use std::f64::consts::{PI, TAU};

use ndarray::{Array1, Array2, Axis};
use proptest::prelude::*;
use spherical_kernels::{Result, prelude::*};

use crate::common::{eigen, rng, seeded};
use crate::{at_most, close, sphere};

/// A three-layer network and `n` uniform points.
fn network(
    d: usize,
    [p1, p2]: [usize; 2],
    n: usize,
    seed: u64,
) -> Result<(ThreeLayerFeatures, Points)> {
    let rng = &mut rng(seed);
    Ok((ThreeLayerFeatures::sample(sphere(d), p1, p2, rng)?, sphere(d).sample(n, rng)?))
}

fn least_eigenvalue(matrix: Array2<f64>) -> f64 {
    eigen(matrix).0.fold(f64::INFINITY, |least, &value| least.min(value))
}

fn spectral_norm(matrix: &Array2<f64>) -> f64 {
    eigen(matrix.t().dot(matrix)).0.fold(0.0_f64, |most, &value| most.max(value)).sqrt()
}

/// Two points `theta` apart.
fn pair(d: usize, theta: f64) -> Result<Points> {
    let mut rows = Array2::zeros((2, d));
    (rows[[0, 0]], rows[[1, 0]], rows[[1, 1]]) = (1.0, theta.cos(), theta.sin());
    Points::new(&rows)
}

/// How many standard errors the mean of `draws` lies from `expected`.
fn deviation(draws: Array1<f64>, expected: f64) -> f64 {
    (draws.mean().unwrap() - expected).abs() * (draws.len() as f64).sqrt() / draws.std(1.0)
}

/// Each unit's share in the inner product of two rows of features.
fn products(design: &Array2<f64>, units: usize) -> Array1<f64> {
    let terms = &design.row(0) * &design.row(1);
    terms.into_shape_with_order((units, design.ncols() / units)).unwrap().sum_axis(Axis(1))
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn ntk_lemma_11_features_are_bounded(
        d in 2..12_usize, p1 in 2..30_usize, p2 in 1..30_usize, seed: u64,
    ) {
        let (net, x) = network(d, [p1, p2], 20, seed)?;
        let (hidden, design) = (net.hidden(&x)?, net.design(&x)?);
        for (h, row) in hidden.rows().into_iter().zip(design.rows()) {
            prop_assert!(at_most(h.dot(&h), p1 as f64));
            prop_assert!(at_most(row.dot(&row), p2 as f64 * h.dot(&h)));
        }
        // Both bounds are met where every unit points at `x`.
        let x = x.select(&[0])?;
        let first = x.select(&vec![0; p1])?;
        let second = Points::normalized(&Array2::<f64>::ones((p2, p1)))?;
        let aligned =
            ThreeLayerFeatures::from_weights(sphere(d), Bias::NONE, &first.view(), &second.view())?;
        prop_assert!(close(aligned.design(&x)?.pow2().sum(), (p1 * p2) as f64, 1e-12));
    }

    #[test]
    fn ntk_lemma_13_entries_bound_the_least_eigenvalue(
        d in 2..12_usize, p in 2..100_usize, n in 1..12_usize, seed: u64,
    ) {
        let (net, x) = network(d, [p, p], n, seed)?;
        let (a, b) = (net.gram(&x)?, net.limit().gram(&x)?);
        let difference = &a - &b;
        let norm = spectral_norm(&difference);
        prop_assert!(at_most(norm, n as f64 * difference.fold(0.0_f64, |m, e| m.max(e.abs()))));
        prop_assert!(at_most((least_eigenvalue(a) - least_eigenvalue(b)).abs(), norm));
    }

    #[test]
    fn ntk_lemma_20_both_units_active(d in 2..12_usize, theta in 0.0..3.0_f64, seed: u64) {
        let (x, units) = (pair(d, theta)?, 20_000);
        let two = TwoLayerFeatures::sample(sphere(d), units, &mut rng(seed))?;
        let kernel = TwoLayer::new(sphere(d)).at_angle(theta)?;
        prop_assert!(deviation(products(&two.design(&x)?, units), kernel) < 5.0);

        // The second layer, where the two vectors are the first layer's outputs.
        let (three, _) = network(d, [8, units], 1, seed)?;
        let hidden = three.hidden(&x)?;
        let inner = hidden.dot(&hidden.t());
        let draws = products(&three.design(&x)?, units);
        if inner[[0, 1]] == 0.0 {
            prop_assert!(draws.iter().all(|&draw| draw == 0.0));
        } else {
            let cosine = inner[[0, 1]] / (inner[[0, 0]] * inner[[1, 1]]).sqrt();
            let expected = inner[[0, 1]] * (PI - cosine.min(1.0).acos()) / TAU;
            prop_assert!(deviation(draws, expected) < 5.0);
        }
    }

    #[test]
    fn ntk_lemma_21_product_of_relus(d in 2..12_usize, theta in 0.0..3.0_f64, seed: u64) {
        let features = ReluFeatures::sample(sphere(d), 40_000, &mut rng(seed))?;
        let draws = products(&features.design(&pair(d, theta)?)?, 40_000);
        prop_assert!(deviation(draws, RandomFeature::new(sphere(d)).at_angle(theta)?) < 5.0);
    }

    #[test]
    fn ntk_lemma_28_the_pseudo_ground_truth_is_a_network(
        d in 2..12_usize, p1 in 2..20_usize, p2 in 1..20_usize, seed: u64,
    ) {
        let (net, x) = network(d, [p1, p2], 10, seed)?;
        let z = sphere(d).sample(200, &mut rng(!seed))?;
        let g = z.view().column(0).mapv(f64::exp) / z.len() as f64;
        // Eq. (34), with the mean over `z` for the integral.
        let change = net.design(&z)?.t().dot(&g) / (p1 * p2) as f64;
        let error = net.design(&x)?.dot(&change) - net.pseudo_ground_truth(&z, &g, &x)?;
        prop_assert!(error.iter().all(|error| error.abs() < 1e-14));
    }

    #[test]
    fn ntk_lemma_30_separation_bounds_the_least_eigenvalue(
        d in 2..12_usize, p1 in 40..200_usize, n in 2..16_usize, seed: u64,
    ) {
        let rng = &mut rng(seed);
        let (net, x) = (MixedFeatures::sample(sphere(d), p1, rng)?, sphere(d).sample(n, rng)?);
        let hidden = net.hidden(&x)?;
        let directions = Points::normalized(&hidden)?.into_array();
        let cosines = directions.dot(&directions.t()) - Array2::<f64>::eye(n);
        let nearest = cosines.fold(1e-300_f64, |most, &cosine| most.max(cosine));
        // Eq. (42) over `p₁ / 2d` is the mixed Gram matrix with the lengths divided out.
        let lengths = hidden.pow2().sum_axis(Axis(1)).sqrt().insert_axis(Axis(1));
        let matrix = net.gram(&x)? * p1 as f64 / lengths.dot(&lengths.t());
        prop_assert!(matrix.diag().iter().all(|&entry| close(entry, 0.5, 1e-12)));
        let floor = (-nearest.ln() / (2.0 * n as f64 / nearest).ln()).sqrt() / (8.0 * PI);
        prop_assert!(at_most(floor, least_eigenvalue(matrix)));
    }

    #[test]
    fn ntk_lemma_45_the_least_eigenvalue_bounds_the_weight_change(
        d in 3..12_usize, n in 1..10_usize, seed: u64,
    ) {
        let (net, x) = network(d, [40, 40], n, seed)?;
        let design = net.design(&x)?;
        // Column `i` of `Hᵀ (H Hᵀ)⁻¹` is the weight change that fits the `i`-th unit vector.
        let inverse = MinNorm::new(net).fit(&x, &Array2::<f64>::eye(n))?.weight_change()?;
        // The lemma's bound is an equality.
        let least = least_eigenvalue(design.dot(&design.t()));
        prop_assert!(close(spectral_norm(&inverse), least.sqrt().recip(), 1e-9));
    }
}
