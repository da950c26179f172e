//! The maximin order: each point is the farthest from those before it.

use super::tree::{LEAF, Tree, square};

/// The height of the cells that are judged crowded or not.
const DISTRICT: usize = 7;

/// A cell is crowded if it has less than its share of the order divided by this.
const CROWDED: f64 = 2.5;

impl Tree {
    /// Every row, and the distances of the first ones from those before them. The first `count` are
    /// in maximin order. It then goes on within crowded cells, which it has nearly passed over,
    /// until they too have given that share of their points.
    pub fn spread(&self, count: usize) -> (Vec<usize>, Vec<f64>) {
        let n = self.order().len();
        let leaves = 1 << (self.height() - LEAF);
        let mut state = Spread {
            tree: self,
            squares: vec![8.0; n],
            reach: vec![f64::INFINITY; 2 * leaves],
            leaves,
            places: Vec::with_capacity(n),
            distances: Vec::new(),
        };
        // Cells past the end hold nothing to choose.
        for node in (1..2 * leaves).rev() {
            state.reach[node] = match node.checked_sub(leaves) {
                Some(leaf) if self.cell(LEAF, leaf).is_empty() => TAKEN,
                Some(_) => 4.0,
                None => state.reach[2 * node],
            };
        }
        for _ in 0..count.min(n) {
            state.step();
        }
        state.enter_crowds(count as f64 / n as f64);
        let rest = (0..n).filter(|&place| state.squares[place] != TAKEN);
        let rows = state.places.iter().copied().chain(rest).map(|place| self.order()[place]);
        (rows.collect(), state.distances)
    }
}

const TAKEN: f64 = -1.0;

struct Spread<'a> {
    tree: &'a Tree,
    /// The squared distance from each place to the nearest one taken.
    squares: Vec<f64>,
    /// The largest such distance in each open cell. The root is 1, and the halves of `i` are `2 i` and
    /// `2 i + 1`.
    reach: Vec<f64>,
    leaves: usize,
    /// The places taken, and how far each was from those before it.
    places: Vec<usize>,
    distances: Vec<f64>,
}

impl Spread<'_> {
    /// Takes the farthest place, and gives it.
    fn step(&mut self) -> usize {
        let place = self.farthest();
        self.places.push(place);
        self.distances.push(self.reach[1]);
        self.take(place, self.tree.points().row(place), 1, self.tree.height());
        place
    }

    /// Goes on until each crowded cell has given `share` of its places.
    fn enter_crowds(&mut self, share: f64) {
        let height = DISTRICT.min(self.tree.height());
        let first = self.leaves >> (height - LEAF);
        let mut owed = vec![0; first];
        for (index, owed) in owed.iter_mut().enumerate() {
            let cell = self.tree.cell(height, index);
            let due = share * cell.len() as f64;
            let given = cell.filter(|&place| self.squares[place] == TAKEN).count();
            if CROWDED * (given as f64) < due.floor() {
                *owed = due as usize - given;
            } else {
                self.close(first + index);
            }
        }
        while self.reach[1] > 0.0 {
            let index = self.step() >> height;
            owed[index] -= 1;
            if owed[index] == 0 {
                self.close(first + index);
            }
        }
    }

    /// Takes no more from a cell.
    fn close(&mut self, mut node: usize) {
        self.reach[node] = TAKEN;
        while node > 1 {
            node /= 2;
            self.reach[node] = self.reach[2 * node].max(self.reach[2 * node + 1]);
        }
    }

    fn farthest(&self) -> usize {
        let mut node = 1;
        while node < self.leaves {
            node = 2 * node + usize::from(self.reach[2 * node + 1] > self.reach[2 * node]);
        }
        let cell = self.tree.cell(LEAF, node - self.leaves);
        cell.max_by(|&a, &b| self.squares[a].total_cmp(&self.squares[b])).unwrap_or(0)
    }

    /// Brings a cell up to date with the taking of `place`, whose point is `x`.
    fn take(&mut self, place: usize, x: &[f64], node: usize, height: usize) {
        let (points, first) = (self.tree.points(), self.leaves >> (height - LEAF));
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
                self.take(place, x, half, height - 1);
            }
        }
        self.reach[node] = self.reach[2 * node].max(self.reach[2 * node + 1]);
    }
}
