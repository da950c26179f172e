//! Minimum-norm and ridge fits, through the public API.

#[path = "../common/mod.rs"]
mod common;

mod agreement;
mod harmonic;
mod holes;
mod oracle;
mod refusals;
mod singular;
