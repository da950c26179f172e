//! A spatial order, and balls around its runs.

use std::ops::Range;

use super::cut::{Cutter, Run};
use crate::error::Result;
use crate::linalg::scattered;
use crate::memory::Purpose;
use crate::parallel;
use crate::sphere::Points;

/// The smallest cells hold `2^LEAF` points.
pub(crate) const LEAF: usize = 4;

/// The numbers that stay in one thread's cache.
const CACHE: usize = 1 << 15;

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
        let top = (n.next_power_of_two().ilog2() as usize).max(LEAF);
        let level = |height: usize| PURPOSE.zeros(n.div_ceil(1 << height), dim + 1);
        let mut balls = (LEAF..=top).map(level).collect::<Result<Vec<_>>>()?;
        let mut order: Vec<usize> = (0..n).collect();
        let points = Points::filled(points.sphere(), n, |values| {
            values.copy_from_slice(points.as_slice());
            // A cell that fits the cache is cut down to its leaves at once.
            let cached = ((CACHE / (dim + 2)).max(1).ilog2() as usize).min(top - 1).max(LEAF);
            for height in (cached..=top).rev() {
                let (size, lowest) = (1 << height, if height == cached { LEAF } else { height });
                let mut levels: Vec<_> = (lowest..=height)
                    .zip(&mut balls[lowest - LEAF..])
                    .map(|(own, balls)| (own, balls.chunks_mut((dim + 1) << (height - own))))
                    .collect();
                let nanoseconds = (n * levels.len() * (2 + dim)) as f64;
                let runs = values.chunks_mut(size * dim).zip(order.chunks_mut(size));
                let tasks = runs.map(|(values, rows)| {
                    let levels = levels.iter_mut().rev();
                    let balls = levels.filter_map(|(own, balls)| Some((*own, balls.next()?)));
                    (Run { values, rows }, balls.collect::<Vec<_>>())
                });
                parallel::for_each(
                    tasks,
                    nanoseconds,
                    Cutter::default,
                    |cutter, (mut run, balls)| {
                        for (height, balls) in balls {
                            cutter.level(&mut run, 1 << height, height > LEAF, balls);
                        }
                    },
                );
            }
            Ok(())
        })?;
        Ok(Self { order, points, balls })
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
    #[inline]
    pub fn cell(&self, height: usize, index: usize) -> Range<usize> {
        index << height..self.order.len().min((index + 1) << height)
    }

    /// A unit vector, and a distance from it within which the whole cell lies.
    #[inline]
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

#[inline(always)]
pub(super) fn add(sum: &mut [f64], weight: f64, x: &[f64]) {
    sum.iter_mut().zip(x).for_each(|(sum, x)| *sum += weight * x);
}

#[inline(always)]
pub(super) fn square(x: &[f64], z: &[f64]) -> f64 {
    sum_over(x, z, |x, z| (x - z) * (x - z))
}

/// `Σ term(xₖ, zₖ)`, with no overhead for three coordinates and in lanes for hundreds.
#[inline(always)]
pub(super) fn sum_over(x: &[f64], z: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    if let (&[a, b, c], &[u, v, w]) = (x, z) {
        return term(a, u) + term(b, v) + term(c, w);
    }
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
