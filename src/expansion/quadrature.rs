//! The spectrum of a function that is known only by its values.

use super::Spectrum;
use crate::error::{Error, Result};
use crate::sphere::{Angle, Sphere};

pub(crate) fn spectrum(_: Sphere, _: usize, _: &dyn Fn(Angle) -> Result<f64>) -> Result<Spectrum> {
    Err(Error::Unsupported { what: "this kernel's spectrum is not known", remedy: "use another" })
}
