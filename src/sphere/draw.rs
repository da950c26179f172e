//! Turns a key into random points, block by block.

use fearless_simd::{Level, dispatch};
use ndarray::{Array1, Array2};
use rand::rngs::Xoshiro256PlusPlus;

use super::colatitude::Colatitude;
use super::noise::Key;
use super::rows::{Lengths, for_each_block, scale_block, sum_of_products};
use super::{Points, Sphere};
use crate::error::{Error, Result, same_length};

/// A distribution on a sphere.
#[derive(Clone, Copy)]
pub(super) enum Law<'a> {
    Uniform(Sphere),
    Around(&'a Around),
}

impl Law<'_> {
    fn sphere(self) -> Sphere {
        match self {
            Self::Uniform(sphere) => sphere,
            Self::Around(around) => around.axis.sphere(),
        }
    }

    /// `n` points. Each block has generators of its own, so the thread that fills it is immaterial.
    pub fn points(self, n: usize, key: Key) -> Result<Points> {
        let d = self.sphere().ambient_dim();
        let nanoseconds = match self {
            Self::Uniform(_) => 1.0,
            Self::Around(_) => 1.5 + 30.0 / d as f64,
        };
        Points::filled(self.sphere(), n, |values| {
            for_each_block(values, d, nanoseconds, |first, block| self.fill(key, first, block));
            Ok(())
        })
    }

    pub fn point(self, key: Key) -> Array1<f64> {
        let mut point = vec![0.0; self.sphere().ambient_dim()];
        self.fill(key, 0, &mut point);
        point.into()
    }

    fn fill(self, key: Key, first_row: usize, block: &mut [f64]) {
        let d = self.sphere().ambient_dim();
        let (mut noise, mut rng) = key.streams(first_row);
        let Self::Around(around) = self else { return noise.directions(block, d) };
        let mut tangents = vec![0.0; block.len() / d * (d - 1)];
        noise.directions(&mut tangents, d - 1);
        dispatch!(Level::new(), _simd => match d {
            3 => around.place(block, &tangents, 3, &mut rng),
            _ => around.place(block, &tangents, d, &mut rng),
        });
        // The reflection's rounding can leave a row just outside what `Points` promises.
        scale_block(block, d, Lengths::Any);
    }
}

/// A distribution that rotations about one axis leave unchanged.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Around {
    axis: Points,
    colatitude: Colatitude,
}

impl Around {
    /// `direction` is one row or one column, of any length but 0.
    pub fn new(direction: Array2<f64>, law: impl FnOnce(Sphere) -> Colatitude) -> Result<Self> {
        let row = if direction.ncols() == 1 { direction.reversed_axes() } else { direction };
        same_length("direction", 1, row.nrows())?;
        // A direction is a parameter, so its errors name no row of data.
        let refusal = |name, value, range| Error::OutOfRange { name, value, range };
        let axis = Points::normalized(&row).map_err(|error| match error {
            Error::ZeroRow { .. } => refusal("the length of the direction", 0.0, "(0, ∞)"),
            Error::NotFinite { value, .. } => {
                refusal("a coordinate of the direction", value, "(-∞, ∞)")
            }
            other => other,
        })?;
        Ok(Self { colatitude: law(axis.sphere()), axis })
    }

    /// Writes `cos θ · axis + sin θ · H (0, tangent)` to each row, where the Householder reflection
    /// `H` exchanges the axis with the farther of `±(1, 0, …, 0)`.
    #[inline(always)]
    fn place(&self, rows: &mut [f64], tangents: &[f64], d: usize, rng: &mut Xoshiro256PlusPlus) {
        let axis = &self.axis.as_slice()[..d];
        let (head, tail) = (axis[0], &axis[1..]);
        let bend = 1.0 / (1.0 + head.abs());
        for (row, tangent) in rows.chunks_exact_mut(d).zip(tangents.chunks_exact(d - 1)) {
            let (sine, cosine) = self.colatitude.draw(rng);
            let overlap = sine * sum_of_products(tail, tangent, |a, t| a * t);
            let along = cosine - overlap * bend;
            row[0] = cosine * head - overlap * head.signum();
            for ((x, &a), &t) in row[1..].iter_mut().zip(tail).zip(tangent) {
                *x = along * a + sine * t;
            }
        }
    }
}
