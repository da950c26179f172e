//! Applies a model that `fit --save` wrote to a table of points, or draws its map.
//!
//! `cargo run --release --example predict -- MODEL POINTS.csv --out FILE.csv`

mod common;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use spherical_kernels::{Error, Model};

use common::Result;
use common::columns::Position;
use common::map::{self, Captions};
use common::output::Output;
use common::predictions::{Query, QueryOptions};
use common::table::missing::Missing;
use common::terminal::{self, step};

/// Predicts with a saved model at the points in a table, or over the whole globe.
///
/// The table's columns are matched to the fitted ones by name, in any order.
#[derive(Parser)]
#[command(name = "predict", version)]
struct Options {
    /// The file from fit --save
    model: PathBuf,
    /// The points: a table with a header row, or a .npy array
    #[arg(value_name = "POINTS.csv", requires = "out", required_unless_present = "map")]
    points: Option<PathBuf>,
    /// Write those points here, with a prediction column
    #[arg(long, value_name = "FILE.csv", requires = "points")]
    out: Option<PathBuf>,
    /// Draw the predictions over the globe, 2,000 by 1,000 (needs a model of lat and lon)
    #[arg(long, value_name = "FILE.png")]
    map: Option<PathBuf>,
    #[command(flatten)]
    query: QueryOptions,
    #[command(flatten)]
    missing: Missing,
}

fn main() -> ExitCode {
    terminal::finish(run(&Options::parse()))
}

fn run(options: &Options) -> Result<()> {
    let inputs: Vec<&Path> =
        options.points.as_deref().into_iter().chain([&*options.model]).collect();
    let out = options.out.as_deref().map(|path| Output::new(path, &inputs)).transpose()?;
    let map = options.map.as_deref().map(|path| map::output(path, &inputs)).transpose()?;
    if let Some((out, map)) = out.as_ref().zip(map.as_ref())
        && out.collides_with(map)
    {
        return Err(format!("--out and --map both name {}", map.path().display()).into());
    }
    if options.query.deviations && out.is_none() {
        return Err("--deviations needs points and --out".into());
    }
    let model = step("loading the model", || Model::load(&options.model));
    let model = model.map_err(|error| match error {
        Error::Io { .. } => error.to_string(),
        _ => format!("{}: {error}", options.model.display()),
    })?;
    let (position, target) = (Position::of(&model)?, model.target().unwrap_or_default());
    if map.is_some() && (model.classes().is_some() || !matches!(position, Position::Geographic)) {
        return Err("--map needs a model that gives numbers from columns lat and lon".into());
    }
    if let Some((out, points)) = out.zip(options.points.as_deref()) {
        let query = Query::read(points, &options.query, &options.missing, &position, target)?;
        out.write(&step("predicting", || query.answer(&model))?)?;
    }
    let Some(map) = map else { return Ok(()) };
    let title = options.model.file_name().unwrap_or_default().to_string_lossy();
    let captions = Captions { title: &title, subtitle: "saved model", quantity: target };
    map.write(&step("drawing the map", || map::draw(&model, None, &captions))?)
}
