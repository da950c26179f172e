//! Bad input gets a typed error, and large input bounded memory.

use spherical_kernels::ndarray::{Array2, array};
use spherical_kernels::{Error, prelude::*};

use crate::oracle::{assert_close, noise, uniform};

fn ridge(lambda: f64) -> Ridge {
    Ridge::new(ThreeLayer::new(Sphere::S2), lambda)
}

#[test]
fn one_row_fits_and_none_does_not() {
    let x = Points::fibonacci(1).unwrap();
    for intercept in [false, true] {
        let model = ridge(0.0).intercept(intercept).fit(&x, &[4.0]).unwrap();
        assert_close(&model.predict(&x).unwrap(), &array![4.0], 1e-14);
    }
    let none = x.select(&[]).and_then(|x| ridge(0.0).fit(&x, &[0.0; 0]));
    assert!(matches!(none, Err(Error::TooSmall { value: 0, .. })));
}

#[test]
fn shapes_must_match() {
    let x = Points::fibonacci(3).unwrap();
    let short = ridge(0.0).fit(&x, &[1.0, 2.0]);
    assert!(matches!(short, Err(Error::LengthMismatch { expected: 3, found: 2, .. })));
    let no_outputs = ridge(0.0).fit(&x, &Array2::<f64>::zeros((3, 0)));
    assert!(matches!(no_outputs, Err(Error::TooSmall { value: 0, .. })));

    let (other, mismatch) = (uniform(4, 3, 1), Error::DimensionMismatch { expected: 3, found: 4 });
    assert_eq!(ridge(0.0).fit(&other, &[1.0; 3]).unwrap_err(), mismatch);
    assert_eq!(ridge(0.0).fit(&x, &[1.0; 3]).unwrap().predict(&other), Err(mismatch));
    let two_outputs = ridge(0.0).fit(&x, &noise(3, 2, 2)).unwrap();
    assert!(matches!(two_outputs.predict(&x), Err(Error::Unsupported { .. })));
}

#[test]
fn numbers_must_be_in_range() {
    let x = Points::fibonacci(3).unwrap();
    for bad in [-1e-9, f64::NAN, f64::INFINITY] {
        let error = ridge(bad).fit(&x, &[1.0; 3]).unwrap_err();
        assert!(matches!(error, Error::OutOfRange { name: "lambda", .. }));
    }
    for bad in [0.0, -1.0, f64::NAN] {
        assert!(matches!(ridge(0.0).clip(bad).fit(&x, &[1.0; 3]), Err(Error::OutOfRange { .. })));
    }
    for bad in [f64::NAN, f64::NEG_INFINITY] {
        assert_eq!(ridge(0.0).fit(&x, &[1.0, 2.0, bad]).unwrap_err().row(), Some(2));
    }
    assert!(matches!(ridge(0.0).fit(&x, &[f64::MAX; 3]), Err(Error::Overflow { .. })));
}

#[test]
fn an_indefinite_kernel_is_reported_under_any_ridge() {
    let (x, y) = (Points::fibonacci(200).unwrap(), noise(200, 1, 3));
    let profiles: [fn(f64) -> f64; 3] = [|a| (-a * a / 8.0).exp(), |a| a, |_| -1.0];
    for (profile, lambda) in profiles.into_iter().flat_map(|p| [0.0, 1e-3, 1e3].map(|l| (p, l))) {
        for method in [Method::Auto, Method::LowRank] {
            let kernel = Custom::new(Sphere::S2, move |a: Angle| profile(a.radians()));
            let error = Ridge::new(kernel, lambda).method(method).fit(&x, &y).unwrap_err();
            assert!(matches!(error, Error::NotPositiveDefinite { remainder } if remainder > 1e-3));
        }
    }
}

#[test]
fn a_smooth_kernel_is_not_mistaken_for_an_indefinite_one() {
    let x = Points::fibonacci(600).unwrap();
    let y = x.view().column(0).powi(3);
    for lambda in [0.0, 1e-10] {
        let kernel = Custom::new(Sphere::S2, |a: Angle| a.radians().cos().exp());
        let model = Ridge::new(kernel, lambda).fit(&x, &y).unwrap();
        assert_close(&model.predict(&x).unwrap(), &y, 1e-6);
    }
}

#[test]
fn a_matrix_past_the_budget_is_refused_with_its_size() {
    let (x, y) = (Points::fibonacci(200_000).unwrap(), vec![1.0; 200_000]);
    for method in [Method::Dense, Method::LowRank] {
        let error = ridge(0.0).method(method).memory_budget(1 << 30).fit(&x, &y).unwrap_err();
        assert!(matches!(error, Error::OutOfMemory { needed: 320_000_000_000, .. }));
        assert!(error.to_string().contains("320.0 GB") && error.to_string().contains("fewer"));
    }
    // No machine has the 32 TB that this takes.
    let x = Points::fibonacci(2_000_000).unwrap();
    let error = ridge(0.0).method(Method::Dense).fit(&x, &x.view().column(0)).unwrap_err();
    assert!(matches!(error, Error::OutOfMemory { .. }));
}

#[test]
fn a_model_predicts_many_points_from_another_thread() {
    let x = Points::fibonacci(1000).unwrap();
    let model = ridge(0.0).fit(&x, &x.view().column(2)).unwrap();
    let z = Points::fibonacci(200_000).unwrap();
    let guess = std::thread::scope(|scope| scope.spawn(|| model.predict(&z)).join());
    assert_close(&guess.unwrap().unwrap(), &z.view().column(2).to_owned(), 1e-3);
}
