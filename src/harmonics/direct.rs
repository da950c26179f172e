//! Exact sums at scattered points: the Legendre transform with a ring for each point.
//!
//! The work is proportional to the points times the coefficients. Callers check that the points lie
//! on S², and that there is a value for each.

use num_complex::Complex64;

use super::Coefficients;
use super::legendre::Rings;
use crate::error::Result;
use crate::sphere::{Angle, Points};

/// The points of one transform, whose phases then stay in cache at low degrees.
const BATCH: usize = 512;

/// The polynomial's value at each point.
pub(crate) fn synthesis(coefficients: &Coefficients, points: &Points) -> Result<Vec<f64>> {
    let mut values = vec![0.0; points.len()];
    for indices in from_the_poles(points).chunks(BATCH) {
        let Batch { rings, turns, slots } = Batch::new(coefficients.degree(), points, indices);
        let phases = rings.synthesis(coefficients.as_slice())?;
        let mut sums = vec![Complex64::ZERO; indices.len()];
        for row in phases.chunks_exact(2 * indices.len()).rev() {
            for ((sum, turn), &slot) in sums.iter_mut().zip(&turns).zip(&slots) {
                *sum = *sum * turn + row[slot];
            }
        }
        indices.iter().zip(sums).for_each(|(&i, sum)| values[i] = sum.re);
    }
    Ok(values)
}

/// `Σᵢ valuesᵢ Y(l, m; pointᵢ)` up to `degree`.
pub(crate) fn adjoint(values: &[f64], points: &Points, degree: usize) -> Result<Coefficients> {
    let mut total = Coefficients::zeros(degree)?;
    for indices in from_the_poles(points).chunks(BATCH) {
        let Batch { rings, turns, slots } = Batch::new(degree, points, indices);
        let mut phases = rings.zero_phases()?;
        let mut terms: Vec<Complex64> = indices.iter().map(|&i| values[i].into()).collect();
        for row in phases.chunks_exact_mut(2 * indices.len()) {
            for ((term, turn), &slot) in terms.iter_mut().zip(&turns).zip(&slots) {
                row[slot] = *term;
                *term *= turn.conj();
            }
        }
        let part = rings.adjoint(&phases)?;
        total.as_mut_slice().iter_mut().zip(part.as_slice()).for_each(|(sum, c)| *sum += c);
    }
    Ok(total)
}

/// The indices of the points, by their distance from the nearer pole.
fn from_the_poles(points: &Points) -> Vec<usize> {
    let heights = (0..points.len()).map(|i| (!points.row(i)[2].abs().to_bits(), i));
    let mut keyed: Vec<_> = heights.collect();
    keyed.sort_unstable();
    keyed.into_iter().map(|(_, i)| i).collect()
}

struct Batch {
    rings: Rings,
    /// `exp(iφ)` at each point.
    turns: Vec<Complex64>,
    /// Each point's place among the phases of an order.
    slots: Vec<usize>,
}

impl Batch {
    fn new(degree: usize, points: &Points, indices: &[usize]) -> Self {
        let places = indices.iter().map(|&i| locate(points.row(i)));
        let (northern, turns): (Vec<_>, _) = places.unzip();
        let slot = |(j, &i): (usize, &usize)| 2 * j + usize::from(points.row(i)[2] < 0.0);
        let slots = indices.iter().enumerate().map(slot).collect();
        Self { rings: Rings::new(degree, &northern), turns, slots }
    }
}

/// A point's angle from the nearer pole, and its `exp(iφ)`.
fn locate(point: &[f64]) -> (Angle, Complex64) {
    let (across, height) = (Complex64::new(point[0], point[1]), point[2].abs());
    let square = across.norm_sqr();
    let (radius, length) = (square.sqrt(), (square + height * height).sqrt());
    let (sine, cosine) = (radius / length, height / length);
    let half_cosine = (0.5 + 0.5 * cosine).sqrt();
    let turn = if square.is_normal() { across / radius } else { Complex64::ONE };
    (Angle::from_parts(0.5 * sine / half_cosine, half_cosine, cosine), turn)
}
