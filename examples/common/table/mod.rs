//! Reads a table as people save it. What could mean two things is an error that names its place.

mod layout;
pub mod names;
pub mod number;

use std::fs;
use std::path::Path;

use csv::StringRecord;
use rayon::prelude::*;

use super::Result;
use super::terminal::{note, quoted, step};
use layout::Layout;
use number::Marks;

/// What spreadsheets call a last row that sums up the others.
const TOTALS: [&str; 6] = ["total", "totals", "grand total", "sum", "average", "mean"];

/// Named columns of text cells, with at least one row.
pub struct Table {
    /// What messages call the file.
    source: String,
    text: String,
    names: Vec<String>,
    /// Every cell, row after row, in one allocation.
    cells: StringRecord,
    /// Where each row begins in `text`.
    starts: Vec<usize>,
    /// The decimal marks in force in each column.
    marks: Vec<Marks>,
}

impl Table {
    /// Reads a file in UTF-8, or in the encoding that its byte-order mark names.
    pub fn read(path: &Path) -> Result<Self> {
        let source = path.display().to_string();
        let bytes = fs::read(path).map_err(|error| format!("cannot read {source}: {error}"))?;
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        if malformed {
            note(format!(
                "{source} is not UTF-8 text; the bytes that are not are read as \u{fffd}"
            ));
        }
        step(format!("reading {source}"), || Self::parse(source, text.into_owned()))
    }

    /// Splits `text` into cells. Messages call it `source`.
    pub fn parse(source: String, text: String) -> Result<Self> {
        if text.trim().is_empty() {
            return Err(format!("{source} is empty").into());
        }
        let Some(Layout { separator, names, start }) = Layout::find(&text) else {
            return Err(format!(
                "{source} has no header: a line such as lat,lon,value must name two or more \
                 columns above the numbers"
            )
            .into());
        };
        let (cells, starts, marks) = Default::default();
        let mut table = Self { source, text, names, cells, starts, marks };
        table.split_rows(separator, start)?;
        if table.starts.is_empty() {
            return Err(format!("{} has a header but no data rows", table.source).into());
        }
        table.refuse_totals()?;
        table.find_marks();
        Ok(table)
    }

    fn split_rows(&mut self, separator: u8, header: usize) -> Result<()> {
        let width = self.names.len();
        let named = self.names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        let mut reader = layout::reader(&self.text[header..], separator);
        let mut record = StringRecord::new();
        let has_quotes = self.text.contains('"');
        reader.read_record(&mut record)?;
        while reader.read_record(&mut record)? {
            let cells = || layout::cells(&record, separator);
            if cells().all(str::is_empty) {
                continue;
            }
            let start = header + layout::offset(&record);
            if has_quotes && cells().any(|cell| holds_rows(cell, separator, named)) {
                let cause = "a quotation mark is not closed, and takes in the rows below";
                return Err(format!("{}: {cause}", self.place(start)).into());
            }
            let (mut count, mut spills) = (0, false);
            for cell in cells() {
                if count < width {
                    self.cells.push_field(cell);
                } else {
                    spills |= !cell.is_empty();
                }
                count += 1;
            }
            if count < named || spills {
                let place = self.place(start);
                let hint =
                    if spills { "; a cell that holds the separator needs quotes" } else { "" };
                let cause = format!("the header has {named} columns, but this line has {count}");
                return Err(format!("{place}: {cause}{hint}").into());
            }
            (count..width).for_each(|_| self.cells.push_field(""));
            self.starts.push(start);
        }
        Ok(())
    }

    /// Sums under a table are valid numbers, so only their label gives them away.
    fn refuse_totals(&self) -> Result<()> {
        let last = self.rows() - 1;
        let is_total = |cell: &&str| {
            TOTALS.iter().any(|word| cell.trim_end_matches(':').eq_ignore_ascii_case(word))
        };
        // A word that the first row has too is a category, not a label.
        let columns = (0..self.names.len()).filter(|&column| !is_total(&self.cell(0, column)));
        let Some(label) = columns.map(|column| self.cell(last, column)).find(is_total) else {
            return Ok(());
        };
        let cause = "looks like a summary of the rows above; delete the line, or rename it";
        Err(format!("{}: {} {cause}", self.line(last), quoted(label)).into())
    }

    /// A column's own numbers settle its decimal mark; failing that, the other columns' do.
    fn find_marks(&mut self) {
        let columns = 0..self.names.len();
        self.marks = if self.cells.as_slice().contains(',') {
            let of = |column| self.column(column).fold(Marks::default(), Marks::with);
            let own: Vec<Marks> = columns.into_par_iter().map(of).collect();
            let all = own.iter().copied().fold(Marks::default(), Marks::union);
            own.into_iter().map(|marks| marks.or(all)).collect()
        } else {
            vec![Marks::default(); columns.len()]
        };
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn rows(&self) -> usize {
        self.starts.len()
    }

    pub fn cell(&self, row: usize, column: usize) -> &str {
        &self.cells[row * self.names.len() + column]
    }

    pub fn column(&self, column: usize) -> impl Iterator<Item = &str> {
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
        let mut listed: Vec<String> = self.names.iter().take(12).map(|name| quoted(name)).collect();
        if listed.len() < self.names.len() {
            listed.push("…".to_owned());
        }
        format!("{} has no column {}; it has {}", self.source, quoted(name), listed.join(", "))
    }

    /// The numbers in `columns`, row after row. The first bad cell is the error.
    pub fn numbers(&self, columns: &[usize]) -> Result<Vec<f64>> {
        let mut values = vec![0.0; self.rows() * columns.len()];
        let rows = values.par_chunks_mut(columns.len()).enumerate();
        let fault = rows.find_map_first(|(row, values)| {
            columns.iter().zip(values).find_map(|(&column, value)| {
                self.number(row, column).map(|number| *value = number).err()
            })
        });
        fault.map_or(Ok(values), |(row, column)| Err(self.explain(row, column).into()))
    }

    /// Whether each cell of `column` is empty or a number beyond doubt.
    pub fn is_numeric(&self, column: usize) -> bool {
        let passes = |row| self.cell(row, column).is_empty() || self.number(row, column).is_ok();
        (0..self.rows()).into_par_iter().all(passes)
    }

    fn number(&self, row: usize, column: usize) -> std::result::Result<f64, (usize, usize)> {
        let cell = self.cell(row, column);
        number::parse(cell)
            .filter(|_| !self.marks[column].leave_in_doubt(cell))
            .ok_or((row, column))
    }

    fn explain(&self, row: usize, column: usize) -> String {
        let cell = self.cell(row, column);
        let (shown, ungrouped) = (quoted(cell), cell.replace([',', '.', ' ', '\'', '\u{a0}'], ""));
        let cause = if cell.is_empty() {
            "the cell is empty; fill it in or delete the row".to_owned()
        } else if number::is_number(cell) {
            let fraction = number::respelled(cell);
            format!(
                "{shown} could mean {fraction} or {ungrouped}; save the file with decimal points \
                 and without thousands separators"
            )
        } else if ungrouped.parse::<i64>().is_ok() {
            format!("{shown} is not a plain number; save the file without thousands separators")
        } else if row == 0 && !self.cells.iter().take(self.names.len()).any(number::is_number) {
            format!("{shown} is not a number; if this line holds units or more names, delete it")
        } else {
            format!("{shown} is not a finite number")
        };
        format!("{}, {}: {cause}", self.line(row), self.label(column))
    }

    /// A column as messages name it.
    pub fn label(&self, column: usize) -> String {
        format!("column {} ({})", column + 1, quoted(&self.names[column]))
    }

    /// The file and line of a data row, as messages name them.
    pub fn line(&self, row: usize) -> String {
        self.place(self.starts[row])
    }

    fn place(&self, start: usize) -> String {
        let rest = self.text[start..].trim_start_matches(['\r', '\n']);
        let before = &self.text[..self.text.len() - rest.len()];
        let ends = before.matches(['\r', '\n']).count() - before.matches("\r\n").count();
        format!("{}, line {}", self.source, ends + 1)
    }
}

/// Whether a later line of `cell` looks like a row of the table, and not like more prose.
fn holds_rows(cell: &str, separator: u8, width: usize) -> bool {
    cell.split(['\r', '\n']).skip(1).any(|line| {
        let parts = || line.split(char::from(separator));
        parts().count() >= width && parts().any(|part| number::is_number(part.trim()))
    })
}
