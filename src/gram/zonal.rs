//! The block of a kernel that depends on the angle alone.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::cosines::{self, Pairs};
use super::panels::PANEL;
use super::profile::{Profile, finite};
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
        if let Some(polynomial) = &self.profile.0 {
            let out = &mut out[..len.next_multiple_of(2 * PANEL)];
            out[len..].fill(1.0);
            return dispatch!(self.level, simd => polynomial.map(simd, &*self.function, out));
        }
        for entry in out[..len].chunks_mut(stride).flat_map(|row| &mut row[..width]) {
            *entry = finite(&*self.function, cosines::angle(*entry))?;
        }
        Ok(())
    }

    fn depth(&self) -> usize {
        self.pairs.columns.depth()
    }

    fn nanoseconds(&self) -> f64 {
        self.profile.nanoseconds() + 0.02 * self.depth() as f64
    }
}
