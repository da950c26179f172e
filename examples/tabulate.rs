//! Prints a kernel's values as CSV.
//!
//! `cargo run --release --example tabulate -- values --dim 3 --angles 0,0.5,1`

mod common;

use std::fmt::Write;
use std::process::ExitCode;
use std::sync::Arc;

use clap::{Args, Parser};
use spherical_kernels::prelude::*;

use common::kernel::KernelOptions;
use common::{Result, terminal};

/// Prints a table of a kernel as CSV, with digits that read back exactly.
#[derive(Parser)]
#[command(name = "tabulate", version)]
enum Command {
    /// The kernel at given angles, as theta,value
    Values {
        /// Angles in radians, from 0 to pi
        #[arg(long, value_name = "A,B,...", required = true)]
        #[arg(value_delimiter = ',', allow_hyphen_values = true, value_parser = angle)]
        angles: Vec<f64>,
        #[command(flatten)]
        subject: Subject,
    },
}

#[derive(Args)]
struct Subject {
    /// The ambient dimension: 3 for the ordinary sphere
    #[arg(long, value_name = "D", allow_negative_numbers = true)]
    dim: usize,
    #[command(flatten)]
    kernel: KernelOptions,
}

impl Subject {
    fn build(&self) -> Result<Arc<dyn Zonal>> {
        self.kernel.build(Sphere::in_ambient(self.dim)?)
    }
}

fn angle(text: &str) -> Result<f64> {
    Ok(text.trim().parse()?)
}

fn main() -> ExitCode {
    terminal::finish(table(Command::parse()).and_then(|table| terminal::print(&table)))
}

/// The whole table, so that an error leaves no part of one on standard output.
fn table(command: Command) -> Result<String> {
    let Command::Values { angles, subject } = command;
    let kernel = subject.build()?;
    let mut table = String::from("theta,value\n");
    for theta in angles {
        writeln!(table, "{theta:?},{:?}", kernel.at_angle(theta)?)?;
    }
    Ok(table)
}
