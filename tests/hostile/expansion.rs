//! Series, spectra and Gauss rules.

use spherical_kernels::Result;
use spherical_kernels::prelude::*;

use crate::draw::{Draw, HUGE};
use crate::{close, exactly, finite, only_if, run};

/// The sum of the terms' sizes, which bounds a series and its rounding.
pub fn size(terms: &[f64]) -> f64 {
    terms.iter().map(|term| term.abs()).sum()
}

pub fn taylor(d: &Draw) -> Result<Taylor> {
    let terms = d.list(d.length("terms", 8));
    exactly(!terms.is_empty() && finite(&terms), Taylor::new(terms))
}

pub fn gegenbauer(d: &Draw, sphere: Sphere) -> Result<Gegenbauer> {
    let terms = d.list(d.length("terms", 8));
    exactly(!terms.is_empty() && size(&terms).is_finite(), Gegenbauer::new(sphere, terms))
}

/// A spectrum from any constructor, without negative eigenvalues if it must be `definite`.
pub fn spectrum(d: &Draw, sphere: Sphere, definite: bool) -> Result<Spectrum> {
    let given = d.list(d.length("degrees", 8));
    let terms: Vec<f64> = given.iter().map(|x| if definite { x.abs() } else { *x }).collect();
    let valid = !terms.is_empty() && finite(&terms);
    let logarithms = !given.is_empty() && given.iter().all(|&ln| ln < f64::INFINITY);
    match d.pick("from", &["masses", "eigenvalues", "ln masses", "ln eigenvalues"]) {
        "masses" => only_if(valid, Spectrum::from_masses(sphere, &terms)),
        "eigenvalues" => only_if(valid, Spectrum::from_eigenvalues(sphere, &terms)),
        "ln masses" => only_if(logarithms, Spectrum::from_ln_masses(sphere, &given)),
        _ => only_if(logarithms, Spectrum::from_ln_eigenvalues(sphere, &given)),
    }
}

/// Asserts that the columns of a spectrum agree with each other.
pub fn is_consistent(spectrum: &Spectrum) {
    assert!(finite(spectrum.masses()) && spectrum.remainder().is_finite());
    assert!(spectrum.errors().is_none_or(finite));
    for l in 0..=spectrum.degree() {
        let (ln, ln_count) = (spectrum.ln_eigenvalues()[l], spectrum.ln_multiplicities()[l]);
        let (mu, mass) = (spectrum.eigenvalues()[l].abs(), spectrum.masses()[l].abs());
        close(ln_count, spectrum.sphere().ln_multiplicity(l), 1e-11);
        close(spectrum.multiplicities()[l].recip(), (-ln_count).exp(), 1e-12);
        close(mu.sqrt(), (ln / 2.0).exp(), 1e-10 * mu.sqrt() + 1e-154);
        close(mass.sqrt(), ((ln + ln_count) / 2.0).exp(), 1e-10 * mass.sqrt() + 1e-154);
    }
}

#[test]
fn power_series() {
    run(800, |d| {
        let (f, g) = (taylor(d)?, d.accepted(|| taylor(d)));
        let (order, factor) = (d.count("order", 12), d.number("factor", -2.0, 2.0));
        if let Ok(resized) = exactly(order < HUGE[0], f.clone().with_order(order)) {
            assert_eq!((resized.order(), resized.value(0.0)), (order, f.coefficients()[0]));
        }
        let (a, b, t) = (size(f.coefficients()), size(g.coefficients()), d.angle().cosine());
        assert!(f.value(f64::NAN).is_nan());
        // With room for every power, the operations commute with evaluation.
        let (long, other) = (f.clone().with_order(49)?, g.clone().with_order(49)?);
        let reach = f.coefficients().iter().rfold(0.0, |sum, c| sum * b.max(1.0) + c.abs());
        let results = [
            (only_if(factor.is_finite(), f.scaled(factor)), factor * f.value(t), factor.abs() * a),
            (only_if(true, long.sum(&other)), f.value(t) + g.value(t), a + b),
            (only_if(true, long.product(&other)), f.value(t) * g.value(t), a.max(1.0) * b.max(1.0)),
            (only_if(true, f.compose(&other)), f.value(g.value(t)), reach),
        ];
        for (series, expected, size) in results {
            let Ok(series) = series else { continue };
            assert!(finite(series.coefficients()));
            if a + b + size < 1e307 {
                close(series.value(t), expected, 1e-13 * size + 1e-320 * factor.abs().max(1.0));
            }
        }
        let converted = only_if(true, f.to_gegenbauer(d.any_sphere()))?;
        close(converted.at_cosine(t)?, 2.0 * f.scaled(0.5)?.value(t), 1e-13 * a);
        Ok(())
    });
}

#[test]
fn gegenbauer_series() {
    run(600, |d| {
        let (sphere, l, angle) = (d.any_sphere(), d.count("degree", 200), d.angle());
        if let Ok(p) = exactly(l < HUGE[0], Gegenbauer::polynomial(sphere, l)) {
            assert_eq!((p.degree(), p.sphere(), p.value(Angle::ZERO)), (l, sphere, 1.0));
            close(p.value(angle), 0.0, 1.0 + 1e-12);
        }
        let (series, t) = (gegenbauer(d, sphere)?, d.number("cosine", -1.0, 1.0));
        let (size, value) = (size(series.coefficients()), series.at_cosine(t));
        let value = exactly(t.abs() < 1.0 + 7e-15, value)?;
        let powers = only_if(true, series.to_taylor())?.scaled(1.0 / 64.0)?;
        close(value / 64.0, powers.value(t), 1e-13 * size);
        Ok(())
    });
}

#[test]
fn spectra() {
    run(800, |d| {
        let (spectrum, total) = (spectrum(d, d.any_sphere(), false)?, d.number("total", 0.0, 9.0));
        is_consistent(&spectrum);
        let (sum, size) = (spectrum.masses().iter().sum::<f64>(), size(spectrum.masses()));
        close(spectrum.value(Angle::ZERO), sum, 1e-14 * size);
        assert!(spectrum.value(d.angle()).is_finite());
        let whole = only_if(total.is_finite(), spectrum.with_total(total))?;
        close(whole.remainder(), total - sum, 2e-12 * size.max(total.abs()));
        Ok(())
    });
}

#[test]
fn gauss_rules() {
    run(400, |d| {
        let (sphere, n) = (d.any_sphere(), d.count("nodes", 120));
        let rule = exactly((1..HUGE[0]).contains(&n), GaussRule::new(sphere, n))?;
        assert!(rule.len() == n && rule.nodes().is_sorted() && finite(rule.ln_weights()));
        assert!(rule.angles().iter().zip(rule.nodes()).all(|(angle, &t)| angle.cosine() == t));
        close(rule.weights().iter().sum(), 1.0, 1e-12);
        let height = d.number("height", -2.0, 2.0);
        let mean = only_if(height.is_finite(), rule.mean(|angle| height * angle.cosine().powi(2)))?;
        let expected = if n == 1 { 0.0 } else { height / sphere.ambient_dim() as f64 };
        close(mean, expected, 1e-11 * expected.abs());
        Ok(())
    });
}
