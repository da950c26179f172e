//! Exact, fast kernel methods on spheres.

mod error;
mod expansion;
mod gram;
pub mod kernel;
mod linalg;
mod memory;
mod neighbours;
mod parallel;
pub mod solve;
pub mod sphere;
mod values;

pub use error::{Error, Result};
pub use ndarray;
pub use prelude::*;
pub use rand;
pub use values::Values;

/// The names that most programs need, traits included.
///
/// ```
/// use spherical_kernels::prelude::*;
///
/// assert_eq!(TwoLayer::new(Sphere::S2).at_cosine(1.0), Ok(0.5));
/// ```
pub mod prelude {
    pub use crate::kernel::*;
    pub use crate::solve::*;
    pub use crate::sphere::*;
}
