//! Kernels through the public API. The suite for each vector level is inside the crate.

#[path = "../common/mod.rs"]
mod common;

mod blocks;
mod families;
mod refusals;
mod values;
