//! Which places of the rows meet which places of the columns, within one cap.

use std::ops::Range;

use super::cloud::{Cell, Cloud, distance};
use super::grid::Vector;

/// Cells above this height are worth a thread.
const SHARED: usize = 12;

/// A leaf of the rows or the proxies of one cell, and the runs of columns that it sums over.
pub(super) struct Meeting {
    pub rows: Range<usize>,
    pub columns: Vec<Range<usize>>,
}

/// Two clouds, and a cap around each point of the first or around its antipode.
pub(super) struct Pairing<'a> {
    pub rows: &'a Cloud,
    pub columns: &'a Cloud,
    pub sign: f64,
    pub radius: f64,
}

impl Pairing<'_> {
    /// Covers each pair of points within the cap exactly once. They come in the order of their rows.
    pub fn meetings(&self) -> Vec<Meeting> {
        let mut meetings = Vec::new();
        self.visit(Cell::root(&self.rows.tree), &[Cell::root(&self.columns.tree)], &mut meetings);
        meetings.sort_unstable_by_key(|meeting| meeting.rows.start);
        meetings
    }

    /// Settles the `candidates` that `cell` can take as a whole, and hands the rest to its halves.
    fn visit(&self, cell: Cell, candidates: &[Cell], meetings: &mut Vec<Meeting>) {
        let (tree, grid) = (&self.columns.tree, self.rows.grid(cell));
        let turned = |(centre, radius): (Vector, f64)| (centre.map(|x| self.sign * x), radius);
        let (centre, radius) = turned(cell.ball(&self.rows.tree));
        let outer = grid.map_or((centre, radius), |grid| turned(grid.ball));
        let (mut columns, mut later) = (Vec::<Range<usize>>::new(), Vec::new());
        let mut open: Vec<Cell> = candidates.iter().rev().copied().collect();
        while let Some(other) = open.pop() {
            let (ball, proxies) = (other.ball(tree), self.columns.grid(other));
            if distance(centre, ball.0) > self.radius + radius + ball.1 {
                continue;
            }
            let seen = turned(proxies.map_or(ball, |grid| grid.ball));
            let settles = cell.is_leaf() || grid.is_some_and(|grid| grid.clears(seen.0, seen.1));
            let proxies = proxies.filter(|grid| grid.clears(outer.0, outer.1));
            if proxies.is_none() && !other.is_leaf() && (settles || ball.1 > radius) {
                open.extend(other.halves(tree).rev());
            } else if settles {
                let run = proxies.map_or(other.places(tree), |grid| grid.places.clone());
                match columns.last_mut() {
                    // Points and proxies never share a run.
                    Some(last) if last.end == run.start && proxies.is_none() => last.end = run.end,
                    _ => columns.push(run),
                }
            } else {
                later.push(other);
            }
        }
        if !columns.is_empty() {
            let rows = grid.map_or(cell.places(&self.rows.tree), |grid| grid.places.clone());
            meetings.push(Meeting { rows, columns });
        }
        if later.is_empty() {
            return;
        }
        let mut halves = cell.halves(&self.rows.tree);
        let [first, second] = [halves.next(), halves.next()];
        let visit = |half: Option<Cell>, meetings: &mut Vec<Meeting>| {
            half.into_iter().for_each(|half| self.visit(half, &later, meetings));
        };
        if cell.height > SHARED {
            let mut more = Vec::new();
            rayon::join(|| visit(first, meetings), || visit(second, &mut more));
            meetings.append(&mut more);
        } else {
            visit(first, meetings);
            visit(second, meetings);
        }
    }
}
