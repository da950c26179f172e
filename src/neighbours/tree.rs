//! A spatial order, and balls around its runs.

use std::ops::Range;

use crate::error::Result;
use crate::linalg::scattered;
use crate::memory::Purpose;
use crate::parallel;
use crate::sphere::Points;

/// The smallest cells hold `2^LEAF` points.
pub(super) const LEAF: usize = 4;

/// The points of a cell that choose its centre and its cut.
const SAMPLE: usize = 24;

const PURPOSE: Purpose = Purpose { what: "the tree of neighbours", remedy: "use fewer points" };

/// Points in an order in which every aligned run of `2^height` *places* is a compact *cell*.
///
/// Cells are cut across their principal axis, so they follow the data and not the coordinates.
pub(crate) struct Tree {
    order: Vec<usize>,
    points: Points,
    /// For each height from [`LEAF`] up, each cell's centre (a unit vector) and then its radius.
    balls: Vec<Vec<f64>>,
}

impl Tree {
    pub fn new(points: &Points) -> Result<Self> {
        let (n, dim) = (points.len(), points.sphere().ambient_dim());
        let mut keyed: Vec<(f64, usize)> = (0..n).map(|row| (0.0, row)).collect();
        let top = (n.next_power_of_two().ilog2() as usize).max(LEAF);
        let mut balls = Vec::new();
        for height in (LEAF..=top).rev() {
            let size = 1 << height;
            let mut level = PURPOSE.zeros(n.div_ceil(size), dim + 1)?;
            let together = (256 / size).max(1);
            let tasks =
                keyed.chunks_mut(together * size).zip(level.chunks_mut(together * (dim + 1)));
            let nanoseconds = n as f64 * (15.0 + dim as f64);
            let scratch = || vec![0.0; 2 * dim];
            parallel::for_each(tasks, nanoseconds, scratch, |axes, (cells, balls)| {
                for (cell, ball) in cells.chunks_mut(size).zip(balls.chunks_mut(dim + 1)) {
                    measure(points, cell, ball, axes);
                    if height > LEAF && cell.len() > size / 2 {
                        cell.select_nth_unstable_by(size / 2, |a, b| a.0.total_cmp(&b.0));
                    }
                }
            });
            balls.push(level);
        }
        balls.reverse();
        let order: Vec<usize> = keyed.iter().map(|pair| pair.1).collect();
        Ok(Self { points: points.select(&order)?, order, balls })
    }

    /// The row of the given points that stands at each place.
    pub fn order(&self) -> &[usize] {
        &self.order
    }

    /// The points, place by place.
    pub fn points(&self) -> &Points {
        &self.points
    }

    /// The height of the cell that holds every point.
    pub fn height(&self) -> usize {
        LEAF + self.balls.len() - 1
    }

    /// The places in a cell: none if it lies past the end.
    pub fn cell(&self, height: usize, index: usize) -> Range<usize> {
        index << height..self.order.len().min((index + 1) << height)
    }

    /// A unit vector, and a distance from it within which the whole cell lies.
    pub fn ball(&self, height: usize, index: usize) -> (&[f64], f64) {
        let dim = self.points.sphere().ambient_dim();
        let ball = &self.balls[height - LEAF][index * (dim + 1)..][..=dim];
        (&ball[..dim], ball[dim])
    }
}

/// Each point or its antipode, whichever lies on the side of the points' mean. In a tree of these,
/// cells are compact up to sign.
pub(crate) fn folded(points: &Points) -> Result<Points> {
    let dim = points.sphere().ambient_dim();
    // The oblique start decides for sets that are symmetric.
    let mut pole: Vec<f64> = (0..dim).map(|k| scattered(k) / dim as f64).collect();
    points.as_slice().chunks_exact(dim).for_each(|x| add(&mut pole, 1.0, x));
    Points::filled(points.sphere(), points.len(), |values| {
        for (out, x) in values.chunks_exact_mut(dim).zip(points.as_slice().chunks_exact(dim)) {
            add(out, sum_over(x, &pole, |x, u| x * u).signum(), x);
        }
        Ok(())
    })
}

/// Writes a cell's ball, and keys its points by their position along its principal axis.
fn measure(points: &Points, cell: &mut [(f64, usize)], ball: &mut [f64], axes: &mut [f64]) {
    let dim = ball.len() - 1;
    let (centre, radius) = ball.split_at_mut(dim);
    let (mut axis, mut next) = axes.split_at_mut(dim);
    let sample = cell.iter().step_by(cell.len().div_ceil(SAMPLE)).map(|pair| points.row(pair.1));
    let share = 1.0 / sample.len() as f64;
    sample.clone().for_each(|x| add(centre, share, x));

    // Two steps of the power method, from the farthest point.
    let first = points.row(cell[0].1);
    let distances = sample.clone().map(|x| (square(x, centre), x));
    axis.copy_from_slice(distances.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(first, |far| far.1));
    add(axis, -1.0, centre);
    for _ in 0..2 {
        next.fill(0.0);
        let level = sum_over(centre, axis, |c, u| c * u);
        for x in sample.clone() {
            let along = sum_over(x, axis, |x, u| x * u) - level;
            next.iter_mut().zip(x).zip(&*centre).for_each(|((u, x), c)| *u += along * (x - c));
        }
        std::mem::swap(&mut axis, &mut next);
    }

    match sum_over(centre, centre, |c, _| c * c).sqrt() {
        length if length > 1e-3 => centre.iter_mut().for_each(|c| *c /= length),
        _ => centre.copy_from_slice(first),
    }
    let mut farthest = 0.0_f64;
    for (key, row) in cell {
        let x = points.row(*row);
        *key = sum_over(x, axis, |x, u| x * u);
        farthest = farthest.max(square(x, centre));
    }
    radius[0] = farthest.sqrt();
}

#[inline(always)]
fn add(sum: &mut [f64], weight: f64, x: &[f64]) {
    sum.iter_mut().zip(x).for_each(|(sum, x)| *sum += weight * x);
}

#[inline(always)]
pub(super) fn square(x: &[f64], z: &[f64]) -> f64 {
    sum_over(x, z, |x, z| (x - z) * (x - z))
}

/// `Σ term(xₖ, zₖ)`, with no overhead for three coordinates and in lanes for hundreds.
#[inline(always)]
fn sum_over(x: &[f64], z: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let ((x_parts, x_rest), (z_parts, z_rest)) = (x.as_chunks::<8>(), z.as_chunks::<8>());
    let rest = x_rest.iter().zip(z_rest).map(|(&x, &z)| term(x, z)).sum();
    if x_parts.is_empty() {
        return rest;
    }
    let mut sums = [0.0; 8];
    for (x, z) in x_parts.iter().zip(z_parts) {
        (0..8).for_each(|lane| sums[lane] += term(x[lane], z[lane]));
    }
    sums.iter().sum::<f64>() + rest
}
