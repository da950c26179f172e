//! Spherical harmonics on S² and their transforms.

mod basis;
mod coefficients;
#[path = "../common/mod.rs"]
mod common;
mod grid;
mod scattered;
