//! The cells of a text file, and the numbers that they hold beyond doubt.

use csv::StringRecord;
use rayon::prelude::*;

use super::layout::{self, Layout};
use super::number::{self, Marks};
use super::{EMPTY, Result, not_finite, quoted};

/// What spreadsheets call a last row that sums up the others.
const TOTALS: [&str; 6] = ["total", "totals", "grand total", "sum", "average", "mean"];

pub struct Text {
    /// What messages call the file.
    source: String,
    text: String,
    width: usize,
    /// Every cell, row after row, in one allocation.
    cells: StringRecord,
    /// Where each row begins in `text`.
    starts: Vec<usize>,
    /// The decimal marks in force in each column.
    marks: Vec<Marks>,
}

impl Text {
    /// The names and the cells in `text`. Messages call it `source`.
    pub fn parse(source: &str, text: String) -> Result<(Vec<String>, Self)> {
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
        let mut table =
            Self { source: source.into(), text, width: names.len(), cells, starts, marks };
        let named = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        table.split_rows(separator, start, named)?;
        if table.starts.is_empty() {
            return Err(format!("{source} has a header but no data rows").into());
        }
        table.refuse_totals()?;
        table.find_marks();
        Ok((names, table))
    }

    fn split_rows(&mut self, separator: u8, header: usize, named: usize) -> Result<()> {
        let width = self.width;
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
        // A word that an earlier row has too is a category, not a label.
        let label = (0..self.width).find_map(|column| {
            let word = Some(self.cell(last, column)).filter(is_total)?;
            (last > 0 && !self.column(column).take(last).any(|cell| cell == word)).then_some(word)
        });
        let Some(label) = label else { return Ok(()) };
        let cause = "looks like a summary of the rows above; delete the line, or rename it";
        Err(format!("{}: {} {cause}", self.line(last), quoted(label)).into())
    }

    /// A column's own numbers settle its decimal mark; failing that, the other columns' do.
    fn find_marks(&mut self) {
        let columns = 0..self.width;
        self.marks = if self.cells.as_slice().contains(',') {
            let of = |column| self.column(column).fold(Marks::default(), Marks::with);
            let own: Vec<Marks> = columns.into_par_iter().map(of).collect();
            let all = own.iter().copied().fold(Marks::default(), Marks::union);
            own.into_iter().map(|marks| marks.or(all)).collect()
        } else {
            vec![Marks::default(); columns.len()]
        };
    }

    pub fn rows(&self) -> usize {
        self.starts.len()
    }

    pub fn cell(&self, row: usize, column: usize) -> &str {
        &self.cells[row * self.width + column]
    }

    fn column(&self, column: usize) -> impl Iterator<Item = &str> {
        (0..self.rows()).map(move |row| self.cell(row, column))
    }

    pub fn number(&self, row: usize, column: usize) -> Option<f64> {
        let cell = self.cell(row, column);
        number::parse(cell).filter(|_| !self.marks[column].leave_in_doubt(cell))
    }

    /// Why a cell is no number.
    pub fn explain(&self, row: usize, column: usize) -> String {
        let cell = self.cell(row, column);
        let (shown, ungrouped) = (quoted(cell), cell.replace([',', '.', ' ', '\'', '\u{a0}'], ""));
        if cell.is_empty() {
            EMPTY.to_owned()
        } else if number::is_number(cell) {
            let fraction = number::respelled(cell);
            format!(
                "{shown} could mean {fraction} or {ungrouped}; save the file with decimal points \
                 and without thousands separators"
            )
        } else if ungrouped.parse::<i64>().is_ok() {
            format!("{shown} is not a plain number; save the file without thousands separators")
        } else if row == 0 && !self.cells.iter().take(self.width).any(number::is_number) {
            format!("{shown} is not a number; if this line holds units or more names, delete it")
        } else {
            not_finite(cell)
        }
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
