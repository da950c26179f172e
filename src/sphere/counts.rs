//! How many spherical harmonics there are.

use std::f64::consts::TAU;

use super::Sphere;
use super::elementary::polynomial;
use crate::error::{Error, Result};

/// From here on, five terms of Stirling's series are exact to rounding.
const STIRLING: f64 = 16.0;

impl Sphere {
    /// The number of independent spherical harmonics of degree `l`, exactly:
    /// `N(d, l) = C(l + d − 2, l) + C(l + d − 3, l − 1)` in ℝᵈ.
    ///
    /// # Errors
    /// [`Error::Overflow`] from 2¹²⁸ on, where [`Sphere::ln_multiplicity`] still serves.
    ///
    /// ```
    /// use spherical_kernels::Sphere;
    ///
    /// assert_eq!(Sphere::S2.multiplicity(10)?, 21);
    /// assert!(Sphere::in_ambient(768)?.multiplicity(400).is_err());
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn multiplicity(self, l: usize) -> Result<u128> {
        harmonics(self.ambient_dim(), l)
            .ok_or(Error::Overflow { what: "the multiplicity", remedy: "use `ln_multiplicity`" })
    }

    /// The natural logarithm of [`Sphere::multiplicity`], to a few ulp at every degree.
    ///
    /// ```
    /// use spherical_kernels::Sphere;
    ///
    /// let ln_count = Sphere::in_ambient(768)?.ln_multiplicity(400);
    /// approx::assert_abs_diff_eq!(ln_count, 746.3746161, epsilon = 1e-7);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn ln_multiplicity(self, l: usize) -> f64 {
        if let Some(count) = harmonics(self.ambient_dim(), l) {
            return (count as f64).ln();
        }
        // N = (1 + l / (l + m)) C(l + m, l), with the large terms of Stirling's formula cancelled.
        let (l, m) = (l as f64, (self.ambient_dim() - 2) as f64);
        let leading = l * (m / l).ln_1p() + m * (l / m).ln_1p();
        let remainder = stirling_error(l + m) - stirling_error(l) - stirling_error(m);
        leading + (0.5 * ((l + m) / (TAU * l * m)).ln() + (l / (l + m)).ln_1p() + remainder)
    }

    /// The dimension of the polynomials of at most `degree` on the sphere: the sum of the
    /// multiplicities up to there, which is `N(d + 1, degree)`.
    ///
    /// # Errors
    /// [`Error::Overflow`] from 2¹²⁸ on.
    ///
    /// ```
    /// use spherical_kernels::Sphere;
    ///
    /// assert_eq!(Sphere::S2.polynomial_count(3)?, 16);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn polynomial_count(self, degree: usize) -> Result<u128> {
        harmonics(self.ambient_dim() + 1, degree).ok_or(Error::Overflow {
            what: "the number of polynomials",
            remedy: "use `ln_multiplicity` on the sphere of one more dimension",
        })
    }
}

/// `N(d, l)`, if it fits.
fn harmonics(d: usize, l: usize) -> Option<u128> {
    let (m, l) = (d as u128 - 2, l as u128);
    if l == 0 { Some(1) } else { binomial(l, m)?.checked_add(binomial(l - 1, m)?) }
}

/// `C(a + b, a)`, if it fits. It at least doubles with each step, so there are at most 128.
fn binomial(a: u128, b: u128) -> Option<u128> {
    (1..=a.min(b)).try_fold(1, |count: u128, i| {
        // count · top / i, split so that only a result that is too large overflows.
        let top = a.max(b) + i;
        (count / i).checked_mul(top)?.checked_add(count % i * top / i)
    })
}

/// `ln n! − ln(√(2πn) (n/e)ⁿ)`.
fn stirling_error(n: f64) -> f64 {
    if n < STIRLING {
        return libm::lgamma(n + 1.0) - (0.5 * (TAU * n).ln() + n * (n.ln() - 1.0));
    }
    let series = [1.0 / 12.0, -1.0 / 360.0, 1.0 / 1260.0, -1.0 / 1680.0, 1.0 / 1188.0];
    polynomial(series, 1.0 / (n * n)) / n
}
