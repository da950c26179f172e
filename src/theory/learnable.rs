//! The functions that a kernel can represent.

use super::RidgePolynomial;
use super::norms::{finite_norm, root_sum_of_squares};
use crate::error::{Error, Result, count_in};
use crate::expansion::Spectrum;

/// The functions `f_g(x) = E_z[K(x · z) g(z)]`, with `z` uniform: Definition 1 of the NTK paper,
/// for any zonal kernel.
///
/// The map from `g` to `f_g` multiplies degree `l` by the eigenvalue `μ_l`. So a polynomial is in
/// the set unless it has a part in a degree where `μ_l = 0`. An eigenvalue from quadrature counts
/// as zero if it is within its [error estimate](Spectrum::errors).
///
/// # Errors
/// Every method gives [`Error::DimensionMismatch`] for a polynomial on another sphere, and
/// [`Error::TooLarge`] for one whose degree is past the spectrum's.
///
/// ```
/// # use spherical_kernels::prelude::*;
/// let f = RidgePolynomial::new(&[1.0, 0.0, 0.0], &Taylor::new(vec![0.0, 0.0, 0.0, 1.0])?)?; // x₁³
/// let set = LearnableSet::new(TwoLayer::new(Sphere::S2).spectrum(3)?);
/// assert_eq!(set.density(&f).unwrap_err(), spherical_kernels::Error::Unlearnable { degrees: vec![3] });
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct LearnableSet {
    spectrum: Spectrum,
}

impl LearnableSet {
    /// The learnable set of the kernel that has this spectrum.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let f = RidgePolynomial::new(&[1.0, 0.0, 0.0], &Taylor::new(vec![0.0, 0.0, 0.0, 1.0])?)?; // x₁³
    /// let set = LearnableSet::new(ThreeLayer::new(Sphere::S2).spectrum(3)?);
    /// assert_eq!(set.distance(&f)?, 0.0);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn new(spectrum: Spectrum) -> Self {
        Self { spectrum }
    }

    /// `f_g`, from its density `g`.
    ///
    /// # Errors
    /// [`Error::Overflow`] for a coefficient above 1e300.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let f = RidgePolynomial::new(&[1.0, 0.0, 0.0], &Taylor::new(vec![0.0, 0.0, 0.0, 1.0])?)?; // x₁³
    /// let set = LearnableSet::new(TwoLayer::new(Sphere::S2).spectrum(3)?);
    /// assert_eq!(set.function(&f)?.degree(), 1);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn function(&self, g: &RidgePolynomial) -> Result<RidgePolynomial> {
        self.covers(g)?;
        g.filtered(|l, c| if self.lacks(l) { 0.0 } else { self.times_power(c, l, 1) })
    }

    /// The `g` of least L² norm with `f_g = f`.
    ///
    /// # Errors
    /// [`Error::Unlearnable`], with the degrees at fault, if there is none, and
    /// [`Error::Overflow`] if it has a coefficient above 1e300.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let f = RidgePolynomial::new(&[1.0, 0.0, 0.0], &Taylor::new(vec![0.0, 0.0, 0.0, 1.0])?)?; // x₁³
    /// let set = LearnableSet::new(ThreeLayer::new(Sphere::S2).spectrum(3)?);
    /// let g = set.density(&f)?;
    /// approx::assert_relative_eq!(set.function(&g)?.norm(), f.norm(), max_relative = 1e-14);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn density(&self, f: &RidgePolynomial) -> Result<RidgePolynomial> {
        let ln_norms = self.member(f)?;
        f.filtered(|l, c| if ln_norms[l].is_finite() { self.times_power(c, l, -1) } else { 0.0 })
    }

    /// The degrees in which `f` has a part and the kernel has none. `f` is in the set if there are
    /// no such degrees.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let f = RidgePolynomial::new(&[1.0, 0.0, 0.0], &Taylor::new(vec![0.0, 0.0, 0.0, 1.0])?)?; // x₁³
    /// let set = LearnableSet::new(TwoLayer::new(Sphere::S2).spectrum(3)?);
    /// assert_eq!(set.unlearnable_degrees(&f)?, [3]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn unlearnable_degrees(&self, f: &RidgePolynomial) -> Result<Vec<usize>> {
        self.covers(f)?;
        Ok(self.missed(&f.ln_norms()))
    }

    /// The member of the set that is nearest to `f` in L².
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let f = RidgePolynomial::new(&[1.0, 0.0, 0.0], &Taylor::new(vec![0.0, 0.0, 0.0, 1.0])?)?; // x₁³
    /// let set = LearnableSet::new(TwoLayer::new(Sphere::S2).spectrum(3)?);
    /// approx::assert_relative_eq!(set.projection(&f)?.values(f.axes())?[0], 0.6);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn projection(&self, f: &RidgePolynomial) -> Result<RidgePolynomial> {
        self.covers(f)?;
        f.filtered(|l, c| if self.lacks(l) { 0.0 } else { c })
    }

    /// The L² distance from `f` to the set, under the uniform probability measure. Its square is a
    /// floor for the test error of any fit with this kernel. With a spectrum from quadrature, it
    /// is an upper bound on the distance: degrees too faint to resolve count as missing.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let f = RidgePolynomial::new(&[1.0, 0.0, 0.0], &Taylor::new(vec![0.0, 0.0, 0.0, 1.0])?)?; // x₁³
    /// let set = LearnableSet::new(TwoLayer::new(Sphere::S2).spectrum(3)?);
    /// approx::assert_relative_eq!(set.distance(&f)?.powi(2), 4.0 / 175.0, max_relative = 1e-14);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn distance(&self, f: &RidgePolynomial) -> Result<f64> {
        self.covers(f)?;
        let ln_norms = f.ln_norms();
        Ok(root_sum_of_squares(self.missed(&ln_norms).into_iter().map(|l| ln_norms[l])))
    }

    /// `‖f‖_K = √(Σ_l ‖f_l‖₂² / μ_l)`, the norm in the kernel's reproducing kernel Hilbert space.
    ///
    /// # Errors
    /// [`Error::Unlearnable`] if `f` is outside the set, [`Error::Unsupported`] if it has a part
    /// where `μ_l < 0`, and [`Error::Overflow`] beyond `f64`.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let f = RidgePolynomial::new(&[1.0, 0.0, 0.0], &Taylor::new(vec![0.0, 0.0, 0.0, 1.0])?)?; // x₁³
    /// let set = LearnableSet::new(ThreeLayer::new(Sphere::S2).spectrum(3)?);
    /// assert!(set.kernel_norm(&f)?.powi(2) <= f.norm() * set.density(&f)?.norm());
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn kernel_norm(&self, f: &RidgePolynomial) -> Result<f64> {
        let ln_norms = self.member(f)?;
        let present = || (0..ln_norms.len()).filter(|&l| ln_norms[l].is_finite());
        if present().any(|l| self.spectrum.masses()[l].is_sign_negative()) {
            return Err(Error::Unsupported {
                what: "a kernel with a negative eigenvalue has no norm",
                remedy: "use a positive definite kernel",
            });
        }
        finite_norm(present().map(|l| ln_norms[l] - 0.5 * self.spectrum.ln_eigenvalues()[l]))
    }

    fn covers(&self, f: &RidgePolynomial) -> Result<()> {
        self.spectrum.sphere().expect(f.sphere())?;
        let name = "for this spectrum, the polynomial's degree";
        count_in(name, f.degree(), 0, self.spectrum.degree()).map(drop)
    }

    /// The logarithms of `f`'s norms by degree, if it is in the set.
    fn member(&self, f: &RidgePolynomial) -> Result<Vec<f64>> {
        self.covers(f)?;
        let ln_norms = f.ln_norms();
        let degrees = self.missed(&ln_norms);
        if degrees.is_empty() { Ok(ln_norms) } else { Err(Error::Unlearnable { degrees }) }
    }

    fn missed(&self, ln_norms: &[f64]) -> Vec<usize> {
        (0..ln_norms.len()).filter(|&l| ln_norms[l].is_finite() && self.lacks(l)).collect()
    }

    /// Whether `μ_l` is zero to its accuracy, and not merely too small for `f64`.
    fn lacks(&self, l: usize) -> bool {
        let floor = self.spectrum.errors().map_or(0.0, |errors| errors[l]);
        self.spectrum.ln_eigenvalues()[l] <= floor.ln()
    }

    /// `c μ_l^power`, through logarithms if `μ_l` is outside the range of `f64`.
    fn times_power(&self, c: f64, l: usize, power: i32) -> f64 {
        let mu = self.spectrum.eigenvalues()[l];
        if mu.is_normal() {
            return c * mu.powi(power);
        }
        let ln_size = c.abs().ln() + f64::from(power) * self.spectrum.ln_eigenvalues()[l];
        ln_size.exp().copysign(c * self.spectrum.masses()[l].signum())
    }
}
