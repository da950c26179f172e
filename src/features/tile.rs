//! A network's kernel: the inner product of two bases, times the count of gates open at both.

use std::ops::Range;

use fearless_simd::{Level, dispatch, f64x8, prelude::*, u64x8};

use super::network::{Features, Network};
use super::sparse::{Table, load, store};
use crate::error::Result;
use crate::gram::{Block, PANEL, stride};
use crate::parallel;

/// Roughly the time that a word of two masks takes.
pub(super) const WORD_NANOSECONDS: f64 = 0.2;

/// Features in panels.
#[derive(Debug)]
pub(super) struct Columns {
    bases: Table,
    /// Each panel's masks, word by word.
    masks: Vec<[u64; PANEL]>,
}

impl Columns {
    fn pack(network: &Network, features: &Features) -> Result<Self> {
        let (n, words, shape) = (features.rows.len(), features.words, network.shape());
        let mut bases = Table::zeros(shape, n)?;
        let mut masks = vec![[0; PANEL]; n.div_ceil(PANEL) * words];
        let panels = bases.panels_mut().zip(masks.chunks_mut(words)).enumerate();
        parallel::for_each(
            panels,
            (n * shape.lines) as f64,
            || (),
            |(), (index, (panel, masks))| {
                for (lane, i) in (index * PANEL..n).take(PANEL).enumerate() {
                    features.rows[i].iter().for_each(|t| panel[t.line as usize][lane] = t.value);
                    masks.iter_mut().zip(features.mask(i)).for_each(|(to, &word)| to[lane] = word);
                }
                if let Some(tree) = network.tree() {
                    tree.lower(panel);
                    tree.raise(panel);
                }
            },
        );
        Ok(Self { bases, masks })
    }
}

pub(super) struct NetworkBlock<'a> {
    network: &'a Network,
    rows: &'a Features,
    columns: &'a Columns,
    symmetric: bool,
}

impl<'a> NetworkBlock<'a> {
    pub fn new(network: &'a Network, rows: &'a Features, columns: &'a Features) -> Result<Self> {
        let symmetric = std::ptr::eq(rows, columns);
        let columns = match columns.columns.get() {
            Some(packed) => packed,
            None => {
                // Packing uses the pool, where waiting on the cell's lock could deadlock.
                let packed = Columns::pack(network, columns)?;
                columns.columns.get_or_init(|| packed)
            }
        };
        Ok(Self { network, rows, columns, symmetric })
    }

    /// Multiplies each entry of a tile by its count of shared gates and by the scale.
    #[inline(always)]
    fn weigh<S: Simd>(&self, simd: S, rows: Range<usize>, columns: Range<usize>, out: &mut [f64]) {
        // A count added to the bits of 2⁵² is that much more than 2⁵², which saves a conversion.
        const ORIGIN: f64 = (1_u64 << 52) as f64;
        let (words, width) = (self.rows.words, columns.len().div_ceil(PANEL));
        let (scale, out) = (self.network.scale(), out.as_chunks_mut().0);
        let panels = self.columns.masks[columns.start / PANEL * words..].chunks(words);
        for (p, panel) in panels.take(width).enumerate() {
            for (r, i) in rows.clone().enumerate() {
                let mut counts = [u64x8::splat(simd, ORIGIN.to_bits()); 2];
                for (line, &word) in panel.iter().zip(self.rows.mask(i)) {
                    let word = u64x8::splat(simd, word);
                    counts[0] += (u64x8::from_slice(simd, &line[..8]) & word).count_ones();
                    counts[1] += (u64x8::from_slice(simd, &line[8..]) & word).count_ones();
                }
                let line = &mut out[r * width + p];
                let mut values = load(simd, line);
                for (value, count) in values.iter_mut().zip(counts) {
                    *value *= (count.bitcast::<f64x8<S>>() - ORIGIN) * scale;
                }
                store(values, line);
            }
        }
    }
}

impl Block for NetworkBlock<'_> {
    fn fill(&self, rows: Range<usize>, columns: Range<usize>, out: &mut [f64]) -> Result<()> {
        self.columns.bases.multiply(&self.rows.rows[rows.clone()], columns.clone(), out);
        dispatch!(Level::new(), simd => self.weigh(simd, rows.clone(), columns.clone(), out));
        // Only the row is folded, so an entry and its mirror image are rounded differently.
        if self.symmetric && rows == columns {
            let stride = stride(columns.len());
            for i in 0..rows.len() {
                (0..i).for_each(|j| out[j * stride + i] = out[i * stride + j]);
            }
        }
        Ok(())
    }

    fn depth(&self) -> usize {
        self.network.base()
    }

    fn nanoseconds(&self) -> f64 {
        self.network.entry_nanoseconds()
    }
}
