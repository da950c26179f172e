//! The sphere itself, known by its dimension.

use std::fmt;

use crate::error::{Error, Result, count_in};

/// The unit sphere Sᵈ⁻¹ in ℝᵈ.
///
/// ```
/// use spherical_kernels::Sphere;
///
/// assert_eq!(Sphere::in_ambient(3)?, Sphere::S2);
/// assert_eq!(Sphere::S2.to_string(), "S^2 in R^3");
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sphere {
    ambient: usize,
}

impl Sphere {
    /// The circle, in ℝ².
    ///
    /// ```
    /// assert_eq!(spherical_kernels::Sphere::S1.ambient_dim(), 2);
    /// ```
    pub const S1: Self = Self { ambient: 2 };

    /// The ordinary sphere, in ℝ³.
    ///
    /// ```
    /// assert_eq!(spherical_kernels::Sphere::S2.ambient_dim(), 3);
    /// ```
    pub const S2: Self = Self { ambient: 3 };

    /// The largest ambient dimension, 2²⁴. One point then takes 134 MB.
    ///
    /// ```
    /// use spherical_kernels::Sphere;
    ///
    /// assert!(Sphere::in_ambient(Sphere::MAX_AMBIENT_DIM + 1).is_err());
    /// ```
    pub const MAX_AMBIENT_DIM: usize = 1 << 24;

    /// The sphere Sᵈ⁻¹, whose points have `d` coordinates.
    ///
    /// # Errors
    /// [`Error::TooSmall`] below 2, and [`Error::TooLarge`] above [`Self::MAX_AMBIENT_DIM`].
    ///
    /// ```
    /// use spherical_kernels::Sphere;
    ///
    /// assert_eq!(Sphere::in_ambient(2), Ok(Sphere::S1));
    /// assert!(Sphere::in_ambient(1).is_err());
    /// ```
    pub fn in_ambient(d: usize) -> Result<Self> {
        Ok(Self { ambient: count_in("the number of coordinates", d, 2, Self::MAX_AMBIENT_DIM)? })
    }

    /// The number of coordinates of a point: the `d` of the NTK paper.
    ///
    /// ```
    /// assert_eq!(spherical_kernels::Sphere::S2.ambient_dim(), 3);
    /// ```
    pub const fn ambient_dim(self) -> usize {
        self.ambient
    }

    /// The dimension of the surface, one less than the ambient one: the `d` of the needlet paper.
    ///
    /// ```
    /// assert_eq!(spherical_kernels::Sphere::S2.intrinsic_dim(), 2);
    /// ```
    pub const fn intrinsic_dim(self) -> usize {
        self.ambient - 1
    }

    /// Refuses any sphere but this one.
    pub(crate) fn expect(self, found: Sphere) -> Result<()> {
        if self == found {
            Ok(())
        } else {
            Err(Error::DimensionMismatch { expected: self.ambient, found: found.ambient })
        }
    }
}

impl fmt::Display for Sphere {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("S^{} in R^{}", self.intrinsic_dim(), self.ambient))
    }
}
