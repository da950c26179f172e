//! Fits that avoid the cubic cost, their progress and their memory, through the public API.

#[path = "../common/mod.rs"]
mod common;
#[path = "../solve/oracle.rs"]
#[allow(dead_code, reason = "the direct methods' tests use the rest")]
mod oracle;

mod agreement;
mod centres;
mod layouts;
mod progress;
mod split;
