//! The maximin order: each point is the farthest from those before it.

use super::tree::{LEAF, Tree, square};

impl Tree {
    /// Every row, the first `count` of them in maximin order.
    pub fn spread(&self, count: usize) -> Vec<usize> {
        let n = self.order().len();
        let leaves = 1 << (self.height() - LEAF);
        let mut state = Spread {
            tree: self,
            squares: vec![8.0; n],
            reach: vec![f64::INFINITY; 2 * leaves],
            leaves,
        };
        // Cells past the end hold nothing to choose.
        for node in (1..2 * leaves).rev() {
            state.reach[node] = match node.checked_sub(leaves) {
                Some(leaf) if self.cell(LEAF, leaf).is_empty() => TAKEN,
                Some(_) => 4.0,
                None => state.reach[2 * node],
            };
        }
        let mut rows = Vec::with_capacity(n);
        for _ in 0..count.min(n) {
            let place = state.farthest();
            state.take(place, 1, self.height());
            rows.push(self.order()[place]);
        }
        let rest = self.order().iter().zip(&state.squares).filter(|pair| *pair.1 != TAKEN);
        rows.extend(rest.map(|pair| *pair.0));
        rows
    }
}

const TAKEN: f64 = -1.0;

struct Spread<'a> {
    tree: &'a Tree,
    /// The squared distance from each place to the nearest one taken.
    squares: Vec<f64>,
    /// The largest such distance in each cell. The root is 1, and the halves of `i` are `2 i` and
    /// `2 i + 1`.
    reach: Vec<f64>,
    leaves: usize,
}

impl Spread<'_> {
    fn farthest(&self) -> usize {
        let mut node = 1;
        while node < self.leaves {
            node = 2 * node + usize::from(self.reach[2 * node + 1] > self.reach[2 * node]);
        }
        let cell = self.tree.cell(LEAF, node - self.leaves);
        cell.max_by(|&a, &b| self.squares[a].total_cmp(&self.squares[b])).unwrap_or(0)
    }

    /// Brings a cell up to date with the taking of `place`.
    fn take(&mut self, place: usize, node: usize, height: usize) {
        let (points, first) = (self.tree.points(), self.leaves >> (height - LEAF));
        let x = points.row(place);
        if height == LEAF {
            self.squares[place] = TAKEN;
            let (cell, dim) = (self.tree.cell(LEAF, node - first), x.len());
            let rows = points.as_slice()[cell.start * dim..].chunks_exact(dim);
            let mut most = TAKEN;
            for (own, z) in self.squares[cell].iter_mut().zip(rows) {
                *own = own.min(square(x, z));
                most = most.max(*own);
            }
            self.reach[node] = if most < 0.0 { TAKEN } else { most.sqrt() };
            return;
        }
        for half in [2 * node, 2 * node + 1] {
            let (index, reach) = (half - 2 * first, self.reach[half]);
            let touched = place >> (height - 1) == index
                || reach > 0.0 && {
                    let (centre, radius) = self.tree.ball(height - 1, index);
                    square(x, centre) < (radius + reach) * (radius + reach)
                };
            if touched {
                self.take(place, half, height - 1);
            }
        }
        self.reach[node] = self.reach[2 * node].max(self.reach[2 * node + 1]);
    }
}
