//! The expansions of the families with parameters, and of their combinations.

use std::sync::Arc;

use spherical_kernels::prelude::*;
use spherical_kernels::{Error, Result};

use crate::common::{Row, reference};
use crate::error;

fn kernel_of(row: &Row) -> Result<Arc<dyn Zonal>> {
    let sphere = Sphere::in_ambient(row.get("d"))?;
    let p: Vec<f64> =
        row.get::<String>("parameters").split(' ').map(|cell| cell.parse().unwrap()).collect();
    let smoothness = [Smoothness::Half, Smoothness::ThreeHalves, Smoothness::FiveHalves];
    Ok(match &*row.get::<String>("kernel") {
        "matern" => Arc::new(Matern::new(sphere, smoothness[p[0] as usize], p[1])?),
        "gaussian" => Arc::new(Gaussian::new(sphere, p[0])?),
        "abel_poisson" => Arc::new(AbelPoisson::new(sphere, p[0])?),
        "polynomial" => Arc::new(Polynomial::new(sphere, p[0] as usize, p[1])?),
        "ntk" => Arc::new(Deep::ntk(sphere, p[0] as usize)?.with_scales(p[1], p[2])?),
        _ => Arc::new(Deep::nngp(sphere, p[0] as usize)?.with_scales(p[1], p[2])?),
    })
}

#[test]
fn expansions_match_the_table() {
    let key = |row: &Row| ["kernel", "d", "parameters"].map(|column| row.get::<String>(column));
    let mut misses = Vec::new();
    for rows in reference("families").chunk_by(|a, b| key(a) == key(b)) {
        let kernel = kernel_of(&rows[0]).unwrap();
        let (series, spectrum) = (kernel.taylor(41).unwrap(), kernel.spectrum(41).unwrap());
        for row in rows {
            for (column, terms) in [("taylor", series.coefficients()), ("mass", spectrum.masses())]
            {
                let (index, exact): (usize, f64) = (row.get("index"), row.get(column));
                let error = error(terms[index], exact);
                // A Matérn kernel's masses have an absolute error too in high dimension.
                let floored = column == "mass" && key(row)[..2] == ["matern", "20"];
                if !(error <= 1e-12 || floored && (terms[index] - exact).abs() < 1e-20) {
                    misses.push(format!("{:?} {column} {index} = {exact:e}: {error:e}", key(row)));
                }
            }
        }
    }
    assert!(misses.is_empty(), "{misses:#?}");
}

#[test]
fn long_spectra_agree_with_quadrature() -> Result<()> {
    for d in [2, 3, 784] {
        let sphere = Sphere::in_ambient(d)?;
        let (rough, smooth) =
            (Matern::new(sphere, Smoothness::Half, 0.2)?, Gaussian::new(sphere, 0.3)?);
        let kernels: [Arc<dyn Zonal>; 7] = [
            Arc::new(Matern::new(sphere, Smoothness::FiveHalves, 2.0)?),
            Arc::new(Deep::ntk(sphere, 1)?),
            Arc::new(Deep::ntk(sphere, 30)?.with_scales(1.4, 1e-4)?),
            Arc::new(AbelPoisson::new(sphere, 0.01)?),
            Arc::new(rough.clone().plus(smooth.clone().scaled(3.0)?)?),
            Arc::new(rough),
            Arc::new(smooth),
        ];
        for kernel in kernels {
            let own = kernel.spectrum(300)?;
            assert_eq!(own.errors(), None);
            assert!(own.remainder() >= 0.0 && own.masses().iter().all(|&mass| mass >= 0.0));
            let name = kernel.describe().unwrap();
            let other = Custom::new(sphere, move |angle| kernel.value(angle)).spectrum(300)?;
            for (l, bound) in other.errors().unwrap().iter().enumerate() {
                let (found, wanted) = (own.eigenvalues()[l], other.eigenvalues()[l]);
                assert!((found - wanted).abs() <= bound + 1e-12 * wanted, "{name} in {d} at {l}");
            }
        }
    }
    Ok(())
}

#[test]
fn one_hidden_layer_without_bias_has_no_odd_degrees_past_the_first() -> Result<()> {
    let spectrum = Deep::ntk(Sphere::S2, 1)?.spectrum(50)?;
    assert!((2..=50).all(|l| (spectrum.masses()[l] == 0.0) == (l % 2 == 1)));
    Ok(())
}

#[test]
fn a_product_of_gaussians_expands_as_a_gaussian() -> Result<()> {
    let gaussian = |range| Gaussian::new(Sphere::S2, range);
    let (product, whole) = (gaussian(0.75)?.times(gaussian(1.0)?)?, gaussian(0.6)?);
    let (found, wanted) = (product.taylor(60)?, whole.taylor(60)?);
    assert!((0..=60).all(|k| error(found.coefficients()[k], wanted.coefficients()[k]) < 1e-13));
    let (found, wanted) = (product.spectrum(30)?, whole.spectrum(30)?);
    assert!((0..=30).all(|l| (found.eigenvalues()[l] - wanted.eigenvalues()[l]).abs() < 1e-14));
    let own = product.plus(Custom::from_cosine(Sphere::S2, f64::exp))?;
    assert!(matches!(own.taylor(3), Err(Error::Unsupported { .. })));
    assert!(own.spectrum(3)?.errors().is_some());
    Ok(())
}

#[test]
fn truncated_kernels_on_the_circle_are_within_their_stated_errors() -> Result<()> {
    use std::f64::consts::{PI, TAU};
    let check = |kernel: Spectral, exact: &dyn Fn(f64) -> f64| {
        for theta in (0..=1000).map(|i| PI * (f64::from(i) / 1000.0).powi(3)) {
            let miss = (kernel.at_angle(theta).unwrap() - exact(theta) / exact(0.0)).abs();
            assert!(miss <= kernel.truncation_error() + 1e-14, "{kernel:?} at {theta}: {miss:e}");
        }
    };
    // Each is the sum of the images of its kernel on the line.
    let images = |theta: f64| (-40..=40).map(move |k| (theta + TAU * f64::from(k)).abs());
    for time in [1e-4, 0.1, 3.0] {
        let exact = |theta| images(theta).map(|x| (-x * x / (4.0 * time)).exp()).sum();
        check(Spectral::heat(Sphere::S1, time)?, &exact);
    }
    for range in [0.1, 2.0] {
        let exact = |theta| images(theta).map(|x| (-x / range).exp()).sum();
        check(Spectral::matern(Sphere::S1, 0.5, range)?, &exact);
        let line = |x: f64| (1.0 + x) * (-x).exp();
        let exact = |theta| images(theta).map(|x| line(3_f64.sqrt() * x / range)).sum();
        check(Spectral::matern(Sphere::S1, 1.5, range)?, &exact);
    }
    Ok(())
}

#[test]
fn the_stated_error_of_a_spectral_matern_kernel_bounds_its_tail_closely() -> Result<()> {
    for (d, nu, range) in [(3, 0.5, 0.2), (3, 1.5, 0.3), (10, 1.0, 1.0), (64, 2.5, 0.08)] {
        let sphere = Sphere::in_ambient(d)?;
        let (kernel, d) = (Spectral::matern(sphere, nu, range)?, d as f64);
        let ln_mu = |l: f64| {
            -(nu + 0.5 * (d - 1.0)) * (l * (l + d - 2.0) * range * range / (2.0 * nu)).ln_1p()
        };
        let mass = |l: usize| (sphere.ln_multiplicity(l) + ln_mu(l as f64)).exp();
        let kept: f64 = (0..=kernel.degree()).map(mass).sum();
        let dropped: f64 = (kernel.degree() + 1..200_000).map(mass).sum();
        let (found, wanted) = (kernel.spectrum(5)?.masses()[5], mass(5) / kept);
        assert!(error(found, wanted) < 1e-11, "{found:e} is not {wanted:e} in {d}");
        let ratio = kernel.truncation_error() / (2.0 * dropped / (kept + dropped));
        assert!((0.999..1.1).contains(&ratio), "{ratio} in {d}");
    }
    Ok(())
}
