//! Taylor and Gegenbauer series against tables and closed forms.

use approx::assert_relative_eq;
use spherical_kernels::{Error, prelude::*};

use crate::common::{on_threads, reference};

/// Equal lengths, and equal numbers to a relative `tolerance`.
#[track_caller]
pub fn assert_digits(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        assert_relative_eq!(found, expected, epsilon = 1e-305, max_relative = tolerance);
    }
}

/// The terms from `first` on, each `ratio(k)` times the one before its index `k`.
fn by_ratios(first: f64, order: u32, ratio: impl Fn(f64) -> f64) -> Vec<f64> {
    let mut terms = vec![first];
    (1..=order).for_each(|k| terms.push(terms[terms.len() - 1] * ratio(k.into())));
    terms
}

#[test]
fn polynomials_keep_their_relative_accuracy() {
    let table = reference("gegenbauer").into_iter();
    let rows = table.map(|row| (row.get("d"), row.get("l"), row.get("t"), row.get("value")));
    for (d, l, t, exact) in rows.chain([
        (3, 2000, 0.3, 0.0182215273312384),
        (768, 400, 0.3, 1.48727869147061e-155),
        (2, 1000, 0.3, -0.999125111642612),
        (3, 3, -1e-20, 1.5e-20),
    ]) {
        let polynomial = Gegenbauer::polynomial(Sphere::in_ambient(d).unwrap(), l).unwrap();
        assert_digits(&[polynomial.at_cosine(t).unwrap()], &[exact], 1e-11);
    }
}

#[test]
fn products_keep_small_coefficients_at_every_length() {
    for order in [0, 1, 7, 63, 64, 65, 127, 128, 150] {
        let exp = Taylor::new(by_ratios(1.0, order, f64::recip)).unwrap();
        let square = exp.product(&exp).unwrap();
        assert_digits(square.coefficients(), &by_ratios(1.0, order, |k| 2.0 / k), 1e-14);
    }
}

#[test]
fn a_long_product_does_not_depend_on_the_threads() {
    // The square of 1 / √(1 − t) is the geometric series.
    let root = Taylor::new(by_ratios(1.0, 10_000, |k| (k - 0.5) / k)).unwrap();
    let [one, three] = [1, 3].map(|n| on_threads(n, || root.product(&root).unwrap()));
    assert_eq!(one, three);
    assert_digits(one.coefficients(), &[1.0; 10_001], 1e-13);
}

#[test]
fn compositions_match_closed_forms() {
    // 1 / (1 − t − t²) counts Fibonacci's numbers.
    let inner = Taylor::new([0.0, 1.0, 1.0]).unwrap().with_order(1000).unwrap();
    let mut fibonacci = vec![1.0, 1.0];
    (0..999).for_each(|k| fibonacci.push(fibonacci[k] + fibonacci[k + 1]));
    let found = Taylor::new([1.0; 1001]).unwrap().compose(&inner).unwrap();
    assert_digits(found.coefficients(), &fibonacci, 1e-13);

    let exp = Taylor::new(by_ratios(1.0, 100, f64::recip)).unwrap();
    let found = exp.compose(&Taylor::new([1.0, 3.0]).unwrap().with_order(50).unwrap()).unwrap();
    assert_digits(found.coefficients(), &by_ratios(1_f64.exp(), 50, |k| 3.0 / k), 1e-14);
}

#[test]
fn conversion_keeps_small_masses_in_every_dimension() {
    // exp(t) has μ_l = Σ_j 1 / (2ˡ (d/2)_l 4ʲ j! (d/2 + l)_j), a Bessel function.
    let exp = Taylor::new(by_ratios(1.0, 160, f64::recip)).unwrap();
    for d in [2, 3, 15, 784, 100_000] {
        let (sphere, half) = (Sphere::in_ambient(d).unwrap(), 0.5 * d as f64);
        let leading = by_ratios(1.0, 40, |l| 0.5 / (half + l - 1.0)).into_iter().zip(0_u32..);
        let tail = |l: f64| by_ratios(1.0, 20, |j| 0.25 / (j * (half + l + j - 1.0)));
        let exact: Vec<f64> =
            leading.map(|(a, l)| a * tail(l.into()).iter().sum::<f64>()).collect();
        let series = exp.to_gegenbauer(sphere).unwrap();
        let spectrum = Spectrum::from_masses(sphere, series.coefficients()).unwrap();
        assert_digits(&spectrum.eigenvalues()[..=40], &exact, 1e-14);
        assert_digits(
            &series.to_taylor().unwrap().coefficients()[..100],
            &exp.coefficients()[..100],
            1e-13,
        );
    }
}

#[test]
fn a_high_power_is_a_binomial_sum_on_the_circle() {
    let mut power = vec![0.0; 3001];
    power[3000] = 1.0;
    let series = Taylor::new(power).unwrap().to_gegenbauer(Sphere::S1).unwrap();
    let middle = by_ratios(2.0, 1500, |k| (k - 0.5) / k)[1500];
    let exact = by_ratios(middle, 900, |j| (1501.0 - j) / (1500.0 + j));
    let even: Vec<f64> = series.coefficients().iter().copied().step_by(2).collect();
    assert_digits(&even[1..=900], &exact[1..], 1e-13);
    assert!(series.coefficients()[1..].iter().step_by(2).all(|&c| c == 0.0));
}

#[test]
fn bad_series_are_refused() {
    assert!(matches!(Taylor::new([]), Err(Error::TooSmall { .. })));
    assert_eq!(Gegenbauer::new(Sphere::S2, [0.0, f64::NAN]).unwrap_err().row(), Some(1));
    assert!(matches!(Gegenbauer::polynomial(Sphere::S2, usize::MAX), Err(Error::TooLarge { .. })));
    let huge = Taylor::new([1e200, 1e200]).unwrap();
    let steep = Gegenbauer::polynomial(Sphere::S2, 1000).unwrap();
    for result in [huge.product(&huge), huge.compose(&huge), huge.scaled(1e200), steep.to_taylor()]
    {
        assert!(matches!(result, Err(Error::Overflow { .. })));
    }
    assert!(huge.with_order(usize::MAX).is_err());
}
