//! The first layer, and the drawing and checking of weights.

use std::sync::Arc;

use ndarray::{Array2, ArrayRef, Ix2};
use num_traits::Float;
use rand::{Rng, RngExt};

use super::sparse::{FEATURES, Row, Shape, Table, Term, transpose};
use super::tree::Tree;
use crate::error::{Result, count_in, in_range, same_length};
use crate::gram::{PANEL, stride};
use crate::kernel::Bias;
use crate::linalg::largest;
use crate::memory::Purpose;
use crate::parallel;
use crate::sphere::{Points, Sphere};
use crate::values;

/// A layer's weights, with a row for each unit.
pub(super) type Weights = Arc<Array2<f64>>;

fn check_width(width: usize) -> Result<usize> {
    count_in("the width of a layer", width, 1, Sphere::MAX_AMBIENT_DIM)
}

/// Refuses a layer that is too large to draw.
pub(super) fn check_size(width: usize, inputs: usize) -> Result<usize> {
    let purpose = Purpose { what: "a layer's weights", remedy: "use a narrower network" };
    purpose.check(check_width(width)?, inputs, None)
}

/// `width` uniform unit vectors with `inputs` coordinates.
pub(super) fn draw(width: usize, inputs: usize, rng: &mut (impl Rng + ?Sized)) -> Result<Weights> {
    check_size(width, inputs)?;
    Ok(Arc::new(match inputs {
        1 => Array2::from_shape_fn((width, 1), |_| if rng.random() { 1.0 } else { -1.0 }),
        _ => Sphere::in_ambient(inputs)?.sample(width, rng)?.into_array(),
    }))
}

/// A copy of a user's weights, whose squares and their sums stay in range.
pub(super) fn copy<A: Float>(weights: &ArrayRef<A, Ix2>, inputs: usize) -> Result<Weights> {
    same_length("weights in each row", inputs, weights.ncols())?;
    let weights = values::checked(weights, check_width(weights.nrows())?, ["weight", "units"])?;
    let size = largest(&weights);
    let accepted = size == 0.0 || (1e-50..=1e50).contains(&size);
    in_range("the size of a layer's largest weight", size, accepted, "[1e-50, 1e50]")?;
    Ok(Arc::new(weights))
}

/// The map `h(x) = max(V x, 0)`, after the lift of a bias.
#[derive(Debug)]
pub(super) struct Layer {
    pub sphere: Sphere,
    pub bias: Bias,
    pub weights: Weights,
    pub tree: Tree,
    /// The units as columns, in the tree's order.
    table: Table,
}

impl Layer {
    pub fn new(sphere: Sphere, bias: Bias, weights: Weights) -> Result<Self> {
        let (width, dim) = weights.dim();
        FEATURES.check(stride(width), 2 * dim + 2, None)?;
        let (tree, mut table) =
            (Tree::new(weights.view()), Table::zeros(Shape::dense(dim), width)?);
        for (panel, units) in table.panels_mut().zip(tree.weights.chunks(PANEL * dim)) {
            transpose(units, dim, |c| c, panel);
        }
        Ok(Self { sphere, bias, weights, tree, table })
    }

    pub fn width(&self) -> usize {
        self.weights.nrows()
    }

    /// Point `i`, lifted to `(√(1 − b²) x, b)` if there is a bias.
    pub fn lift(&self, points: &Points, i: usize) -> Row {
        let (x, b) = (points.row(i), self.bias.on(self.sphere));
        let rest = ((1.0 - b) * (1.0 + b)).sqrt();
        let term = |c: usize| Term { line: c as u32, value: x.get(c).map_or(b, |x| rest * x) };
        (0..self.weights.ncols()).map(term).collect()
    }

    /// Calls `visit(scratch, x, V x, slot)` for each lifted point and its slot, in parallel.
    /// `V x` is in the tree's order.
    pub fn for_each<T: Send, S: Default>(
        &self,
        points: &Points,
        slots: &mut [T],
        visit: impl Fn(&mut S, &[Term], &[f64], &mut T) + Sync,
    ) {
        let (width, dim) = self.weights.dim();
        // Short products are bound by their stores, and long ones by loading the table.
        let height = (4 * dim).max(4096 / width).min((1 << 20) / width).clamp(1, 64);
        parallel::for_each(
            slots.chunks_mut(height).enumerate(),
            points.len() as f64 * (50.0 + width as f64 * (1.0 + 0.05 * dim as f64)),
            || (S::default(), vec![0.0; height.min(points.len()) * stride(width)]),
            |(scratch, inputs), (band, slots)| {
                let lifted = (0..slots.len()).map(|i| self.lift(points, band * height + i));
                let lifted: Vec<Row> = lifted.collect();
                self.table.multiply(&lifted, 0..width, inputs);
                for ((x, inputs), slot) in
                    lifted.iter().zip(inputs.chunks(stride(width))).zip(slots)
                {
                    visit(scratch, x, &inputs[..width], slot);
                }
            },
        );
    }

    /// `h(x)` for each point, followed by zeros up to `columns`.
    pub fn hidden(&self, points: &Points, columns: usize) -> Result<Array2<f64>> {
        self.sphere.expect(points.sphere())?;
        let mut values = FEATURES.zeros(points.len(), columns)?;
        let mut rows: Vec<_> = values.chunks_mut(columns).collect();
        self.for_each(points, &mut rows, |(): &mut (), _, inputs, row| {
            row.iter_mut().zip(&self.tree.places).for_each(|(h, &line)| *h = inputs[line].max(0.0));
        });
        Ok(Array2::from_shape_vec((points.len(), columns), values).expect("the lengths agree"))
    }
}
