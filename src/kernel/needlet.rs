//! The needlet kernel, Eq. (2.3) of the needlet paper.

use std::fmt;
use std::sync::Arc;

use super::zonal::Known;
use super::{Description, Spectral, Zonal};
use crate::error::{Error, Result, count_in};
use crate::expansion::wide::Wide;
use crate::expansion::{Spectrum, Taylor, gegenbauer, multiplicities};
use crate::gram::{Facts, Profile};
use crate::sphere::{Angle, Sphere};

/// Below this, the default window is `exp(−x)` to rounding, for its exponent `x`.
const TAIL: f64 = 1e-17;

/// The needlet kernel of frequency `n`: a polynomial of degree `2n − 1` with a peak about `1/n`
/// wide and tails that fall faster than any power.
///
/// `K(t) = Σ_{k<2n} η(k/n) N(d, k) P_k(t) / area`, where `η` is the window, `N(d, k)` counts the
/// spherical harmonics of degree `k` and `P_k` is the Gegenbauer polynomial with `P_k(1) = 1`.
///
/// # Accuracy
/// Values are within `1e-14 K(1)` of 22-digit ones. The error is absolute, so the far tails have
/// fewer digits. The eigenvalues are `η(k/n) / area`. Taylor coefficients are alternating sums,
/// taken to 30 digits. With the default window they keep 14 up to frequency 100. The first ones
/// describe the tail at a right angle, and keep 12 at frequency 500 and fewer beyond.
///
/// ```
/// use spherical_kernels::prelude::*;
///
/// // Frequency 1 keeps the degrees 0 and 1.
/// let k = Needlet::new(Sphere::S2, 1)?.at_cosine(0.5)?;
/// approx::assert_ulps_eq!(k, (1.0 + 3.0 * 0.5) / Sphere::S2.area());
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone)]
pub struct Needlet {
    /// The window at each degree.
    weights: Arc<[f64]>,
    series: Spectral,
}

impl Needlet {
    /// The highest frequency: a peak under a kilometre wide on the Earth.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert!(Needlet::new(Sphere::S2, Needlet::MAX_FREQUENCY + 1).is_err());
    /// ```
    pub const MAX_FREQUENCY: usize = 8192;

    /// The kernel with the [default window](Self::default_window).
    ///
    /// # Errors
    /// [`Error::TooSmall`] or [`Error::TooLarge`] for a frequency outside `1..=MAX_FREQUENCY`, and
    /// [`Error::Overflow`] if the peak is beyond `f64`, as it is at any frequency from about ℝ⁴³⁰,
    /// because the sphere's area vanishes.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert_eq!(Needlet::new(Sphere::S2, 16)?.degree(), 31);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn new(sphere: Sphere, frequency: usize) -> Result<Self> {
        Self::with_window(sphere, frequency, Self::default_window)
    }

    /// The kernel with your own window, which must be 1 on `[0, 1]`, within `[0, 1]` up to 2, and
    /// 0 there. It is read at each `k / frequency`. The smoother it is, the faster the tails fall.
    ///
    /// # Errors
    /// As [`new`](Self::new), and [`Error::Window`] where it breaks a condition beyond rounding.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let ramp = Needlet::with_window(Sphere::S2, 2, |s| (2.0 - s).min(1.0))?;
    /// assert_eq!(ramp.weights(), [1.0, 1.0, 1.0, 0.5]);
    /// assert!(Needlet::with_window(Sphere::S2, 2, |s| (-s).exp()).is_err());
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn with_window(
        sphere: Sphere,
        frequency: usize,
        window: impl Fn(f64) -> f64,
    ) -> Result<Self> {
        let n = count_in("the frequency", frequency, 1, Self::MAX_FREQUENCY)?;
        let places = (0..=2 * n).map(|k| k as f64 / n as f64);
        let weights: Vec<f64> = places.map(|s| admissible(s, window(s))).collect::<Result<_>>()?;
        let weights = &weights[..2 * n];

        let (area, default) = (sphere.area(), is_default(weights));
        let eigenvalues = weights.iter().enumerate().map(|(k, &weight)| {
            let tail = default && weight < TAIL;
            (if tail { Wide::from_ln(-default_exponent(n, k).value()) } else { weight.into() })
                / area
        });
        let series = Spectrum::from_wide_eigenvalues(sphere, eigenvalues).and_then(Spectral::new);
        let remedy = "use a lower frequency or dimension";
        let series =
            series.or(Err(Error::Overflow { what: "the needlet kernel's peak", remedy }))?;
        Ok(Self { weights: weights.into(), series })
    }

    /// The infinitely smooth step from 1 at `s ≤ 1` to 0 at `s ≥ 2`:
    /// `1 / (1 + exp(1 / (2 − s) − 1 / (s − 1)))`.
    ///
    /// ```
    /// assert_eq!(spherical_kernels::Needlet::default_window(1.5), 0.5);
    /// ```
    pub fn default_window(s: f64) -> f64 {
        match s {
            ..=1.0 => 1.0,
            2.0.. => 0.0,
            _ => 1.0 / (1.0 + (1.0 / (2.0 - s) - 1.0 / (s - 1.0)).exp()),
        }
    }

    /// The sphere of its inputs.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert_eq!(Needlet::new(Sphere::S2, 4)?.sphere(), Sphere::S2);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn sphere(&self) -> Sphere {
        self.series.sphere()
    }

    /// The frequency `n`. Convolution with the kernel reproduces the degrees up to it.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert_eq!(Needlet::new(Sphere::S2, 4)?.frequency(), 4);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn frequency(&self) -> usize {
        self.weights.len() / 2
    }

    /// The degree `2n − 1`.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert_eq!(Needlet::new(Sphere::S2, 4)?.degree(), 7);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn degree(&self) -> usize {
        self.weights.len() - 1
    }

    /// The window `η(k/n)` at each degree `k` from 0 to `2n − 1`.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert_eq!(Needlet::new(Sphere::S2, 2)?.weights(), [1.0, 1.0, 1.0, 0.5]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }
}

fn is_default(weights: &[f64]) -> bool {
    let n = (weights.len() / 2) as f64;
    weights.iter().enumerate().all(|(k, &weight)| weight == Needlet::default_window(k as f64 / n))
}

/// The `x` for which the default window is `1 / (1 + exp(x))` at `k / n`, for `n < k < 2n`.
fn default_exponent(n: usize, k: usize) -> Wide {
    let (n, k) = (n as f64, k as f64);
    Wide::from(n * (2.0 * k - 3.0 * n)) / ((2.0 * n - k) * (k - n))
}

/// The window's `value` at `s`, with any rounding beyond its bounds removed.
fn admissible(s: f64, value: f64) -> Result<f64> {
    let (least, most, expected) = match s {
        ..=1.0 => (1.0, 1.0, "1"),
        2.0.. => (0.0, 0.0, "0"),
        _ => (0.0, 1.0, "in [0, 1]"),
    };
    let weight = value.clamp(least, most);
    if (weight - value).abs() <= 1e-12 {
        Ok(weight)
    } else {
        Err(Error::Window { at: s, value, expected })
    }
}

impl Zonal for Needlet {
    fn value(&self, angle: Angle) -> f64 {
        self.series.value(angle)
    }

    fn domain(&self) -> Option<Sphere> {
        Some(self.sphere())
    }

    fn known(&self) -> Option<&dyn Known> {
        Some(self)
    }
}

impl Known for Needlet {
    fn profile(&self) -> Profile {
        self.series.profile()
    }

    fn known_facts(&self) -> Facts {
        self.series.known_facts()
    }

    fn known_taylor(&self, order: usize) -> Option<Result<Taylor>> {
        // The sums cancel as far as the kernel has fallen at a right angle, so a rounded window
        // would not do.
        let (sphere, n, default) = (self.sphere(), self.frequency(), is_default(&self.weights));
        let (one, area) = (Wide::from(1.0), sphere.area());
        let window = self.weights.iter().enumerate().map(|(k, &weight)| {
            if default && k > n {
                one / (one + default_exponent(n, k).exp())
            } else {
                weight.into()
            }
        });
        let masses =
            window.zip(multiplicities(sphere)).map(|(weight, count)| weight * count / area);
        Some(gegenbauer::to_powers(sphere, masses, order))
    }

    fn known_spectrum(&self, degree: usize) -> Option<Result<Spectrum>> {
        self.series.known_spectrum(degree)
    }

    fn description(&self) -> Option<Description> {
        let (sphere, frequency) = (self.sphere(), self.frequency());
        Some(Description::Needlet { sphere, frequency, weights: self.weights.to_vec() })
    }
}

impl PartialEq for Needlet {
    fn eq(&self, other: &Self) -> bool {
        (self.sphere(), &self.weights) == (other.sphere(), &other.weights)
    }
}

impl fmt::Debug for Needlet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Needlet");
        fields.field("sphere", &self.sphere()).field("frequency", &self.frequency());
        fields.finish_non_exhaustive()
    }
}
