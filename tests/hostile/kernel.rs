//! Zonal kernels: their constructors, values, expansions, matrices and products.

use std::f64::consts::PI;
use std::sync::Arc;

use spherical_kernels::ndarray::{Array2, Axis};
use spherical_kernels::prelude::*;
use spherical_kernels::{Error, Result};

use crate::draw::{Draw, HUGE};
use crate::expansion::{is_consistent, size, spectrum};
use crate::{close, exactly, finite, is_product, largest, only_if, run};

pub fn bias(d: &Draw) -> Result<Bias> {
    if d.below(2) == 0 {
        return Ok(d.pick("bias", &[Bias::NONE, Bias::NONE, Bias::NORMAL, Bias::BALANCED]));
    }
    let b = d.number("bias", 0.0, 1.0);
    let parsed = exactly((0.0..1.0).contains(&b), b.to_string().parse());
    let bias = exactly(parsed.is_ok(), Bias::new(b))?;
    assert_eq!((bias.on(Sphere::S2), Ok(bias)), (b, parsed));
    Ok(bias)
}

pub fn needlet(d: &Draw, sphere: Sphere) -> Result<Needlet> {
    let (n, height) = (d.count("frequency", 5), d.number("window", 0.0, 1.0));
    let valid = (1..HUGE[0]).contains(&n);
    if d.pick("own window", &[false, false, true]) {
        let window = |s| if s > 1.0 && s < 2.0 { height } else { Needlet::default_window(s) };
        let admissible = n == 1 || (-1e-12..1.0 + 1e-12).contains(&height);
        return only_if(valid && admissible, Needlet::with_window(sphere, n, window));
    }
    only_if(valid, Needlet::new(sphere, n))
}

/// A positive definite kernel of any family.
pub fn zonal(d: &Draw, sphere: Sphere) -> Result<Arc<dyn Zonal>> {
    let length = |x: f64| (1e-6..=1e6).contains(&x);
    let count = |n: usize| (1..HUGE[0]).contains(&n);
    #[rustfmt::skip]
    let families = [
        "random feature", "two-layer", "three-layer", "deep", "needlet", "spectral", "heat",
        "spectral Matern", "Matern", "Gaussian", "polynomial", "Abel-Poisson", "custom", "scaled",
        "scaled", "sum", "product",
    ];
    Ok(match d.pick("kernel", &families) {
        "random feature" => Arc::new(RandomFeature::new(sphere).with_bias(bias(d)?)),
        "two-layer" => Arc::new(TwoLayer::new(sphere).with_bias(bias(d)?)),
        "three-layer" => Arc::new(ThreeLayer::new(sphere).with_bias(bias(d)?)),
        "deep" => {
            let (depth, w, b) =
                (d.count("depth", 4), d.number("w", 0.5, 2.0), d.number("b", 0.0, 1.0));
            let new = if d.pick("tangent", &[false, true]) { Deep::ntk } else { Deep::nngp };
            let kernel = exactly(count(depth), new(sphere, depth))?;
            Arc::new(only_if(length(w) && (0.0..=1e6).contains(&b), kernel.with_scales(w, b))?)
        }
        "needlet" => Arc::new(needlet(d, sphere)?),
        "spectral" => Arc::new(only_if(true, Spectral::new(spectrum(d, sphere, true)?))?),
        "heat" => {
            let time = d.number("time", 0.05, 2.0);
            let kernel = only_if(time > 0.0 && time <= 1e6, Spectral::heat(sphere, time))?;
            close(kernel.truncation_error(), 0.0, 1e-15);
            Arc::new(kernel)
        }
        "spectral Matern" => {
            let (nu, range) = (d.number("nu", 3.0, 9.0), d.number("range", 0.5, 3.0));
            let valid = (0.01..=100.0).contains(&nu) && length(range);
            let kernel = only_if(valid, Spectral::matern(sphere, nu, range))?;
            assert!(kernel.truncation_error() <= 0.01 && kernel.degree() <= 4096);
            Arc::new(kernel)
        }
        "Matern" => {
            let all = [Smoothness::Half, Smoothness::ThreeHalves, Smoothness::FiveHalves];
            let (smoothness, range) = (d.pick("nu", &all), d.number("range", 0.1, 3.0));
            Arc::new(exactly(length(range), Matern::new(sphere, smoothness, range))?)
        }
        "Gaussian" => {
            let range = d.number("range", 0.1, 3.0);
            Arc::new(exactly(length(range), Gaussian::new(sphere, range))?)
        }
        "polynomial" => {
            let (degree, offset) = (d.count("degree", 6), d.number("offset", 0.0, 2.0));
            let valid = count(degree) && offset >= 0.0 && offset.is_finite();
            Arc::new(only_if(valid, Polynomial::new(sphere, degree, offset))?)
        }
        "Abel-Poisson" => {
            let h = d.number("h", 0.1, 0.9);
            Arc::new(exactly(h > 0.0 && h < 1.0, AbelPoisson::new(sphere, h))?)
        }
        "custom" => {
            let peak = d.number("peak", 0.1, 9.0).abs();
            let kernel = Custom::new(sphere, move |angle| peak * (-angle.chord()).exp());
            exactly(peak.is_finite(), kernel.at_cosine(1.0))?;
            Arc::new(if d.pick("direct", &[false, true]) { kernel.direct() } else { kernel })
        }
        "scaled" => {
            let factor = if d.below(2) == 0 { d.hostile() } else { 3.0 };
            d.note("factor", &factor);
            let valid = factor > 0.0 && factor.is_finite();
            Arc::new(only_if(valid, zonal(d, sphere)?.scaled(factor))?)
        }
        operation => {
            let other = d.near(sphere);
            let (a, b) = (zonal(d, sphere)?, zonal(d, other)?);
            Arc::new(only_if(
                other == sphere,
                if operation == "sum" { a.plus(b) } else { a.times(b) },
            )?)
        }
    })
}

#[test]
fn values() {
    run(600, |d| {
        let kernel = zonal(d, d.any_sphere())?;
        let (peak, angle) = (kernel.value(Angle::ZERO), d.angle());
        close(kernel.value(angle), 0.0, peak + 1e-11 * peak);
        if let Some(description) = kernel.describe() {
            assert!(!description.to_string().contains("NaN"));
            assert_eq!(description.build().unwrap().describe(), Some(description));
        }
        let (theta, t) = (d.number("radians", 0.0, PI), d.number("cosine", -1.0, 1.0));
        let by_cosine = exactly(t.abs() < 1.0 + 7e-15, kernel.at_cosine(t));
        let by_angle = exactly((0.0..=PI).contains(&theta), kernel.at_angle(theta))?;
        assert_eq!(by_angle, kernel.value(Angle::from_radians(theta)?));
        assert_eq!(by_cosine?, kernel.value(Angle::from_cosine(t)?));
        Ok(())
    });
}

#[test]
fn power_series() {
    run(400, |d| {
        let (a, order) = (d.number("squared bias", 0.0, 1.0), d.count("order", 30));
        let two = exactly((0.0..1.0).contains(&a) && order < HUGE[0], TwoLayer::u(a, order));
        for u in two.iter().chain(&exactly(order < HUGE[0], ThreeLayer::u(order))) {
            assert_eq!(u.order(), order);
            close(size(u.coefficients()), 0.25, 0.25 + 1e-14);
        }
        let kernel = zonal(d, d.any_sphere())?;
        let series = only_if(order < HUGE[0], kernel.taylor(order))?;
        assert!(series.order() == order && finite(series.coefficients()));
        close(series.value(0.0), kernel.at_cosine(0.0)?, 1e-11 * kernel.value(Angle::ZERO));
        Ok(())
    });
}

#[test]
fn spectra() {
    run(200, |d| {
        let (sphere, degree) = (d.any_sphere(), d.count("degree", 12));
        let (kernel, other) = (zonal(d, sphere)?, d.near(sphere));
        if other != sphere {
            assert!(kernel.spectrum_on(other, degree).is_err());
        }
        let spectrum = only_if(degree < HUGE[0], kernel.spectrum(degree))?;
        assert_eq!((spectrum.sphere(), spectrum.degree()), (sphere, degree));
        is_consistent(&spectrum);
        let (peak, angle) = (kernel.value(Angle::ZERO), d.angle());
        close(spectrum.value(Angle::ZERO) + spectrum.remainder(), peak, 1e-9 * peak);
        close(spectrum.value(angle), kernel.value(angle), spectrum.remainder() + 1e-6 * peak);
        Ok(())
    });
}

/// Asserts that a kernel's products are those of its matrix `cross`, whose entries are up to `peak`.
pub fn applies(
    d: &Draw,
    kernel: &Arc<dyn Kernel>,
    [x, z]: [&Points; 2],
    cross: &Array2<f64>,
    peak: f64,
) -> Result<()> {
    let narrow: Vec<f32> = d.list(z.len()).iter().map(|&x| x as f32).collect();
    let v = Array2::from_shape_fn((z.len(), 1), |(i, _)| narrow[i].into());
    if let Ok(sums) = only_if(finite(&v), kernel.apply(x, z, &narrow)) {
        is_product(sums.view().insert_axis(Axis(1)), cross, v.view(), 1e-11 * peak);
    }
    let v = d.table(d.about(z.len()), d.length("outputs", 18));
    let tolerance = d.number("tolerance", 1e-14, 1e-2);
    let valid = v.nrows() == z.len() && finite(&v) && (0.0..1.0).contains(&tolerance);
    let sums = only_if(valid, kernel.apply_within(x, z, &v, tolerance))?;
    is_product(sums.view(), cross, v.view(), (1e-11 + tolerance) * peak);
    Ok(())
}

#[test]
fn matrices_and_products() {
    run(300, |d| {
        let sphere = d.sphere();
        let (kernel, x) = (d.accepted(|| zonal(d, sphere)), d.points(sphere, 20));
        let z = if d.below(2) == 0 { x.clone() } else { d.points(d.near(sphere), 20) };
        let (gram, peak) = (only_if(true, kernel.gram(&x))?, kernel.value(Angle::ZERO));
        assert!(gram.nrows() == x.len() && gram == gram.t());
        let cross = only_if(z.sphere() == sphere, kernel.cross(&x, &z))?;
        assert_eq!(cross.dim(), (x.len(), z.len()));
        for ((i, j), &entry) in cross.indexed_iter() {
            close(entry, kernel.value(x.angle(i, &z, j)?), 1e-11 * peak);
        }
        applies(d, &(Arc::new(kernel) as _), [&x, &z], &cross, peak)
    });
}

#[test]
fn products_large_enough_to_split() {
    run(12, |d| {
        let sphere = d.pick("sphere", &[Sphere::S1, Sphere::S2, Sphere::S2]);
        let (x, factor) = (d.layout(sphere, 5000), d.hostile());
        d.note("factor", &factor);
        let kernel = ThreeLayer::new(sphere).scaled(d.number("peak", 1.0, 9.0))?;
        let (v, tolerance) = (d.table(x.len(), 1) * factor, d.number("tolerance", 1e-8, 1e-4));
        let valid = finite(&v) && (0.0..1.0).contains(&tolerance);
        let sums = only_if(valid, kernel.apply_within(&x, &x, &v, tolerance))?;
        assert!(finite(&sums));
        let (rows, peak) = ([0, 2500, 4999], kernel.value(Angle::ZERO));
        let cross = kernel.cross(&x.select(&rows)?, &x)?;
        is_product(
            sums.select(Axis(0), &rows).view(),
            &cross,
            v.view(),
            (1e-11 + tolerance) * peak,
        );
        Ok(())
    });
}

#[test]
fn closures_that_misbehave() {
    run(100, |d| {
        let (sphere, bad, from) = (d.sphere(), d.hostile(), d.pick("from", &[-2.0, 0.3, 1.0]));
        d.note("value", &bad);
        let kernel = Custom::from_cosine(sphere, move |t| if t >= from { bad } else { t.exp() });
        let x = d.layout(sphere, 6);
        let spectrum = only_if(bad.is_finite(), kernel.spectrum(4));
        spectrum.iter().for_each(is_consistent);
        match MinNorm::new(kernel.clone()).fit(&x, &[1.0; 6]) {
            Ok(model) => assert!(bad > -f64::MIN_POSITIVE && finite(model.coefficients())),
            Err(Error::NotPositiveDefinite { .. }) => assert!(bad.is_finite()),
            refusal => drop(only_if(bad.is_finite(), refusal)),
        }
        let gram = only_if(bad.is_finite(), kernel.gram(&x))?;
        assert!(finite(&gram));
        close(gram[[0, 0]], bad, 1e-13 * largest(&[bad, 3.0]));
        Ok(())
    });
}
