//! Weighted fits against scikit-learn, repeated rows and each other.

use spherical_kernels::ndarray::{Array1, Array2, Axis, s};
use spherical_kernels::{Error, Result, prelude::*};

use crate::{assert_close, common, data, spread};

#[test]
fn ridge_matches_scikit_learn() {
    let rows = common::reference("ridge");
    let column = |name: &str| rows.iter().map(|row| row.get(name)).collect::<Array1<f64>>();
    let all =
        Array2::from_shape_fn((rows.len(), 3), |(i, k)| rows[i].get::<f64>(["x", "y", "z"][k]));
    let (x, all) = (Points::new(&all.slice(s![..48, ..])).unwrap(), Points::new(&all).unwrap());
    let (y, w) = (column("target").slice_move(s![..48]), column("weight").slice_move(s![..48]));
    let ridge = Ridge::new(TwoLayer::new(Sphere::S2), 1e-4);
    let methods =
        [Method::Dense, Method::LowRank, Method::Iterative].map(|m| ridge.clone().method(m));
    for plain in methods.into_iter().chain([ridge.centres(&x)]) {
        for (name, ridge) in [("plain", plain.clone()), ("weighted", plain.weights(&w))] {
            for (suffix, intercept) in [("", false), ("_intercept", true)] {
                let model = ridge.clone().intercept(intercept).fit(&x, &y).unwrap();
                assert_close(
                    &model.predict(&all).unwrap(),
                    &column(&format!("{name}{suffix}")),
                    1e-8,
                );
            }
        }
    }
}

#[test]
fn whole_weights_of_any_scale_are_repeated_rows() {
    let ((x, y), probes) = (data(120, 0.1, 1), Points::fibonacci(30).unwrap());
    let rows: Vec<usize> = (0..120).flat_map(|i| vec![i; i % 4]).collect();
    let (repeated, targets) = (x.select(&rows).unwrap(), y.select(Axis(0), &rows));
    let (rough, needlet) = (ThreeLayer::new(Sphere::S2), Needlet::new(Sphere::S2, 2).unwrap());
    macro_rules! check {
        ($($estimator:expr),+) => {$(
            let estimator = $estimator.intercept(true);
            let wanted = estimator.fit(&repeated, &targets).unwrap().predict(&probes).unwrap();
            for scale in [1.0, 1e-300, 5e307] {
                let w = Array1::from_shape_fn(120, |i| (i % 4) as f64 * scale);
                let model = estimator.clone().weights(&w).fit(&x, &y).unwrap();
                assert_close(&model.predict(&probes).unwrap(), &wanted, 1e-7);
            }
        )+};
    }
    check!(
        MinNorm::new(rough),
        MinNorm::new(needlet.clone()).method(Method::LowRank),
        MinNorm::new(needlet.clone()).method(Method::Harmonic),
        Ridge::new(needlet.clone(), 1e-2).method(Method::Harmonic),
        Ridge::new(rough, 1e-3).centres(&probes),
        Lasso::new(needlet.clone(), 1e-2).tolerance(1e-11),
        GradientFlow::new(rough, 300.0)
    );
}

#[test]
fn a_bridge_shares_coefficients_by_rows_and_not_by_weights() {
    let ((x, y), kernel) = (data(12, 0.1, 2), ThreeLayer::new(Sphere::S2));
    let (x, w) = (x.select(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 0, 0, 1]).unwrap(), spread(12, 30.0));
    let model = Bridge::new(kernel, 1e-3, 2.0).tolerance(1e-13).weights(&w).fit(&x, &y).unwrap();
    // At q = 2 a coefficient for each row solves `(A W A + λ Σw) a = A W y`.
    let gram = kernel.gram(&x).unwrap();
    let (values, vectors) = common::eigen((&gram * &w).dot(&gram));
    let parts = vectors.dot(&(&gram * &w).dot(&y)) / (values + 1e-3 * w.sum());
    assert_close(&model.predict(&x).unwrap(), &gram.dot(&parts.dot(&vectors)), 1e-6);
}

#[test]
fn methods_agree_on_weights_far_apart() {
    let ((x, y), probes) = (data(400, 0.1, 3), Points::fibonacci(30).unwrap());
    let two_sizes = |every| Array1::from_shape_fn(400, |i| if i % every == 0 { 1e12 } else { 1.0 });
    for w in [spread(400, 1e12), two_sizes(2), two_sizes(100)] {
        for lambda in [1e-1, 1e-6] {
            let rough = Ridge::new(ThreeLayer::new(Sphere::S2), lambda);
            let needlet = Ridge::new(Needlet::new(Sphere::S2, 4).unwrap(), lambda);
            for (ridge, other) in [(rough, Method::Iterative), (needlet, Method::Harmonic)] {
                let ridge = ridge.intercept(true).weights(&w);
                let fit = |ridge: Ridge| ridge.fit(&x, &y).unwrap();
                let dense = fit(ridge.clone().method(Method::Dense));
                assert_eq!(dense.report().method, Method::Dense);
                let others = [Method::LowRank, other].map(|method| ridge.clone().method(method));
                for ridge in others.into_iter().chain([ridge.centres(&x)]) {
                    println!("{ridge:?}");
                    let found = fit(ridge).predict(&probes).unwrap();
                    assert_close(&found, &dense.predict(&probes).unwrap(), 1e-7);
                }
            }
        }
    }
}

#[test]
fn least_squares_heeds_the_lightest_rows() {
    // The heavy rows fix only a few of the coefficients.
    let x = data(400, 0.0, 4).0;
    let y = x.view().map_axis(Axis(1), |p| 1.0 + p[0] * p[1] - p[2]);
    let w = Array1::from_shape_fn(400, |i| if i % 100 == 0 { 1e12 } else { 1.0 });
    let estimator = MinNorm::new(Needlet::new(Sphere::S2, 2).unwrap()).weights(&w);
    for method in [Method::Auto, Method::LowRank, Method::Harmonic] {
        let model = estimator.clone().method(method).fit(&x, &y).unwrap();
        assert_close(&model.predict(&x).unwrap(), &y, 1e-7);
    }
}

#[test]
fn bad_weights_are_refused() {
    let (x, y) = data(3, 0.0, 5);
    let fit = |w: &[f64]| -> Result<Model> {
        Ridge::new(TwoLayer::new(Sphere::S2), 1e-3).weights(w).fit(&x, &y)
    };
    assert_eq!(fit(&[1.0, -2.0, 1.0]).unwrap_err(), Error::NegativeWeight { row: 1, value: -2.0 });
    for bad in [f64::NAN, f64::INFINITY, -1e-300] {
        assert_eq!(fit(&[0.0, 1.0, bad]).unwrap_err().row(), Some(2));
    }
    assert!(matches!(fit(&[0.0; 3]), Err(Error::TooSmall { .. })));
    assert!(matches!(fit(&[1.0; 2]), Err(Error::LengthMismatch { what: "weights", .. })));
}
