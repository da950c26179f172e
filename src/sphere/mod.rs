//! Spheres, points on them, and random points.
//!
//! The sphere Sᵈ⁻¹ is the set of unit vectors in ℝᵈ. Authors differ on which of the two dimensions
//! they call `d`, so functions take a [`Sphere`] and never a bare number. Here `d` is always the
//! ambient dimension. [`Points`] holds checked unit vectors, and [`Angle`] the separation of two.

mod angle;
mod area;
mod colatitude;
mod counts;
mod draw;
pub(crate) mod elementary;
mod globe;
mod laws;
mod noise;
mod points;
mod rows;
mod space;

pub use angle::Angle;
pub use laws::{Cap, Uniform, VonMisesFisher};
pub use points::Points;
pub use space::Sphere;
