//! NTK paper: bounds that hold with high probability.
//!
//! The printed bounds are so loose that wrong features could meet them. So each test also holds
//! the errors to the second moment behind the bound, or to its rate.

use ndarray::{Array1, Array2};
use spherical_kernels::rand::rngs::ChaCha8Rng;
use spherical_kernels::{Result, prelude::*};

use crate::common::rng;
use crate::{sphere, zonal};

/// `count` independent draws of an error.
fn draws(
    count: usize,
    mut error: impl FnMut(&mut ChaCha8Rng) -> Result<f64>,
) -> Result<Array1<f64>> {
    let rng = &mut rng(1);
    (0..count).map(|_| error(rng).map(f64::abs)).collect()
}

/// Requires `Pr{error ≥ threshold} ≤ chance`, where `bound(q)` is `[threshold, chance]`.
#[track_caller]
fn assert_tail(errors: &Array1<f64>, bound: impl Fn(f64) -> [f64; 2]) {
    for q in [1.5, 2.0, 4.0, 10.0] {
        let [threshold, chance] = bound(q);
        let misses = errors.iter().filter(|&&error| error.is_nan() || error >= threshold).count();
        assert!(misses as f64 <= chance * errors.len() as f64, "q = {q}: {misses} misses");
    }
}

fn root_mean_square(errors: &Array1<f64>) -> f64 {
    errors.pow2().mean().unwrap().sqrt()
}

fn largest(errors: Array2<f64>) -> f64 {
    errors.into_iter().map(f64::abs).max_by(f64::total_cmp).unwrap()
}

/// `Q(p₁, d)` of Eq. (18), and the chance that Lemma 25 allows for exceeding it.
fn uniform_bound(d: usize, p1: usize) -> Result<[f64; 2]> {
    let big_q = Theorem3::new(sphere(d), 1, 1.0)?.with_widths(p1 as f64, 1.0)?.big_q();
    Ok([big_q, (d * d) as f64 / ((p1 + 1) as f64 * (d as f64 + 1.0).exp())])
}

/// `count` evenly spaced points of the circle, whose mean stands for the integral.
fn circle(count: usize) -> Result<Points> {
    let turn = |i: usize| std::f64::consts::TAU * i as f64 / count as f64;
    Points::new(&Array2::from_shape_fn((count, 2), |(i, j)| [turn(i).cos(), turn(i).sin()][j]))
}

#[test]
fn ntk_lemma_25_random_features_converge_uniformly() -> Result<()> {
    // Only in the last case is `Q` below the kernel's own largest value.
    for (d, p1, count) in [(2, 10, 100), (3, 1000, 50), (15, 1000, 50), (2, 400_000, 2)] {
        let x = sphere(d).sample(32, &mut rng(2))?;
        let exact = RandomFeature::new(sphere(d)).gram(&x)?;
        let errors = draws(count, |rng| {
            Ok(largest(ReluFeatures::sample(sphere(d), p1, rng)?.gram(&x)? - &exact))
        })?;
        let bound = uniform_bound(d, p1)?;
        assert_tail(&errors, |_| bound);
        assert!(root_mean_square(&errors) < 2.0 / (p1 as f64).sqrt());
    }
    Ok(())
}

#[test]
fn ntk_lemma_37_lengths_of_the_first_layer_concentrate() -> Result<()> {
    for (d, p1) in [(2, 10), (3, 10_000), (15, 2000)] {
        let (x, dim, width) = (sphere(d).sample(2, &mut rng(2))?, d as f64, p1 as f64);
        let errors = draws(100, |rng| {
            let h = ReluFeatures::sample(sphere(d), p1, rng)?.design(&x)?;
            Ok(h.dot(&h.t()).diag().product().sqrt() - width / (2.0 * dim))
        })?;
        assert_tail(&errors, |m| {
            [2.0 * m * (2.0 * width * dim).sqrt() + 2.0 * m * m * dim, 2.0 / (m * m)]
        });
        // Each unit adds a variance of at most `E[max(x · v, 0)⁴] = 3 / (2d (d + 2))`.
        assert!(root_mean_square(&errors) < (1.5 * width / (dim * (dim + 2.0))).sqrt() * 1.2);
    }
    Ok(())
}

#[test]
fn ntk_lemma_38_the_second_layer_concentrates() -> Result<()> {
    for (d, p1, p2, n) in [(2, 8, 10_000, 2), (3, 20, 1000, 5), (15, 30, 100, 10)] {
        let x = sphere(d).sample(n, &mut rng(2))?;
        let first = sphere(d).sample(p1, &mut rng(3))?.into_array();
        let mixed = MixedFeatures::from_weights(sphere(d), Bias::NONE, &first)?.gram(&x)?;
        // The Gram matrices are the paper's over `p₁`.
        let errors = draws(100, |rng| {
            let second = sphere(p1).sample(p2, rng)?.into_array();
            let net = ThreeLayerFeatures::from_weights(sphere(d), Bias::NONE, &first, &second)?;
            Ok(largest(net.gram(&x)? - &mixed))
        })?;
        let unit = n as f64 / (p2 as f64).sqrt();
        assert_tail(&errors, |q| [q * unit, 1.0 / (q * q)]);
        // An entry's standard deviation is at most the largest entry over `√p₂`.
        assert!(root_mean_square(&errors) < unit * largest(mixed));
    }
    Ok(())
}

#[test]
fn ntk_proposition_4_the_pseudo_ground_truth_is_learnt() -> Result<()> {
    let net = ThreeLayerFeatures::sample(Sphere::S1, 30, 30, &mut rng(2))?;
    let (z, g) = (circle(1000)?, zonal(2, vec![0.25, 0.5, 0.0, 0.25])); // ‖g‖∞ = 1
    let g = g.values(&z)? / z.len() as f64;
    let truth = |x: &Points| net.pseudo_ground_truth(&z, &g, x);
    let x = Sphere::S1.sample(1, &mut rng(3))?;
    let (wanted, mut sizes) = (truth(&x)?[0], Vec::new());
    for n in [4, 64] {
        let errors = draws(100, |rng| {
            let sites = Sphere::S1.sample(n, rng)?;
            Ok(MinNorm::new(net.clone()).fit(&sites, &truth(&sites)?)?.predict(&x)?[0] - wanted)
        })?;
        assert_tail(&errors, |q| [q / (n as f64).sqrt(), 1.0 / (q * q)]);
        sizes.push(root_mean_square(&errors));
    }
    assert!(sizes[1] < sizes[0] / 4.0, "the errors {sizes:?} fall slower than 1 / √n");
    Ok(())
}

#[test]
fn ntk_proposition_5_the_pseudo_ground_truth_nears_the_truth() -> Result<()> {
    let (z, g) = (circle(200)?, zonal(2, vec![1.0, 0.5, 0.0, 0.25])); // g > 0, so ‖g‖₁ = 1
    let x = Sphere::S1.sample(1, &mut rng(3))?;
    let f = LearnableSet::new(ThreeLayer::new(Sphere::S1).spectrum(3)?).function(&g)?;
    let (wanted, g) = (f.values(&x)?[0], g.values(&z)? / z.len() as f64);
    let mut sizes = Vec::new();
    for (p1, p2) in [(16, 16), (512, 512), (100, 1000), (1000, 100)] {
        let errors = draws(100, |rng| {
            let net = ThreeLayerFeatures::sample(Sphere::S1, p1, p2, rng)?;
            Ok(net.pseudo_ground_truth(&z, &g, &x)?[0] - wanted)
        })?;
        let ([big_q, chance], p2) = (uniform_bound(2, p1)?, p2 as f64);
        assert_tail(&errors, |q| [q / p2.sqrt() + (big_q / 2.0).sqrt(), chance + 1.0 / (q * q)]);
        sizes.push(root_mean_square(&errors));
    }
    // The bound falls as the fourth root of `p₁`, but the error falls as the square root.
    let slope = (sizes[1] / sizes[0]).ln() / 32_f64.ln();
    assert!((slope + 0.5).abs() < 0.1, "the error falls as width^{slope}");
    Ok(())
}
