//! Applies a model that `fit --save` wrote to a table of points.
//!
//! `cargo run --release --example predict -- MODEL POINTS.csv --out FILE.csv`

mod common;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use spherical_kernels::{Error, Model};

use common::Result;
use common::columns::Position;
use common::output::Output;
use common::predictions::{Query, QueryOptions};
use common::table::missing::Missing;
use common::terminal::{self, step};

/// Predicts with a saved model at the points in a table.
///
/// The table's columns are matched to the fitted ones by name, in any order.
#[derive(Parser)]
#[command(name = "predict", version)]
struct Options {
    /// The file from fit --save
    model: PathBuf,
    /// The points: a table with a header row, or a .npy array
    #[arg(value_name = "POINTS.csv")]
    points: PathBuf,
    /// Write those points here, with a prediction column
    #[arg(long, value_name = "FILE.csv")]
    out: PathBuf,
    #[command(flatten)]
    query: QueryOptions,
    #[command(flatten)]
    missing: Missing,
}

fn main() -> ExitCode {
    terminal::finish(run(&Options::parse()))
}

fn run(options: &Options) -> Result<()> {
    let out = Output::new(&options.out, &[&options.model, &options.points])?;
    let model = step("loading the model", || Model::load(&options.model));
    let model = model.map_err(|error| match error {
        Error::Io { .. } => error.to_string(),
        _ => format!("{}: {error}", options.model.display()),
    })?;
    let (position, target) = (Position::of(&model)?, model.target().unwrap_or_default());
    let query = Query::read(&options.points, &options.query, &options.missing, &position, target)?;
    out.write(&step("predicting", || query.answer(&model))?)
}
