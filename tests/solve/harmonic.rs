//! Fits in harmonic coefficients, against the methods that work on the Gram matrix.

use spherical_kernels::ndarray::{Array1, Array2};
use spherical_kernels::{Error, prelude::*};

use crate::common::on_threads;
use crate::holes::north_of;
use crate::oracle::{self, assert_close, noise, uniform};

fn needlet(frequency: usize, lambda: f64) -> Ridge {
    Ridge::new(Needlet::new(Sphere::S2, frequency).unwrap(), lambda)
}

fn globe() -> Points {
    let poles = Points::from_lat_lon_degrees(&[90.0, -90.0], &[0.0; 2]).unwrap();
    Points::fibonacci(200).unwrap().concat(&poles).unwrap()
}

/// Requires the harmonic method to match `other` over the globe, and gives its report.
#[track_caller]
fn agree(ridge: Ridge, x: &Points, other: Method, tolerance: f64) -> Report {
    let (y, z) = (noise(x.len(), 2, 1), globe());
    let [found, wanted] =
        [Method::Harmonic, other].map(|method| ridge.clone().method(method).fit(x, &y).unwrap());
    assert_eq!((found.report().method, found.centres().len()), (Method::Harmonic, 0));
    let values = wanted.predict_many(&z).unwrap();
    assert_close(&found.predict_many(&z).unwrap(), &values, tolerance);
    assert_close(&found.intercept().to_owned(), &wanted.intercept().to_owned(), tolerance);
    for model in [&found, &wanted] {
        for (series, column) in model.harmonics().unwrap().iter().zip(values.columns()) {
            assert_close(&series.evaluate(&z).unwrap(), &column.to_owned(), tolerance);
        }
    }
    found.report().clone()
}

#[test]
fn agrees_with_the_gram_matrix() {
    let x = uniform(3, 500, 2);
    let repeated = x.concat(&x.select(&[0, 0, 7]).unwrap()).unwrap();
    for intercept in [false, true] {
        for (frequency, lambda) in [(1, 1e-3), (4, 1e-4), (8, 1e-2), (32, 0.1), (2, 1e200)] {
            agree(needlet(frequency, lambda).intercept(intercept), &repeated, Method::Dense, 1e-8);
        }
        let report = agree(needlet(4, 0.0).intercept(intercept), &repeated, Method::LowRank, 1e-8);
        assert!(report.rank == Some(64) && report.iterations.is_some() && report.residual <= 1e-10);
    }
}

#[test]
fn degrees_that_the_kernel_lacks_stay_empty() {
    let spectrum = Spectrum::from_eigenvalues(Sphere::S2, [0.0, 1.0, 0.0, 0.5, 0.1, 0.0]).unwrap();
    let kernel = Spectral::new(spectrum).unwrap();
    for (x, lambda) in [(uniform(3, 200, 3), 0.0), (north_of(0.0), 0.0), (north_of(0.5), 1e-3)] {
        for intercept in [false, true] {
            let ridge = Ridge::new(kernel.clone(), lambda).intercept(intercept);
            agree(ridge, &x, Method::LowRank, 1e-8);
        }
    }
}

#[test]
fn recovers_a_polynomial_of_the_top_degree_whose_weight_is_tiny() {
    let polynomial = |x: &Points| x.view().column(2).mapv(|t| (127.0 * t.acos()).cos() + t);
    let (x, z) = (Points::fibonacci(40_000).unwrap(), uniform(3, 100, 4));
    let model = needlet(64, 0.0).memory_budget(0).fit(&x, &polynomial(&x)).unwrap();
    assert_eq!((model.report().method, model.report().rank), (Method::Harmonic, Some(128 * 128)));
    assert_close(&model.predict(&z).unwrap(), &polynomial(&z), 1e-8);
    let elsewhere = model.predict(&uniform(4, 2, 0));
    assert!(matches!(elsewhere, Err(Error::DimensionMismatch { .. })));
}

#[test]
fn undetermined_harmonics_get_the_least_norm() {
    let ring = Array1::linspace(0.0, 356.0, 90).to_vec();
    let equator = Points::from_lat_lon_degrees(&[0.0; 90], &ring).unwrap();
    let few = uniform(3, 30, 5);
    for x in [few.select(&Vec::from_iter((0..90).map(|i| i % 30))).unwrap(), few, equator] {
        let (kernel, y) = (Needlet::new(Sphere::S2, 4).unwrap(), noise(x.len(), 1, 6));
        let wanted = oracle::fit(&kernel, (&x, &y), (0.0, false), &globe());
        let model = MinNorm::new(kernel).method(Method::Harmonic).fit(&x, &y).unwrap();
        assert_eq!(model.report().rank, Some(wanted.rank));
        assert_close(&model.predict_many(&globe()).unwrap(), &wanted.values, 1e-8);
    }
}

#[test]
fn a_hole_is_factored_or_iterated_on_and_its_conditioning_reported() {
    let (x, ridge) = (north_of(0.0), needlet(8, 1e-4));
    let factored = agree(ridge.clone(), &x, Method::Dense, 1e-9);
    let y = noise(x.len(), 1, 7);
    let [iterated, dense] = [ridge.clone().memory_budget(0), ridge.method(Method::Dense)]
        .map(|ridge| ridge.fit(&x, &y).unwrap());
    assert!(factored.iterations.is_none() && iterated.report().iterations.is_some());
    assert_close(&iterated.predict(&globe()).unwrap(), &dense.predict(&globe()).unwrap(), 1e-6);
    // The mean density over the ridge is 1 / (4π λ), and the sites have twice that density.
    assert!((400.0..800.0).contains(&factored.condition.unwrap()), "{factored:?}");
    assert!((1600.0..8000.0).contains(&iterated.report().condition.unwrap()), "{iterated:?}");
}

#[test]
fn least_squares_beyond_the_normal_equations_takes_qr() {
    let x = north_of(-0.3);
    let polynomial = |x: &Points| x.view().column(2).powi(15) + x.view().column(0).powi(8);
    let model = needlet(8, 0.0).intercept(true).fit(&x, &polynomial(&x)).unwrap();
    let condition = model.report().condition.unwrap();
    assert!(model.report().method == Method::Harmonic && condition > 1e16, "{model:?}");
    assert_close(
        &model.predict(&globe()).unwrap(),
        &polynomial(&globe()),
        1e-14 * condition.sqrt(),
    );

    // With noise, the fit is huge in the hole, and its misfit is orthogonal to every polynomial.
    let y = noise(x.len(), 1, 8).column(0).to_owned();
    let model = needlet(8, 0.0).fit(&x, &y).unwrap();
    assert!(model.predict(&globe()).unwrap().iter().any(|value| value.abs() > 1e6));
    assert!((model.predict(&x).unwrap() - &y).dot(&polynomial(&x)).abs() < 1e-6 * y.sum());
    let error = needlet(8, 0.0).memory_budget(0).fit(&x, &y).unwrap_err();
    assert!(matches!(error, Error::IllConditioned { condition } if condition > 1e7), "{error}");
}

#[test]
fn results_do_not_depend_on_threads_or_on_other_outputs() {
    let x = uniform(3, 6000, 9);
    let mut y = noise(x.len(), 3, 10);
    y.column_mut(1).fill(0.0);
    let fit = |y: &Array2<f64>| needlet(16, 1e-5).fit(&x, y).unwrap().harmonics().unwrap();
    let all = on_threads(1, || fit(&y));
    assert_eq!(all, on_threads(3, || fit(&y)));
    assert_eq!(all[..1], fit(&y.slice(spherical_kernels::ndarray::s![.., ..1]).to_owned()));
    assert!(all[1].as_slice().iter().all(|&value| value == 0.0));
}

#[test]
fn other_spheres_take_the_low_rank_factor() {
    let (x, y) = (uniform(4, 31, 11), noise(31, 1, 12));
    let ridge = Ridge::new(Needlet::new(x.sphere(), 2).unwrap(), 1e-2);
    let model = ridge.fit(&x, &y).unwrap();
    assert_eq!((model.report().method, model.report().rank), (Method::LowRank, Some(30)));
    let many = uniform(4, 20_000, 13);
    assert!(ridge.clone().memory_budget(8 * 20_000 * 30).fit(&many, &noise(20_000, 1, 14)).is_ok());

    let infinite = MinNorm::new(TwoLayer::new(Sphere::S2)).method(Method::Harmonic);
    let errors = [
        model.harmonics().err(),
        ridge.method(Method::Harmonic).fit(&x, &y).err(),
        infinite.fit(&uniform(3, 31, 15), &y).err(),
    ];
    assert!(errors.iter().all(|error| matches!(error, Some(Error::Unsupported { .. }))));
}

#[test]
fn many_rows_at_few_sites_are_merged_first() {
    let rows: Vec<usize> = (0..20_000).map(|row| row % 20).collect();
    let x = Points::fibonacci(20).unwrap().select(&rows).unwrap();
    let model = needlet(32, 0.0).fit(&x, &x.view().column(2)).unwrap();
    assert_eq!((model.report().method, model.report().sites), (Method::Dense, 20));
}

#[test]
fn few_crowded_sites_keep_their_digits_in_the_low_rank_method() {
    let x = Cap::new(&[0.0, 0.0, 1.0], 0.14).unwrap().points(64, &mut crate::common::rng(1));
    agree(needlet(4, 1e-6), &x.unwrap(), Method::LowRank, 1e-8);
}
