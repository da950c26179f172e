//! Series, spectra and quadrature through the public API.

#[path = "../common/mod.rs"]
mod common;

mod series;
mod spectra;
