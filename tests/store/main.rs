//! Saving and loading models.
#![cfg(feature = "serde")]

#[path = "../common/mod.rs"]
mod common;
mod damage;
mod files;
mod models;
mod parts;
mod round_trip;
mod version_1;
