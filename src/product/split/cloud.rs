//! A point set in spatial order, with grids on its crowded cells.

use std::ops::Range;

use super::grid::{Grid, Vector, dot, less};
use super::orders::Orders;
use crate::neighbours::{LEAF, Tree};
use crate::parallel;

/// The least height of a cell with a grid: a track takes a few dozen proxies.
const GRIDDED: usize = 6;

/// The radius of the largest cell with a grid, which is then nearly flat.
const FLAT: f64 = 0.1;

/// The time that a grid takes for each of its points.
const POINT_NANOSECONDS: f64 = 80.0;

/// A cell of a [`Tree`].
#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub height: usize,
    pub index: usize,
}

impl Cell {
    pub fn root(tree: &Tree) -> Self {
        Self { height: tree.height(), index: 0 }
    }

    pub fn is_leaf(self) -> bool {
        self.height == LEAF
    }

    pub fn places(self, tree: &Tree) -> Range<usize> {
        tree.cell(self.height, self.index)
    }

    pub fn ball(self, tree: &Tree) -> (Vector, f64) {
        let (centre, radius) = tree.ball(self.height, self.index);
        ([centre[0], centre[1], centre[2]], radius)
    }

    /// The halves that hold points.
    pub fn halves(self, tree: &Tree) -> impl DoubleEndedIterator<Item = Self> {
        let half = move |side| Self { height: self.height - 1, index: 2 * self.index + side };
        (0..2).map(half).filter(|half| !half.places(tree).is_empty())
    }

    /// Roughly how many of the cell's points lie within `reach` of `x`.
    pub fn count_near(self, tree: &Tree, x: Vector, reach: f64) -> f64 {
        let (centre, radius) = self.ball(tree);
        let depth = reach - distance(x, centre);
        if depth.abs() >= radius || self.is_leaf() || radius < 0.5 * reach {
            let share = (0.5 + 0.5 * depth / radius.max(1e-300)).clamp(0.0, 1.0);
            return share * self.places(tree).len() as f64;
        }
        self.halves(tree).map(|half| half.count_near(tree, x, reach)).sum()
    }
}

pub(super) fn distance(x: Vector, z: Vector) -> f64 {
    dot(less(x, z), less(x, z)).sqrt()
}

/// The places of a cloud are those of its tree, and then the proxies.
pub(super) struct Cloud {
    pub tree: Tree,
    proxies: Vec<Vector>,
    /// For each height from [`GRIDDED`] up, each cell's grid.
    grids: Vec<Vec<Option<Box<Grid>>>>,
}

impl Cloud {
    pub fn new(tree: Tree, orders: &Orders<'_>) -> Self {
        let points = tree.points().as_slice().as_chunks().0;
        // Nothing in the cap is clear of a larger cell.
        let widest = FLAT.min(orders.reach() / 3.0);
        let (mut grids, mut proxies) = (Vec::new(), Vec::new());
        for height in GRIDDED..=tree.height() {
            let mut level: Vec<_> = points.chunks(1 << height).map(|_| None).collect();
            let small = |index: usize| tree.ball(height, index).1 <= widest;
            let nanoseconds = 2e4 * (0..level.len()).filter(|&index| small(index)).count() as f64;
            let tasks = level.iter_mut().enumerate().filter(|pair| small(pair.0));
            let build = |(): &mut (), (index, grid): (usize, &mut Option<Box<Grid>>)| {
                *grid = Grid::new(&points[tree.cell(height, index)], orders).map(Box::new);
            };
            parallel::for_each(tasks, nanoseconds, || (), build);
            for grid in level.iter_mut().flatten() {
                let first = points.len() + proxies.len();
                proxies.extend(grid.proxies());
                grid.places = first..points.len() + proxies.len();
            }
            grids.push(level);
        }
        Self { tree, proxies, grids }
    }

    /// The number of places.
    pub fn len(&self) -> usize {
        self.tree.order().len() + self.proxies.len()
    }

    /// A run of points, or one of proxies.
    #[inline(always)]
    pub fn run(&self, places: Range<usize>) -> &[Vector] {
        let points = self.tree.points().as_slice().as_chunks().0;
        match places.start.checked_sub(points.len()) {
            Some(first) => &self.proxies[first..][..places.len()],
            None => &points[places],
        }
    }

    pub fn grid(&self, cell: Cell) -> Option<&Grid> {
        self.grids.get(cell.height.checked_sub(GRIDDED)?)?[cell.index].as_deref()
    }

    /// Roughly the time of [`gather`](Self::gather) or [`scatter`](Self::scatter).
    pub fn nanoseconds(&self) -> f64 {
        POINT_NANOSECONDS * self.gridded().map(|pair| pair.0.len()).sum::<usize>() as f64
    }

    /// Sets the proxies' entries of `weights` from those of the points.
    pub fn gather(&self, weights: &mut [f64]) {
        let (own, mut rest) = weights.split_at_mut(self.tree.order().len());
        let tasks = self.gridded().map(|(places, grid)| {
            (places, grid, rest.split_off_mut(..grid.places.len()).expect("grids come in order"))
        });
        let work = |(): &mut (), (places, grid, out): (Range<usize>, &Grid, &mut [f64])| {
            grid.gather(self.run(places.clone()), &own[places], out);
        };
        parallel::for_each(tasks, self.nanoseconds(), || (), work);
    }

    /// Adds what the proxies' entries of `sums` stand for to those of the points.
    pub fn scatter(&self, sums: &mut [f64]) {
        let points = self.tree.order().len();
        let (own, proxies) = sums.split_at_mut(points);
        let nanoseconds = self.nanoseconds() / self.grids.len().max(1) as f64;
        for (height, level) in (GRIDDED..).zip(&self.grids) {
            let cells = level.iter().zip(own.chunks_mut(1 << height)).enumerate();
            let tasks =
                cells.filter_map(|(index, (grid, own))| Some((index, grid.as_deref()?, own)));
            let work = |(): &mut (), (index, grid, own): (usize, &Grid, &mut [f64])| {
                let values = &proxies[grid.places.start - points..][..grid.places.len()];
                if values.iter().any(|&value| value != 0.0) {
                    grid.scatter(self.run(self.tree.cell(height, index)), values, own);
                }
            };
            parallel::for_each(tasks, nanoseconds, || (), work);
        }
    }

    /// The places and the grid of each cell that has one, in the order of their proxies.
    fn gridded(&self) -> impl Iterator<Item = (Range<usize>, &Grid)> + Send {
        (GRIDDED..).zip(&self.grids).flat_map(move |(height, level)| {
            let cells = level.iter().enumerate();
            cells.filter_map(move |(at, grid)| Some((self.tree.cell(height, at), grid.as_deref()?)))
        })
    }
}
