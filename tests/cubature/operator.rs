//! The needlet operator and its bands, on coefficients and on values.

use spherical_kernels::ndarray::{Array1, Array2, aview1};
use spherical_kernels::prelude::*;
use spherical_kernels::rand::RngExt;
use spherical_kernels::{Error, harmonics};

use crate::common::rng;
use crate::{sphere, zonal};

#[track_caller]
fn assert_close(found: &Array1<f64>, expected: &Array1<f64>) {
    assert!((found - expected).iter().all(|gap| gap.abs() < 1e-10), "{found} is not {expected}");
}

#[test]
fn the_operator_multiplies_each_degree_by_the_window() {
    for (d, n) in [(2, 7), (3, 5), (4, 3), (6, 2)] {
        let (needlet, degree) = (Needlet::new(sphere(d), n).unwrap(), 2 * n + 1);
        let at = sphere(d).sample(20, &mut rng(0)).unwrap();
        let window = (0..=degree).map(|k| Needlet::default_window(k as f64 / n as f64));
        let expected = zonal(&window.collect::<Vec<_>>(), &at, &at);
        let mut rules = vec![Cubature::gauss(sphere(d), 4 * n).unwrap()];
        if d < 4 {
            let sites = sphere(d).sample(2000, &mut rng(1)).unwrap();
            rules.push(Cubature::min_norm(&sites, 4 * n).unwrap());
        }
        for rule in rules {
            let f = zonal(&vec![1.0; degree + 1], &at, rule.points());
            assert_close(&rule.convolve(&needlet, &f, &at).unwrap(), &expected);
            let part = |band: &Spectral| rule.convolve(band, &f, &at).unwrap();
            let sum = needlet.bands().unwrap().iter().map(part).reduce(|sum, part| sum + part);
            assert_close(&sum.unwrap(), &expected);
        }
    }
}

#[test]
fn bands_are_octaves_that_add_up_to_the_operator() {
    let ramp = |s: f64| (2.0 - s).clamp(0.0, 1.0);
    let ones = Coefficients::new(vec![1.0; 41 * 41]).unwrap();
    for n in [1, 2, 3, 5, 8, 13, 64] {
        let needlet = Needlet::with_window(Sphere::S2, n, ramp).unwrap();
        let (parts, whole) = (needlet.split(&ones).unwrap(), needlet.convolve(&ones).unwrap());
        assert_eq!((parts[0].as_slice(), whole.degree()), (&[1.0][..], needlet.degree().min(40)));
        let factor = |f: &Coefficients, k| f.get(k, 0).unwrap_or(0.0);
        for k in 0..=40 {
            let sum: f64 = parts.iter().map(|part| factor(part, k)).sum();
            assert!((sum - factor(&whole, k)).abs() < 1e-15);
            for (halvings, part) in parts[1..].iter().rev().enumerate() {
                let s = (k << halvings) as f64 / n as f64;
                assert!((factor(part, k) - (ramp(s) - ramp(2.0 * s))).abs() < 1e-15);
            }
        }
    }
}

#[test]
fn coefficients_and_values_give_the_same_bands() {
    let sum = |f: &Coefficients, at: &Points| {
        harmonics::basis(at, f.degree()).unwrap().dot(&aview1(f.as_slice()))
    };
    let mut rng = rng(2);
    let f: Vec<f64> = (0..15 * 15).map(|_| rng.random_range(-1.0..1.0)).collect();
    let (f, needlet) = (Coefficients::new(f).unwrap(), Needlet::new(Sphere::S2, 6).unwrap());
    let rule = Cubature::gauss(Sphere::S2, f.degree() + needlet.degree()).unwrap();
    let (values, at) = (sum(&f, rule.points()), Points::fibonacci(30).unwrap());
    let whole = sum(&needlet.convolve(&f).unwrap(), &at);
    assert_close(&rule.convolve(&needlet, &values, &at).unwrap(), &whole);
    for (band, part) in needlet.bands().unwrap().iter().zip(needlet.split(&f).unwrap()) {
        assert_close(&rule.convolve(band, &values, &at).unwrap(), &sum(&part, &at));
    }
}

#[test]
fn convolution_is_the_weighted_sum_for_few_points_and_many() {
    let (needlet, rule) = (Needlet::new(Sphere::S2, 8).unwrap(), Cubature::gauss(Sphere::S2, 40));
    let (rule, mut rng) = (rule.unwrap(), rng(4));
    let values = Array2::from_shape_fn((rule.points().len(), 2), |_| rng.random_range(-1.0..1.0));
    // Transforms take over above 128 points at this degree.
    for count in [0, 128, 129, 3000] {
        let at = Sphere::S2.sample(count, &mut rng).unwrap();
        let expected = (needlet.cross(&at, rule.points()).unwrap() * rule.weights()).dot(&values);
        let gaps = rule.convolve(&needlet, &values, &at).unwrap() - expected;
        assert!(gaps.iter().all(|gap| gap.abs() < 1e-12), "{count} points");
    }
}

#[test]
fn the_operator_can_exceed_the_bound_on_its_argument() {
    let rule = Cubature::gauss(Sphere::S2, 399).unwrap();
    let signs = rule.points().view().column(2).signum();
    let meridian = Points::from_lat_lon_degrees(&Array1::linspace(0.0, 20.0, 101), &[0.0; 101]);
    let needlet = Needlet::new(Sphere::S2, 16).unwrap();
    let smooth = rule.convolve(&needlet, &signs, &meridian.unwrap()).unwrap();
    let peak = smooth.fold(0.0, |peak, value| value.max(peak));
    assert!((peak - 1.168).abs() < 2e-3, "{peak}");
}

#[test]
fn mismatched_spheres_and_coarse_rules_are_refused() {
    let rule = Cubature::gauss(Sphere::S2, 3).unwrap();
    let convolve = |d, n, value: f64, at: &Points| {
        rule.convolve(&Needlet::new(sphere(d), n).unwrap(), &Array2::from_elem((8, 2), value), at)
    };
    let (at, elsewhere) = (rule.points(), &sphere(4).sample(1, &mut rng(3)).unwrap());
    assert!(convolve(3, 2, 7.0, at).unwrap().iter().all(|value| (value - 7.0).abs() < 1e-13));
    assert!(matches!(convolve(3, 3, 1.0, at), Err(Error::TooSmall { value: 3, least: 5, .. })));
    assert!(matches!(convolve(3, 2, f64::MAX, at), Err(Error::Overflow { .. })));
    for (d, at) in [(4, at), (3, elsewhere), (4, elsewhere)] {
        assert!(matches!(convolve(d, 2, 1.0, at), Err(Error::DimensionMismatch { .. })));
    }
    let (needlet, f) = (Needlet::new(sphere(4), 2).unwrap(), Coefficients::new([1.0]).unwrap());
    assert!(matches!(needlet.convolve(&f), Err(Error::DimensionMismatch { .. })));
    assert!(matches!(needlet.split(&f), Err(Error::DimensionMismatch { .. })));
}
