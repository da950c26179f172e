//! Fits a kernel model to a table, tunes and scores it, predicts, saves it and draws a map.
//!
//! `cargo run --release --example fit -- --help` lists the options.

#[path = "../common/mod.rs"]
mod common;
mod estimator;
mod options;
mod score;
mod summary;

use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use common::Result;
use common::columns::{Data, Position, Targets};
use common::map::{self, Captions};
use common::predictions::Query;
use common::table::Table;
use common::terminal::{self, step};
use options::Options;
use score::Score;
use summary::Outcome;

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
    let [out, save, map] = options.outputs()?;
    let (source, data, unit) = load(&options)?;
    if map.is_some() && !matches!(data.position, Position::Geographic) {
        return Err(format!("--map needs columns lat and lon, which {source} lacks").into());
    }
    let (position, target) = (&data.position, &data.target_name);
    let read = |path| Query::read(path, &options.query, &options.missing, position, target);
    let query = options.at.as_deref().map(read).transpose()?;

    let outcome = fit(&options, &data)?;

    let mut files = Vec::new();
    if let Some(save) = save {
        files.push((save, outcome.model.to_bytes()?));
    }
    if let Some((out, query)) = out.zip(query) {
        files.push((out, step("predicting", || query.answer(&outcome.model))?));
    }
    if let (Some(map), Targets::Numbers(targets)) = (map, &data.targets) {
        let name = options.data.as_deref().and_then(Path::file_name);
        let captions = Captions {
            title: &name.map_or(GEOID_CREDIT.into(), |name| name.to_string_lossy()),
            subtitle: &format!("{} rows, {}", outcome.rows, outcome.recipe(&options)),
            quantity: target,
        };
        files.push((
            map,
            step("drawing the map", || map::draw(&outcome.model, Some(targets), &captions))?,
        ));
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
    let Some(path) = &options.data else {
        let data = Data::read(&Table::parse(GEOID_CREDIT.into(), GEOID.into())?, &options.roles)?;
        let data = Data { target_name: "geoid height (m)".into(), ..data };
        return Ok((GEOID_CREDIT.into(), data, " m"));
    };
    let table = Table::read(path, &options.columns, &options.missing)?;
    let data = Data::read(&table, &options.roles)?;
    if options.save.is_some() {
        // A saved model finds its columns by name, so no two may share one.
        data.position.columns(&table)?;
    }
    Ok((table.source().into(), data, ""))
}

fn fit(options: &Options, data: &Data) -> Result<Outcome> {
    let is_held_out = |row| options.holdout && row % HOLDOUT_PERIOD == HOLDOUT_PERIOD - 1;
    let (train, test) = (data.part(|row| !is_held_out(row))?, data.part(is_held_out)?);
    let rows = train.rows.len();
    if options.holdout && test.rows.is_empty() {
        return Err(format!("--holdout needs {HOLDOUT_PERIOD} rows, but there are {rows}").into());
    }

    let start = Instant::now();
    let model = estimator::fit(options, &train)?;
    let seconds = start.elapsed().as_secs_f64();
    let model = model.with_columns(data.position.names()).with_target(&data.target_name);
    if let Some(condition) = model.report().condition.filter(|&value| value > ILL_CONDITIONED)
        && !options.tunes()
    {
        terminal::note(format!(
            "the condition number is at least {condition:.0e}, so predictions away from the data \
             may be wild; ridge without --lambda steadies them"
        ));
    }

    let mut kernel = options.kernel;
    if let Some(tuning) = &model.report().tuning {
        kernel = kernel.settled(&tuning.curve[tuning.chosen], data.points.sphere());
        if tuning.guarded {
            terminal::note(
                "a fit that validated better was passed over, as unsteady away from the data",
            );
        }
    }

    let score = || step("scoring", || Score::new(&model, &test, options.query.deviations));
    let score = options.holdout.then(score).transpose()?;
    Ok(Outcome { model, kernel, rows, seconds, score })
}
