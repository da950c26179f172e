//! A file of points, written out again with a `prediction` column.

use std::borrow::Cow;
use std::path::Path;

use clap::Args;
use rayon::prelude::*;
use spherical_kernels::prelude::*;

use super::Result;
use super::columns::Position;
use super::table::missing::Missing;
use super::table::{Table, number};
use super::terminal::{listed, note};

const PREDICTION: &str = "prediction";
const DEVIATION: &str = "deviation";

/// The rows that one thread formats at a time.
const CHUNK: usize = 8192;

/// The options on a file of points.
#[derive(Args)]
pub struct QueryOptions {
    /// Add a column with the standard deviation of a new observation
    #[arg(long)]
    pub deviations: bool,
    /// The names of the columns, if the points are a .npy array
    #[arg(long, value_name = "A,B,...", value_delimiter = ',', requires = "out")]
    point_columns: Vec<String>,
}

/// The points at which a user wants predictions.
pub struct Query {
    table: Table,
    /// The rows that have a position.
    rows: Vec<usize>,
    points: Points,
    /// The names of the columns to add.
    added: &'static [&'static str],
}

impl Query {
    /// Takes the columns that `position` names, wherever they stand. `target` names the fitted one.
    pub fn read(
        path: &Path,
        options: &QueryOptions,
        missing: &Missing,
        position: &Position,
        target: &str,
    ) -> Result<Self> {
        let table = Table::read(path, &options.point_columns, missing)?;
        let added: &[&str] =
            if options.deviations { &[PREDICTION, DEVIATION] } else { &[PREDICTION] };
        for name in added {
            if let Some(column) = table.find(|other| other.eq_ignore_ascii_case(name))? {
                let (source, label) = (table.source(), table.label(column));
                return Err(
                    format!("{source}: {label} has the name of the output; rename it").into()
                );
            }
        }
        if !table.is_named() {
            refuse_other_layout(&table, position, target)?;
        }
        let columns = position.columns(&table)?;
        let rows = table.complete_rows(&columns)?;
        let points = position.points(&table, &rows, &columns)?;
        Ok(Self { table, rows, points, added })
    }

    /// The file's columns and the model's predictions, as CSV with commas and decimal points.
    /// A row without a position keeps its place, with empty cells.
    pub fn answer(&self, model: &Model) -> Result<Vec<u8>> {
        let mut answers = vec![match model.classes() {
            Some(_) => Classifier::from_model(model.clone())?
                .predict(&self.points)?
                .iter()
                .map(|label| inert(label).into())
                .collect(),
            None => exact(&model.predict(&self.points)?.to_vec()),
        }];
        if self.added.contains(&DEVIATION) {
            answers.push(exact(&deviations(model, &self.points)?));
        }
        let table = &self.table;
        let columns: Vec<(usize, bool)> =
            table.used_columns().map(|column| (column, table.is_numeric(column))).collect();
        let chunk = |index: usize| -> Result<Vec<u8>> {
            let mut csv = csv::Writer::from_writer(Vec::new());
            if index == 0 {
                for &(column, _) in &columns {
                    csv.write_field(&*inert(&table.names()[column]))?;
                }
                csv.write_record(self.added)?;
            }
            for row in (index * CHUNK..table.rows()).take(CHUNK) {
                for &(column, is_numeric) in &columns {
                    let cell = table.cell(row, column);
                    let cell =
                        if is_numeric { number::respelled(&cell) } else { Cow::from(&*cell) };
                    csv.write_field(&*inert(&cell))?;
                }
                let at = self.rows.binary_search(&row);
                csv.write_record(answers.iter().map(|cells| at.map_or("", |at| &cells[at])))?;
            }
            Ok(csv.into_inner()?)
        };
        let chunks = (0..table.rows().div_ceil(CHUNK)).into_par_iter().map(chunk);
        Ok(chunks.collect::<Result<Vec<_>>>()?.concat())
    }
}

/// The standard deviation of a new observation at each point.
pub fn deviations(model: &Model, points: &Points) -> Result<Vec<f64>> {
    if model.classes().is_some() {
        return Err("--deviations is for numbers, but the model gives labels".into());
    }
    let deviations = model.deviations(points)?;
    if !deviations.exact {
        note("at this size, the deviations are estimates from each point's nearest sites");
    }
    Ok(deviations.observed.column(0).to_vec())
}

/// Places identify columns only in an array like the fitted one, with or without its target.
fn refuse_other_layout(table: &Table, position: &Position, target: &str) -> Result<()> {
    let fitted = position.names();
    let places = table.names();
    if fitted.iter().all(|name| places.contains(name))
        && places.iter().all(|place| fitted.contains(place) || place == target)
    {
        return Ok(());
    }
    Err(format!(
        "the {} columns of {} have no names, and the model needs {}; name them with --point-columns",
        places.len(),
        table.source(),
        listed(&fitted)
    )
    .into())
}

/// Digits that read back exactly.
fn exact(values: &[f64]) -> Vec<String> {
    values.par_iter().map(|value| format!("{value:?}")).collect()
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula.
fn inert(cell: &str) -> Cow<'_, str> {
    if cell.starts_with(['=', '+', '-', '@', '\t', '\r']) && !number::is_number(cell) {
        format!("'{cell}").into()
    } else {
        cell.into()
    }
}
