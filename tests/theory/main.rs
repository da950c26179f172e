//! Bounds, learnable sets and rates through the public API.

#[path = "../common/mod.rs"]
mod common;

mod bound;
mod curve;
mod learnable;
mod rate;
