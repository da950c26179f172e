//! A Chebyshev grid that stands in for the points of a crowded cell.
//!
//! Seen from far enough, the remainder is a smooth function of the place within a cell, so it can
//! be interpolated from a fixed number of *proxies*, however many points the cell holds.

use std::array::from_fn;
use std::f64::consts::PI;
use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::orders::{ORDER, Orders};

pub(super) type Vector = [f64; 3];

/// A grid serves from this many times its half length away. Nearer would take more proxies, and
/// farther more cells.
const CLEARANCE: f64 = 2.0;

/// A rectangle in the plane that touches the sphere at `origin`, seen from above.
pub(super) struct Grid {
    origin: Vector,
    sides: [Side; 2],
    /// The places of the proxies among the points.
    pub places: Range<usize>,
    /// A centre and a radius that hold the rectangle.
    pub ball: (Vector, f64),
}

#[derive(Clone, Copy)]
struct Side {
    axis: Vector,
    middle: f64,
    half: f64,
    order: usize,
}

impl Grid {
    /// A grid on which each cap's remainder keeps its accuracy, if that saves work.
    pub fn new(points: &[Vector], orders: &Orders<'_>) -> Option<Self> {
        let origin = points[0];
        let mut sides = principal_axes(points).map(|axis| {
            let along = points.iter().map(|&x| dot(less(x, origin), axis));
            let (low, high) = along.fold((0.0, 0.0), |(low, high), u| (u.min(low), u.max(high)));
            Side { axis, middle: low.midpoint(high), half: 0.5 * (high - low), order: 1 }
        });
        let clearance = CLEARANCE * sides[0].half.max(sides[1].half);
        for side in &mut sides {
            side.order = orders.of(side.half, clearance)?;
        }
        let places = 0..sides[0].order * sides[1].order;
        let mut grid = Self { origin, sides, places, ball: (origin, 0.0) };
        grid.ball = (grid.point([0.0; 2]), 1.03 * sides[0].half.hypot(sides[1].half));
        (5 * grid.places.len() <= 4 * points.len()).then_some(grid)
    }

    /// The proxies, row by row.
    pub fn proxies(&self) -> impl Iterator<Item = Vector> {
        let [(rows, _), (columns, _)] = self.sides.map(Side::nodes);
        let width = self.sides[1].order;
        (0..self.places.len()).map(move |at| self.point([rows[at / width], columns[at % width]]))
    }

    /// Whether the grid serves for everything within a ball.
    pub fn clears(&self, centre: Vector, radius: f64) -> bool {
        let offset = less(centre, self.origin);
        let [u, w] = self
            .sides
            .map(|side| ((dot(offset, side.axis) - side.middle).abs() - side.half).max(0.0));
        let clearance = CLEARANCE * self.sides[0].half.max(self.sides[1].half);
        ((u * u + w * w).sqrt() - radius).max(0.0) >= clearance
    }

    /// Gives the proxies the weights that act as those of the points do.
    pub fn gather(&self, points: &[Vector], weights: &[f64], proxies: &mut [f64]) {
        let (nodes, mut sums) = (self.sides.map(Side::nodes), [[0.0; ORDER]; ORDER]);
        dispatch!(Level::new(), _simd => {
            for (&x, weight) in points.iter().zip(weights) {
                let [down, across] = self.cardinals(&nodes, x);
                for (line, share) in sums[..self.sides[0].order].iter_mut().zip(down) {
                    (0..ORDER).for_each(|j| line[j] += weight * share * across[j]);
                }
            }
        });
        for (out, line) in proxies.chunks_mut(self.sides[1].order).zip(&sums) {
            out.copy_from_slice(&line[..out.len()]);
        }
    }

    /// Adds to each point's sum the value that the proxies' sums interpolate.
    pub fn scatter(&self, points: &[Vector], proxies: &[f64], sums: &mut [f64]) {
        let (nodes, mut values) = (self.sides.map(Side::nodes), [[0.0; ORDER]; ORDER]);
        for (line, given) in values.iter_mut().zip(proxies.chunks(self.sides[1].order)) {
            line[..given.len()].copy_from_slice(given);
        }
        dispatch!(Level::new(), _simd => {
            for (&x, sum) in points.iter().zip(sums) {
                let ([down, across], mut parts) = (self.cardinals(&nodes, x), [0.0; ORDER]);
                for (line, share) in values[..self.sides[0].order].iter().zip(down) {
                    (0..ORDER).for_each(|j| parts[j] += share * line[j]);
                }
                *sum += total(from_fn(|j| parts[j] * across[j]));
            }
        });
    }

    /// The Lagrange polynomials of each side at `x`, by the barycentric formula.
    #[inline(always)]
    fn cardinals(&self, nodes: &[([f64; ORDER], [f64; ORDER]); 2], x: Vector) -> [[f64; ORDER]; 2] {
        let mut both = [[0.0; ORDER]; 2];
        for ((shares, side), (nodes, weights)) in both.iter_mut().zip(&self.sides).zip(nodes) {
            let u = (dot(less(x, self.origin), side.axis) - side.middle) / side.half.max(1e-300);
            // The nudge shows only on a node, which then takes the whole weight.
            (0..ORDER).for_each(|j| shares[j] = weights[j] / (u - nodes[j] + 1e-200));
            let scale = total(*shares).recip();
            shares.iter_mut().for_each(|share| *share *= scale);
        }
        both
    }

    /// The point of the sphere at these shares of the half sides.
    fn point(&self, shares: [f64; 2]) -> Vector {
        let [u, w] = from_fn(|i| self.sides[i].middle + shares[i] * self.sides[i].half);
        let drop = (u * u + w * w) / (1.0 + (1.0 - u * u - w * w).sqrt());
        let [first, second] = self.sides.map(|side| side.axis);
        from_fn(|k| self.origin[k] + (u * first[k] + w * second[k] - drop * self.origin[k]))
    }
}

impl Side {
    /// The zeros of `T_order` and their barycentric weights, then nodes of no weight.
    fn nodes(self) -> ([f64; ORDER], [f64; ORDER]) {
        let (mut nodes, mut weights) = ([2.0; ORDER], [0.0; ORDER]);
        for j in 0..self.order {
            let (sine, cosine) = (PI * (j as f64 + 0.5) / self.order as f64).sin_cos();
            (nodes[j], weights[j]) = (cosine, if j % 2 == 0 { sine } else { -sine });
        }
        (nodes, weights)
    }
}

/// Two tangents at the first point, along and across the others.
fn principal_axes(points: &[Vector]) -> [Vector; 2] {
    let origin = points[0];
    let first =
        cross(origin, if origin[0].abs() < 0.7 { [1.0, 0.0, 0.0] } else { [0.0, 1.0, 0.0] });
    let first = first.map(|x| x / dot(first, first).sqrt());
    let second = cross(origin, first);
    let sample = points.iter().step_by(points.len().div_ceil(64));
    let (count, mut moments) = (sample.len() as f64, [0.0; 4]);
    for &x in sample {
        let [u, w] = [first, second].map(|axis| dot(less(x, origin), axis));
        moments.iter_mut().zip([u, w, u * u - w * w, u * w]).for_each(|(sum, x)| *sum += x / count);
    }
    let [u, w, difference, product] = moments;
    let turn = 0.5 * (2.0 * (product - u * w)).atan2(difference - u * u + w * w);
    let (sine, cosine) = turn.sin_cos();
    [[cosine, sine], [-sine, cosine]].map(|[a, b]| from_fn(|k| a * first[k] + b * second[k]))
}

#[inline(always)]
fn total(terms: [f64; ORDER]) -> f64 {
    let mut sums = [0.0; 4];
    terms.as_chunks::<4>().0.iter().for_each(|four| (0..4).for_each(|j| sums[j] += four[j]));
    sums.iter().sum()
}

#[inline(always)]
pub(super) fn less(x: Vector, z: Vector) -> Vector {
    [x[0] - z[0], x[1] - z[1], x[2] - z[2]]
}

#[inline(always)]
pub(super) fn dot(x: Vector, z: Vector) -> f64 {
    x[0] * z[0] + x[1] * z[1] + x[2] * z[2]
}

fn cross(x: Vector, z: Vector) -> Vector {
    from_fn(|k| x[(k + 1) % 3] * z[(k + 2) % 3] - x[(k + 2) % 3] * z[(k + 1) % 3])
}
