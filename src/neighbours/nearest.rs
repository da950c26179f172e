//! The points of a tree that lie nearest to each of a group of points, up to sign.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fearless_simd::{Level, dispatch, prelude::*};

use super::probes::{BATCH, PROBES, Probes};
use super::tree::{LEAF, Tree};

/// A squared distance to each member of the group.
type Squares = [f32; PROBES];

impl Tree {
    /// The rows that are among the `count` nearest to some member of `group`, each after the best
    /// rank that it has with a member, in that order. A group has from 1 to [`PROBES`] points.
    /// Distance is taken up to sign, and only `allowed` rows count. Equal distances share a rank.
    ///
    /// Cells are opened nearest first. If none can be ruled out, this is a tiled brute force.
    pub fn nearest(
        &self,
        group: &[&[f64]],
        count: usize,
        allowed: &dyn Fn(usize) -> bool,
    ) -> Vec<(usize, usize)> {
        if count == 0 {
            return Vec::new();
        }
        // Nothing improves on a spare lane.
        let start = |lane| if lane < group.len() { f32::INFINITY } else { -1.0 };
        let ranked = vec![std::array::from_fn(start); count];
        let found = Vec::with_capacity(8 * count);
        let mut search = Search { tree: self, probes: Probes::new(group), ranked, found };
        let mut ranks = dispatch!(Level::new(), simd => {
            search.run(simd, allowed);
            search.ranks(simd)
        });
        ranks.sort_unstable();
        ranks
    }
}

struct Search<'a> {
    tree: &'a Tree,
    probes: Probes,
    /// Each member's least distances so far, in rising order.
    ranked: Vec<Squares>,
    /// The rows that have been among them.
    found: Vec<(usize, Squares)>,
}

impl Search<'_> {
    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, allowed: &dyn Fn(usize) -> bool) {
        let tree = self.tree;
        let mut cells = vec![(tree.height(), 0, [0.0; PROBES])];
        let mut open = BinaryHeap::from([Reverse((0, 0))]);
        let mut places = Vec::new();
        while let Some(Reverse((_, next))) = open.pop() {
            let (height, index, bounds) = cells[next];
            if !self.improves(simd, &bounds) {
                continue;
            }
            if height == LEAF {
                places.clear();
                places.extend(tree.cell(height, index).filter(|&at| allowed(tree.order()[at])));
                self.offer(simd, &places);
                continue;
            }
            let (height, left) = (height - 1, 2 * index);
            let right = left + usize::from(!tree.cell(height, left + 1).is_empty());
            let balls = [tree.ball(height, left), tree.ball(height, right)];
            let squares = self.probes.squares(simd, [balls[0].0, balls[1].0]);
            for (index, (squares, ball)) in (left..=right).zip(squares.iter().zip(balls)) {
                let (mut bounds, mut least) = (single(squares), S::f32s::splat(simd, 4.0));
                for part in bounds.chunks_exact_mut(S::f32s::LEN) {
                    let distance = S::f32s::from_slice(simd, part).sqrt();
                    let gap = (distance - ball.1 as f32).max(S::f32s::splat(simd, 0.0));
                    (gap * gap).store_slice(part);
                    least = least.min(distance);
                }
                if self.improves(simd, &bounds) {
                    // Numbers that are not negative sort as their bits do.
                    let key = (f64::from(least.reduce_min()) - ball.1).max(0.0).to_bits();
                    open.push(Reverse((key, cells.len())));
                    cells.push((height, index, bounds));
                }
            }
        }
    }

    #[inline(always)]
    fn offer<S: Simd>(&mut self, simd: S, places: &[usize]) {
        for batch in places.chunks(BATCH) {
            let row = |i: usize| self.tree.points().row(batch[i.min(batch.len() - 1)]);
            let squares = self.probes.squares::<S, BATCH>(simd, std::array::from_fn(row));
            for (&place, squares) in batch.iter().zip(&squares) {
                let squares = single(squares);
                if self.improves(simd, &squares) {
                    self.insert(simd, &squares);
                    self.found.push((self.tree.order()[place], squares));
                }
            }
        }
    }

    /// One step of insertion sort in every lane.
    #[inline(always)]
    fn insert<S: Simd>(&mut self, simd: S, squares: &Squares) {
        let lanes = S::f32s::LEN;
        for first in (0..PROBES / lanes).map(|part| part * lanes) {
            let new = S::f32s::from_slice(simd, &squares[first..][..lanes]);
            let last = &self.ranked[self.ranked.len() - 1][first..][..lanes];
            if !new.simd_lt(S::f32s::from_slice(simd, last)).any_true() {
                continue;
            }
            let mut before = new;
            for line in &mut self.ranked {
                let old = S::f32s::from_slice(simd, &line[first..][..lanes]);
                old.min(before.max(new)).store_slice(&mut line[first..][..lanes]);
                before = old;
            }
        }
    }

    #[inline(always)]
    fn improves<S: Simd>(&self, simd: S, squares: &Squares) -> bool {
        any_below(simd, squares, &self.ranked[self.ranked.len() - 1], false)
    }

    #[inline(always)]
    fn ranks<S: Simd>(&self, simd: S) -> Vec<(usize, usize)> {
        let mut ranks = Vec::with_capacity(self.found.len());
        for (row, squares) in &self.found {
            let (mut low, mut high) = (0, self.ranked.len() - 1);
            if any_below(simd, squares, &self.ranked[high], true) {
                while low < high {
                    let middle = (low + high) / 2;
                    let within = any_below(simd, squares, &self.ranked[middle], true);
                    (low, high) = if within { (low, middle) } else { (middle + 1, high) };
                }
                ranks.push((low, *row));
            }
        }
        ranks
    }
}

#[inline(always)]
fn single(squares: &[f64; PROBES]) -> Squares {
    let mut single = [0.0; PROBES];
    single.iter_mut().zip(squares).for_each(|(single, &square)| *single = square as f32);
    single
}

#[inline(always)]
fn any_below<S: Simd>(simd: S, left: &Squares, right: &Squares, or_equal: bool) -> bool {
    let mut any = false;
    for (left, right) in left.chunks_exact(S::f32s::LEN).zip(right.chunks_exact(S::f32s::LEN)) {
        let (left, right) = (S::f32s::from_slice(simd, left), S::f32s::from_slice(simd, right));
        any |= if or_equal { left.simd_le(right) } else { left.simd_lt(right) }.any_true();
    }
    any
}
