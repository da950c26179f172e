//! Fits a kernel model to a table, scores it, predicts and draws a map.
//!
//! `cargo run --release --example fit -- --help` lists the options.

#[path = "../common/mod.rs"]
mod common;
mod options;
mod summary;

use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use spherical_kernels::prelude::*;

use common::Result;
use common::columns::{Data, Position};
use common::map::{self, Captions};
use common::predictions::Query;
use common::table::Table;
use common::terminal::{self, step};
use options::{Options, Solver};
use summary::{Outcome, Score};

/// Geoid heights in metres from EGM96, by the US National Geospatial-Intelligence Agency and NASA.
const GEOID: &str = include_str!("../data/egm96_geoid.csv");
const GEOID_CREDIT: &str = "EGM96 geoid sample (NGA and NASA)";

/// `--holdout` keeps back the last row of every so many.
const HOLDOUT_PERIOD: usize = 5;

/// A fit whose condition number passes this gets a note.
const ILL_CONDITIONED: f64 = 1e10;

fn main() -> ExitCode {
    terminal::finish(run())
}

fn run() -> Result<()> {
    // Everything that can be refused is checked before the fit, which may be long.
    let options = Options::read()?;
    let (out, map) = options.outputs()?;
    let (source, data, unit) = load(&options)?;
    if map.is_some() && !matches!(data.position, Position::Geographic) {
        return Err(format!("--map needs columns lat and lon, which {source} lacks").into());
    }
    let query = options.at.as_deref().map(|path| Query::read(path, &data.position)).transpose()?;

    let outcome = fit(&options, &data)?;

    let mut files = Vec::new();
    if let Some((out, query)) = out.zip(query) {
        files.push((out, step("predicting", || query.answer(&outcome.model))?));
    }
    if let Some(map) = map {
        let name = options.data.as_deref().and_then(Path::file_name);
        let captions = Captions {
            title: &name.map_or(GEOID_CREDIT.into(), |name| name.to_string_lossy()),
            subtitle: &format!("{} rows, {}", outcome.rows, outcome.recipe(&options)),
            quantity: &data.target_name,
        };
        let draw = || map::draw(&outcome.model, &data.targets, &captions);
        files.push((map, step("drawing the map", draw)?));
    }
    let mut text = outcome.text(&options, &source, &data, unit);
    for (output, bytes) in files {
        output.write(&bytes)?;
        text += &format!("wrote      {}\n", output.path().display());
    }
    terminal::print(&if options.json { outcome.json(&options) } else { text })
}

/// The data's name, the data, and the unit to print after an error.
fn load(options: &Options) -> Result<(String, Data, &'static str)> {
    let target = options.target.as_deref();
    if let Some(path) = &options.data {
        return Ok((path.display().to_string(), Data::read(&Table::read(path)?, target)?, ""));
    }
    let data = Data::read(&Table::parse(GEOID_CREDIT.into(), GEOID.into())?, target)?;
    Ok((GEOID_CREDIT.into(), Data { target_name: "geoid height (m)".into(), ..data }, " m"))
}

fn fit(options: &Options, data: &Data) -> Result<Outcome> {
    let is_held_out = |row: &usize| options.holdout && row % HOLDOUT_PERIOD == HOLDOUT_PERIOD - 1;
    let (test, train): (Vec<usize>, Vec<usize>) = (0..data.points.len()).partition(is_held_out);
    if options.holdout && test.is_empty() {
        let rows = train.len();
        return Err(format!("--holdout needs {HOLDOUT_PERIOD} rows, but there are {rows}").into());
    }
    let x = data.points.select(&train)?;
    let y: Vec<f64> = train.iter().map(|&row| data.targets[row]).collect();

    let start = Instant::now();
    let model = solve(options, &x, &y)?;
    let seconds = start.elapsed().as_secs_f64();
    if let Some(condition) = model.report().condition.filter(|&value| value > ILL_CONDITIONED) {
        terminal::note(format!(
            "the condition number is at least {condition:.0e}, so predictions away from the data \
             may be wild; ridge with a larger --lambda steadies them"
        ));
    }

    let score = options.holdout.then(|| step("scoring", || score(&model, data, &test)));
    Ok(Outcome { model, rows: train.len(), seconds, score: score.transpose()? })
}

fn solve(options: &Options, x: &Points, y: &[f64]) -> Result<Model> {
    let kernel = options.kernel.build(x.sphere())?;
    let lambda = options.lambda.unwrap_or(0.0);
    let intercept = !options.no_intercept && options.solver != Solver::MinNorm;
    let bar = terminal::progress_bar(format!("fitting {} rows", x.len()));
    if options.solver.is_sparse() {
        let mut bridge = Bridge::new(kernel, lambda, options.q.unwrap_or(1.0));
        if let Some(bytes) = options.memory {
            bridge = bridge.memory_budget(bytes);
        }
        return Ok(bridge.intercept(intercept).progress(bar).fit(x, y)?);
    }
    // Without a penalty or an intercept, ridge is the interpolant of least norm.
    let mut ridge = Ridge::new(kernel, lambda).method(options.method.unwrap_or_default());
    if let Some(bytes) = options.memory {
        ridge = ridge.memory_budget(bytes);
    }
    if let Some(count) = options.centres {
        ridge = ridge.random_centres(count, 0);
    }
    Ok(ridge.intercept(intercept).progress(bar).fit(x, y)?)
}

fn score(model: &Model, data: &Data, rows: &[usize]) -> Result<Score> {
    let predictions = model.predict(&data.points.select(rows)?)?;
    let errors = rows.iter().zip(predictions).map(|(&row, guess)| guess - data.targets[row]);
    let root = (rows.len() as f64).sqrt();
    Ok(Score { rows: rows.len(), rmse: errors.fold(0.0, |norm, error| (error / root).hypot(norm)) })
}
