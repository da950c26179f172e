//! Repeats, antipodes and finite rank, and matrices that only look singular.

use spherical_kernels::ndarray::{Array1, array};
use spherical_kernels::prelude::*;

use crate::oracle::{self, assert_close, noise, uniform};

#[test]
fn repeated_sites_are_averaged() {
    let x = Points::from_lat_lon_degrees(&[10.0, 10.0, -30.0], &[20.0, 380.0, 100.0]).unwrap();
    let model = MinNorm::new(ThreeLayer::new(Sphere::S2)).fit(&x, &[1.0, 3.0, 5.0]).unwrap();
    assert_close(&model.predict(&x).unwrap(), &array![2.0, 2.0, 5.0], 1e-13);
    assert_eq!((model.report().rank, model.report().sites), (Some(2), 2));
}

#[test]
fn close_sites_merge_then_lose_rank_then_interpolate() {
    for (angle, sites, rank, first) in
        [(0.9e-14, 2, 2, 2.0), (2e-14, 3, 2, 2.0), (1e-9, 3, 3, 1.0), (1e-5, 3, 3, 1.0)]
    {
        let x = Points::new(&array![
            [1.0, 0.0, 0.0],
            [0.0, 0.0, 1.0],
            [f64::cos(angle), angle.sin(), 0.0]
        ]);
        let x = x.unwrap();
        let model = MinNorm::new(TwoLayer::new(Sphere::S2)).fit(&x, &[1.0, 5.0, 3.0]).unwrap();
        assert_eq!((model.report().sites, model.report().rank), (sites, Some(rank)), "{angle}");
        approx::assert_abs_diff_eq!(model.predict(&x).unwrap()[0], first, epsilon = 1e-5);
    }
}

#[test]
fn a_grid_repeats_only_its_poles_and_its_seam() {
    let nodes =
        (-90..=90).flat_map(|lat| (0..=360).map(move |lon| (f64::from(lat), f64::from(lon))));
    let (lat, lon): (Vec<f64>, Vec<f64>) = nodes.unzip();
    let x = Points::from_lat_lon_degrees(&lat, &lon).unwrap();
    let estimator = MinNorm::new(Needlet::new(Sphere::S2, 1).unwrap());
    let model = estimator.method(Method::LowRank).fit(&x, &lat).unwrap();
    assert_eq!(model.report().sites, 179 * 360 + 2);
}

#[track_caller]
fn assert_rank(kernel: impl Kernel + 'static, x: &Points, rank: usize) {
    let y = noise(x.len(), 1, 1);
    let z = uniform(x.sphere().ambient_dim(), 20, 2).concat(x).unwrap();
    let wanted = oracle::fit(&kernel, (x, &y), (0.0, false), &z);
    let model = MinNorm::new(kernel).fit(x, &y).unwrap();
    assert_eq!((model.report().rank, model.centres().len(), wanted.rank), (Some(rank), rank, rank));
    assert_close(&model.predict_many(&z).unwrap(), &wanted.values, 1e-9);
    let misfit = (model.predict_many(x).unwrap() - &y).pow2().sum() / y.pow2().sum();
    approx::assert_abs_diff_eq!(model.report().residual, misfit.sqrt(), epsilon = 1e-10);
}

fn with_antipodes(x: &Points) -> Points {
    x.concat(&x.antipodes()).unwrap()
}

#[test]
fn antipodal_pairs_add_only_a_linear_part() {
    let half = Points::fibonacci(20).unwrap().select(&Vec::from_iter(0..10)).unwrap();
    assert_rank(TwoLayer::new(Sphere::S2), &with_antipodes(&half), 13);
    // With one pair too many, rounding lets a plain factorisation through half of the time.
    for (seed, d) in (2..=40).enumerate() {
        let x = with_antipodes(&uniform(d, d + 1, seed as u64));
        assert_rank(TwoLayer::new(x.sphere()), &x, 2 * d + 1);
    }
    let x = with_antipodes(&uniform(3, 400, 3));
    let model = MinNorm::new(TwoLayer::new(Sphere::S2)).fit(&x, &noise(800, 1, 4)).unwrap();
    assert_eq!(model.report().rank, Some(403));
}

#[test]
fn a_finite_rank_is_found_whether_or_not_it_is_known() {
    let x = Points::fibonacci(100).unwrap();
    assert_rank(Needlet::new(Sphere::S2, 2).unwrap(), &x, 16);
    assert_rank(Custom::new(Sphere::S2, |a: Angle| (1.0 + a.radians().cos()).powi(2)), &x, 9);
    assert_rank(Custom::new(Sphere::S2, |_: Angle| 1.0), &x, 1);
    let ring = Array1::linspace(0.0, 357.0, 120).to_vec();
    let equator = Points::from_lat_lon_degrees(&[0.0; 120], &ring).unwrap();
    assert_rank(Needlet::new(Sphere::S2, 8).unwrap(), &equator, 31);
}

#[test]
fn a_kernel_of_zeros_leaves_the_intercept() {
    let (x, kernel) = (Points::fibonacci(3).unwrap(), Custom::new(Sphere::S2, |_: Angle| 0.0));
    let model = MinNorm::new(kernel).intercept(true).fit(&x, &[1.0, 2.0, 6.0]).unwrap();
    assert_close(&model.predict(&x).unwrap(), &array![3.0, 3.0, 3.0], 1e-14);
    assert_eq!(model.report().rank, Some(0));
}

#[test]
fn an_ill_conditioned_matrix_keeps_its_full_rank() {
    let (x, y) = (uniform(2, 500, 5), noise(500, 1, 6));
    let model = MinNorm::new(TwoLayer::new(x.sphere())).fit(&x, &y).unwrap();
    assert_eq!((model.report().method, model.report().rank), (Method::Dense, Some(500)));
    assert!(model.report().condition.unwrap() > 1e3);
    assert_close(&model.predict_many(&x).unwrap(), &y, 1e-8);
}

#[test]
fn a_needlet_recovers_a_polynomial_without_a_square_matrix() {
    let polynomial = |x: &Points| x.view().column(0).powi(15) + x.view().column(2).powi(4);
    let (x, z) = (uniform(3, 20_000, 7), uniform(3, 50, 8));
    for lambda in [0.0, 1e-16] {
        let ridge =
            Ridge::new(Needlet::new(Sphere::S2, 8).unwrap(), lambda).method(Method::LowRank);
        let model = ridge.memory_budget(8 * 20_000 * 256).fit(&x, &polynomial(&x)).unwrap();
        assert_eq!(model.report().rank, Some(256));
        assert_close(&model.predict(&z).unwrap(), &polynomial(&z), 1e-10);
    }
}
