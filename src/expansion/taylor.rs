//! Power series in the cosine.

use super::convolution::{convolve, trimmed};
use super::{Gegenbauer, checks};
use crate::error::{Result, count_in, in_range};
use crate::sphere::Sphere;

/// A power series `Σ u_k tᵏ`, known up to its order.
///
/// A sum or product is known only as far as both its parts are, and has the lower of their orders.
/// [`with_order`](Self::with_order) makes room in a polynomial.
///
/// # Accuracy
/// Every operation is a direct sum. Where no coefficient is negative nothing cancels, and each result
/// keeps its relative accuracy however small it is.
///
/// ```
/// # use spherical_kernels::prelude::*;
/// let line = Taylor::new([1.0, 1.0])?.with_order(2)?;
/// assert_eq!(line.product(&line)?.coefficients(), [1.0, 2.0, 1.0]);
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Taylor {
    coefficients: Vec<f64>,
}

impl Taylor {
    /// The highest order. Products and conversions take time quadratic in the order.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert!(Taylor::new([1.0])?.with_order(Taylor::MAX_ORDER + 1).is_err());
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub const MAX_ORDER: usize = 1 << 17;

    /// The highest order in [`compose`](Self::compose), whose time grows as the power 2.5.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let long = Taylor::new([0.0, 1.0])?.with_order(Taylor::MAX_COMPOSED_ORDER + 1)?;
    /// assert!(long.compose(&long).is_err());
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub const MAX_COMPOSED_ORDER: usize = 20_000;

    /// The series with these coefficients, from the constant up.
    ///
    /// # Errors
    /// [`NotFinite`](crate::Error::NotFinite) for NaN or an infinity,
    /// [`TooSmall`](crate::Error::TooSmall) for an empty list and
    /// [`TooLarge`](crate::Error::TooLarge) past [`MAX_ORDER`](Self::MAX_ORDER).
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert!(Taylor::new([1.0, f64::NAN]).is_err());
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn new(coefficients: impl Into<Vec<f64>>) -> Result<Self> {
        let coefficients = coefficients.into();
        checks::given("coefficient", &coefficients, Self::MAX_ORDER)?;
        Ok(Self { coefficients })
    }

    /// The series with computed coefficients, or an error at the first that overflowed.
    pub(crate) fn computed(coefficients: impl IntoIterator<Item = f64>) -> Result<Self> {
        Self::new(coefficients.into_iter().map(checks::computed).collect::<Result<Vec<_>>>()?)
    }

    /// Passes on an order within the limit.
    pub(crate) fn check_order(order: usize) -> Result<usize> {
        count_in("the order", order, 0, Self::MAX_ORDER)
    }

    /// The coefficient of each power, from 0 to the order.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert_eq!(Taylor::new([3.0, 0.0])?.coefficients(), [3.0, 0.0]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn coefficients(&self) -> &[f64] {
        &self.coefficients
    }

    /// The last power that is held, even if its coefficient is zero.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert_eq!(Taylor::new([3.0, 0.0])?.order(), 1);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn order(&self) -> usize {
        self.coefficients.len() - 1
    }

    /// The series cut, or continued with zeros, to `order`.
    ///
    /// # Errors
    /// [`TooLarge`](crate::Error::TooLarge) past [`MAX_ORDER`](Self::MAX_ORDER).
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert_eq!(Taylor::new([3.0])?.with_order(1)?.coefficients(), [3.0, 0.0]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn with_order(mut self, order: usize) -> Result<Self> {
        self.coefficients.resize(Self::check_order(order)? + 1, 0.0);
        Ok(self)
    }

    /// The sum of the terms at `t`, in plain floating point: NaN gives NaN.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert_eq!(Taylor::new([1.0, 2.0, 4.0])?.value(0.5), 3.0);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn value(&self, t: f64) -> f64 {
        self.coefficients.iter().rfold(0.0, |sum, c| sum * t + c)
    }

    /// `f + g`, to the lower of their orders.
    ///
    /// # Errors
    /// [`Overflow`](crate::Error::Overflow) if a coefficient leaves the range of `f64`.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let f = Taylor::new([1.0, 2.0])?;
    /// assert_eq!(f.sum(&f)?.coefficients(), [2.0, 4.0]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn sum(&self, other: &Self) -> Result<Self> {
        Self::computed(self.coefficients.iter().zip(&other.coefficients).map(|(a, b)| a + b))
    }

    /// `factor · f`.
    ///
    /// # Errors
    /// As [`sum`](Self::sum), and [`OutOfRange`](crate::Error::OutOfRange) unless the factor is finite.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert_eq!(Taylor::new([1.0, 2.0])?.scaled(0.5)?.coefficients(), [0.5, 1.0]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn scaled(&self, factor: f64) -> Result<Self> {
        in_range("the factor", factor, factor.is_finite(), "(-∞, ∞)")?;
        Self::computed(self.coefficients.iter().map(|c| factor * c))
    }

    /// `f · g`, to the lower of their orders.
    ///
    /// # Errors
    /// As [`sum`](Self::sum).
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let geometric = Taylor::new([1.0; 4])?;
    /// assert_eq!(geometric.product(&geometric)?.coefficients(), [1.0, 2.0, 3.0, 4.0]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn product(&self, other: &Self) -> Result<Self> {
        let count = self.order().min(other.order()) + 1;
        Self::computed(convolve(&self.coefficients, &other.coefficients, count))
    }

    /// `f(g(t))` to the order of `g = inner`, with `f` read as a polynomial.
    ///
    /// If `f` is cut from a longer series, its missing terms reach every coefficient unless
    /// `g(0) = 0`: take enough that the powers of `g(0)` have died away.
    ///
    /// # Errors
    /// As [`sum`](Self::sum), and [`TooLarge`](crate::Error::TooLarge) if either order is past
    /// [`MAX_COMPOSED_ORDER`](Self::MAX_COMPOSED_ORDER).
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let (square, line) = (Taylor::new([0.0, 0.0, 1.0])?, Taylor::new([1.0, 2.0, 0.0])?);
    /// assert_eq!(square.compose(&line)?.coefficients(), [1.0, 4.0, 4.0]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn compose(&self, inner: &Self) -> Result<Self> {
        let longer = self.order().max(inner.order());
        count_in("the order in a composition", longer, 0, Self::MAX_COMPOSED_ORDER)?;
        // Paterson and Stockmeyer: Horner's rule in the power `step` of g, over blocks of f.
        let (outer, count) = (trimmed(&self.coefficients), inner.coefficients.len());
        let step = outer.len().isqrt().max(1);
        let mut powers = vec![vec![1.0]];
        for k in 0..step {
            powers.push(convolve(&powers[k], &inner.coefficients, count));
        }
        let mut sum = vec![0.0; count];
        for block in outer.chunks(step).rev() {
            sum = convolve(&sum, &powers[step], count);
            for (c, power) in block.iter().zip(&powers) {
                sum.iter_mut().zip(power).for_each(|(sum, p)| *sum += c * p);
            }
        }
        Self::computed(sum)
    }

    /// The same polynomial in the Gegenbauer polynomials of `sphere`.
    ///
    /// It is Horner's rule with `(2l + d − 2) t P_l = (l + d − 2) P_{l+1} + l P_{l−1}`, whose weights
    /// are positive in every dimension.
    ///
    /// # Errors
    /// As [`sum`](Self::sum).
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// // cos² θ = (1 + cos 2θ) / 2
    /// let series = Taylor::new([0.0, 0.0, 1.0])?.to_gegenbauer(Sphere::S1)?;
    /// assert_eq!(series.coefficients(), [0.5, 0.0, 0.5]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn to_gegenbauer(&self, sphere: Sphere) -> Result<Gegenbauer> {
        let (shift, count) = (sphere.ambient_dim() as f64 - 2.0, self.coefficients.len());
        let shares = (1..count + 2).map(|l| l as f64);
        let shares = shares.map(|l| ((l + shift) / (2.0 * l + shift), l / (2.0 * l + shift)));
        let (up, down): (Vec<f64>, Vec<f64>) = [(1.0, 0.0)].into_iter().chain(shares).unzip();
        let (mut sum, mut next) = (vec![0.0; count + 2], vec![0.0; count + 2]);
        // Degrees from `used` on are zero in both buffers. High ones underflow, which bounds it.
        let mut used = 0;
        for c in self.coefficients.iter().rev() {
            next[0] = c + down[1] * sum[1];
            let (below, above) = (sum.iter().zip(&up), sum[2..].iter().zip(&down[2..]));
            for (next, ((a, up), (b, down))) in next[1..=used].iter_mut().zip(below.zip(above)) {
                *next = a * up + b * down;
            }
            used += usize::from(next[used] != 0.0);
            std::mem::swap(&mut sum, &mut next);
        }
        sum.truncate(count);
        checks::summable(&sum)?;
        Gegenbauer::new(sphere, sum)
    }
}
