//! A short form of `h(x) = max(V x, 0)` in low dimension.
//!
//! Nearby units form a binary tree. If all units of a node are active at `x`, their share of
//! `h(x) · w` is `x · Σ wⱼ Vⱼ`: as many terms as `x` has coordinates, whatever the node's size.
//! Only the nodes that the great circle `x · v = 0` cuts are opened, so on S² the terms number a
//! few times the root of the width.
//!
//! A column has a line for each unit, in the tree's order, and then one for each coordinate of
//! each node. Children come before their parents.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use ndarray::ArrayView2;

use super::sparse::{Line, Shape, Term, add_scaled, add_to, load, store};

/// The units in a leaf.
const LEAF: usize = 8;

/// With more coordinates or fewer units, too few leaves are wholly active to pay for their lines.
const MOST_COORDINATES: usize = 5;
const LEAST_UNITS: usize = 64;

#[derive(Debug)]
pub(super) struct Tree {
    /// The line of each unit.
    pub places: Vec<usize>,
    /// The weights of the units in the order of their lines.
    pub weights: Vec<f64>,
    dim: usize,
    leaves: usize,
    /// The first of the two children of each node after the leaves.
    children: Vec<usize>,
}

impl Tree {
    /// The tree of the rows of `units`, which has no nodes where they would not pay.
    pub fn new(units: ArrayView2<f64>) -> Self {
        let (width, dim) = units.dim();
        let pays = dim <= MOST_COORDINATES && width >= LEAST_UNITS;
        let order = if pays { nearby_order(units) } else { (0..width).collect() };
        let (mut places, mut weights) = (vec![0; width], Vec::with_capacity(units.len()));
        for (line, &unit) in order.iter().enumerate() {
            places[unit] = line;
            weights.extend(units.row(unit));
        }
        let leaves = if pays { width / LEAF } else { 0 };
        let (mut children, mut level) = (Vec::new(), 0..leaves);
        while level.len() > 1 {
            children.extend(level.clone().step_by(2).take(level.len() / 2));
            level = level.end..level.end + level.len() / 2;
        }
        Self { places, weights, dim, leaves, children }
    }

    pub fn has_nodes(&self) -> bool {
        self.leaves > 0
    }

    pub fn shape(&self) -> Shape {
        let lines = self.line(self.leaves + self.children.len());
        // Rows use few of these lines, so a pass is as long as the second cache allows.
        if self.has_nodes() { Shape { lines, pass: 768 } } else { Shape::dense(lines) }
    }

    /// Roughly the terms of a row.
    pub fn terms(&self) -> usize {
        let (width, dim) = (self.places.len() as f64, self.dim as f64);
        let opened = 5.0 * width.powf((dim - 2.0).max(0.5) / (dim - 1.0).max(2.0));
        (if self.has_nodes() { opened.min(0.5 * width) } else { 0.5 * width }) as usize + 1
    }

    /// The first line of a node.
    fn line(&self, node: usize) -> usize {
        self.places.len() + node * self.dim
    }

    /// The terms of `h(x)`, given `V x` in the order of the lines. The rest is scratch.
    pub fn fold<'a>(
        &self,
        x: &[Term],
        inputs: &[f64],
        (whole, terms): &'a mut (Vec<bool>, Vec<Term>),
    ) -> &'a [Term] {
        terms.resize(self.places.len() + 1, Term::default());
        whole.clear();
        let mut len = 0;
        for (leaf, inputs) in inputs.chunks(LEAF).enumerate() {
            if let (Ok(inputs), true) = (<&[f64; LEAF]>::try_from(inputs), self.has_nodes()) {
                let active = inputs.iter().filter(|&&input| input > 0.0).count();
                whole.push(active == LEAF);
                if active % LEAF == 0 {
                    continue;
                }
            }
            for (j, &value) in inputs.iter().enumerate() {
                terms[len] = Term { line: (leaf * LEAF + j) as u32, value };
                len += usize::from(value > 0.0);
            }
        }
        for &child in &self.children {
            let both = whole[child] & whole[child + 1];
            whole[child] &= !both;
            whole[child + 1] &= !both;
            whole.push(both);
        }
        for node in (0..whole.len()).filter(|&node| whole[node]) {
            for term in x {
                terms[len] = Term { line: self.line(node) as u32 + term.line, ..*term };
                len += 1;
            }
        }
        &terms[..len]
    }

    /// Sets the nodes' lines from the units', which makes a panel fit to meet folded rows.
    pub fn raise(&self, panel: &mut [Line]) {
        let dim = self.dim;
        dispatch!(Level::new(), simd => {
            for leaf in 0..self.leaves {
                for c in 0..dim {
                    let mut sum = [f64x8::splat(simd, 0.0); 2];
                    for (j, line) in (leaf * LEAF..).zip(&panel[leaf * LEAF..][..LEAF]) {
                        let weight = f64x8::splat(simd, self.weights[j * dim + c]);
                        sum = add_scaled(sum, load(simd, line), weight);
                    }
                    store(sum, &mut panel[self.line(leaf) + c]);
                }
            }
            for (node, &child) in (self.leaves..).zip(&self.children) {
                for c in 0..dim {
                    let from = self.line(child) + c;
                    let (a, b) = (load(simd, &panel[from]), load(simd, &panel[from + dim]));
                    store([a[0] + b[0], a[1] + b[1]], &mut panel[self.line(node) + c]);
                }
            }
        });
    }

    /// The transpose of [`raise`](Self::raise): turns sums of folded rows into sums of `h`.
    pub fn lower(&self, panel: &mut [Line]) {
        let dim = self.dim;
        dispatch!(Level::new(), simd => {
            for (index, &child) in self.children.iter().enumerate().rev() {
                for c in 0..dim {
                    let parent = load(simd, &panel[self.line(self.leaves + index) + c]);
                    add_to(simd, &mut panel[self.line(child) + c], parent, 1.0);
                    add_to(simd, &mut panel[self.line(child + 1) + c], parent, 1.0);
                }
            }
            for j in 0..self.leaves * LEAF {
                for c in 0..dim {
                    let leaf = load(simd, &panel[self.line(j / LEAF) + c]);
                    add_to(simd, &mut panel[j], leaf, self.weights[j * dim + c]);
                }
            }
        });
    }
}

/// An order of the rows in which each aligned run of a power of two lies close together.
pub(super) fn nearby_order(rows: ArrayView2<f64>) -> Vec<usize> {
    let mut order: Vec<usize> = (0..rows.nrows()).collect();
    let mut parts = vec![&mut order[..]];
    while let Some(part) = parts.pop() {
        if part.len() <= LEAF {
            continue;
        }
        let extents = rows.columns().into_iter().map(|axis| {
            let ends = (f64::INFINITY, f64::NEG_INFINITY);
            let (low, high) = part.iter().fold(ends, |(l, h), &i| (axis[i].min(l), axis[i].max(h)));
            (high - low, axis)
        });
        let (_, axis) = extents.max_by(|a, b| a.0.total_cmp(&b.0)).expect("rows have coordinates");
        let half = part.len().next_power_of_two() / 2;
        part.select_nth_unstable_by(half, |&i, &j| axis[i].total_cmp(&axis[j]).then(i.cmp(&j)));
        parts.extend(<[_; 2]>::from(part.split_at_mut(half)));
    }
    order
}
