//! The mixed limit: the two-layer kernel at the directions of `h`, times their lengths.

use std::ops::Range;

use super::layer::Layer;
use crate::error::Result;
use crate::gram::{Block, Facts, Prepared, Tiles, stride};
use crate::kernel::TwoLayer;
use crate::sphere::{Points, Sphere};

#[derive(Debug)]
pub(super) struct Mixed {
    pub first: Layer,
    top: TwoLayer,
}

struct Polar {
    directions: Prepared,
    /// `|h(x)| / √p₁`.
    lengths: Vec<f64>,
}

impl Mixed {
    pub fn new(first: Layer) -> Result<Self> {
        // The smallest sphere is the circle.
        Ok(Self { top: TwoLayer::new(Sphere::in_ambient(first.width().max(2))?), first })
    }

    fn prepared(
        &self,
        points: &Points,
        directions: &Points,
        lengths: Vec<f64>,
    ) -> Result<Prepared> {
        let directions = self.top.prepare(directions)?;
        Ok(Prepared::new(points).with_state(Polar { directions, lengths }))
    }
}

impl Tiles for Mixed {
    fn prepare(&self, points: &Points) -> Result<Prepared> {
        let mut hidden = self.first.hidden(points, self.top.sphere().ambient_dim())?;
        let lengths = hidden.outer_iter_mut().map(|mut h| {
            let square = h.dot(&h);
            if square == 0.0 {
                // Any direction serves.
                h[0] = 1.0;
            }
            (square / self.first.width() as f64).sqrt()
        });
        let lengths = lengths.collect();
        self.prepared(points, &Points::normalized(&hidden)?, lengths)
    }

    fn select(&self, points: &Prepared, indices: &[usize]) -> Result<Prepared> {
        let (chosen, all) = (points.points().select(indices)?, points.state::<Polar>());
        let lengths = indices.iter().map(|&i| all.lengths[i]).collect();
        self.prepared(&chosen, &all.directions.points().select(indices)?, lengths)
    }

    fn block<'a>(
        &'a self,
        rows: &'a Prepared,
        columns: &'a Prepared,
    ) -> Result<Box<dyn Block + 'a>> {
        let (rows, columns) = (rows.state::<Polar>(), columns.state::<Polar>());
        let angles = self.top.block(&rows.directions, &columns.directions)?;
        Ok(Box::new(MixedBlock { angles, rows: &rows.lengths, columns: &columns.lengths }))
    }

    fn diagonal(&self, points: &Prepared) -> Result<Vec<f64>> {
        Ok(points.state::<Polar>().lengths.iter().map(|length| 0.5 * length * length).collect())
    }

    fn facts(&self) -> Facts {
        Facts { definite: true, ..Facts::default() }
    }

    fn point_bytes(&self) -> usize {
        16 * self.first.width()
    }
}

struct MixedBlock<'a> {
    angles: Box<dyn Block + 'a>,
    rows: &'a [f64],
    columns: &'a [f64],
}

impl Block for MixedBlock<'_> {
    fn fill(&self, rows: Range<usize>, columns: Range<usize>, out: &mut [f64]) -> Result<()> {
        self.angles.fill(rows.clone(), columns.clone(), out)?;
        let columns = &self.columns[columns];
        for (line, row) in out.chunks_mut(stride(columns.len())).zip(&self.rows[rows]) {
            line.iter_mut().zip(columns).for_each(|(entry, column)| *entry *= row * column);
        }
        Ok(())
    }

    fn depth(&self) -> usize {
        self.angles.depth()
    }

    fn nanoseconds(&self) -> f64 {
        self.angles.nanoseconds() + 0.2
    }
}
