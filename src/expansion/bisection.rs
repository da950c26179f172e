//! Finds where a condition on whole numbers starts to hold.

use std::ops::Range;

/// The index from which `holds` is true, or the end of `range`.
pub(super) fn first_where(mut range: Range<usize>, holds: impl Fn(usize) -> bool) -> usize {
    while !range.is_empty() {
        let middle = range.start.midpoint(range.end);
        range = if holds(middle) { range.start..middle } else { middle + 1..range.end };
    }
    range.start
}
