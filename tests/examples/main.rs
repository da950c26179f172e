//! Runs the example programs as a user does.

mod columns;
#[path = "../common/mod.rs"]
mod common;
mod figures;
mod files;
mod fit;
mod needlet_figures;
mod predict;
mod reading;
mod run;
mod tabulate;
mod teaching;
mod tuning;
