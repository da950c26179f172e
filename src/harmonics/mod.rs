//! Real spherical harmonics on S², and transforms between their coefficients and values.
//!
//! # Conventions
//! A point is `(sin θ cos φ, sin θ sin φ, cos θ)`. For a degree `l` and an order `0 < m ≤ l`,
//!
//! - `Y(l, 0) = P(l, 0; cos θ)`,
//! - `Y(l, m) = √2 P(l, m; cos θ) cos mφ`,
//! - `Y(l, −m) = √2 P(l, m; cos θ) sin mφ`,
//!
//! where `P(l, m; t) = √((2l + 1)/(4π) · (l − m)!/(l + m)!) (1 − t²)^(m/2) dᵐPₗ/dtᵐ`, without the
//! Condon–Shortley sign. So the harmonics of degree 1 are `√(3/4π)` times `y`, `z` and `x`.
//! They are orthonormal for the surface measure, whose total is 4π, and `Y(l, m)` has the index
//! `l(l + 1) + m`. [`Coefficients::to_complex`] gives the convention of healpy and ducc0.

mod basis;
mod coefficients;
mod direct;
mod grid;
mod lanes;
mod legendre;
mod longitudes;
mod recurrence;
mod scattered;

pub use basis::basis;
pub use coefficients::Coefficients;
pub use grid::GaussGrid;
pub use scattered::ScatteredTransform;
