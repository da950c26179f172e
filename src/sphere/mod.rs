//! Spheres, points on them, and random points.
//!
//! The sphere Sᵈ⁻¹ is the set of unit vectors in ℝᵈ. Authors differ on which of the two dimensions
//! they call `d`, so functions take a [`Sphere`] and never a bare number. Here `d` is always the
//! ambient dimension. [`Points`] holds checked unit vectors, and [`Angle`] the separation of two.

mod angle;
mod elementary;
mod globe;
mod points;
mod rows;
mod space;

pub use angle::Angle;
pub use points::Points;
pub use space::Sphere;
