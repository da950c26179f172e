//! The figures of the NTK paper.

pub mod biases;
pub mod noise;
pub mod series;
pub mod taylor;

use spherical_kernels::prelude::*;

use crate::common::Result;
use crate::simulation::Target;

const SINGULAR: &str = "A singular Gram matrix is solved by its pseudo-inverse.";
const GRID: &str = "The values along the horizontal axis are ours.";

/// The paper's three targets, in the first coordinate `t`.
#[derive(Clone, Copy, Debug)]
pub enum Type {
    /// `t⁴ − t²`
    A,
    /// `(d + 2) t³ / 3 − t`
    B,
    /// `t² + t³`
    C,
}

impl Type {
    pub fn target(self, sphere: Sphere, noise_variance: f64) -> Result<Target> {
        let polynomial = Taylor::new(match self {
            Self::A => vec![0.0, 0.0, -1.0, 0.0, 1.0],
            Self::B => vec![0.0, -1.0, 0.0, (sphere.ambient_dim() + 2) as f64 / 3.0],
            Self::C => vec![0.0, 0.0, 1.0, 1.0],
        })?;
        Ok(Target { polynomial, noise_variance })
    }
}
