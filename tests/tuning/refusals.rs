//! Bad input.

use std::ops::ControlFlow;

use spherical_kernels::prelude::*;

use crate::data;

#[test]
fn errors_name_their_cause() {
    let ((x, y), kernel) = (data(10, 3, 0.1), ThreeLayer::new(Sphere::S2));
    let tuned = || Ridge::tuned(kernel);
    let over = |range| Ridge::tuned_over(|range| Gaussian::new(Sphere::S2, range), range);
    let mut lone = [0.0; 10];
    lone[3] = 1.0;
    for (tuned, cause) in [
        (tuned().lambdas(&[]), "lambdas"),
        (tuned().lambdas(&[1.0, f64::NAN]), "lambda"),
        (tuned().lambdas(&[0.0]), "lambda"),
        (tuned().weights(&[-1.0; 10]), "weight"),
        (tuned().weights(&lone), "rows"),
        (tuned().validation(Validation::Folds(1)), "folds"),
        (tuned().validation(Validation::Folds(usize::MAX)), "folds"),
        (tuned().validation(Validation::Blocks(0)), "blocks"),
        (tuned().validation(Validation::Groups(vec![1, 2])), "groups"),
        (tuned().validation(Validation::Groups(vec![1; 10])), "groups"),
        (tuned().progress(|_| ControlFlow::Break(())), "cancel"),
        (Ridge::tuned_among([]), "kernels"),
        (Ridge::tuned(Custom::new(Sphere::S2, |angle| angle.cosine() - 0.5)), "definite"),
        (over(0.0..=1.0), "parameter"),
        (over(1.0..=f64::INFINITY), "parameter"),
        (Bridge::tuned(kernel, f64::NAN), "q"),
    ] {
        let message = tuned.fit(&x, &y).unwrap_err().to_string();
        assert!(message.contains(cause), "{tuned:?}: {message}");
    }
}
