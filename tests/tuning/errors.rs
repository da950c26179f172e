//! The validation curve against refits and inverses.

use std::sync::Arc;

use approx::assert_relative_eq;
use ndarray::{Array1, Array2, Axis, stack};
use spherical_kernels::prelude::*;

use crate::{best, common, data, tuning};

/// The error of `fit`, which is given the weights with those of each fold in turn set to 0.
fn refitted(
    (x, y, weights): (&Points, &Array2<f64>, &[f64]),
    folds: &[usize],
    fit: impl Fn(&[f64]) -> Model,
) -> f64 {
    let mut squares = 0.0;
    for fold in 0..=*folds.iter().max().unwrap() {
        let kept = weights.iter().zip(folds).map(|(&w, &f)| if f == fold { 0.0 } else { w });
        let misses = (fit(&Vec::from_iter(kept)).predict_many(x).unwrap() - y).pow2();
        let held = (0..x.len()).filter(|&i| folds[i] == fold);
        squares += held.map(|i| weights[i] * misses.row(i).mean().unwrap()).sum::<f64>();
    }
    (squares / weights.iter().sum::<f64>()).sqrt()
}

#[test]
fn leave_one_out_equals_refits_with_repeats_weights_and_an_intercept() {
    let (x, y) = data(20, 3, 0.3);
    let x = x.select(&Vec::from_iter((0..20).map(|i| if i < 17 { i } else { i % 2 }))).unwrap();
    let y = stack![Axis(1), y, 30.0 * y.cos()];
    let mild: Vec<f64> = (0..20).map(|i| 1.0 + f64::from(i) / 19.0).collect();
    let wide = (0..20).map(|i| 2e5 * 1e6_f64.powf(f64::from(i) / 19.0)).collect();
    let holed = (0..20).map(|i| f64::from(i % 4)).collect();
    let kernels: [Arc<dyn Kernel>; 2] =
        [Arc::new(ThreeLayer::new(Sphere::S2)), Arc::new(Needlet::new(Sphere::S2, 1).unwrap())];
    for (weights, intercept) in [mild, wide, holed].iter().flat_map(|w| [(w, true), (w, false)]) {
        for kernel in &kernels {
            let tuned = Ridge::tuned(kernel.clone()).lambdas(&[1e-2, 1e-5]).guard(false);
            let model = tuned.weights(weights).intercept(intercept).fit(&x, &y).unwrap();
            assert!(tuning(&model).exact && tuning(&model).curve.len() == 2);
            for candidate in &tuning(&model).curve {
                let want = refitted((&x, &y, weights), &Vec::from_iter(0..20), |kept| {
                    let share = kept.iter().sum::<f64>() / weights.iter().sum::<f64>();
                    let ridge = Ridge::new(kernel.clone(), candidate.lambda / share);
                    ridge.weights(kept).intercept(intercept).fit(&x, &y).unwrap()
                });
                assert_relative_eq!(candidate.error, want, max_relative = 1e-8);
            }
        }
    }
}

#[test]
fn groups_equal_refits_and_are_estimated_on_many_sites() {
    for (n, exact, tolerance) in [(60, true, 1e-10), (2000, false, 0.02)] {
        let ((x, y), kernel) = (data(n, 3, 0.1), ThreeLayer::new(Sphere::S2));
        let (y, folds) = (y.insert_axis(Axis(1)), Vec::from_iter((0..n).map(|i| i % 4)));
        let weights = Vec::from_iter((0..n).map(|i| (i % 7) as f64));
        let groups = Validation::Groups(folds.iter().map(|fold| 1000 * fold + 3).collect());
        let tuned = Ridge::tuned(kernel).lambdas(&[3e-6]).weights(&weights).validation(groups);
        let model = tuned.fit(&x, &y).unwrap();
        let want = refitted((&x, &y, &weights), &folds, |kept| {
            Ridge::new(kernel, 3e-6).intercept(true).weights(kept).fit(&x, &y).unwrap()
        });
        assert_eq!(tuning(&model).exact, exact);
        assert_relative_eq!(best(&model).error, want, max_relative = tolerance);
    }
}

/// The leave-one-out error without an intercept, from the inverse of the shifted Gram matrix.
fn by_inverse(kernel: &Arc<dyn Kernel>, x: &Points, y: &Array1<f64>, lambda: f64) -> f64 {
    let ridge = Ridge::new(kernel.clone(), lambda).method(Method::Dense);
    let model = ridge.fit(x, &Array2::<f64>::eye(x.len())).unwrap();
    let inverse = model.coefficients();
    (inverse.dot(y) / inverse.diag()).pow2().mean().unwrap().sqrt()
}

#[test]
fn estimates_are_near_the_exact_error_and_choose_its_minimum() {
    for (d, noise, smooth) in [(3, 0.1, false), (3, 1.0, true), (6, 0.3, false), (15, 0.5, false)] {
        let (x, y) = data(1600, d, noise);
        let kernel: Arc<dyn Kernel> = match smooth {
            true => Arc::new(Gaussian::new(x.sphere(), 0.7).unwrap()),
            false => Arc::new(ThreeLayer::new(x.sphere())),
        };
        let model = Ridge::tuned(kernel.clone()).intercept(false).fit(&x, &y).unwrap();
        let [below, at, above] =
            [0.4, 1.0, 2.5].map(|factor| by_inverse(&kernel, &x, &y, factor * best(&model).lambda));
        assert!(!tuning(&model).exact);
        assert_relative_eq!(best(&model).error, at, max_relative = 0.02);
        assert!(at < 1.0025 * below.min(above), "d = {d}: {below} {at} {above}");
    }
}

#[test]
fn the_curve_does_not_depend_on_the_threads() {
    for (n, d) in [(300, 3), (1600, 3), (1600, 10)] {
        let (x, y) = data(n, d, 0.2);
        let fit = || Ridge::tuned(ThreeLayer::new(x.sphere())).fit(&x, &y).unwrap();
        assert_eq!(tuning(&common::on_threads(1, fit)), tuning(&common::on_threads(3, fit)));
    }
}
