//! The heat and Matérn kernels, which are functions of the sphere's Laplacian.

use super::family::checked_range;
use super::{Description, Spectral};
use crate::error::{Error, Result, in_range};
use crate::expansion::wide::Wide;
use crate::expansion::{Spectrum, multiplicities};
use crate::sphere::Sphere;

/// The last degree that is kept. The time for an entry is proportional to the degree.
const LAST: usize = 4096;

/// The truncation errors that are sought, and the largest that a Matérn kernel may be left with.
const HEAT_ERROR: f64 = 1e-15;
const MATERN_ERROR: f64 = 1e-6;
const WORST_ERROR: f64 = 1e-2;

/// The eigenvalue of `−Δ` in the degree `l`.
fn laplacian(sphere: Sphere, l: usize) -> f64 {
    l as f64 * (l as f64 + sphere.ambient_dim() as f64 - 2.0)
}

/// The masses up to [`LAST`], from the logarithms of their eigenvalues.
fn masses(sphere: Sphere, ln_eigenvalue: impl Fn(f64) -> f64) -> Vec<Wide> {
    let mass = |(l, count)| Wide::from_ln(ln_eigenvalue(laplacian(sphere, l))) * count;
    (0..=LAST).zip(multiplicities(sphere)).map(mass).collect()
}

/// The shortest kernel whose error is at most `sought`, or else the longest, with that error.
/// `ln_beyond` bounds the logarithm of the mass past [`LAST`].
fn truncated(
    sphere: Sphere,
    mut masses: Vec<Wide>,
    ln_beyond: f64,
    [sought, allowed]: [f64; 2],
    remedy: &'static str,
) -> Result<(Spectral, f64)> {
    let sum = |masses: &[Wide]| masses.iter().fold(Wide::from(0.0), |sum, &mass| sum + mass);
    let total = sum(&masses);
    // A share that is dropped counts twice, since the rest is scaled up to replace it.
    let mut error = 2.0 * (ln_beyond - total.ln()).exp();
    if error > allowed {
        return Err(Error::Unsupported { what: "this kernel needs degrees above 4,096", remedy });
    }
    while let Some(&last) = masses.last() {
        let larger = error + 2.0 * (last / total).value();
        if larger > sought {
            break;
        }
        error = larger;
        masses.pop();
    }
    let kept = sum(&masses);
    let spectrum = Spectrum::from_wide_masses(sphere, masses.iter().map(|&mass| mass / kept))?;
    Ok((Spectral::new(spectrum)?, error))
}

impl Spectral {
    /// The heat kernel, with eigenvalues proportional to `exp(−time · l (l + d − 2))` for points in
    /// ℝᵈ, scaled to `K(1) = 1`. For a short time it is like a Gaussian of range `√(2 time)`.
    ///
    /// # Accuracy
    /// The series ends where the [`truncation_error`](Self::truncation_error) is below `1e-15`.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] for a time outside `(0, 1e6]`, and [`Error::Unsupported`] if that needs
    /// degrees above 4,096, as on S² below a time of about `2.2e-6`.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let spectrum = Spectral::heat(Sphere::S2, 0.5)?.spectrum(1)?;
    /// let mu = spectrum.eigenvalues();
    /// approx::assert_ulps_eq!(mu[1] / mu[0], (-1.0_f64).exp());
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn heat(sphere: Sphere, time: f64) -> Result<Self> {
        in_range("the time", time, time > 0.0 && time <= 1e6, "(0, 1e6]")?;
        // The ratios of successive masses fall, so a geometric series bounds the rest.
        let ln_mass = |l| sphere.ln_multiplicity(l) - time * laplacian(sphere, l);
        let fall = (ln_mass(LAST - 1) - ln_mass(LAST)).max(0.0);
        let beyond = ln_mass(LAST) - fall.exp_m1().abs().ln();
        let masses = masses(sphere, |lambda| -time * lambda);
        let remedy = "use a longer time, or `Gaussian`";
        let (kernel, error) = truncated(sphere, masses, beyond, [HEAT_ERROR; 2], remedy)?;
        Ok(kernel.cut_from(Description::Heat { sphere, time }, error))
    }

    /// The sphere's own Matérn kernel, with eigenvalues proportional to
    /// `(2ν / range² + l (l + d − 2))^(−ν − (d − 1)/2)` for points in ℝᵈ, scaled to `K(1) = 1`.
    ///
    /// For a short range it is like [`Matern`](super::Matern), which is faster and not truncated.
    /// In high dimension a long range leaves it nearly constant, and the series may end at degree 0.
    ///
    /// # Accuracy
    /// The series ends where the [`truncation_error`](Self::truncation_error) is below `1e-6`, or at
    /// degree 4,096 if that is sooner. On S² with `ν = 1/2` the error is then `5e-4 / range`.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] for `nu` outside `[0.01, 100]` or a range outside `[1e-6, 1e6]`, and
    /// [`Error::Unsupported`] if the truncation error would be above 0.01.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert!(Spectral::matern(Sphere::S2, 2.0, 0.5)?.truncation_error() <= 1e-6);
    /// assert!(Spectral::matern(Sphere::S2, 0.5, 0.001).is_err());
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn matern(sphere: Sphere, nu: f64, range: f64) -> Result<Self> {
        in_range("the smoothness", nu, (0.01..=100.0).contains(&nu), "[0.01, 100]")?;
        let shift = 2.0 * nu / checked_range(range)?.powi(2);
        let d = sphere.ambient_dim() as f64;
        let power = nu + 0.5 * (d - 1.0);
        // With x = l + d/2 − 1, the multiplicity is at most 2 x^(d−2) / (d − 2)!. Past the last
        // degree, shift + λ is at least `floor` x². An integral then bounds the rest.
        let x = LAST as f64 + 0.5 * d - 1.0;
        let floor = ((shift + laplacian(sphere, LAST)) / (x * x)).min(1.0);
        let beyond =
            power * (shift / floor).ln() - 2.0 * nu * x.ln() - nu.ln() - libm::lgamma(d - 1.0);
        let masses = masses(sphere, |lambda| -power * (lambda / shift).ln_1p());
        let remedy = "use a larger range or smoothness, or `Matern`";
        let errors = [MATERN_ERROR, WORST_ERROR];
        let (kernel, error) = truncated(sphere, masses, beyond, errors, remedy)?;
        Ok(kernel.cut_from(Description::SpectralMatern { sphere, nu, range }, error))
    }
}
