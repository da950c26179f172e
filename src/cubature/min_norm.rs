//! The weights of least norm for given sites.
//!
//! A rule is exact if its weights sum to the area and are orthogonal to the harmonics of degrees 1
//! to `n` at the sites. The least such weights are therefore a multiple of what is left of the
//! constant 1 after a least-squares fit by those harmonics. If nothing is left, there is no rule.

use ndarray::Array1;
use rand::{SeedableRng, rngs::ChaCha8Rng};

use super::{Cubature, shared_area};
use crate::error::{Error, Result, count_in};
use crate::expansion::Spectrum;
use crate::kernel::{Kernel, Spectral};
use crate::solve::MinNorm;
use crate::sphere::Points;

/// The largest error in the mean of a polynomial of unit mean square that a rule may have.
const TOLERANCE: f64 = 1e-9;

/// Above this error, what is left of the constant is fitted again, up to [`FITS`] times in all.
const POLISHED: f64 = 1e-11;
const FITS: usize = 3;

/// The random points from which that error is estimated.
const PROBES: usize = 64;

impl Cubature {
    /// The rule of degree `n` on your `sites` whose weights have the least `Σ wᵢ²`:
    /// Proposition 5.11 of the needlet paper.
    ///
    /// Random sites must outnumber the [polynomials](crate::Sphere::polynomial_count) of that
    /// degree. With many more, from the uniform law, the weights approach `area / m`. With few, or
    /// with a hole among them, some weights are large and negative, and amplify noise in the
    /// values by `Σ |wᵢ| / area`. Repeats of a site share its weight equally.
    ///
    /// It costs one to three [`MinNorm`] fits of that degree.
    ///
    /// # Accuracy
    /// Every rule is checked. Its worst error for a polynomial, estimated from 64 random
    /// polynomials, is below `1e-9` of the area times the polynomial's root mean square.
    ///
    /// # Errors
    /// [`Error::CannotIntegrate`] if no weights pass that check, [`Error::TooSmall`] without
    /// sites, [`Error::TooLarge`] above [`Spectrum::MAX_DEGREE`], [`Error::OutOfMemory`] if the
    /// fit needs too much, and [`Error::Overflow`] from about ℝ⁴³⁰, where the area vanishes.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let sites = Points::fibonacci(100)?;
    /// let rule = Cubature::min_norm(&sites, 4)?;
    /// let integral = rule.integrate(&sites.view().column(0).powi(4))?;
    /// approx::assert_abs_diff_eq!(integral, Sphere::S2.area() / 5.0, epsilon = 1e-10);
    /// assert!(Cubature::min_norm(&sites, 20).is_err());
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn min_norm(sites: &Points, degree: usize) -> Result<Self> {
        let count = count_in("the number of sites", sites.len(), 1, usize::MAX)?;
        let area = shared_area(sites.sphere(), count)?;
        let shares = match Spectrum::check_degree(degree)? {
            0 => Some(Array1::from_elem(count, 1.0 / count as f64)),
            _ => shares(sites, degree)?,
        };
        let shares = shares.ok_or(Error::CannotIntegrate { sites: count, degree })?;
        Ok(Self { points: sites.clone(), weights: shares * area, degree })
    }
}

/// The weights, scaled to sum to 1, if there are any.
fn shares(sites: &Points, degree: usize) -> Result<Option<Array1<f64>>> {
    let sphere = sites.sphere();
    // On fewer sites a polynomial of half the degree vanishes, and its square has no zero integral.
    if sphere.polynomial_count(degree / 2).unwrap_or(u128::MAX) > sites.len() as u128 {
        return Ok(None);
    }
    let mut eigenvalues = vec![1.0; degree + 1];
    eigenvalues[0] = 0.0;
    let kernel = Spectral::new(Spectrum::from_eigenvalues(sphere, eigenvalues)?)?;
    let estimator = MinNorm::new(kernel.clone());
    let probes = probes(sites)?;

    let (mut left, mut error) = (Array1::<f64>::ones(sites.len()), f64::INFINITY);
    for _ in 0..FITS {
        let next = match estimator.fit(sites, &left) {
            Err(Error::IllConditioned { .. } | Error::NotConverged { .. }) => break,
            model => &left - &model?.predict(sites)?,
        };
        let next = &next / next.sum();
        if !next.iter().all(|share| share.is_finite()) {
            break;
        }
        // The root mean square of Σ wᵢ K(xᵢ, ·) over the sphere is the rule's worst error.
        let defects = kernel.apply(&probes, sites, &next)?;
        let reached = (defects.dot(&defects) / PROBES as f64).sqrt();
        if reached < error {
            (left, error) = (next, reached);
        }
        // An error of order 1 is not rounding, and another fit would not remove it.
        if !(POLISHED..0.1).contains(&reached) {
            break;
        }
    }
    Ok((error <= TOLERANCE).then_some(left))
}

/// Uniform points from a stream that a caller's sites are unlikely to come from.
fn probes(sites: &Points) -> Result<Points> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    rng.set_stream(u64::MAX);
    sites.sphere().sample(PROBES, &mut rng)
}
