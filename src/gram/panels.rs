//! Vectors packed so that one load gives the same coordinate of several of them.

use std::ops::{Deref, DerefMut};

use crate::error::Result;
use crate::memory::Purpose;
use crate::parallel;

/// The vectors in a panel: two registers' worth at the widest level.
pub(crate) const PANEL: usize = 16;

/// The numbers in a cache line.
const LINE: usize = 8;

/// Numbers that start on a cache line, so that no vector load straddles two.
#[derive(Debug)]
pub(crate) struct Aligned {
    values: Vec<f64>,
    start: usize,
}

impl Aligned {
    /// `len` zeros, for scratch whose size does not grow with the input.
    pub fn small(len: usize) -> Self {
        Self::within(vec![0.0; len + LINE])
    }

    /// `len` zeros.
    pub fn zeros(len: usize, purpose: Purpose) -> Result<Self> {
        Ok(Self::within(purpose.zeros(len + LINE, 1)?))
    }

    fn within(mut values: Vec<f64>) -> Self {
        let start = values.as_ptr().align_offset(8 * LINE).min(LINE);
        values.truncate(values.len() - LINE + start);
        Self { values, start }
    }
}

impl Deref for Aligned {
    type Target = [f64];

    fn deref(&self) -> &[f64] {
        &self.values[self.start..]
    }
}

impl DerefMut for Aligned {
    fn deref_mut(&mut self) -> &mut [f64] {
        &mut self.values[self.start..]
    }
}

/// Vectors in groups of [`PANEL`], each group stored coordinate by coordinate. Zeros fill the last.
#[derive(Clone, Debug)]
pub(super) struct Panels {
    values: std::sync::Arc<Aligned>,
    depth: usize,
}

impl Panels {
    /// Packs row-major `vectors` of `depth` coordinates.
    pub fn pack(vectors: &[f64], depth: usize) -> Result<Self> {
        let purpose = Purpose { what: "a working copy of the points", remedy: "use fewer points" };
        let size = PANEL * depth;
        let mut values = Aligned::zeros(vectors.len().next_multiple_of(size), purpose)?;
        let groups = values.chunks_mut(size).zip(vectors.chunks(size));
        // Short vectors would spend longer on sharing out than on copying.
        let nanoseconds = if depth < 32 { 0.0 } else { 0.5 * vectors.len() as f64 };
        parallel::for_each(
            groups,
            nanoseconds,
            || (),
            |(), (panel, group)| {
                let lines = panel.as_chunks_mut::<PANEL>().0;
                // A few coordinates at a time, so that the lines being written stay in the cache.
                for (part, lines) in lines.chunks_mut(64).enumerate() {
                    for (lane, vector) in group.chunks_exact(depth).enumerate() {
                        for (line, &value) in lines.iter_mut().zip(&vector[64 * part..]) {
                            line[lane % PANEL] = value;
                        }
                    }
                }
            },
        );
        Ok(Self { values: values.into(), depth })
    }

    pub fn depth(&self) -> usize {
        self.depth
    }

    /// The lines of the panel that holds vector `index`, and of all later ones.
    #[inline(always)]
    pub fn starting_at(&self, index: usize) -> &[[f64; PANEL]] {
        &self.values.as_chunks().0[index / PANEL * self.depth..]
    }
}
