//! The points of a tree that lie nearest to a group of points, up to sign.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fearless_simd::{Level, Simd, dispatch};

use super::probes::{BATCH, Probes};
use super::tree::{LEAF, Tree};

impl Tree {
    /// The `count` places whose points or antipodes come nearest to one of the `group`, in no
    /// order. Only multiples of `2^thinning` that are `allowed` count. A group has from 1 to
    /// [`PROBES`](super::PROBES) places.
    ///
    /// Cells are opened nearest first. If none can be ruled out, this is a tiled brute force.
    pub fn nearest(
        &self,
        group: &[usize],
        count: usize,
        thinning: usize,
        allowed: &dyn Fn(usize) -> bool,
    ) -> Vec<usize> {
        if count == 0 {
            return Vec::new();
        }
        let group: Vec<_> = group.iter().map(|&place| self.points().row(place)).collect();
        let search = Search { tree: self, probes: Probes::new(&group), thinning, allowed };
        let mut best = Best { found: Vec::new(), count, limit: f64::INFINITY };
        dispatch!(Level::new(), simd => search.run(simd, &mut best));
        best.trim();
        best.found.iter().map(|pair| pair.1).collect()
    }
}

struct Search<'a> {
    tree: &'a Tree,
    probes: Probes,
    thinning: usize,
    allowed: &'a dyn Fn(usize) -> bool,
}

impl Search<'_> {
    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, best: &mut Best) {
        let tree = self.tree;
        // Numbers that are not negative sort as their bits do.
        let mut open = BinaryHeap::from([Reverse((0_u64, tree.height(), 0))]);
        let mut places = Vec::new();
        while let Some(Reverse((bound, height, index))) = open.pop() {
            if f64::from_bits(bound) >= best.limit {
                break;
            }
            if height <= LEAF + self.thinning {
                places.clear();
                let thinned = tree.cell(height, index).step_by(1 << self.thinning);
                places.extend(thinned.filter(|&place| (self.allowed)(place)));
                self.offer(simd, &places, best);
                continue;
            }
            let (height, left) = (height - 1, 2 * index);
            if tree.cell(height, left + 1).is_empty() {
                open.push(Reverse((bound, height, left)));
                continue;
            }
            let balls = [tree.ball(height, left), tree.ball(height, left + 1)];
            let squares = self.probes.least(simd, [balls[0].0, balls[1].0]);
            for side in 0..2 {
                let gap = (squares[side].sqrt() - balls[side].1).max(0.0);
                open.push(Reverse(((gap * gap).to_bits(), height, left + side)));
            }
        }
    }

    #[inline(always)]
    fn offer<S: Simd>(&self, simd: S, places: &[usize], best: &mut Best) {
        for batch in places.chunks(BATCH) {
            let row = |i: usize| self.tree.points().row(batch[i.min(batch.len() - 1)]);
            let squares = self.probes.least::<S, BATCH>(simd, std::array::from_fn(row));
            for (&place, square) in batch.iter().zip(squares) {
                if square < best.limit {
                    best.found.push((square.to_bits(), place));
                }
            }
        }
        if best.found.len() > best.count + best.count / 2 {
            best.trim();
        }
    }
}

/// The nearest places so far, with the bits of their squared distances.
struct Best {
    found: Vec<(u64, usize)>,
    count: usize,
    /// Nothing this far can be among the nearest.
    limit: f64,
}

impl Best {
    fn trim(&mut self) {
        if self.found.len() >= self.count {
            let last = self.found.select_nth_unstable_by_key(self.count - 1, |pair| pair.0).1;
            self.limit = f64::from_bits(last.0);
            self.found.truncate(self.count);
        }
    }
}
