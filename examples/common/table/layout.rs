//! Finds a table's separator and its header among the first lines.

use std::cmp::Reverse;

use csv::{Reader, ReaderBuilder, StringRecord};

use super::names::{LATITUDE, LONGITUDE};
use super::number::is_number;

/// How many lines with text are searched for the header.
const SEARCHED: usize = 200;

/// How a file is split into cells, and where its header is.
pub struct Layout {
    pub separator: u8,
    pub names: Vec<String>,
    /// The header's offset in bytes.
    pub start: usize,
}

struct Line {
    start: usize,
    cells: Vec<String>,
    numbers: usize,
}

impl Layout {
    /// The layout that finds the most numbers below a header, if any finds a header.
    pub fn find(text: &str) -> Option<Self> {
        // Commas and spaces also occur inside cells, so commas lose ties and spaces come last.
        let best = b",|;\t".iter().filter_map(|&separator| Self::with(text, separator));
        match best.max_by_key(|&(_, merit)| merit) {
            Some((layout, merit)) if merit != (false, 0) => Some(layout),
            weak => Self::with(text, b' ').or(weak).map(|(layout, _)| layout),
        }
    }

    /// The layout under one separator; whether it names a position, and its count of numbers.
    fn with(text: &str, separator: u8) -> Option<(Self, (bool, usize))> {
        let lines = first_lines(text, separator);
        let index = header_index(&lines)?;
        let (header, body) = (&lines[index], &lines[index + 1..]);
        let numbers = body.iter().filter(|line| line.cells.len() > 1).map(|line| line.numbers);
        let merit = (header.names_a_position(), numbers.sum());
        let mut names = header.cells.clone();
        // NumPy writes its header as a comment.
        if separator == b' ' && names[0] == "#" {
            names.remove(0);
        } else if let Some(name) = names[0].strip_prefix('#') {
            names[0] = name.trim_start().to_owned();
        }
        Some((Self { separator, names, start: header.start }, merit))
    }
}

impl Line {
    fn names_a_position(&self) -> bool {
        [LATITUDE, LONGITUDE].iter().all(|axis| self.cells.iter().any(|cell| axis.is_named(cell)))
    }

    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }
}

/// The line above the data that looks most like column names, and not like a title or units.
fn header_index(lines: &[Line]) -> Option<usize> {
    let is_data = |line: &Line| line.numbers > 1 && !line.cells[0].starts_with("# ");
    let data = lines.iter().position(is_data).unwrap_or(lines.len());
    let width = lines.get(data).map(|line| line.cells.len());
    let named = (0..data).filter(|&index| lines[index].filled() > 1).max_by_key(|&index| {
        let line = &lines[index];
        let fits = Some(line.cells.len()) == width;
        (line.names_a_position(), fits, line.numbers == 0, line.filled(), Reverse(index))
    });
    // Names may be numbers too, as in "0,1,2,target": then a word stands above a number.
    named.or_else(|| {
        let mut pairs = lines.get(data)?.cells.iter().zip(&lines.get(data + 1)?.cells);
        let is_word = |cell: &str| cell.starts_with(char::is_alphabetic);
        pairs.any(|(above, below)| is_word(above) && is_number(below)).then_some(data)
    })
}

fn first_lines(text: &str, separator: u8) -> Vec<Line> {
    let line = |record: StringRecord| {
        let cells: Vec<String> = cells(&record, separator).map(str::to_owned).collect();
        let numbers = cells.iter().filter(|cell| is_number(cell)).count();
        Line { start: offset(&record), cells, numbers }
    };
    let records = reader(text, separator).into_records().map_while(Result::ok);
    records.map(line).filter(|line| line.filled() > 0).take(SEARCHED).collect()
}

pub fn reader(text: &str, separator: u8) -> Reader<&[u8]> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

/// Where a record begins, in bytes; line ends before it may be included.
pub fn offset(record: &StringRecord) -> usize {
    record.position().map_or(0, |position| position.byte() as usize)
}

/// A record's cells without their padding. A run of spaces is one separator.
pub fn cells(record: &StringRecord, separator: u8) -> impl Iterator<Item = &str> {
    record.iter().filter(move |cell| separator != b' ' || !cell.is_empty()).map(|padded| {
        let cell = padded.trim();
        // The CSV reader leaves the quotes on a cell that starts with a space.
        let inner = cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        inner.filter(|_| padded.starts_with(' ')).unwrap_or(cell)
    })
}
