//! Areas of spheres and of their caps, with logarithms for high dimensions.

use std::f64::consts::{FRAC_1_PI, LN_2, PI, TAU};

use super::Sphere;
use super::elementary::polynomial;
use crate::error::{Result, in_range};

/// From this ambient dimension on, the area rounds to 0.
const AREA_UNDERFLOWS: usize = 460;

/// From this ambient dimension on, the asymptotic series of `Γ(a + ½) / Γ(a)` is exact to rounding.
const ASYMPTOTIC: usize = 40;

/// The depth of the continued fraction. Its error is `exp(−2 √depth)` where it is slowest.
const DEPTH: u32 = 400;

/// The terms of the series at the equator, each under half of the one before.
const TERMS: u32 = 48;

impl Sphere {
    /// The surface area, `2 π^(d/2) / Γ(d/2)` in ℝᵈ.
    ///
    /// # Accuracy
    /// Within 1e-14, relative, until it underflows past `d = 438`: use [`Sphere::ln_area`] there.
    ///
    /// ```
    /// use spherical_kernels::Sphere;
    ///
    /// assert_eq!(Sphere::S2.area(), 4.0 * std::f64::consts::PI);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn area(self) -> f64 {
        let d = self.ambient_dim();
        if d >= AREA_UNDERFLOWS {
            return 0.0;
        }
        let first = if d.is_multiple_of(2) { TAU } else { 2.0 * TAU };
        (2 + d % 2..d).step_by(2).fold(first, |area, k| area * (TAU / k as f64))
    }

    /// The natural logarithm of the surface area, finite in every dimension.
    ///
    /// ```
    /// use spherical_kernels::Sphere;
    ///
    /// let ln_area = Sphere::in_ambient(768)?.ln_area();
    /// approx::assert_abs_diff_eq!(ln_area, -1458.72115112, epsilon = 1e-8);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn ln_area(self) -> f64 {
        let (area, half) = (self.area(), 0.5 * self.ambient_dim() as f64);
        if area.is_normal() { area.ln() } else { LN_2 + half * PI.ln() - libm::lgamma(half) }
    }

    /// The fraction of the sphere that lies within `colatitude` radians of a point.
    ///
    /// Up to π/2 it is the incomplete beta function `I(sin² θ; (d − 1)/2, ½) / 2`.
    ///
    /// # Accuracy
    /// The relative error is at most about `(d + 10) · 2e-16`, which is also what rounding the
    /// colatitude does to a small cap. Where it underflows, use [`Sphere::ln_cap_fraction`].
    ///
    /// # Errors
    /// [`OutOfRange`](crate::Error::OutOfRange) if `colatitude` is NaN or outside `[0, π]`.
    ///
    /// ```
    /// use spherical_kernels::Sphere;
    ///
    /// approx::assert_ulps_eq!(Sphere::S2.cap_fraction(60_f64.to_radians())?, 0.25);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn cap_fraction(self, colatitude: f64) -> Result<f64> {
        Ok(self.cap(colatitude)?.0)
    }

    /// The natural logarithm of [`Sphere::cap_fraction`], finite for every colatitude above 0.
    ///
    /// # Errors
    /// [`OutOfRange`](crate::Error::OutOfRange) if `colatitude` is NaN or outside `[0, π]`.
    ///
    /// ```
    /// use spherical_kernels::Sphere;
    ///
    /// let ln_fraction = Sphere::S2.ln_cap_fraction(2e-200)?;
    /// approx::assert_ulps_eq!(ln_fraction, -400.0 * 10_f64.ln());
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn ln_cap_fraction(self, colatitude: f64) -> Result<f64> {
        Ok(self.cap(colatitude)?.1)
    }

    /// The surface area within `colatitude` radians of a point.
    ///
    /// # Errors
    /// [`OutOfRange`](crate::Error::OutOfRange) if `colatitude` is NaN or outside `[0, π]`.
    ///
    /// ```
    /// use spherical_kernels::Sphere;
    ///
    /// approx::assert_ulps_eq!(Sphere::S1.cap_area(0.5)?, 1.0);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn cap_area(self, colatitude: f64) -> Result<f64> {
        Ok(self.cap_fraction(colatitude)? * self.area())
    }

    /// The natural logarithm of [`Sphere::cap_area`], finite for every colatitude above 0.
    ///
    /// # Errors
    /// [`OutOfRange`](crate::Error::OutOfRange) if `colatitude` is NaN or outside `[0, π]`.
    ///
    /// ```
    /// use spherical_kernels::Sphere;
    ///
    /// approx::assert_abs_diff_eq!(Sphere::S1.ln_cap_area(0.5)?, 0.0, epsilon = 1e-15);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn ln_cap_area(self, colatitude: f64) -> Result<f64> {
        Ok(self.ln_cap_fraction(colatitude)? + self.ln_area())
    }

    /// A cap's fraction of the sphere, and its logarithm.
    fn cap(self, theta: f64) -> Result<(f64, f64)> {
        in_range("the colatitude", theta, (0.0..=PI).contains(&theta), "[0, π]")?;
        let (sine, cosine) = theta.abs().sin_cos();
        let (power, square) = (self.intrinsic_dim() as f64, cosine * cosine);
        let a = 0.5 * power;
        // Near the equator the sine has rounded away what the cosine still holds.
        let (ln_sine, sine_power) = if square < 0.5 {
            let ln_sine = 0.5 * (-square).ln_1p();
            (ln_sine, (power * ln_sine).exp())
        } else {
            (sine.ln(), sine.powf(power))
        };
        if (a + 1.0) * square <= 0.5 {
            let band = self.equator_density() * cosine * sine_power * equator_series(a, square);
            return Ok((0.5 - band, (0.5 - band).ln()));
        }
        let factor = self.equator_density() / (power * cosine.abs())
            * polar_fraction(a, sine * sine / square);
        let smaller = factor * sine_power;
        Ok(if cosine > 0.0 {
            (smaller, factor.ln() + power * ln_sine)
        } else {
            (1.0 - smaller, (-smaller).ln_1p())
        })
    }

    /// The density of a uniform point's colatitude at π/2: `Γ(d/2) / (√π Γ((d − 1)/2))`.
    pub(crate) fn equator_density(self) -> f64 {
        let d = self.ambient_dim();
        if d < ASYMPTOTIC {
            let first = if d.is_multiple_of(2) { FRAC_1_PI } else { 0.5 };
            return (2 + d % 2..d).step_by(2).fold(first, |c, k| c * k as f64 / (k - 1) as f64);
        }
        let a = 0.5 * (d - 1) as f64;
        let series = [-1.0 / 8.0, 1.0 / 192.0, -1.0 / 640.0, 17.0 / 14336.0, -31.0 / 18432.0];
        (a / PI).sqrt() * (polynomial(series, 1.0 / (a * a)) / a).exp()
    }
}

/// The hypergeometric function `F(a + ½, 1; 3/2; y)`, for `(a + 1) y ≤ ½`.
fn equator_series(a: f64, y: f64) -> f64 {
    (0..TERMS).rev().map(f64::from).fold(1.0, |tail, n| 1.0 + tail * y * (a + n + 0.5) / (n + 1.5))
}

/// `F(½, 1; a + 1; −z)` by Gauss's continued fraction. All its terms are positive, so unlike the
/// usual fraction for the incomplete beta function it does not cancel at large `a`.
fn polar_fraction(a: f64, z: f64) -> f64 {
    let denominator = (0..DEPTH / 2).rev().map(f64::from).fold(1.0, |tail, n| {
        let middle = a + 2.0 * n + 1.0;
        let odd = (n + 0.5) * (a + n) / ((middle - 1.0) * middle);
        let even = (n + 1.0) * (a + n + 0.5) / (middle * (middle + 1.0));
        1.0 + odd * z * tail / (tail + even * z)
    });
    1.0 / denominator
}
