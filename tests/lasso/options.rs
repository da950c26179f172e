use approx::{assert_abs_diff_eq, assert_relative_eq};
use spherical_kernels::Error;
use spherical_kernels::ndarray::{Array1, Axis, stack};
use spherical_kernels::prelude::*;

use crate::{Case, assert_close, common};

#[test]
fn lambda_max_is_where_the_first_centre_enters() {
    for case in Case::all() {
        for intercept in [false, true] {
            let top = case.lambda_max(intercept);
            let lasso = case.lasso(1.0).intercept(intercept);
            let models = lasso.path(&case.x, &case.y, &[top, 0.99 * top, 1e200]).unwrap();
            assert!(!models[1].centres().is_empty());
            let level = if intercept { case.y.mean().unwrap() } else { 0.0 };
            for empty in [&models[0], &models[2]] {
                assert_eq!(empty.coefficients().dim(), (0, 1));
                assert_abs_diff_eq!(empty.predict(&case.x).unwrap()[7], level, epsilon = 1e-12);
            }
        }
    }
}

#[test]
fn a_path_matches_single_fits() {
    let (case, lambdas) = (Case::needlet(), [1.0, 0.1, 1e-3, 1e-2]);
    for q in [1.0, 1.3, 2.0] {
        let path = case.bridge(1.0, q).path(&case.x, &case.y, &lambdas).unwrap();
        for (model, lambda) in path.iter().zip(lambdas) {
            let alone = case.bridge(lambda, q).fit(&case.x, &case.y).unwrap();
            let (got, want) = (case.objective(model, q), case.objective(&alone, q));
            assert_relative_eq!(got, want, max_relative = 1e-6);
        }
    }
}

#[test]
fn outputs_are_fitted_apart_and_clipped() {
    let case = Case::needlet();
    let outputs = [case.y.clone(), case.y.cos() * 20.0, Array1::zeros(case.y.len())];
    let all = stack(Axis(1), &outputs.each_ref().map(|y| y.view())).unwrap();
    for q in [0.5, 1.0, 1.5] {
        let bridge = case.bridge(1e-2, q).intercept(true).clip(6.0);
        let together = bridge.fit(&case.x, &all).unwrap().predict_many(&case.x).unwrap();
        assert_eq!(together.fold(0.0, |most, y| y.max(most)), 6.0);
        for (got, y) in together.columns().into_iter().zip(&outputs) {
            let want = bridge.fit(&case.x, y).unwrap().predict(&case.x).unwrap();
            assert_close(&got.to_owned(), &want, 1e-8);
        }
    }
}

#[test]
fn units_and_threads_do_not_matter() {
    let case = Case::new(Needlet::new(Sphere::S2, 5).unwrap(), Sphere::S2, 1000);
    for q in [0.5, 1.0, 1.5] {
        let fit = |unit: f64| {
            let bridge = case.bridge(1e-2 * unit.powf(2.0 - q), q);
            bridge.fit(&case.x, &(&case.y * unit)).unwrap().predict(&case.x).unwrap() / unit
        };
        let plain = common::on_threads(1, || fit(1.0));
        assert_eq!(plain, common::on_threads(3, || fit(1.0)));
        assert_close(&plain, &fit(1e-100), 1e-6);
    }
}

#[test]
fn running_out_of_steps_is_an_error_that_gives_the_gap() {
    let case = Case::needlet();
    for q in [1.0, 1.1] {
        let error = case.bridge(1e-3, q).max_iterations(1).fit(&case.x, &case.y).unwrap_err();
        assert!(matches!(error, Error::NotConverged { steps: 1, reached, .. } if reached > 1e-6));
        assert!(error.to_string().contains("duality gap"));
    }
}

#[test]
fn extreme_settings_end_in_a_finite_model_or_an_error() {
    let case = Case::needlet();
    for q in [1e-300, 0.5, 1.0, 1.001, 1.5, 2.0] {
        for (lambda, tolerance) in [(1e-300, 1e-6), (1e-14, 1e-6), (1e200, 1e-6), (0.1, 1e-300)] {
            match case.bridge(lambda, q).tolerance(tolerance).fit(&case.x, &case.y) {
                Ok(model) => assert!(case.objective(&model, q) <= case.y.pow2().mean().unwrap()),
                Err(error) => assert!(matches!(error, Error::NotConverged { steps: ..20_000, .. })),
            }
        }
    }
}

#[test]
fn bad_settings_are_refused() {
    let case = Case::needlet();
    let refusals = [
        (case.bridge(0.0, 1.0), "lambda must"),
        (case.bridge(f64::NAN, 1.0), "lambda must"),
        (case.bridge(1.0, 0.0), "q must"),
        (case.bridge(1.0, 2.1), "q must"),
        (case.bridge(1.0, f64::NAN), "q must"),
        (case.bridge(1.0, 1.0).tolerance(0.0), "tolerance"),
        (case.bridge(1.0, 1.0).max_iterations(0), "iterations"),
        (case.bridge(1.0, 1.0).clip(-1.0), "clipping"),
        (case.bridge(1.0, 1.5).memory_budget(100), "design matrix"),
    ];
    for (bridge, words) in refusals {
        let message = bridge.fit(&case.x, &case.y).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
    assert!(case.lasso(1.0).fit(&case.x, &[1.0]).is_err());
}
