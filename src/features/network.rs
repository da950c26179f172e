//! What the three finite networks share.
//!
//! Each has a *base* vector `b(x)` and some *gates*, and its features are a block `b(x)` for each
//! gate that is open at `x`, and a block of zeros for each other gate.
//!
//! | Network | Base | Gate `k` is open if |
//! |---|---|---|
//! | random features | `h(x)` | always; there is one |
//! | two layers | `x` | `Vₖ · x > 0` |
//! | three layers | `h(x)` | `Wₖ · h(x) > 0` |

use std::sync::OnceLock;

use fearless_simd::{Level, dispatch, prelude::*};
use ndarray::{Array2, ArrayView2};

use super::layer::{Layer, Weights};
use super::signs;
use super::sparse::{FEATURES, Row, STRIP, Shape, Table, load, transpose};
use super::tile::{Columns, NetworkBlock};
use super::tree::{Tree, nearby_order};
use crate::error::Result;
use crate::gram::{Aligned, Block, Facts, PANEL, Prepared, Tiles, stride};
use crate::memory::Purpose;
use crate::parallel;
use crate::sphere::Points;

/// The rows that meet a strip of gates together.
pub(super) const BAND: usize = 64;

/// Roughly the time that a term takes with one column.
pub(super) const TERM_NANOSECONDS: f64 = 0.07;

#[derive(Debug)]
pub(super) struct Network {
    pub first: Layer,
    /// Whether the base is `h(x)`, and not `x`.
    pub deep: bool,
    /// The weights of the gates, unless there is only the open one.
    pub gates: Option<Weights>,
}

/// The features of a point set.
#[derive(Debug)]
pub(super) struct Features {
    /// The terms of each base vector, with its squared length.
    pub rows: Vec<Row>,
    squares: Vec<f64>,
    /// A bit for each gate, in whole words for each point.
    masks: Vec<u64>,
    pub words: usize,
    /// Only sets that serve as columns are packed.
    pub columns: OnceLock<Columns>,
}

impl Features {
    pub fn mask(&self, i: usize) -> &[u64] {
        &self.masks[i * self.words..][..self.words]
    }
}

impl Network {
    /// The length of the base vector.
    pub fn base(&self) -> usize {
        if self.deep { self.first.width() } else { self.first.weights.ncols() }
    }

    pub fn gate_count(&self) -> usize {
        self.gates.as_ref().map_or(1, |gates| gates.nrows())
    }

    /// The number of features.
    pub fn len(&self) -> usize {
        self.base().saturating_mul(self.gate_count())
    }

    pub fn scale(&self) -> f64 {
        1.0 / if self.deep { self.len() } else { self.gate_count() } as f64
    }

    /// The tree that the base is folded by.
    pub fn tree(&self) -> Option<&Tree> {
        self.deep.then_some(&self.first.tree)
    }

    pub fn shape(&self) -> Shape {
        self.tree().map_or(Shape::dense(self.base()), Tree::shape)
    }

    /// Roughly the terms of a row.
    pub fn terms(&self) -> usize {
        self.tree().map_or(self.base(), Tree::terms)
    }

    /// The line of a coordinate of the base.
    pub fn place(&self, j: usize) -> usize {
        self.tree().map_or(j, |tree| tree.places[j])
    }

    /// Roughly the words that a prepared point takes while its gates are found.
    fn footprint(&self) -> usize {
        3 * self.terms() + self.gate_count() / 24 + 12
    }

    fn features(&self, points: &Points) -> Result<Features> {
        self.first.sphere.expect(points.sphere())?;
        FEATURES.check(points.len(), self.footprint(), None)?;
        let mut slots = vec![(Row::default(), 1.0); points.len()];
        if self.deep {
            self.first.for_each(points, &mut slots, |scratch, x, inputs, slot| {
                *slot = (self.first.tree.fold(x, inputs, scratch).into(), active_square(inputs));
            });
        } else {
            (0..).zip(&mut slots).for_each(|(i, slot)| slot.0 = self.first.lift(points, i));
        }
        let (rows, squares): (Vec<_>, Vec<_>) = slots.into_iter().unzip();
        let masks = match &self.gates {
            Some(gates) if self.deep && !self.first.tree.has_nodes() => {
                signs::masks(gates, &rows, &squares)
            }
            Some(gates) if !rows.is_empty() => self.masks(gates, points, &rows)?,
            _ => vec![1; rows.len()],
        };
        let words = self.gate_count().div_ceil(64);
        Ok(Features { rows, squares, masks, words, columns: OnceLock::new() })
    }

    /// Finds the open gates. A strip of their weights is packed at a time, so that the largest
    /// matrix of the network is never copied.
    fn masks(&self, gates: &Array2<f64>, points: &Points, rows: &[Row]) -> Result<Vec<u64>> {
        let ((count, base), n) = (gates.dim(), rows.len());
        let strips = gates.as_slice().expect("weights are row-major").chunks(STRIP * base);
        // Nearby points use much the same lines, which then stay in the first cache.
        let order = match self.tree() {
            Some(tree) if tree.has_nodes() && count > STRIP => nearby_order(points.view()),
            _ => (0..n).collect(),
        };
        let rows: Vec<Row> = order.iter().map(|&i| rows[i].clone()).collect();
        let mut signs = vec![0_u64; strips.len() * n];
        let height = n.div_ceil(16_usize.div_ceil(strips.len())).max(512);
        let tasks = strips.zip(signs.chunks_mut(n)).flat_map(|(strip, signs)| {
            rows.chunks(height).zip(signs.chunks_mut(height)).map(move |part| (strip, part))
        });
        parallel::try_for_each(
            tasks,
            count as f64 * (base as f64 + TERM_NANOSECONDS * (n * self.terms()) as f64),
            || (Table::zeros(self.shape(), STRIP.min(count)), Aligned::small(BAND * STRIP)),
            |(table, inputs), (strip, (rows, signs))| {
                let (table, width) = (table.as_mut().map_err(|e| e.clone())?, strip.len() / base);
                for (panel, units) in table.panels_mut().zip(strip.chunks(PANEL * base)) {
                    transpose(units, base, |j| self.place(j), panel);
                    self.tree().inspect(|tree| tree.raise(panel));
                }
                for (rows, signs) in rows.chunks(BAND).zip(signs.chunks_mut(BAND)) {
                    table.multiply(rows, 0..width, inputs);
                    dispatch!(Level::new(), simd => {
                        for (bits, inputs) in signs.iter_mut().zip(inputs.chunks(stride(width))) {
                            *bits = positive(simd, inputs);
                        }
                    });
                }
                Ok(())
            },
        )?;
        let words = count.div_ceil(64);
        let mut masks = vec![0; n * words];
        for (sorted, &i) in order.iter().enumerate() {
            let mask = &mut masks[i * words..][..words];
            for (strip, first) in (0..count).step_by(STRIP).enumerate() {
                let bits = u128::from(signs[strip * n + sorted]) << (first % 64);
                mask[first / 64] |= bits as u64;
                if let Some(next) = mask.get_mut(first / 64 + 1) {
                    *next |= (bits >> 64) as u64;
                }
            }
        }
        Ok(masks)
    }

    /// The features, with a row for each point.
    pub fn design(&self, points: &Points) -> Result<Array2<f64>> {
        const DESIGN: Purpose = Purpose {
            what: "the design matrix",
            remedy: "fitting, `gram` and `cross` do without it",
        };
        self.first.sphere.expect(points.sphere())?;
        let (n, base) = (points.len(), self.base());
        let mut values = DESIGN.zeros(n, self.len())?;
        let features = self.features(points)?;
        let bases = if self.deep {
            self.first.hidden(points, base)?
        } else {
            Array2::from_shape_fn((n, base), |(i, c)| features.rows[i][c].value)
        };
        let bases = bases.as_slice().expect("the bases are row-major").chunks(base);
        let tasks = values.chunks_mut(self.len()).zip(bases).enumerate();
        parallel::for_each(
            tasks,
            0.5 * (n * self.len()) as f64,
            || (),
            |(), (i, (row, vector))| {
                let mask = features.mask(i);
                for (k, block) in row.chunks_mut(base).enumerate() {
                    if mask[k / 64] >> (k % 64) & 1 == 1 {
                        block.copy_from_slice(vector);
                    }
                }
            },
        );
        Ok(Array2::from_shape_vec((n, self.len()), values).expect("the lengths agree"))
    }
}

/// The sum of the squares of the positive `inputs`.
fn active_square(inputs: &[f64]) -> f64 {
    let square = |&input: &f64| if input > 0.0 { input * input } else { 0.0 };
    let ((groups, rest), mut sums) = (inputs.as_chunks::<8>(), [0.0; 8]);
    for group in groups {
        sums.iter_mut().zip(group).for_each(|(sum, input)| *sum += square(input));
    }
    rest.iter().map(square).chain(sums).sum()
}

/// A bit for each of up to four panels of `inputs`, set if it is positive.
#[inline(always)]
fn positive<S: Simd>(simd: S, inputs: &[f64]) -> u64 {
    let mut bits = 0;
    for (panel, line) in inputs.as_chunks().0.iter().enumerate() {
        let [low, high] = load(simd, line);
        let signs = low.simd_gt(0.0).to_bitmask() | high.simd_gt(0.0).to_bitmask() << 8;
        bits |= signs << (panel * PANEL);
    }
    bits
}

impl Tiles for Network {
    fn prepare(&self, points: &Points) -> Result<Prepared> {
        Ok(Prepared::new(points).with_state(self.features(points)?))
    }

    fn select(&self, points: &Prepared, indices: &[usize]) -> Result<Prepared> {
        let (chosen, all) = (points.points().select(indices)?, points.state::<Features>());
        Ok(Prepared::new(&chosen).with_state(Features {
            rows: indices.iter().map(|&i| all.rows[i].clone()).collect(),
            squares: indices.iter().map(|&i| all.squares[i]).collect(),
            masks: indices.iter().flat_map(|&i| all.mask(i)).copied().collect(),
            words: all.words,
            columns: OnceLock::new(),
        }))
    }

    fn block<'a>(
        &'a self,
        rows: &'a Prepared,
        columns: &'a Prepared,
    ) -> Result<Box<dyn Block + 'a>> {
        Ok(Box::new(NetworkBlock::new(self, rows.state(), columns.state())?))
    }

    fn diagonal(&self, points: &Prepared) -> Result<Vec<f64>> {
        let features = points.state::<Features>();
        let open =
            |i| f64::from(features.mask(i).iter().map(|word| word.count_ones()).sum::<u32>());
        Ok((0..).zip(&features.squares).map(|(i, b)| b * (open(i) * self.scale())).collect())
    }

    fn facts(&self) -> Facts {
        Facts { rank: Some(self.len()), definite: true, ..Facts::default() }
    }

    fn point_bytes(&self) -> usize {
        8 * self.footprint()
    }

    fn shortcut(
        &self,
        rows: &Prepared,
        columns: &Prepared,
        v: ArrayView2<f64>,
    ) -> Option<Result<Array2<f64>>> {
        let (rows, columns) = (rows.state(), columns.state());
        self.change_is_cheaper(rows, columns, v.ncols()).then(|| self.by_change(rows, columns, v))
    }

    fn weight_change(&self, centres: &Prepared, a: ArrayView2<f64>) -> Option<Result<Array2<f64>>> {
        Some(self.change(centres.state(), a))
    }
}
