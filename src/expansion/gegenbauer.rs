//! Gegenbauer polynomials `P_l`, scaled to `P_l(1) = 1`, and their series.

use super::wide::Wide;
use super::{Taylor, checks};
use crate::error::{Result, count_in};
use crate::sphere::{Angle, Sphere};

/// From this size of the cosine on, the recurrence carries differences.
const CAP: f64 = 0.5;

/// A series `Σ c_l P_l(t)` in the Gegenbauer polynomials of a sphere in ℝᵈ.
///
/// `P_0 = 1`, `P_1 = t` and `(l + d − 2) P_{l+1} = (2l + d − 2) t P_l − l P_{l−1}`, so `P_l(1) = 1`.
/// These are Chebyshev's polynomials `cos lθ` on the circle and Legendre's on S².
///
/// # Accuracy
/// Against 22-digit values up to degree 2,000, `P_l` has a relative error below `1e-11`, however
/// small a high dimension makes it. Beside a root the error is relative to the neighbouring peaks.
///
/// ```
/// # use spherical_kernels::prelude::*;
/// let p = Gegenbauer::polynomial(Sphere::in_ambient(768)?, 400)?.at_cosine(0.3)?;
/// assert!((p / 1.48727869147061e-155 - 1.0).abs() < 1e-12);
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Gegenbauer {
    sphere: Sphere,
    coefficients: Vec<f64>,
}

impl Gegenbauer {
    /// The series with these coefficients, from degree 0 up.
    ///
    /// # Errors
    /// As [`Taylor::new`], and [`Overflow`](crate::Error::Overflow) if their sizes have no finite sum.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert_eq!(Gegenbauer::new(Sphere::S2, [1.0, 2.0])?.at_cosine(0.25)?, 1.5);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn new(sphere: Sphere, coefficients: impl Into<Vec<f64>>) -> Result<Self> {
        let coefficients = coefficients.into();
        checks::given("coefficient", &coefficients, Taylor::MAX_ORDER)?;
        checks::summable(&coefficients)?;
        Ok(Self { sphere, coefficients })
    }

    /// The polynomial `P_l` alone.
    ///
    /// # Errors
    /// [`TooLarge`](crate::Error::TooLarge) past [`Taylor::MAX_ORDER`].
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert_eq!(Gegenbauer::polynomial(Sphere::S2, 2)?.at_cosine(0.0)?, -0.5);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn polynomial(sphere: Sphere, l: usize) -> Result<Self> {
        let mut coefficients = vec![0.0; count_in("the degree", l, 0, Taylor::MAX_ORDER)?];
        coefficients.push(1.0);
        Ok(Self { sphere, coefficients })
    }

    /// The coefficient of each `P_l`.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert_eq!(Gegenbauer::polynomial(Sphere::S2, 1)?.coefficients(), [0.0, 1.0]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn coefficients(&self) -> &[f64] {
        &self.coefficients
    }

    /// The sphere on which the polynomials are orthogonal.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert_eq!(Gegenbauer::polynomial(Sphere::S1, 3)?.sphere(), Sphere::S1);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn sphere(&self) -> Sphere {
        self.sphere
    }

    /// The last degree that is held, even if its coefficient is zero.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert_eq!(Gegenbauer::new(Sphere::S2, [1.0, 0.0])?.degree(), 1);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn degree(&self) -> usize {
        self.coefficients.len() - 1
    }

    /// The sum at an angle.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert_eq!(Gegenbauer::polynomial(Sphere::S2, 7)?.value(Angle::STRAIGHT), -1.0);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn value(&self, angle: Angle) -> f64 {
        self.coefficients.iter().zip(values(self.sphere, angle)).map(|(c, p)| c * p).sum()
    }

    /// Adds the [`value`](Self::value) at each angle to `sums`, many side by side.
    pub(crate) fn add_values(&self, angles: &[Angle], sums: &mut [f64]) {
        const LANES: usize = 8;
        let mut add = |group: &[usize]| {
            let lanes = std::array::from_fn(|lane| angles[group[lane.min(group.len() - 1)]]);
            let mut totals = [0.0; LANES];
            for (c, values) in
                self.coefficients.iter().zip(values_near::<LANES>(self.sphere, lanes))
            {
                totals.iter_mut().zip(values).for_each(|(total, p)| *total += c * p);
            }
            group.iter().zip(totals).for_each(|(&i, total)| sums[i] += total);
        };
        // Angles share a recurrence if they lie in the same cap, or between the two.
        let (mut groups, mut sizes) = ([[0; LANES]; 3], [0; 3]);
        for (i, t) in angles.iter().map(|angle| angle.cosine()).enumerate() {
            let zone = usize::from(t > -CAP) + usize::from(t >= CAP);
            groups[zone][sizes[zone]] = i;
            sizes[zone] = (sizes[zone] + 1) % LANES;
            if sizes[zone] == 0 {
                add(&groups[zone]);
            }
        }
        groups
            .iter()
            .zip(sizes)
            .filter(|pair| pair.1 > 0)
            .for_each(|(group, size)| add(&group[..size]));
    }

    /// The sum at the cosine `t`.
    ///
    /// # Errors
    /// [`OutOfRange`](crate::Error::OutOfRange) outside `[−1, 1]`.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert!(Gegenbauer::polynomial(Sphere::S2, 2)?.at_cosine(1.5).is_err());
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn at_cosine(&self, t: f64) -> Result<f64> {
        Ok(self.value(Angle::from_cosine(t)?))
    }

    /// The same polynomial in powers of `t`.
    ///
    /// # Accuracy
    /// The sums alternate, so they are taken to 30 digits. That does not undo the rounding of the
    /// coefficients that you give.
    ///
    /// # Errors
    /// [`Overflow`](crate::Error::Overflow) if a coefficient leaves the range of `f64`, as those of
    /// `P_l` do on S² from about degree 810.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let legendre = Gegenbauer::polynomial(Sphere::S2, 2)?.to_taylor()?;
    /// assert_eq!(legendre.coefficients(), [-0.5, 0.0, 1.5]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn to_taylor(&self) -> Result<Taylor> {
        to_powers(self.sphere, self.coefficients.iter().map(|&c| c.into()), self.degree())
    }
}

/// `Σ coefficients[l] P_l` in powers up to `order`, which can be in range when later ones are not.
pub(crate) fn to_powers(
    sphere: Sphere,
    coefficients: impl IntoIterator<Item = Wide>,
    order: usize,
) -> Result<Taylor> {
    let (shift, zero) = (sphere.ambient_dim() as f64 - 2.0, Wide::from(0.0));
    // Each term's lowest power, from P_l(0) and P_l′(0) = l P_{l−1}(0).
    let (mut terms, mut at_zero) = ([Vec::new(), Vec::new()], Wide::from(1.0));
    for (index, c) in coefficients.into_iter().enumerate() {
        let (l, odd) = (index as f64, index % 2 == 1);
        if c != zero {
            terms[index % 2].push((l, at_zero * c * if odd { l } else { 1.0 }));
        }
        if odd {
            at_zero = at_zero * -l / (l + shift);
        }
    }
    // Gegenbauer's differential equation leads from each power to the next but one.
    Taylor::computed((0..=order).map(|index| {
        let (k, mut sum) = (index as f64, zero);
        terms[index % 2].retain_mut(|(l, term)| {
            sum = sum + *term;
            *term = *term * ((k - *l) * (k + *l + shift)) / ((k + 1.0) * (k + 2.0));
            *l > k
        });
        sum.value()
    }))
}

/// `P_0, P_1, …` at one angle.
pub(crate) fn values(sphere: Sphere, angle: Angle) -> impl Iterator<Item = f64> {
    values_near(sphere, [angle]).map(|[value]| value)
}

/// `P_0, P_1, …` at angles that lie close together.
///
/// The plain recurrence loses digits towards `t = ±1`, so there it carries the differences
/// `D_l = P_l − P_{l−1}`: `(l + d − 2) D_{l+1} = l D_l − (2l + d − 2) (1 − t) P_l`. Those would
/// lose the digits of a small `t`.
pub(super) fn values_near<const N: usize>(
    sphere: Sphere,
    angles: [Angle; N],
) -> impl Iterator<Item = [f64; N]> {
    let (shift, first) = (sphere.ambient_dim() as f64 - 2.0, angles[0].cosine());
    let (plain, flip) = (first.abs() < CAP, 1.0_f64.copysign(first));
    let gap = |angle: Angle| 2.0 * angle.half_sine().min(angle.half_cosine()).powi(2);
    let factor = angles.map(|angle| if plain { flip * angle.cosine() } else { -gap(angle) });
    // `step` is the next value, or the difference that leads to it.
    let (mut value, mut step, mut sign) = ([1.0; N], factor, 1.0);
    (1_u32..).map(f64::from).map(move |l| {
        let current = value.map(|value| sign * value);
        let (back, on) = (l / (l + shift), (2.0 * l + shift) / (l + shift));
        for ((value, step), factor) in value.iter_mut().zip(&mut step).zip(factor) {
            let carried = if plain { -*value } else { *step };
            *value = if plain { *step } else { *value + *step };
            *step = back * carried + on * factor * *value;
        }
        sign *= flip;
        current
    })
}

/// The Chebyshev coefficients of `Σ terms[l] P_l`.
///
/// `P_l(cos θ)` is an average of `cos((l − 2j) θ)` with the weights `(λ)_j (λ)_{l−j} / (j! (l − j)!)`,
/// `λ = (d − 2) / 2`, so nothing cancels.
pub(crate) fn to_chebyshev(sphere: Sphere, terms: &[f64]) -> Vec<f64> {
    if sphere == Sphere::S1 {
        return terms.to_vec();
    }
    let lambda = 0.5 * sphere.ambient_dim() as f64 - 1.0;
    let (mut chebyshev, mut weights) = (vec![0.0; terms.len()], Vec::new());
    for (l, term) in terms.iter().enumerate() {
        // From the middle outwards, so that high dimensions underflow and never overflow.
        let mut weight = 1.0;
        weights.clear();
        for j in (0..=l / 2).rev() {
            weights.push(if 2 * j == l { 0.5 * weight } else { weight });
            let (j, rest) = (j as f64, (l - j) as f64);
            weight *= j * (lambda + rest) / ((lambda + j - 1.0) * (rest + 1.0));
        }
        let scale = term / weights.iter().sum::<f64>();
        for (total, weight) in chebyshev[l % 2..].iter_mut().step_by(2).zip(&weights) {
            *total += scale * weight;
        }
    }
    chebyshev
}
