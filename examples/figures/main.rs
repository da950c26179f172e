//! Reproduces the papers' figures, each as a table and a picture.
//!
//! `cargo run --release --example figures -- ntk-3 --out figures`

#[path = "../common/mod.rs"]
mod common;
mod figure;
mod learning_curve;
mod needlet;
mod ntk;
mod plot;
mod simulation;
mod table;
mod trials;

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use clap::builder::{PossibleValue, PossibleValuesParser};

use common::output::Output;
use common::{Result, terminal};
use figure::{Effort, Figure};

type Describe = fn(Effort) -> Result<Figure>;

/// Each figure's name, subject and description.
const FIGURES: &[(&str, &str, Describe)] = &[
    ("ntk-2", "Descent with the widths of three layers", ntk::noise::against_widths),
    ("ntk-3", "Biases, for an odd target", ntk::biases::odd_target),
    ("ntk-5", "Biases, for three targets", ntk::biases::three_targets),
    ("ntk-6", "Biases, against the first width", ntk::biases::against_first_width),
    ("ntk-7", "Biases, against the second width", ntk::biases::against_second_width),
    ("ntk-8", "The effect of noise, against the sample size", ntk::noise::against_size),
    ("ntk-9", "Long power series, against the sample size", ntk::series::against_size),
    ("ntk-10", "Long power series, against their length", ntk::series::against_length),
    ("ntk-11", "Taylor coefficients of the two-layer kernel", ntk::taylor::coefficients),
    ("needlet-localisation", "The peak and tails of a needlet", needlet::localisation::figure),
    ("needlet-rate", "Needlet ridge, against the sample size", needlet::rate::against_size),
    ("needlet-q", "Error and sparsity under four penalties", needlet::penalties::figure),
    ("needlet-transition", "The chance of missing an accuracy", needlet::rate::transition),
    ("learning-curve", "Predicted and simulated learning curves", learning_curve::figure),
];

/// Reproduces the papers' figures, and writes NAME.csv and NAME.svg for each.
#[derive(Parser)]
#[command(name = "figures", version)]
struct Options {
    /// The figures to make [default: all]
    #[arg(value_name = "NAME", value_parser = names())]
    names: Vec<String>,
    /// The folder to write to, which is created if need be
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// A preview, from three trials, coarser grids and fewer test points
    #[arg(long)]
    quick: bool,
    /// Decides every random draw
    #[arg(long, value_name = "S", default_value_t = 0, allow_negative_numbers = true)]
    seed: u64,
    /// The trials behind each point [default: each figure's own]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=10_000))]
    trials: Option<u16>,
}

fn names() -> PossibleValuesParser {
    FIGURES.iter().map(|&(name, subject, _)| PossibleValue::new(name).help(subject)).into()
}

fn main() -> ExitCode {
    terminal::finish(run(&Options::parse()))
}

fn run(options: &Options) -> Result<()> {
    let Options { names, out, quick, seed, trials } = options;
    fs::create_dir_all(out)
        .map_err(|error| format!("cannot make the folder {}: {error}", out.display()))?;
    let mut jobs = Vec::new();
    for figure @ (name, ..) in FIGURES {
        if names.is_empty() || names.iter().any(|asked| asked == name) {
            let output = |kind| Output::new(&out.join(format!("{name}.{kind}")), &[]);
            jobs.push((figure, output("csv")?, output("svg")?));
        }
    }
    let effort = Effort { quick: *quick, trials: trials.map(usize::from) };
    for ((name, subject, describe), csv, svg) in jobs {
        let make = || -> Result<_> {
            let figure = describe(effort)?;
            let outcome = trials::run(name, &figure, *seed)?;
            Ok((table::write(&figure, &outcome)?, plot::draw(subject, &figure, &outcome)))
        };
        let (table, picture) = make().map_err(|error| format!("{name}: {error}"))?;
        csv.write(&table)?;
        svg.write(picture.as_bytes())?;
        terminal::print(&format!("{}\n{}\n", csv.path().display(), svg.path().display()))?;
    }
    Ok(())
}
