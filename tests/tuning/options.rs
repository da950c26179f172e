//! The options that every estimator shares, tuned or not.

use approx::assert_relative_eq;
use ndarray::Axis;
use spherical_kernels::Error;
use spherical_kernels::prelude::*;

use crate::{best, data, tuning};

#[test]
fn every_estimator_takes_every_option_or_refuses_it() {
    let ((x, y), kernel) = (data(20, 3, 0.1), ThreeLayer::new(Sphere::S2));
    macro_rules! taken {
        ($estimator:expr) => {
            [
                $estimator.intercept(true).weights(&[2.0; 20]).clip(9.0).memory_budget(1 << 20),
                $estimator.method(Method::Iterative),
                $estimator.method(Method::LowRank),
                $estimator.preconditioner(Preconditioner::Vecchia),
                $estimator.centres(&x),
                $estimator.random_centres(5, 0),
                $estimator.tolerance(1e-4),
                $estimator.max_iterations(10_000),
            ]
            .map(|estimator| match estimator.fit(&x, &y) {
                Ok(_) => b'y',
                Err(Error::Unsupported { .. }) => b'-',
                Err(error) => panic!("{estimator:?}: {error}"),
            })
        };
    }
    assert_eq!(&taken!(MinNorm::new(kernel)), b"yyyyyy--");
    assert_eq!(&taken!(Ridge::new(kernel, 1e-3)), b"yyyyyy--");
    assert_eq!(&taken!(Ridge::tuned(kernel)), b"yyyyyy--");
    assert_eq!(&taken!(GradientFlow::new(kernel, 10.0)), b"yy------");
    assert_eq!(&taken!(Lasso::new(kernel, 1e-3)), b"y-----yy");
    assert_eq!(&taken!(Bridge::new(kernel, 1e-3, 1.5)), b"y-----yy");
    assert_eq!(&taken!(Lasso::tuned(kernel)), b"y-----yy");
}

#[test]
fn a_tuned_fit_passes_on_its_options() {
    let ((x, y), kernel) = (data(60, 3, 0.1), ThreeLayer::new(Sphere::S2));
    let model = Ridge::tuned(kernel).method(Method::Iterative).fit(&x, &y).unwrap();
    assert_eq!(model.report().method, Method::Iterative);
    let model = Lasso::tuned(kernel).tolerance(1e-9).fit(&x, &y).unwrap();
    assert!(model.report().duality_gap.unwrap() <= 1e-9);
}

#[test]
fn tuning_on_centres_validates_the_fit_on_those_centres() {
    let ((x, y), kernel, lambda) = (data(40, 3, 0.1), ThreeLayer::new(Sphere::S2), 1e-4);
    let centres = Points::fibonacci(8).unwrap();
    let tuned = Ridge::tuned(kernel).centres(&centres).lambdas(&[lambda]).guard(false);
    let model = tuned.fit(&x, &y).unwrap();
    assert!(tuning(&model).exact && model.report().approximate);

    // Leaving a row out keeps m λ as it is.
    let ridge = Ridge::new(kernel, lambda * 40.0 / 39.0).intercept(true).centres(&centres);
    let square = |row: usize| {
        let others = Vec::from_iter((0..40).filter(|&other| other != row));
        let refit = ridge.fit(&x.select(&others).unwrap(), &y.select(Axis(0), &others)).unwrap();
        (refit.predict(&x).unwrap()[row] - y[row]).powi(2)
    };
    let error = ((0..40).map(square).sum::<f64>() / 40.0).sqrt();
    assert_relative_eq!(best(&model).error, error, max_relative = 1e-8);
}
