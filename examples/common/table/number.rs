//! Numbers with a decimal point or a decimal comma.

use std::borrow::Cow;

/// A number as Rust spells it: with a point and an ASCII minus sign.
pub fn respelled(cell: &str) -> Cow<'_, str> {
    if cell.bytes().all(|byte| byte.is_ascii() && byte != b',') {
        return cell.into();
    }
    let plain = |c| match c {
        ',' => '.',
        '−' => '-',
        _ => c,
    };
    cell.chars().map(plain).collect()
}

/// The finite number in `cell`, taking a comma for a decimal mark.
pub fn parse(cell: &str) -> Option<f64> {
    respelled(cell).parse().ok().filter(|value: &f64| value.is_finite())
}

pub fn is_number(cell: &str) -> bool {
    parse(cell).is_some()
}

/// Whether the `mark` in `cell` could also group thousands, as in 1,234 or 1.234.
fn could_group(cell: &str, mark: char) -> bool {
    let digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    cell.trim_start_matches(['+', '-', '−']).split_once(mark).is_some_and(|(head, tail)| {
        let grouped = tail.len() == 3 && (1..=3).contains(&head.len());
        grouped && !head.starts_with('0') && digits(head) && digits(tail)
    })
}

/// The decimal marks that some cells show beyond doubt.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Marks {
    point: bool,
    comma: bool,
}

impl Marks {
    /// These marks and the one that `cell` shows.
    pub fn with(self, cell: &str) -> Self {
        let shows = |mark| cell.contains(mark) && !could_group(cell, mark) && is_number(cell);
        Self { point: self.point || shows('.'), comma: self.comma || shows(',') }
    }

    /// The marks of both.
    pub fn union(self, other: Self) -> Self {
        Self { point: self.point || other.point, comma: self.comma || other.comma }
    }

    /// These marks, or `other` if there are none.
    pub fn or(self, other: Self) -> Self {
        if self == Self::default() { other } else { self }
    }

    /// Whether these marks leave open if the number in `cell` is a fraction or thousands.
    pub fn leave_in_doubt(self, cell: &str) -> bool {
        let only_commas = self.comma && !self.point;
        (self.comma && could_group(cell, '.')) || (!only_commas && could_group(cell, ','))
    }
}
