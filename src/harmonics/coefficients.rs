//! A polynomial on S², held as its coefficients in the real harmonics.

use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2};
use std::fmt;

use ndarray::Array1;
use num_complex::Complex64;

use crate::error::{Error, Result, count_in, same_length};
use crate::memory::Purpose;

const PURPOSE: Purpose = Purpose { what: "the set of coefficients", remedy: "lower the degree" };

/// The polynomial `Σ c(l, m) Y(l, m)` on S², over `|m| ≤ l ≤ degree`.
///
/// The harmonics are real and orthonormal, and `c(l, m)` has the index `l(l + 1) + m`: see the
/// [conventions](super#conventions).
///
/// ```
/// let f = spherical_kernels::Coefficients::new([1.0, 0.0, 2.0, 0.0])?;
/// assert_eq!((f.degree(), f.get(1, 0)), (1, Some(2.0)));
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct Coefficients {
    values: Vec<f64>,
}

impl Coefficients {
    /// The highest degree, 16,384. The coefficients then take 2.1 GB.
    ///
    /// ```
    /// use spherical_kernels::Coefficients;
    ///
    /// assert!(Coefficients::zeros(Coefficients::MAX_DEGREE + 1).is_err());
    /// ```
    pub const MAX_DEGREE: usize = 1 << 14;

    /// The zero polynomial, with room up to `degree`.
    ///
    /// # Errors
    /// [`Error::TooLarge`] past [`Self::MAX_DEGREE`], and [`Error::OutOfMemory`].
    ///
    /// ```
    /// assert_eq!(spherical_kernels::Coefficients::zeros(2)?.as_slice(), [0.0; 9]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn zeros(degree: usize) -> Result<Self> {
        let side = checked_degree(degree)? + 1;
        Ok(Self { values: PURPOSE.zeros(side, side)? })
    }

    /// Takes `(degree + 1)²` coefficients in the order of their indices.
    ///
    /// # Errors
    /// [`Error::LengthMismatch`] unless their number is a positive square, [`Error::TooLarge`] past
    /// [`Self::MAX_DEGREE`], and [`Error::NotFinite`].
    ///
    /// ```
    /// use spherical_kernels::Coefficients;
    ///
    /// assert_eq!(Coefficients::new(vec![0.5; 16])?.degree(), 3);
    /// assert!(Coefficients::new(vec![0.5; 15]).is_err());
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn new(values: impl Into<Vec<f64>>) -> Result<Self> {
        let values = values.into();
        let degree = checked_degree(values.len().saturating_sub(1).isqrt())?;
        same_length("coefficients (a square number)", (degree + 1).pow(2), values.len())?;
        match values.iter().position(|value| !value.is_finite()) {
            Some(row) => Err(Error::NotFinite { row, what: "coefficient", value: values[row] }),
            None => Ok(Self { values }),
        }
    }

    /// The highest degree held, whether or not its coefficients are zero.
    ///
    /// ```
    /// assert_eq!(spherical_kernels::Coefficients::zeros(7)?.degree(), 7);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn degree(&self) -> usize {
        self.values.len().isqrt() - 1
    }

    /// `c(l, m)`, or `None` unless `|m| ≤ l ≤ degree`.
    ///
    /// ```
    /// let f = spherical_kernels::Coefficients::new([1.0, 2.0, 3.0, 4.0])?;
    /// assert_eq!((f.get(1, -1), f.get(0, 1)), (Some(2.0), None));
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn get(&self, l: usize, m: isize) -> Option<f64> {
        let held = m.unsigned_abs() <= l && l <= self.degree();
        held.then(|| self.values[(l * (l + 1)).wrapping_add_signed(m)])
    }

    /// All coefficients, `c(l, m)` at `l(l + 1) + m`.
    ///
    /// ```
    /// assert_eq!(spherical_kernels::Coefficients::new([3.0])?.as_slice(), [3.0]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn as_slice(&self) -> &[f64] {
        &self.values
    }

    pub(crate) fn as_mut_slice(&mut self) -> &mut [f64] {
        &mut self.values
    }

    /// The polynomial cut off at `degree`, or padded to it with zeros.
    ///
    /// # Errors
    /// As for [`Self::zeros`].
    ///
    /// ```
    /// let f = spherical_kernels::Coefficients::new([3.0])?;
    /// assert_eq!(f.resized(1)?.as_slice(), [3.0, 0.0, 0.0, 0.0]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn resized(&self, degree: usize) -> Result<Self> {
        let mut resized = Self::zeros(degree)?;
        let shared = self.values.len().min(resized.values.len());
        resized.values[..shared].copy_from_slice(&self.values[..shared]);
        Ok(resized)
    }

    /// `factor(l) c(l, m)`: the convolution with a zonal function.
    ///
    /// # Errors
    /// [`Error::FunctionNotFinite`] if a factor is NaN or infinite, and [`Error::Overflow`] if a
    /// product is.
    ///
    /// ```
    /// let f = spherical_kernels::Coefficients::new([1.0; 4])?;
    /// let laplacian = f.filtered(|l| -((l * (l + 1)) as f64))?;
    /// assert_eq!(laplacian.as_slice(), [0.0, -2.0, -2.0, -2.0]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn filtered(&self, mut factor: impl FnMut(usize) -> f64) -> Result<Self> {
        let mut filtered = self.resized(self.degree())?;
        for l in 0..=self.degree() {
            let value = factor(l);
            if !value.is_finite() {
                return Err(Error::FunctionNotFinite { what: "filter", at: l as f64, value });
            }
            filtered.as_mut_slice()[l * l..(l + 1) * (l + 1)].iter_mut().for_each(|c| *c *= value);
        }
        representable(&filtered.values)?;
        Ok(filtered)
    }

    /// `Σₘ c(l, m)²` for each degree `l`. These sum to the integral of the polynomial's square.
    /// A power beyond `f64` reads as infinity.
    /// Dividing by `2l + 1` gives healpy's `Cₗ`.
    ///
    /// ```
    /// let f = spherical_kernels::Coefficients::new([1.0, 2.0, 0.0, 3.0])?;
    /// assert_eq!(f.power_spectrum().to_vec(), [1.0, 13.0]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn power_spectrum(&self) -> Array1<f64> {
        let power = |l: usize| self.values[l * l..(l + 1) * (l + 1)].iter().map(|c| c * c).sum();
        (0..=self.degree()).map(power).collect()
    }

    /// The complex coefficients of healpy and ducc0: `a(l, 0) = c(l, 0)`, and for `m > 0`
    /// `a(l, m) = (−1)ᵐ (c(l, m) − i c(l, −m)) / √2`, at the index `m(2 degree + 1 − m)/2 + l`.
    ///
    /// ```
    /// let a = spherical_kernels::Coefficients::new([1.0, 0.0, 2.0, 2.0])?.to_complex();
    /// assert_eq!((a.len(), a[1].re), (3, 2.0));
    /// approx::assert_ulps_eq!(a[2].re, -2.0_f64.sqrt());
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn to_complex(&self) -> Vec<Complex64> {
        let convert = |(middle, m, sign): (usize, usize, f64)| match m {
            0 => self.values[middle].into(),
            _ => {
                Complex64::new(self.values[middle + m], -self.values[middle - m])
                    * (sign * FRAC_1_SQRT_2)
            }
        };
        complex_order(self.degree()).map(convert).collect()
    }

    /// The inverse of [`Self::to_complex`]. As in healpy and ducc0, the imaginary parts of order 0
    /// play no part.
    ///
    /// # Errors
    /// [`Error::LengthMismatch`] unless there are `(degree + 1)(degree + 2)/2` values for some
    /// degree, [`Error::NotFinite`], [`Error::Overflow`], and those of [`Self::zeros`].
    ///
    /// ```
    /// use spherical_kernels::{Coefficients, num_complex::Complex64};
    ///
    /// let f = Coefficients::from_complex(&[Complex64::ONE, Complex64::ZERO, Complex64::I])?;
    /// assert_eq!(f.as_slice(), [1.0, 2.0_f64.sqrt(), 0.0, 0.0]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn from_complex(values: &[Complex64]) -> Result<Self> {
        let degree = (2 * values.len()).isqrt().saturating_sub(1);
        let count = (degree + 1) * (degree + 2) / 2;
        same_length("complex coefficients (a triangular number)", count, values.len())?;
        let mut real = Self::zeros(degree)?;
        for (row, (a, (middle, m, sign))) in values.iter().zip(complex_order(degree)).enumerate() {
            if let Some(value) = [a.re, a.im].into_iter().find(|part| !part.is_finite()) {
                return Err(Error::NotFinite { row, what: "coefficient", value });
            }
            let factor = if m == 0 { 1.0 } else { sign * SQRT_2 };
            real.values[middle - m] = -factor * a.im;
            real.values[middle + m] = factor * a.re;
        }
        representable(&real.values)?;
        Ok(real)
    }
}

impl fmt::Debug for Coefficients {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Coefficients").field("degree", &self.degree()).finish_non_exhaustive()
    }
}

/// `l(l + 1)`, `m` and `(−1)ᵐ` in the order of the complex coefficients.
fn complex_order(degree: usize) -> impl Iterator<Item = (usize, usize, f64)> {
    (0..=degree).flat_map(move |m| (m..=degree).map(move |l| (l * (l + 1), m, [1.0, -1.0][m % 2])))
}

/// Passes on a degree within [`Coefficients::MAX_DEGREE`].
pub(crate) fn checked_degree(degree: usize) -> Result<usize> {
    count_in("the degree", degree, 0, Coefficients::MAX_DEGREE)
}

/// Refuses a result that overflowed.
pub(crate) fn representable(values: &[f64]) -> Result<()> {
    crate::error::representable("a sum of harmonics", values, "scale the input down")
}
