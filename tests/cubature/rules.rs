//! Both rules against known integrals, and what they refuse.

use approx::assert_relative_eq;
use spherical_kernels::Error;
use spherical_kernels::ndarray::{Array1, Array2, array};
use spherical_kernels::prelude::*;

use crate::common::{eigen, on_threads, rng};
use crate::{sphere, zonal};

/// The error in the mean of `(x · a)^k` for a random `a`. That mean is
/// `(k − 1)!! / (d (d + 2) … (d + k − 2))` for even `k`, and such powers span the polynomials.
fn power_error(rule: &Cubature, k: usize) -> f64 {
    let sphere = rule.points().sphere();
    let axis = sphere.sample(1, &mut rng(1000 + k as u64)).unwrap();
    let values = rule.points().view().dot(&axis.view().row(0)).powi(k as i32);
    let factors = (0..k).step_by(2).map(|j| (j + 1) as f64 / (sphere.ambient_dim() + j) as f64);
    let exact = if k.is_multiple_of(2) { factors.product() } else { 0.0 };
    (rule.integrate(&values).unwrap() / sphere.area() - exact).abs()
}

#[track_caller]
fn assert_exact(rule: &Cubature, tolerance: f64) {
    let (n, points) = (rule.degree(), rule.points());
    for k in (0..=n).filter(|&k| k < 20 || k + 2 > n) {
        let error = power_error(rule, k);
        assert!(error < tolerance, "{rule:?}, power {k}: {error:e}");
    }
    // A high power has almost nothing in its top degrees, so take every degree alike too.
    let values =
        zonal(&vec![1.0; n + 1], &points.sphere().sample(1, &mut rng(99)).unwrap(), points);
    let error = (rule.integrate(&values).unwrap() / points.sphere().area() - 1.0).abs();
    assert!(error < tolerance * (n + 1) as f64, "{rule:?}: {error:e}");
}

#[test]
fn product_rules_are_exact_to_their_degree() {
    let small = (2..6).flat_map(|d| (0..9).map(move |degree| (d, degree)));
    for (d, degree) in small.chain([(2, 1001), (3, 500), (4, 41), (8, 7), (12, 3), (400, 1)]) {
        let rule = Cubature::gauss(sphere(d), degree).unwrap();
        assert_eq!(rule.points().len(), (degree + 1) * (degree / 2 + 1).pow(d as u32 - 2));
        assert!(rule.weights().iter().all(|&weight| weight > 0.0));
        assert!(rule.points().view().outer_iter().all(|x| (x.dot(&x) - 1.0).abs() < 2e-15));
        assert_exact(&rule, 1e-13);
    }
    assert!(power_error(&Cubature::gauss(Sphere::S2, 5).unwrap(), 6) > 1e-5);
}

#[test]
fn oversized_product_rules_are_refused_with_their_size() {
    for (d, degree, size) in [(3, 23_170, "2.7e8"), (102, 19, "2.0e101"), (1002, 18, "1.9e1001")] {
        let error = Cubature::gauss(sphere(d), degree).unwrap_err();
        assert!(error.to_string().contains(&format!("{size} points")), "{error}");
    }
    for d in [2, 3, Sphere::MAX_AMBIENT_DIM] {
        assert!(matches!(Cubature::gauss(sphere(d), usize::MAX), Err(Error::RuleTooLarge { .. })));
    }
    assert!(matches!(Cubature::gauss(sphere(784), 1), Err(Error::Overflow { .. })));
}

#[test]
fn needlet_proposition_5_11_random_sites_integrate_polynomials() {
    let cases = [(2, 30, 600), (3, 0, 1), (3, 1, 4), (3, 6, 60), (3, 15, 20_000), (4, 5, 900)];
    for (d, degree, m) in cases.into_iter().chain([(10, 3, 1500), (100, 1, 500)]) {
        let sites = sphere(d).sample(m, &mut rng(0)).unwrap();
        assert_exact(&Cubature::min_norm(&sites, degree).unwrap(), 1e-10);
    }
    // The integral is the surface's, whatever the law of the sites.
    let law = VonMisesFisher::new(&[0.0, 0.6, 0.8], 3.0).unwrap();
    assert_exact(&Cubature::min_norm(&law.points(3000, &mut rng(1)).unwrap(), 8).unwrap(), 1e-10);
}

#[test]
fn needlet_proposition_5_11_weights_approach_equal_shares() {
    for m in [200, 800, 3200] {
        let excess = |seed| {
            let sites = Sphere::S2.sample(m, &mut rng(seed)).unwrap();
            let shares = &Cubature::min_norm(&sites, 4).unwrap().weights() / Sphere::S2.area();
            m as f64 * shares.dot(&shares) - 1.0
        };
        // To first order, each of the 24 harmonics adds its squared sample mean, which is 1/m.
        let mean = (0..30).map(excess).sum::<f64>() / 30.0;
        assert_relative_eq!(mean, 24.0 / m as f64, max_relative = 0.25);
    }
}

#[test]
fn weights_are_the_pseudo_inverse_of_the_moment_equations() {
    for d in [2, 3, 4] {
        let sites = sphere(d).sample(40, &mut rng(2)).unwrap();
        let sites = sites.concat(&sites.select(&[0, 0, 7]).unwrap()).unwrap();
        // Row i holds the polynomial (1 + xᵢ · x)², whose mean is 1 + 1/d.
        let (values, vectors) = eigen((sites.view().dot(&sites.view().t()) + 1.0).pow2());
        let integrals = Array1::from_elem(43, sphere(d).area() * (1.0 + 1.0 / d as f64));
        let inverses = values.mapv(|value| if value > 1e-9 { 1.0 / value } else { 0.0 });
        let expected = (vectors.dot(&integrals) * inverses).dot(&vectors);
        let rule = Cubature::min_norm(&sites, 2).unwrap();
        assert!((expected - rule.weights()).iter().all(|gap| gap.abs() < 1e-11));
    }
}

#[test]
fn well_placed_sites_may_be_fewer_than_the_polynomials() {
    for (d, degree) in [(2, 6), (3, 3), (3, 9), (4, 5)] {
        let product = Cubature::gauss(sphere(d), degree).unwrap();
        let rule = Cubature::min_norm(product.points(), degree).unwrap();
        assert!((&product.weights() - &rule.weights()).iter().all(|gap| gap.abs() < 1e-11));
    }
}

#[test]
fn sites_that_cannot_integrate_are_refused() {
    let longitudes = Array1::linspace(0.0, 359.0, 360);
    let equator = Points::from_lat_lon_degrees(&[0.0; 360], &longitudes).unwrap();
    let cap = Cap::new(&[0.0, 0.0, 1.0], 0.3).unwrap().points(2000, &mut rng(3)).unwrap();
    let few = |d, m| sphere(d).sample(m, &mut rng(4)).unwrap();
    for (sites, degree) in [
        (&equator, 2),
        (&cap, 12),
        (&few(3, 1), 1),
        (&few(3, 48), 6),
        (&few(5, 100), 4),
        (&few(3, 100), Spectrum::MAX_DEGREE),
        (&few(3, 1).select(&[0; 50]).unwrap(), 2),
    ] {
        let refusal = Error::CannotIntegrate { sites: sites.len(), degree };
        assert_eq!(Cubature::min_norm(sites, degree), Err(refusal));
    }
    // Every linear function has the same mean on a great circle as on the sphere.
    assert_exact(&Cubature::min_norm(&equator, 1).unwrap(), 1e-13);
    assert!(matches!(Cubature::min_norm(&few(3, 0), 0), Err(Error::TooSmall { .. })));
    assert!(matches!(Cubature::min_norm(&equator, usize::MAX), Err(Error::TooLarge { .. })));
}

#[test]
fn a_hole_gives_an_exact_rule_or_none() {
    let sites = Cap::new(&[0.0, 0.0, 1.0], 2.2).unwrap().points(2000, &mut rng(5)).unwrap();
    for degree in [2, 4, 6, 8, 12, 16, 24] {
        match Cubature::min_norm(&sites, degree) {
            Ok(rule) => assert_exact(&rule, 1e-9),
            Err(error) => assert!(degree > 8 && matches!(error, Error::CannotIntegrate { .. })),
        }
    }
}

#[test]
fn weights_do_not_depend_on_the_threads() {
    for d in [3, 4] {
        let sites = sphere(d).sample(5000, &mut rng(6)).unwrap();
        let rule = |threads| on_threads(threads, || Cubature::min_norm(&sites, 6).unwrap());
        assert_eq!(rule(1), rule(3));
    }
}

#[test]
fn bad_values_are_refused() {
    let rule = Cubature::gauss(Sphere::S1, 1).unwrap();
    assert!(matches!(rule.integrate(&[1.0]), Err(Error::LengthMismatch { .. })));
    assert!(matches!(rule.integrate(&[1.0, f64::NAN]), Err(Error::NotFinite { row: 1, .. })));
    assert!(matches!(rule.integrate(&[5e307; 2]), Err(Error::Overflow { .. })));
    assert!(matches!(rule.integrate(&Array2::<f32>::eye(2)), Err(Error::Unsupported { .. })));
    assert_eq!(rule.integrate_many(&Array2::<f64>::zeros((2, 0))), Ok(array![]));
}
