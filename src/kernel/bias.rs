//! The bias of a network's first layer.

use std::f64::consts::FRAC_1_SQRT_2;
use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result, in_range};
use crate::sphere::{Angle, Sphere};

/// The bias `b` in the lift `x ↦ (√(1 − b²) x, b)`, Eq. (9) of the NTK paper.
///
/// The lift turns the cosine `t` into `(1 − b²) t + b²`, and adds a dimension to the factor
/// `1 / (2d)`. `b = 0` means no lift at all. The paper's Appendix M writes `a` for `b²`.
///
/// ```
/// use spherical_kernels::prelude::*;
///
/// assert_eq!("Normal".parse(), Ok(Bias::NORMAL));
/// assert_eq!("0.25".parse(), Bias::new(0.25));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bias(Rule);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Rule {
    #[default]
    None,
    Normal,
    Balanced,
    Number(f64),
}

impl Bias {
    /// No bias.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert_eq!(Bias::new(0.0), Ok(Bias::NONE));
    /// ```
    pub const NONE: Self = Self(Rule::None);

    /// `b = 1 / √(d + 1)` for points in ℝᵈ: the bias weighs as much as one coordinate.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert_eq!(Bias::NORMAL.on(Sphere::S2), 0.5);
    /// ```
    pub const NORMAL: Self = Self(Rule::Normal);

    /// `b = 1 / √2`: the bias weighs as much as all coordinates together.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert_eq!(Bias::BALANCED.on(Sphere::S2), 0.5_f64.sqrt());
    /// ```
    pub const BALANCED: Self = Self(Rule::Balanced);

    /// The bias `b`.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] outside `[0, 1)`.
    ///
    /// ```
    /// assert!(spherical_kernels::Bias::new(1.0).is_err());
    /// ```
    pub fn new(b: f64) -> Result<Self> {
        let b = in_range("bias", b, (0.0..1.0).contains(&b), "[0, 1)")?;
        Ok(if b == 0.0 { Self::NONE } else { Self(Rule::Number(b)) })
    }

    /// The number `b` for points on `sphere`.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert_eq!(Bias::NORMAL.on(Sphere::in_ambient(15)?), 0.25);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn on(self, sphere: Sphere) -> f64 {
        match self.0 {
            Rule::None => 0.0,
            Rule::Normal => 1.0 / (sphere.ambient_dim() as f64 + 1.0).sqrt(),
            Rule::Balanced => FRAC_1_SQRT_2,
            Rule::Number(b) => b,
        }
    }

    /// The number of coordinates of a lifted point.
    pub(crate) fn lifted_dim(self, sphere: Sphere) -> usize {
        sphere.ambient_dim() + usize::from(self != Self::NONE)
    }

    /// The angle between two points of `sphere` after the lift.
    pub(crate) fn lift(self, sphere: Sphere, angle: Angle) -> Angle {
        if self == Self::NONE {
            return angle;
        }
        let b = self.on(sphere);
        let rest = (1.0 - b) * (1.0 + b);
        let (s, c) = (rest.sqrt() * angle.half_sine(), rest.sqrt() * angle.half_cosine());
        Angle::from_parts(s, c.hypot(b), rest.mul_add(angle.cosine(), b * b))
    }
}

impl fmt::Display for Bias {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Rule::None => f.write_str("none"),
            Rule::Normal => f.write_str("normal"),
            Rule::Balanced => f.write_str("balanced"),
            Rule::Number(b) => b.fmt(f),
        }
    }
}

impl FromStr for Bias {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let expected = "a bias: none, normal, balanced, or a number in [0, 1)";
        match text.trim().to_ascii_lowercase().as_str() {
            "none" => Ok(Self::NONE),
            "normal" => Ok(Self::NORMAL),
            "balanced" => Ok(Self::BALANCED),
            b => Self::new(b.parse().map_err(|_| Error::Parse { text: text.into(), expected })?),
        }
    }
}
