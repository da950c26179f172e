//! Predictive deviations against their formula, and the coverage of their intervals.

use spherical_kernels::ndarray::{Array1, Array2, Axis, s};
use spherical_kernels::{Error, prelude::*};

use crate::{assert_close, common, data, spread};

fn matches_formula(kernel: impl Kernel + Clone + 'static, ratio: f64) {
    let ((x, y), probes) = (data(50, 0.2, 1), Points::fibonacci(11).unwrap());
    let w = spread(50, ratio);
    let all = kernel.gram(&x.concat(&probes).unwrap()).unwrap();
    // The inverse of `A + m λ W⁻¹`, by way of `W^½ A W^½`.
    let (roots, shift) = ((&w / w.mean().unwrap()).sqrt(), 50.0 * 1e-3);
    let balanced = &all.slice(s![..50, ..50]) * &roots * roots.view().insert_axis(Axis(1));
    let (values, vectors) = common::eigen(balanced + Array2::<f64>::eye(50) * shift);
    let inverse = (&(&vectors * &roots).t() / &values).dot(&(&vectors * &roots));
    let (ones, precision) = (inverse.sum_axis(Axis(0)), inverse.sum());
    for intercept in [false, true] {
        let on = f64::from(intercept);
        let levelled = &inverse - &ones * &ones.view().insert_axis(Axis(1)) * (on / precision);
        let scale = (levelled.dot(&y).pow2() / levelled.diag()).mean().unwrap();
        let latent = Array1::from_shape_fn(11, |i| {
            let k = all.slice(s![50 + i, ..50]);
            let level = on * (1.0 - ones.dot(&k)).powi(2) / precision;
            scale * (all[[50 + i, 50 + i]] - k.dot(&inverse.dot(&k)) + level)
        });
        let ridge = Ridge::new(kernel.clone(), 1e-3).intercept(intercept).weights(&w);
        let found = ridge.fit(&x, &y).unwrap().deviations(&probes).unwrap();
        assert!(found.exact);
        assert_close(&found.latent, &latent.sqrt(), 1e-9);
        assert_close(&found.observed, &(latent + scale * shift).sqrt(), 1e-9);
    }
}

#[test]
fn exact_deviations_match_their_formula() {
    for ratio in [1.0, 1e12] {
        matches_formula(ThreeLayer::new(Sphere::S2), ratio);
        matches_formula(Needlet::new(Sphere::S2, 2).unwrap(), ratio);
        matches_formula(Needlet::new(Sphere::S2, 8).unwrap(), ratio);
    }
}

#[test]
fn a_tiny_ridge_gives_deviations_that_scale_with_the_targets() {
    let x = Points::fibonacci(100).unwrap();
    let y = Array2::from_shape_fn((100, 2), |(i, k)| (i as f64).sin() * [1.0, 1e4][k]);
    for lambda in [1e-12, 0.0] {
        let ridge = Ridge::new(Needlet::new(Sphere::S2, 2).unwrap(), lambda).intercept(true);
        let model = ridge.fit(&x, &y).unwrap();
        let found = model.deviations(&x).unwrap();
        assert!(found.latent.iter().all(|&value| value > 0.0 && value < 1e4));
        assert_close(&(&found.latent.column(1) / 1e4), found.latent.column(0), 1e-9);
        // Least squares on 16 features has leverages that sum to 16, and leaves 84 degrees of freedom.
        let noise = (model.predict_many(&x).unwrap() - &y).column(0).pow2().sum() / 84.0;
        assert_close(&[found.latent.column(0).pow2().sum() / noise], &[16.0], 1e-2);
    }
}

fn coverage(model: &Model, (x, y): &(Points, Array1<f64>), deviations: &Deviations) -> f64 {
    let errors = (model.predict(x).unwrap() - y).abs() / deviations.observed.column(0);
    errors.mapv(|error| f64::from(error < 1.645)).mean().unwrap()
}

#[test]
fn exact_intervals_cover_new_rows() {
    let ((x, y), fresh) = (data(1000, 0.3, 2), data(1000, 0.3, 3));
    let model = Ridge::new(ThreeLayer::new(Sphere::S2), 3e-5).intercept(true).fit(&x, &y).unwrap();
    let deviations = model.deviations(&fresh.0).unwrap();
    assert!(deviations.exact && (0.85..0.95).contains(&coverage(&model, &fresh, &deviations)));
}

#[test]
fn intervals_fit_a_function_far_smoother_than_the_kernel() {
    let rows = |n, seed| {
        let (x, noisy) = data(n, 0.5, seed);
        let smooth = x.view().column(2).mapv(|z| 28.0 * (1.0 - z * z));
        (x, noisy - data(n, 0.0, seed).1 + smooth)
    };
    let ((x, y), fresh) = (rows(400, 7), rows(2000, 8));
    let model = Ridge::tuned(ThreeLayer::new(Sphere::S2)).fit(&x, &y).unwrap();
    let deviations = model.deviations(&fresh.0).unwrap();
    assert!((0.85..0.95).contains(&coverage(&model, &fresh, &deviations)));
    assert_eq!(model.clone().deviations(&fresh.0).unwrap(), deviations);
}

#[test]
fn estimates_cover_new_rows_and_are_close_to_exact() {
    let ((x, y), fresh) = (data(15_000, 0.3, 4), data(1000, 0.3, 5));
    let fit = |x: &Points, y: &Array1<f64>| {
        let ridge = Ridge::new(ThreeLayer::new(Sphere::S2), 0.09 / x.len() as f64);
        ridge.intercept(true).fit(x, y).unwrap()
    };
    let [(model, one), (_, two)] = [1, 2].map(|threads| {
        let model = fit(&x, &y);
        let deviations = common::on_threads(threads, || model.deviations(&fresh.0).unwrap());
        (model, deviations)
    });
    assert!(one == two && !one.exact);
    assert!((0.85..0.95).contains(&coverage(&model, &fresh, &one)));
    assert_eq!(model.deviations(&x.select(&[]).unwrap()).unwrap().latent.dim(), (0, 1));

    // Near the pole, the sites of a wide cap say all that there is to know.
    let above = |x: &Points, z| Vec::from_iter((0..x.len()).filter(|&i| x.view()[[i, 2]] > z));
    let (cap, polar) = (above(&x, 0.75), above(&fresh.0, 0.95));
    let part = fit(&x.select(&cap).unwrap(), &y.select(Axis(0), &cap));
    let exact = part.deviations(&fresh.0.select(&polar).unwrap()).unwrap();
    assert!(exact.exact);
    let observed = one.observed.select(Axis(0), &polar) / &exact.observed;
    let latent = one.latent.select(Axis(0), &polar) / &exact.latent;
    // The two scales come from different samples, each within about 2%.
    assert_close(&observed, &vec![1.0; polar.len()], 0.06);
    assert_close(&(latent / observed), &vec![1.0; polar.len()], 0.1);
}

#[test]
fn estimates_serve_a_smooth_kernel_with_a_tiny_ridge() {
    let (x, y) = data(15_000, 0.0, 9);
    let model = Ridge::new(Gaussian::new(Sphere::S2, 1.0).unwrap(), 1e-13).fit(&x, &y).unwrap();
    let found = model.deviations(&Points::fibonacci(50).unwrap()).unwrap();
    assert!(!found.exact && found.latent.iter().all(|value| (0.0..1e-3).contains(value)));
}

#[test]
fn repeats_show_their_noise_without_a_ridge() {
    let x = Points::fibonacci(2).unwrap().select(&[0, 0, 1, 1]).unwrap();
    let model = MinNorm::new(ThreeLayer::new(Sphere::S2)).fit(&x, &[1.0, 3.0, 5.0, 7.0]).unwrap();
    assert_close(&model.deviations(&x).unwrap().observed, &[1.0; 4], 1e-9);
}

#[test]
fn many_repeats_give_the_noise_and_the_error_of_their_mean() {
    let rows: Vec<usize> = (0..100).map(|row| row / 2).collect();
    let x = Points::fibonacci(50).unwrap().select(&rows).unwrap();
    let y: Vec<f64> = (0..100).map(|row| x.view()[[row, 2]] + [1.0, -1.0][row % 2]).collect();
    let model = MinNorm::new(ThreeLayer::new(Sphere::S2)).fit(&x, &y).unwrap();
    // Each pair has the sample variance 2, and its mean has half of that.
    assert_close(&model.deviations(&x).unwrap().observed, &[3.0_f64.sqrt(); 100], 1e-9);
}

#[test]
fn other_fits_and_spheres_are_refused() {
    let ((x, y), kernel) = (data(10, 0.1, 6), ThreeLayer::new(Sphere::S2));
    let ridge = Ridge::new(kernel, 1e-3).intercept(true);
    let nystrom = ridge.clone().random_centres(3, 0);
    for model in [Lasso::new(kernel, 1e-3).fit(&x, &y), nystrom.fit(&x, &y)] {
        assert!(matches!(model.unwrap().deviations(&x), Err(Error::Unsupported { .. })));
    }
    let circle = Points::new(&Array2::<f64>::eye(2)).unwrap();
    let model = ridge.fit(&x, &y).unwrap();
    assert!(matches!(model.deviations(&circle), Err(Error::DimensionMismatch { .. })));
    assert_eq!(model.deviations(&x.select(&[]).unwrap()).unwrap().latent.dim(), (0, 1));
    let lone = ridge.fit(&x.select(&[0]).unwrap(), &[1.0]).unwrap();
    assert!(matches!(lone.deviations(&x), Err(Error::TooSmall { .. })));
}
