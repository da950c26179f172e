//! A file of points, written out again with a `prediction` column.

use std::borrow::Cow;
use std::path::Path;

use rayon::prelude::*;
use spherical_kernels::prelude::*;

use super::Result;
use super::columns::Position;
use super::table::{Table, number};

const PREDICTION: &str = "prediction";

/// The rows that one thread formats at a time.
const CHUNK: usize = 8192;

/// The points at which a user wants predictions.
pub struct Query {
    table: Table,
    points: Points,
}

impl Query {
    /// Reads the columns that `position` names, wherever they stand.
    pub fn read(path: &Path, position: &Position) -> Result<Self> {
        let table = Table::read(path)?;
        if let Some(column) = table.find(|name| name.eq_ignore_ascii_case(PREDICTION))? {
            let (source, label) = (table.source(), table.label(column));
            return Err(format!("{source}: {label} has the name of the output; rename it").into());
        }
        let coordinates = position.columns(&table)?;
        let points = position.points(&table, &coordinates)?;
        Ok(Self { table, points })
    }

    /// The file's columns and the model's predictions, as CSV with commas and decimal points.
    pub fn answer(&self, model: &Model) -> Result<Vec<u8>> {
        let predictions = model.predict(&self.points)?;
        let table = &self.table;
        let columns: Vec<(usize, bool)> =
            table.used_columns().map(|column| (column, table.is_numeric(column))).collect();
        let chunk = |index: usize| -> Result<Vec<u8>> {
            let mut csv = csv::Writer::from_writer(Vec::new());
            if index == 0 {
                for &(column, _) in &columns {
                    csv.write_field(&*inert(&table.names()[column]))?;
                }
                csv.write_record([PREDICTION])?;
            }
            for row in (index * CHUNK..table.rows()).take(CHUNK) {
                for &(column, is_numeric) in &columns {
                    let cell = table.cell(row, column);
                    let cell = if is_numeric { number::respelled(cell) } else { inert(cell) };
                    csv.write_field(&*cell)?;
                }
                csv.write_record([format!("{:?}", predictions[row])])?;
            }
            Ok(csv.into_inner()?)
        };
        let chunks = (0..table.rows().div_ceil(CHUNK)).into_par_iter().map(chunk);
        Ok(chunks.collect::<Result<Vec<_>>>()?.concat())
    }
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula.
fn inert(cell: &str) -> Cow<'_, str> {
    if cell.starts_with(['=', '+', '-', '@', '\t', '\r']) && !number::is_number(cell) {
        format!("'{cell}").into()
    } else {
        cell.into()
    }
}
