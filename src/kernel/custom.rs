//! A zonal kernel from a closure.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::Zonal;
use super::zonal::Known;
use crate::gram::Profile;
use crate::sphere::{Angle, Sphere};

/// Your own zonal kernel, from a closure.
///
/// A smooth closure runs on the same vector code as the built-in kernels; [`Zonal`] says how. The
/// polynomials are fitted at first use, and clones share them.
///
/// ```
/// use spherical_kernels::prelude::*;
///
/// let gaussian = Custom::new(Sphere::S2, |angle| (-angle.chord().powi(2)).exp());
/// let x = Points::fibonacci(50)?;
/// let exact = gaussian.value(x.angle(3, &x, 4)?);
/// approx::assert_abs_diff_eq!(gaussian.gram(&x)?[[3, 4]], exact, epsilon = 1e-14);
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone)]
pub struct Custom {
    sphere: Sphere,
    function: Arc<dyn Fn(Angle) -> f64 + Send + Sync>,
    direct: bool,
    profile: Arc<OnceLock<Profile>>,
}

impl Custom {
    /// The kernel `function(angle)` on `sphere`.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let kernel = Custom::new(Sphere::S2, |angle| (-angle.radians()).exp());
    /// assert_eq!(kernel.at_angle(0.0), Ok(1.0));
    /// ```
    pub fn new(sphere: Sphere, function: impl Fn(Angle) -> f64 + Send + Sync + 'static) -> Self {
        Self { sphere, function: Arc::new(function), direct: false, profile: Arc::default() }
    }

    /// The kernel `function(x · z)` on `sphere`. The cosine never leaves `[−1, 1]`.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let kernel = Custom::from_cosine(Sphere::S2, |t| (1.0 + t).powi(3));
    /// assert_eq!(kernel.at_cosine(0.5), Ok(3.375));
    /// ```
    pub fn from_cosine(
        sphere: Sphere,
        function: impl Fn(f64) -> f64 + Send + Sync + 'static,
    ) -> Self {
        Self::new(sphere, move |angle| function(angle.cosine()))
    }

    /// The same kernel with no fitted polynomials: the closure is called for every entry. Its
    /// tails then keep their relative accuracy, at some tens of times the cost.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let kernel = Custom::from_cosine(Sphere::S2, |t| (100.0 * (t - 1.0)).exp()).direct();
    /// let x = Points::from_lat_lon_degrees(&[0.0, 0.0], &[0.0, 90.0])?;
    /// assert_eq!(kernel.gram(&x)?[[0, 1]], (-100.0_f64).exp());
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    #[must_use]
    pub fn direct(self) -> Self {
        Self { direct: true, profile: Arc::new(Profile::DIRECT.into()), ..self }
    }
}

impl Zonal for Custom {
    fn value(&self, angle: Angle) -> f64 {
        (self.function)(angle)
    }

    fn domain(&self) -> Option<Sphere> {
        Some(self.sphere)
    }

    fn known(&self) -> Option<&dyn Known> {
        Some(self)
    }
}

impl Known for Custom {
    fn profile(&self) -> Profile {
        Profile::cached(&self.profile, &*self.function)
    }

    fn is_direct(&self) -> bool {
        self.direct
    }
}

impl fmt::Debug for Custom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Custom").field("sphere", &self.sphere).finish_non_exhaustive()
    }
}
