//! What the families with parameters share.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::Zonal;
use crate::error::{Result, in_range};
use crate::expansion::Taylor;
use crate::expansion::wide::Wide;
use crate::gram::{Facts, Profile};

/// The facts of a positive definite kernel whose spectrum does not end.
pub(super) const DEFINITE: Facts = Facts { rank: None, definite: true, degree: None };

/// A kernel's profile, made at first use and shared by its clones. All compare equal.
#[derive(Clone, Default)]
pub(super) struct Fitted(Arc<OnceLock<Profile>>);

impl Fitted {
    pub fn of(&self, kernel: &impl Zonal) -> Profile {
        Profile::cached(&self.0, &|angle| kernel.value(angle))
    }
}

impl PartialEq for Fitted {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for Fitted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

/// Checks a length on the unit sphere. On the Earth, the least is six metres.
pub(super) fn checked_range(range: f64) -> Result<f64> {
    in_range("the range", range, (1e-6..=1e6).contains(&range), "[1e-6, 1e6]")
}

/// `first`, and then each term from the one before it and that one's index.
pub(super) fn terms(first: Wide, next: impl Fn(Wide, f64) -> Wide) -> impl Iterator<Item = Wide> {
    (0_u32..).scan(first, move |term, k| Some(std::mem::replace(term, next(*term, k.into()))))
}

/// The first `order + 1` of these terms.
pub(super) fn series(terms: impl Iterator<Item = Wide>, order: usize) -> Result<Taylor> {
    Taylor::computed(terms.take(order + 1).map(Wide::value))
}

/// Makes a type with a `sphere` field and a private method `at` a [`Zonal`] kernel.
macro_rules! zonal {
    ($name:ident) => {
        impl $crate::kernel::Zonal for $name {
            fn value(&self, angle: Angle) -> f64 {
                self.at(angle)
            }

            fn domain(&self) -> Option<Sphere> {
                Some(self.sphere)
            }

            fn known(&self) -> Option<&dyn Known> {
                Some(self)
            }
        }
    };
}
pub(super) use zonal;
