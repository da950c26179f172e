//! The harmonics at points.

use std::f64::consts::PI;

use spherical_kernels::ndarray::{ArrayView1, s};
use spherical_kernels::{Error, prelude::*};

use crate::coefficients::distance;
use crate::common::{on_threads, rng};

/// Both poles, their neighbourhoods, the equator, and the latitude where underflow comes first.
fn awkward_points() -> Points {
    let lat = [90.0, -90.0, 89.999_999, -89.97, 68.4, -30.0, 0.0, 0.01];
    Points::from_lat_lon_degrees(&lat, &[0.0, 10.0, 50.0, -120.0, 77.0, 180.0, 33.0, -5.0]).unwrap()
}

#[test]
fn the_addition_theorem_holds() {
    let x = awkward_points().concat(&Sphere::S2.sample(12, &mut rng(1)).unwrap()).unwrap();
    let y = basis(&x, 100).unwrap();
    for (i, j) in (0..x.len()).flat_map(|i| (0..=i).map(move |j| (i, j))) {
        let t = x.angle(i, &x, j).unwrap().cosine();
        let (mut previous, mut legendre) = (0.0, 1.0);
        for l in 0..=100 {
            let (orders, n) = (l * l..(l + 1) * (l + 1), l as f64);
            let sum = y.slice(s![i, orders.clone()]).dot(&y.slice(s![j, orders]));
            let error = sum * 4.0 * PI / (2.0 * n + 1.0) - legendre;
            assert!(error.abs() < 1e-15 * (n + 1.0).powi(2), "{i} {j} {l}: {error:e}");
            let next = ((2.0 * n + 1.0) * t * legendre - n * previous) / (n + 1.0);
            (previous, legendre) = (legendre, next);
        }
    }
}

#[test]
fn no_order_is_lost_to_underflow() {
    for (degree, i) in [1024, 2500].into_iter().flat_map(|degree| (0..8).map(move |i| (degree, i)))
    {
        let y = basis(&awkward_points().select(&[i]).unwrap(), degree).unwrap();
        let top = ArrayView1::from(&y.as_slice().unwrap()[degree * degree..]);
        let error = top.dot(&top) * 4.0 * PI / (2 * degree + 1) as f64 - 1.0;
        assert!(error.abs() < 1e-15 * (degree * degree) as f64, "{degree} {i}: {error:e}");
    }
}

#[test]
fn the_scaled_and_unscaled_recurrences_agree() {
    let [low, high] = [1024, 1025].map(|degree| basis(&awkward_points(), degree).unwrap());
    for (low, high) in low.outer_iter().zip(high.outer_iter()) {
        assert!(distance(low.as_slice().unwrap(), &high.as_slice().unwrap()[..low.len()]) < 1e-8);
    }
}

#[test]
fn threads_change_nothing() {
    let x = Points::fibonacci(1000).unwrap();
    assert_eq!(on_threads(1, || basis(&x, 20)), on_threads(3, || basis(&x, 20)));
}

#[test]
fn bad_requests_are_refused() {
    let circle = Sphere::S1.sample(3, &mut rng(1)).unwrap();
    assert!(matches!(basis(&circle, 2), Err(Error::DimensionMismatch { .. })));
    let x = Points::fibonacci(100_000).unwrap();
    assert!(matches!(basis(&x, usize::MAX), Err(Error::TooLarge { .. })));
    assert!(matches!(basis(&x, Coefficients::MAX_DEGREE), Err(Error::OutOfMemory { .. })));
}
