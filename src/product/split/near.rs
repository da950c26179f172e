//! The remainder's share of a product: sums over the caps.

use std::array::from_fn;
use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*};
use ndarray::{Array2, ArrayView2};

use super::PURPOSE;
use super::cloud::{Cell, Cloud, distance};
use super::cut::Cap;
use super::grid::Vector;
use super::orders::Orders;
use super::pairs::{Meeting, Pairing};
use crate::error::Result;
use crate::gram::{Aligned, PANEL, Profile};
use crate::neighbours::Tree;
use crate::parallel;

/// The time of a pair that is looked at, and of its use for each output.
pub(super) const PAIR_NANOSECONDS: f64 = 1.0;
pub(super) const USE_NANOSECONDS: f64 = 0.1;

/// The columns whose values are found together, in the first cache.
const LINES: usize = 96;

/// The meetings that a thread takes at a time hold about this many pairs.
const BATCH: usize = 100_000;

/// The sums over the caps of each row.
pub(super) struct Near<'a> {
    rows: Cloud,
    /// `None` if they are the rows.
    columns: Option<Cloud>,
    parts: Vec<Part<'a>>,
}

/// One of the two caps.
struct Part<'a> {
    cap: Cap<'a>,
    profile: Profile,
    meetings: Vec<Meeting>,
    /// Runs of meetings.
    batches: Vec<Range<usize>>,
    pairs: f64,
}

impl<'a> Near<'a> {
    /// Gives `None` if a remainder is too rough for its vector form.
    pub fn new(caps: Vec<Cap<'a>>, rows: Tree, columns: Option<Tree>) -> Option<Self> {
        let [own, other] =
            [&rows, columns.as_ref().unwrap_or(&rows)].map(|tree| Cell::root(tree).ball(tree));
        let mut fitted = Vec::new();
        for cap in caps {
            let (apart, radii) = (distance(own.0.map(|x| cap.sign * x), other.0), own.1 + other.1);
            if apart - radii <= cap.radius() {
                // Within a small region a short series will do. Proxies reach past the points.
                let reach = (2.0 * (apart + radii).powi(2)).max(1e-24).min(cap.gap);
                let remainder = |angle| cap.remainder(angle);
                let profile = Profile::of_cap(&remainder, reach, reach == cap.gap, cap.error)?;
                fitted.push((cap, profile));
            }
        }
        let caps: Vec<&Cap<'_>> = fitted.iter().map(|pair| &pair.0).collect();
        let orders = Orders::new(&caps);
        let (rows, columns) =
            (Cloud::new(rows, &orders), columns.map(|tree| Cloud::new(tree, &orders)));
        let part = |(cap, profile): (Cap<'a>, Profile)| {
            let (rows, columns) = (&rows, columns.as_ref().unwrap_or(&rows));
            let meetings =
                Pairing { rows, columns, sign: cap.sign, radius: cap.radius() }.meetings();
            Part::new(cap, profile, meetings)
        };
        let parts = fitted.into_iter().map(part).collect();
        Some(Self { rows, columns, parts })
    }

    /// Roughly the time of a product.
    pub fn nanoseconds(&self, outputs: usize) -> f64 {
        let pairs: f64 = self.parts.iter().map(|part| part.pairs).sum();
        let grids = self.rows.nanoseconds() + self.columns().nanoseconds();
        pairs * PAIR_NANOSECONDS + outputs as f64 * (pairs * USE_NANOSECONDS + grids)
    }

    /// Adds the remainder times each row of `vectors` to the same row of `images`.
    pub fn add(&self, vectors: ArrayView2<'_, f64>, images: &mut Array2<f64>) -> Result<()> {
        let (rows, columns, outputs) = (&self.rows, self.columns(), vectors.nrows());
        let mut weights = PURPOSE.zeros(outputs, columns.len())?;
        for (weights, vector) in weights.chunks_mut(columns.len()).zip(vectors.outer_iter()) {
            weights.iter_mut().zip(columns.tree.order()).for_each(|(to, &row)| *to = vector[row]);
            columns.gather(weights);
        }
        // The outputs of a place lie together, so that a run of places is one slice.
        let mut sums = PURPOSE.zeros(rows.len(), outputs)?;
        for part in &self.parts {
            part.add(rows, columns, &weights, &mut sums)?;
        }
        let mut own = PURPOSE.zeros(rows.len(), 1)?;
        for (output, mut image) in images.outer_iter_mut().enumerate() {
            own.iter_mut().zip(sums[output..].iter().step_by(outputs)).for_each(|(to, x)| *to = *x);
            rows.scatter(&mut own);
            rows.tree.order().iter().zip(&own).for_each(|(&row, sum)| image[row] += sum);
        }
        Ok(())
    }

    fn columns(&self) -> &Cloud {
        self.columns.as_ref().unwrap_or(&self.rows)
    }
}

impl<'a> Part<'a> {
    fn new(cap: Cap<'a>, profile: Profile, meetings: Vec<Meeting>) -> Self {
        let (mut batches, mut pairs, mut first, mut load) = (Vec::new(), 0.0, 0, 0);
        for (at, Meeting { rows, columns }) in meetings.iter().enumerate() {
            load += rows.len() * columns.iter().map(Range::len).sum::<usize>();
            if load >= BATCH || at + 1 == meetings.len() {
                batches.push(std::mem::replace(&mut first, at + 1)..at + 1);
                pairs += std::mem::take(&mut load) as f64;
            }
        }
        Self { cap, profile, meetings, batches, pairs }
    }

    fn add(&self, rows: &Cloud, columns: &Cloud, weights: &[f64], sums: &mut [f64]) -> Result<()> {
        let (outputs, level) = (weights.len() / columns.len(), Level::new());
        let (mut rest, mut done) = (sums, 0);
        let tasks = self.batches.iter().map(|batch| {
            let end = self.meetings[batch.end - 1].rows.end;
            let start = std::mem::replace(&mut done, end);
            let sums = rest.split_off_mut(..(end - start) * outputs).expect("rows come in order");
            (&self.meetings[batch.clone()], start, sums)
        });
        let scratch = || Aligned::small(LINES * PANEL);
        parallel::try_for_each(tasks, self.pairs, scratch, |lines, (meetings, start, sums)| {
            for meeting in meetings {
                let sums =
                    sums[(meeting.rows.start - start) * outputs..].chunks_mut(PANEL * outputs);
                for (points, sums) in rows.run(meeting.rows.clone()).chunks(PANEL).zip(sums) {
                    let (sums, lines) =
                        (&mut sums[..points.len() * outputs], lines.as_chunks_mut().0);
                    let panel = Panel { part: self, columns, weights, lines, sums, outputs };
                    dispatch!(level, simd => panel.sum(simd, points, &meeting.columns))?;
                }
            }
            Ok(())
        })
    }
}

/// The sums of up to [`PANEL`] rows, one in each lane.
struct Panel<'a> {
    part: &'a Part<'a>,
    columns: &'a Cloud,
    weights: &'a [f64],
    /// For each column in hand, its gap to each row.
    lines: &'a mut [[f64; PANEL]],
    sums: &'a mut [f64],
    outputs: usize,
}

impl Panel<'_> {
    #[inline(always)]
    fn sum<S: Simd>(mut self, simd: S, points: &[Vector], runs: &[Range<usize>]) -> Result<()> {
        let (lanes, Cap { sign, gap: edge, .. }) = (S::f64s::LEN, &self.part.cap);
        let rows: [[f64; PANEL]; 3] =
            from_fn(|k| from_fn(|lane| sign * points[lane.min(points.len() - 1)][k]));
        let (mut places, mut count) = ([0; LINES], 0);
        for run in runs {
            for (place, z) in run.clone().zip(self.columns.run(run.clone())) {
                let (line, mut least) = (&mut self.lines[count], S::f64s::splat(simd, 2.0));
                for at in (0..PANEL / lanes).map(|vector| vector * lanes) {
                    let x = S::f64s::from_slice(simd, &rows[0][at..][..lanes]) - z[0];
                    let y = S::f64s::from_slice(simd, &rows[1][at..][..lanes]) - z[1];
                    let z = S::f64s::from_slice(simd, &rows[2][at..][..lanes]) - z[2];
                    let gap = x.mul_add(x, y.mul_add(y, z * z)) * 0.5;
                    gap.store_slice(&mut line[at..][..lanes]);
                    least = least.min(gap);
                }
                // A column outside every row's cap is written over, which takes no branch.
                places[count] = place;
                count += usize::from(least.simd_lt(*edge).any_true());
                if count == LINES {
                    self.flush(simd, &places[..std::mem::take(&mut count)])?;
                }
            }
        }
        if count > 0 { self.flush(simd, &places[..count]) } else { Ok(()) }
    }

    /// Adds the columns at `places`, whose gaps are in the first lines.
    #[inline(always)]
    fn flush<S: Simd>(&mut self, simd: S, places: &[usize]) -> Result<()> {
        let (Part { cap, profile, .. }, lanes) = (self.part, S::f64s::LEN);
        let lines = &mut self.lines[..places.len().next_multiple_of(2)];
        lines[places.len()..].fill([cap.gap; PANEL]);
        profile.map(simd.level(), &|angle| cap.remainder(angle), lines.as_flattened_mut())?;
        for (output, weights) in self.weights.chunks(self.columns.len()).enumerate() {
            let mut totals = [0.0; PANEL];
            for (line, &place) in lines.iter().zip(places) {
                for at in (0..PANEL / lanes).map(|vector| vector * lanes) {
                    let total = S::f64s::from_slice(simd, &totals[at..][..lanes]);
                    let values = S::f64s::from_slice(simd, &line[at..][..lanes]);
                    values.mul_add(weights[place], total).store_slice(&mut totals[at..][..lanes]);
                }
            }
            let sums = self.sums[output..].iter_mut().step_by(self.outputs);
            sums.zip(totals).for_each(|(sum, total)| *sum += total);
        }
        Ok(())
    }
}
