//! The block of a kernel that depends on the angle alone.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::cosines::Pairs;
use super::panels::PANEL;
use super::profile::Profile;
use super::{Block, Prepared, stride};
use crate::error::Result;
use crate::sphere::Angle;

pub(crate) struct ZonalBlock<'a> {
    pairs: Pairs<'a>,
    function: Box<dyn Fn(Angle) -> f64 + Sync + 'a>,
    profile: Profile,
    level: Level,
}

impl<'a> ZonalBlock<'a> {
    /// Without a `profile`, one is fitted to the function and kept with `columns`.
    pub fn new(
        function: Box<dyn Fn(Angle) -> f64 + Sync + 'a>,
        profile: Option<Profile>,
        rows: &'a Prepared,
        columns: &'a Prepared,
    ) -> Result<Self> {
        columns.points.sphere().expect(rows.points.sphere())?;
        let profile = profile.unwrap_or_else(|| Profile::cached(&columns.profile, &*function));
        let symmetric = std::ptr::eq(rows, columns);
        let pairs = Pairs { rows: rows.points.as_slice(), columns: columns.panels()?, symmetric };
        Ok(Self { pairs, function, profile, level: columns.level })
    }
}

impl Block for ZonalBlock<'_> {
    fn fill(&self, rows: Range<usize>, columns: Range<usize>, out: &mut [f64]) -> Result<()> {
        let (width, stride) = (columns.len(), stride(columns.len()));
        let len = rows.len() * stride;
        dispatch!(self.level, simd => self.pairs.gaps(simd, rows, columns, out));
        let map = |gaps: &mut [f64]| self.profile.map(self.level, &*self.function, gaps);
        if self.profile.is_direct() {
            return out[..len].chunks_mut(stride).try_for_each(|row| map(&mut row[..width]));
        }
        let out = &mut out[..len.next_multiple_of(2 * PANEL)];
        out[len..].fill(1.0);
        map(out)
    }

    fn depth(&self) -> usize {
        self.pairs.columns.depth()
    }

    fn nanoseconds(&self) -> f64 {
        self.profile.nanoseconds() + 0.02 * self.depth() as f64
    }
}
