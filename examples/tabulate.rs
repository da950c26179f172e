//! Prints a kernel's values, Taylor coefficients or eigenvalues as CSV.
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
    /// The coefficient of each power of the cosine, as k,value
    Taylor {
        /// The last power
        #[arg(long, value_name = "K", allow_negative_numbers = true)]
        up_to: usize,
        #[command(flatten)]
        subject: Subject,
    },
    /// The eigenvalue of each degree, as l,mu,mu_times_multiplicity,ln_mu
    Spectrum {
        /// The last degree
        #[arg(long, value_name = "L", allow_negative_numbers = true)]
        up_to: usize,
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
    let mut table = String::new();
    match command {
        Command::Values { angles, subject } => {
            let kernel = subject.build()?;
            writeln!(table, "theta,value")?;
            for theta in angles {
                writeln!(table, "{theta:?},{:?}", kernel.at_angle(theta)?)?;
            }
        }
        Command::Taylor { up_to, subject } => {
            writeln!(table, "k,value")?;
            for (k, value) in subject.build()?.taylor(up_to)?.coefficients().iter().enumerate() {
                writeln!(table, "{k},{value:?}")?;
            }
        }
        Command::Spectrum { up_to, subject } => {
            let spectrum = subject.build()?.spectrum(up_to)?;
            let columns = [spectrum.eigenvalues(), spectrum.masses(), spectrum.ln_eigenvalues()];
            writeln!(table, "l,mu,mu_times_multiplicity,ln_mu")?;
            for l in 0..=up_to {
                let [mu, mass, ln_mu] = columns.map(|column| column[l]);
                writeln!(table, "{l},{mu:?},{mass:?},{ln_mu:?}")?;
            }
        }
    }
    Ok(table)
}
