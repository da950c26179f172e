//! Distances up to sign, `min |x ∓ z|`, from a few points at once.

use fearless_simd::prelude::*;

/// The most points that are searched for together.
pub(crate) const PROBES: usize = 32;

/// The points that share each load of the probes.
pub(super) const BATCH: usize = 4;

/// A squared distance below this is computed again from differences.
const NEAR: f64 = 1e-7;

/// Unit vectors, stored coordinate by coordinate.
pub(super) struct Probes(Vec<[f64; PROBES]>);

impl Probes {
    /// Takes from 1 to [`PROBES`] points, and repeats them to fill the lanes.
    pub fn new(points: &[&[f64]]) -> Self {
        let mut lines = vec![[0.0; PROBES]; points[0].len()];
        for (lane, point) in points.iter().cycle().take(PROBES).enumerate() {
            lines.iter_mut().zip(*point).for_each(|(line, &x)| line[lane] = x);
        }
        Self(lines)
    }

    /// The squared distance from each of some unit vectors to each probe.
    #[inline(always)]
    pub fn squares<S: Simd, const N: usize>(
        &self,
        simd: S,
        points: [&[f64]; N],
    ) -> [[f64; PROBES]; N] {
        let (lanes, two) = (S::f64s::LEN, S::f64s::splat(simd, 2.0));
        let mut squares = [[0.0; PROBES]; N];
        let mut least = two;
        for first in (0..PROBES / (2 * lanes)).map(|pair| 2 * lanes * pair) {
            let mut sums = [[S::f64s::splat(simd, 0.0); 2]; N];
            for (k, line) in self.0.iter().enumerate() {
                let low = S::f64s::from_slice(simd, &line[first..][..lanes]);
                let high = S::f64s::from_slice(simd, &line[first + lanes..][..lanes]);
                for (sums, point) in sums.iter_mut().zip(&points) {
                    let x = S::f64s::splat(simd, point[k]);
                    *sums = [low.mul_add(x, sums[0]), high.mul_add(x, sums[1])];
                }
            }
            for (sums, squares) in sums.iter().zip(&mut squares) {
                for half in 0..2 {
                    let square = two - two * sums[half].abs();
                    least = least.min(square);
                    square.store_slice(&mut squares[first + half * lanes..][..lanes]);
                }
            }
        }
        if least.simd_lt(NEAR).any_true() {
            for (squares, point) in squares.iter_mut().zip(points) {
                self.refine(point, squares);
            }
        }
        squares
    }

    #[inline(always)]
    fn refine(&self, point: &[f64], squares: &mut [f64; PROBES]) {
        let (mut minus, mut plus) = ([0.0; PROBES], [0.0; PROBES]);
        for (line, x) in self.0.iter().zip(point) {
            for lane in 0..PROBES {
                minus[lane] += (line[lane] - x) * (line[lane] - x);
                plus[lane] += (line[lane] + x) * (line[lane] + x);
            }
        }
        for lane in 0..PROBES {
            squares[lane] = minus[lane].min(plus[lane]);
        }
    }
}
