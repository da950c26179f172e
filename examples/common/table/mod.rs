//! Reads a table as people save it. What could mean two things is an error that names its place.

mod array;
mod layout;
pub mod missing;
pub mod names;
pub mod number;
mod text;

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs;
use std::path::Path;

use rayon::prelude::*;
use spherical_kernels::ndarray::Array2;

use super::Result;
use super::terminal::{listed, note, quoted, step};
use missing::Missing;
use text::Text;

/// Named columns, with at least one row.
pub struct Table {
    /// What messages call the file.
    source: String,
    names: Vec<String>,
    cells: Cells,
    missing: Missing,
}

enum Cells {
    Text(Text),
    Array { values: Array2<f64>, is_named: bool },
}

impl Table {
    /// Reads a `.npy` array, whose columns get `names` or else 0, 1, 2 and so on; or text in
    /// UTF-8, or in the encoding that its byte-order mark names.
    pub fn read(path: &Path, names: &[String], missing: &Missing) -> Result<Self> {
        let source = path.display().to_string();
        let bytes = fs::read(path).map_err(|error| format!("cannot read {source}: {error}"))?;
        let table = if bytes.starts_with(array::MAGIC) {
            Self::from_array(source, &bytes, names)?
        } else if bytes.starts_with(b"PK\x03\x04") {
            return Err(format!("{source} is a workbook or archive; save it as CSV or .npy").into());
        } else if names.is_empty() {
            let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
            if malformed {
                note(format!(
                    "{source} is not UTF-8 text; the bytes that are not are read as \u{fffd}"
                ));
            }
            step(format!("reading {source}"), || Self::parse(source, text.into_owned()))?
        } else {
            return Err(
                format!("{source} is no .npy array, so its header names the columns").into()
            );
        };
        Ok(Self { missing: missing.clone(), ..table })
    }

    /// Splits `text` into cells. Messages call it `source`.
    pub fn parse(source: String, text: String) -> Result<Self> {
        let (names, text) = Text::parse(&source, text)?;
        Ok(Self { source, names, cells: Cells::Text(text), missing: Missing::default() })
    }

    fn from_array(source: String, bytes: &[u8], names: &[String]) -> Result<Self> {
        let values =
            array::read(bytes).map_err(|error| format!("cannot read {source}: {error}"))?;
        let (width, is_named) = (values.ncols(), !names.is_empty());
        if is_named && names.len() != width {
            return Err(format!("{source} has {width} columns, but {} names", names.len()).into());
        }
        let name =
            |column: usize| names.get(column).map_or(column.to_string(), |name| name.trim().into());
        let (names, cells) = ((0..width).map(name).collect(), Cells::Array { values, is_named });
        Ok(Self { source, names, cells, missing: Missing::default() })
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Whether the names come from the file or the user, and are not just the columns' places.
    pub fn is_named(&self) -> bool {
        !matches!(self.cells, Cells::Array { is_named: false, .. })
    }

    pub fn rows(&self) -> usize {
        match &self.cells {
            Cells::Text(text) => text.rows(),
            Cells::Array { values, .. } => values.nrows(),
        }
    }

    pub fn cell(&self, row: usize, column: usize) -> Cow<'_, str> {
        match &self.cells {
            Cells::Text(text) => text.cell(row, column).into(),
            Cells::Array { values, .. } => {
                format!("{:?}", values[[row, column]]).trim_end_matches(".0").to_owned().into()
            }
        }
    }

    pub fn column(&self, column: usize) -> impl Iterator<Item = Cow<'_, str>> {
        (0..self.rows()).map(move |row| self.cell(row, column))
    }

    /// The columns that are not just the trace of a separator at the end of each line.
    pub fn used_columns(&self) -> impl Iterator<Item = usize> {
        (0..self.names.len()).filter(|&column| {
            !self.names[column].is_empty() || self.column(column).any(|cell| !cell.is_empty())
        })
    }

    /// The one column whose name `matches`, if there is one. Several are an error.
    pub fn find(&self, matches: impl Fn(&str) -> bool) -> Result<Option<usize>> {
        let mut found = (0..self.names.len()).filter(|&column| matches(&self.names[column]));
        match (found.next(), found.next()) {
            (Some(first), Some(second)) => {
                let (first, second) = (self.label(first), self.label(second));
                Err(format!("{}: {first} and {second} mean the same; rename one", self.source)
                    .into())
            }
            (first, _) => Ok(first),
        }
    }

    /// The column called `name`; in another letter case, if none has this one.
    pub fn named(&self, name: &str) -> Result<usize> {
        if let Some(column) = self.find(|other| other == name)? {
            return Ok(column);
        }
        let lower = name.trim().to_lowercase();
        self.find(|other| other.to_lowercase() == lower)?.ok_or_else(|| self.lacks(name).into())
    }

    /// The message for a column that is not there.
    pub fn lacks(&self, name: &str) -> String {
        format!("{} has no column {}; it has {}", self.source, quoted(name), listed(&self.names))
    }

    /// The rows with no declared marker in `columns`. A note counts the others.
    pub fn complete_rows(&self, columns: &[usize]) -> Result<Vec<usize>> {
        let is_complete =
            |&row: &usize| !columns.iter().any(|&column| self.is_missing(row, column));
        let rows: Vec<usize> = (0..self.rows()).into_par_iter().filter(is_complete).collect();
        match self.rows() - rows.len() {
            0 => {}
            _ if rows.is_empty() => {
                return Err(format!("every row of {} has a missing value", self.source).into());
            }
            skipped => note(format!(
                "{}: skipped {skipped} of {} rows for a missing value",
                self.source,
                self.rows()
            )),
        }
        Ok(rows)
    }

    fn is_missing(&self, row: usize, column: usize) -> bool {
        match &self.cells {
            Cells::Text(text) => self.missing.marks_text(text.cell(row, column)),
            Cells::Array { values, .. } => self.missing.marks_number(values[[row, column]]),
        }
    }

    /// The numbers in `columns`, row after row. The first bad cell is the error.
    pub fn numbers(&self, rows: &[usize], columns: &[usize]) -> Result<Vec<f64>> {
        let mut values = vec![0.0; rows.len() * columns.len()];
        let lines = values.par_chunks_mut(columns.len()).zip(rows);
        let fault = lines.find_map_first(|(values, &row)| {
            columns.iter().zip(values).find_map(|(&column, value)| {
                let read = self.number(row, column).map(|number| *value = number);
                read.is_none().then_some((row, column))
            })
        });
        let Some((row, column)) = fault else { return Ok(values) };
        let cause = match &self.cells {
            Cells::Text(text) => text.explain(row, column),
            Cells::Array { .. } => not_finite(&self.cell(row, column)),
        };
        Err(self.at(row, column, &cause).into())
    }

    /// The texts in `column`. Equal numbers, such as 1 and 1.0, all get the first's spelling.
    pub fn labels(&self, rows: &[usize], column: usize) -> Result<Vec<String>> {
        let mut spellings = HashMap::new();
        let label = |&row: &usize| {
            let cell = self.cell(row, column);
            if cell.is_empty() {
                return Err(self.at(row, column, EMPTY).into());
            }
            if cell == "NaN" {
                return Err(self.at(row, column, &not_finite(&cell)).into());
            }
            if cell.contains(char::REPLACEMENT_CHARACTER) {
                let cause = "the label has an unreadable letter; save the file as UTF-8";
                return Err(self.at(row, column, cause).into());
            }
            // Longer numbers are identifiers, whose last digits a float would lose.
            Ok(match self.number(row, column).filter(|value| value.abs() < 1e15) {
                Some(value) => spellings.entry((value + 0.0).to_bits()).or_insert(cell).to_string(),
                None => cell.into_owned(),
            })
        };
        rows.iter().map(label).collect()
    }

    /// Whether each cell of `column` is empty, missing or a number beyond doubt.
    pub fn is_numeric(&self, column: usize) -> bool {
        (0..self.rows()).into_par_iter().all(|row| {
            self.number(row, column).is_some()
                || self.cell(row, column).is_empty()
                || self.is_missing(row, column)
        })
    }

    fn number(&self, row: usize, column: usize) -> Option<f64> {
        match &self.cells {
            Cells::Text(text) => text.number(row, column),
            Cells::Array { values, .. } => Some(values[[row, column]]).filter(|v| v.is_finite()),
        }
    }

    /// A column as messages name it.
    pub fn label(&self, column: usize) -> String {
        format!("column {} ({})", column + 1, quoted(&self.names[column]))
    }

    /// The file and line of a data row, as messages name them.
    pub fn line(&self, row: usize) -> String {
        match &self.cells {
            Cells::Text(text) => text.line(row),
            Cells::Array { .. } => format!("{}, row {}", self.source, row + 1),
        }
    }

    /// A message about one cell.
    pub fn at(&self, row: usize, column: usize, message: &str) -> String {
        format!("{}, {}: {message}", self.line(row), self.label(column))
    }
}

const EMPTY: &str = "the cell is empty; fill it in, or skip such rows with --missing \"\"";

fn not_finite(cell: &str) -> String {
    format!(
        "{} is not a finite number; if it marks a missing value, give it to --missing",
        quoted(cell)
    )
}
