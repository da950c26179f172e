//! Transforms at scattered points, against sums of harmonics from the textbook recurrence.

use std::f64::consts::{PI, SQRT_2};

use rand::RngExt;
use rand_distr::StandardNormal;
use spherical_kernels::Error;
use spherical_kernels::ndarray::{Array1, Array2, aview1};
use spherical_kernels::prelude::*;

use crate::common::{on_threads, rng};

/// Every harmonic at one point.
fn harmonics_at(point: &[f64], degree: usize) -> Array1<f64> {
    let (sine, cosine, phi) = (point[0].hypot(point[1]), point[2], point[1].atan2(point[0]));
    let mut values = Array1::zeros((degree + 1).pow(2));
    let mut sectoral = (4.0 * PI).sqrt().recip();
    for m in 0..=degree {
        let (sin, cos) = (m as f64 * phi).sin_cos();
        let link = |l: usize| ((l * l - m * m) as f64 / (4.0 * (l * l) as f64 - 1.0)).sqrt();
        let (mut before, mut p) = (0.0, sectoral);
        for l in m..=degree {
            values[l * (l + 1) - m] = SQRT_2 * p * sin;
            values[l * (l + 1) + m] = if m == 0 { p } else { SQRT_2 * p * cos };
            (before, p) = (p, (cosine * p - link(l) * before) / link(l + 1));
        }
        sectoral *= sine * ((2 * m + 3) as f64 / (2 * m + 2) as f64).sqrt();
    }
    values
}

fn design(points: &Points, degree: usize) -> Array2<f64> {
    let mut matrix = Array2::zeros((points.len(), (degree + 1).pow(2)));
    for (mut row, point) in matrix.outer_iter_mut().zip(points.as_slice().chunks(3)) {
        row.assign(&harmonics_at(point, degree));
    }
    matrix
}

fn noise(len: usize, seed: u64) -> Array1<f64> {
    rng(seed).sample_iter::<f64, _>(StandardNormal).take(len).collect()
}

fn function(degree: usize) -> Coefficients {
    Coefficients::new(noise((degree + 1).pow(2), 1).to_vec()).unwrap()
}

fn uniform(n: usize) -> Points {
    Sphere::S2.sample(n, &mut rng(2)).unwrap()
}

fn norm(values: &Array1<f64>) -> f64 {
    values.dot(values).sqrt()
}

fn is_gridded(transform: &ScatteredTransform) -> bool {
    format!("{transform:?}").contains("grid")
}

/// Holds both directions to the tolerance, and to being each other's adjoint.
fn check(points: &Points, degree: usize, tolerances: &[f64]) {
    let (matrix, f, v) = (design(points, degree), function(degree), noise(points.len(), 3));
    let c = aview1(f.as_slice());
    let (values, sums) = (matrix.dot(&c), v.dot(&matrix));
    let size = (c.dot(&c) * points.len() as f64 / (4.0 * PI)).sqrt();
    for &tolerance in tolerances {
        let transform = ScatteredTransform::new(points, degree, tolerance).unwrap();
        let (forth, back) = (transform.synthesis(&f).unwrap(), transform.adjoint(&v).unwrap());
        let back = aview1(back.as_slice());
        let errors = [norm(&(&forth - &values)) / size, norm(&(&back - &sums)) / norm(&sums)];
        let allowed = tolerance + degree as f64 * 1e-15;
        assert!(errors.iter().all(|&e| e <= allowed), "{transform:?} {tolerance:e}: {errors:?}");
        let gap = (forth.dot(&v) - back.dot(&c)).abs() / (size * norm(&v));
        assert!(gap < 1e-14, "{transform:?} {tolerance:e}: {gap:e}");
    }
}

fn every_tolerance() -> Vec<f64> {
    (1..=14).map(|digits| format!("1e-{digits}").parse().unwrap()).collect()
}

/// Rings at and around the poles, tracks along the date line and the first meridian, a cluster.
fn awkward(n: usize) -> Points {
    let place = |i: usize| {
        let t = i as f64 / n as f64;
        match i % 8 {
            0 => (90.0, 360.0 * t),
            1 => (-90.0, 360.0 * t),
            2 => (90.0 - 1e-7, 360.0 * t),
            3 => (-89.5, 360.0 * t),
            4 => (180.0 * t - 90.0, [180.0, -180.0, 180.0 - 1e-13][i % 3]),
            5 => (180.0 * t - 90.0, [0.0, -1e-300, -1e-13][i % 3]),
            6 => (0.0, 45.0 * (i / 8 % 8) as f64),
            _ => (40.0 + 1e-3 * t, 10.0),
        }
    };
    let (lat, lon): (Vec<f64>, Vec<f64>) = (0..n).map(place).unzip();
    Points::from_lat_lon_degrees(&lat, &lon).unwrap()
}

#[test]
fn both_directions_meet_every_tolerance() {
    for (n, degree) in [(9000, 16), (5000, 31), (1500, 64), (500, 135)] {
        check(&uniform(n), degree, &every_tolerance());
    }
}

#[test]
fn single_harmonics_of_the_top_degree_meet_every_tolerance() {
    for degree in [31, 40, 53] {
        let points = uniform(2000);
        let matrix = design(&points, degree);
        for tolerance in every_tolerance() {
            let transform = ScatteredTransform::new(&points, degree, tolerance).unwrap();
            assert!(is_gridded(&transform));
            for index in [0, degree / 3, degree, 2 * degree].map(|m| degree * degree + m) {
                let mut c = vec![0.0; matrix.ncols()];
                c[index] = 1.0;
                let got = transform.synthesis(&Coefficients::new(c).unwrap()).unwrap();
                let error = norm(&(got - matrix.column(index))) * (4.0 * PI / 2000.0).sqrt();
                let allowed = tolerance + degree as f64 * 1e-15;
                assert!(error <= allowed, "{transform:?} {tolerance:e} {index}: {error:e}");
            }
        }
    }
}

#[test]
fn poles_seams_and_clusters_are_like_other_points() {
    check(&awkward(20_000), 20, &[1e-3, 1e-6, 1e-10, 1e-13]);
    check(&awkward(1000), 63, &[1e-3, 1e-6, 1e-10, 1e-12]);
}

#[test]
fn both_sides_of_the_choice_of_route_agree() {
    let gridded =
        |n, degree| is_gridded(&ScatteredTransform::new(&uniform(n), degree, 1e-12).unwrap());
    let first = (1..2000).find(|&n| gridded(n, 40)).unwrap();
    for n in [1, first - 1, first] {
        check(&uniform(n), 40, &[1e-12]);
    }
}

#[test]
fn the_lowest_degrees_take_either_route() {
    for (n, degree) in (0..=9).flat_map(|degree| [(50, degree), (8000, degree)]) {
        check(&uniform(n), degree, &[1e-2, 1e-7, 1e-10, 1e-14]);
    }
}

#[test]
fn both_sides_of_a_second_batch_agree() {
    [4095, 4096, 4097].into_iter().for_each(|n| check(&uniform(n), 20, &[1e-9]));
}

#[test]
fn high_degrees_match_the_direct_sum_and_are_adjoint() {
    let (points, v) = (uniform(30_000), noise(30_000, 3));
    let some: Vec<usize> = (0..points.len()).step_by(1500).collect();
    for degree in [300, 700] {
        let (f, transform) =
            (function(degree), ScatteredTransform::new(&points, degree, 1e-12).unwrap());
        let (got, want) =
            (transform.synthesis(&f).unwrap(), f.evaluate(&points.select(&some).unwrap()).unwrap());
        let picked: Array1<f64> = some.iter().map(|&i| got[i]).collect();
        assert!(norm(&(picked - &want)) < 1e-12 * norm(&want));
        let back = aview1(transform.adjoint(&v).unwrap().as_slice()).dot(&aview1(f.as_slice()));
        assert!((got.dot(&v) - back).abs() < 1e-14 * norm(&got) * norm(&v));
    }
}

#[test]
fn evaluation_is_near_rounding_for_few_points_and_many() {
    let f = function(24);
    for points in [uniform(1), uniform(5000)] {
        let want = design(&points, 24).dot(&aview1(f.as_slice()));
        let size = (f.power_spectrum().sum() * points.len() as f64 / (4.0 * PI)).sqrt();
        assert!(norm(&(f.evaluate(&points).unwrap() - want)) < 2e-14 * size);
    }
}

#[test]
fn a_plan_takes_lower_degrees() {
    let (points, f) = (uniform(3000), function(5));
    let got = ScatteredTransform::new(&points, 30, 1e-12).unwrap().synthesis(&f).unwrap();
    assert!(norm(&(&got - f.evaluate(&points).unwrap())) < 1e-12 * norm(&got));
}

#[test]
fn threads_change_no_bit() {
    for (points, degree) in [(uniform(40_000), 70), (awkward(60_000), 33), (uniform(20_000), 4)] {
        let (f, v) = (function(degree), noise(points.len(), 3));
        let both = || {
            let transform = ScatteredTransform::new(&points, degree, 1e-9).unwrap();
            (transform.synthesis(&f).unwrap(), transform.adjoint(&v).unwrap())
        };
        let alone = on_threads(1, both);
        assert!([2, 3, 16].into_iter().all(|threads| on_threads(threads, both) == alone));
    }
}

#[test]
fn bad_input_is_refused() {
    let points = uniform(3000);
    for tolerance in [0.0, -1.0, 9e-15, 1.0, f64::NAN, f64::INFINITY] {
        let result = ScatteredTransform::new(&points, 30, tolerance);
        assert!(matches!(result, Err(Error::OutOfRange { .. })));
    }
    let result = ScatteredTransform::new(&points, usize::MAX, 1e-6);
    assert!(matches!(result, Err(Error::TooLarge { .. })));
    let elsewhere = Sphere::in_ambient(4).unwrap().sample(3, &mut rng(0)).unwrap();
    assert!(matches!(function(2).evaluate(&elsewhere), Err(Error::DimensionMismatch { .. })));

    let transform = ScatteredTransform::new(&points, 30, 1e-6).unwrap();
    assert!(matches!(transform.synthesis(&function(31)), Err(Error::TooLarge { .. })));
    assert!(matches!(transform.adjoint(&[1.0]), Err(Error::LengthMismatch { .. })));
    let wide = Array2::<f64>::zeros((3000, 2));
    assert!(matches!(transform.adjoint(&wide), Err(Error::LengthMismatch { .. })));
    let mut values = vec![f64::MAX; 3000];
    assert!(matches!(transform.adjoint(&values), Err(Error::Overflow { .. })));
    values[7] = f64::NAN;
    assert!(matches!(transform.adjoint(&values), Err(Error::NotFinite { row: 7, .. })));
}

#[test]
fn no_points_give_no_values_and_zero_sums() {
    let transform = ScatteredTransform::new(&uniform(0), 9, 1e-6).unwrap();
    assert!(transform.synthesis(&function(9)).unwrap().is_empty());
    assert_eq!(transform.adjoint(&[0.0; 0]).unwrap(), Coefficients::zeros(9).unwrap());
}
