//! Cholesky factorisation and substitution in vector registers, for matrices that fit the cache.
//!
//! A general matrix product spends as long packing such a matrix as multiplying it.

use fearless_simd::{Level, dispatch, prelude::*};

/// The lanes of the widest vector.
const WIDEST: usize = 8;

/// Replaces the lower triangle of the `n` by `n` matrix by its Cholesky factor and leaves the rest
/// alone. Gives `false` at a pivot that is not positive.
pub(super) fn factor(level: Level, matrix: &mut [f64], n: usize) -> bool {
    dispatch!(level, simd => factor_by_panels(simd, matrix, n))
}

/// Solves `L Lᵀ x = b` in place for each `n` numbers of `sides`.
pub(super) fn solve(level: Level, factor: &[f64], n: usize, sides: &mut [f64]) {
    if n > 0 {
        dispatch!(level, simd => substitute(simd, factor, n, sides));
    }
}

/// Adds `(U + Uᵀ) x` to `sums` for each `n` numbers of `vectors`, `U` being the part of `matrix`
/// above the diagonal.
pub(super) fn add_mirrored(
    level: Level,
    matrix: &[f64],
    n: usize,
    vectors: &[f64],
    sums: &mut [f64],
) {
    dispatch!(level, simd => mirrored(simd, matrix, n, vectors, sums));
}

/// Left-looking, in panels as wide as a vector.
#[inline(always)]
fn factor_by_panels<S: Simd>(simd: S, matrix: &mut [f64], n: usize) -> bool {
    let lanes = S::f64s::LEN;
    // The odd columns go first, one by one, so that whole vectors cover every later panel.
    for j in 0..n % lanes {
        let (done, rest) = matrix.split_at_mut(j * n);
        let column = &mut rest[j..n];
        for earlier in done.chunks_exact(n) {
            add_multiple(simd, column, -earlier[j], &earlier[j..]);
        }
        let Some(inverse) = inverse_root(column[0]) else { return false };
        column.iter_mut().for_each(|entry| *entry *= inverse);
    }
    for j in (n % lanes..n).step_by(lanes) {
        let (done, rest) = matrix.split_at_mut(j * n);
        let mut panel = Panel { done, columns: &mut rest[..lanes * n], n, first: j };
        let Some(corner) = panel.factor_corner(simd) else { return false };
        let mut row = j + lanes;
        while row + 3 * lanes <= n {
            panel.finish::<S, 3>(simd, row, &corner);
            row += 3 * lanes;
        }
        match (n - row) / lanes {
            2 => panel.finish::<S, 2>(simd, row, &corner),
            1 => panel.finish::<S, 1>(simd, row, &corner),
            _ => {}
        }
    }
    true
}

#[inline(always)]
fn inverse_root(pivot: f64) -> Option<f64> {
    (pivot > 0.0).then(|| pivot.sqrt().recip())
}

/// A panel's diagonal block of the factor, negated, by columns, with the inverses of the
/// factor's diagonal on the diagonal.
type Corner = [[f64; WIDEST]; WIDEST];

/// The columns being factored, from column `first` on, and the finished ones to their left.
struct Panel<'a> {
    done: &'a [f64],
    columns: &'a mut [f64],
    n: usize,
    first: usize,
}

#[allow(clippy::needless_range_loop, reason = "counted loops unroll, so tiles stay in registers")]
impl Panel<'_> {
    /// `TALL` vectors of each column from `row` down, less what the finished columns explain.
    #[inline(always)]
    fn tile<S: Simd, const TALL: usize>(&self, simd: S, row: usize) -> [[S::f64s; TALL]; WIDEST] {
        let lanes = S::f64s::LEN;
        let zero = S::f64s::splat(simd, 0.0);
        let mut sums = [[zero; TALL]; WIDEST];
        for earlier in self.done.chunks_exact(self.n) {
            let (down, across) = (&earlier[row..][..TALL * lanes], &earlier[self.first..][..lanes]);
            let mut vectors = [zero; TALL];
            for r in 0..TALL {
                vectors[r] = load(simd, down, r * lanes);
            }
            for c in 0..lanes {
                let weight = S::f64s::splat(simd, across[c]);
                for r in 0..TALL {
                    sums[c][r] = vectors[r].mul_add(weight, sums[c][r]);
                }
            }
        }
        // A second array, because one that callers index would keep the sums in memory.
        let mut tile = [[zero; TALL]; WIDEST];
        for c in 0..lanes {
            let column = &self.columns[c * self.n + row..][..TALL * lanes];
            for r in 0..TALL {
                tile[c][r] = load(simd, column, r * lanes) - sums[c][r];
            }
        }
        tile
    }

    #[inline(always)]
    fn factor_corner<S: Simd>(&mut self, simd: S) -> Option<Corner> {
        let lanes = S::f64s::LEN;
        let mut tile = self.tile::<S, 1>(simd, self.first);
        let mut corner = [[0.0; WIDEST]; WIDEST];
        for c in 0..lanes {
            let inverse = inverse_root(tile[c][0].as_slice()[c])?;
            let column = tile[c][0] * S::f64s::splat(simd, inverse);
            (-column).store_slice(&mut corner[c][..lanes]);
            for later in 0..lanes {
                if later >= c {
                    self.columns[c * self.n + self.first + later] = -corner[c][later];
                    let weight = S::f64s::splat(simd, corner[c][later]);
                    tile[later][0] = column.mul_add(weight, tile[later][0]);
                }
            }
            corner[c][c] = inverse;
        }
        Some(corner)
    }

    /// Writes `TALL` vectors of each of the factor's columns from `row` down.
    #[inline(always)]
    fn finish<S: Simd, const TALL: usize>(&mut self, simd: S, row: usize, corner: &Corner) {
        let lanes = S::f64s::LEN;
        let mut tile = self.tile::<S, TALL>(simd, row);
        for c in 0..lanes {
            let column = &mut self.columns[c * self.n + row..][..TALL * lanes];
            let mut vectors = tile[c];
            for earlier in 0..c {
                let weight = S::f64s::splat(simd, corner[earlier][c]);
                for r in 0..TALL {
                    vectors[r] = tile[earlier][r].mul_add(weight, vectors[r]);
                }
            }
            for r in 0..TALL {
                tile[c][r] = vectors[r] * S::f64s::splat(simd, corner[c][c]);
                tile[c][r].store_slice(&mut column[r * lanes..][..lanes]);
            }
        }
    }
}

#[inline(always)]
fn substitute<S: Simd>(simd: S, factor: &[f64], n: usize, sides: &mut [f64]) {
    for (j, column) in factor.chunks_exact(n).enumerate() {
        let inverse = column[j].recip();
        for side in sides.chunks_exact_mut(n) {
            let (known, rest) = side.split_at_mut(j + 1);
            known[j] *= inverse;
            add_multiple(simd, rest, -known[j], &column[j + 1..]);
        }
    }
    for (j, column) in factor.chunks_exact(n).enumerate().rev() {
        let inverse = column[j].recip();
        for side in sides.chunks_exact_mut(n) {
            side[j] = (side[j] - dot(simd, &column[j + 1..], &side[j + 1..])) * inverse;
        }
    }
}

#[inline(always)]
fn mirrored<S: Simd>(simd: S, matrix: &[f64], n: usize, vectors: &[f64], sums: &mut [f64]) {
    // These columns grow at their ends, so here the vectors are counted from the start.
    for (j, column) in matrix.chunks_exact(n).enumerate() {
        for (vector, sum) in vectors.chunks_exact(n).zip(sums.chunks_exact_mut(n)) {
            let (whole, above) = (j - j % S::f64s::LEN, &column[..j]);
            add_multiple(simd, &mut sum[..whole], vector[j], &above[..whole]);
            add_multiple(simd, &mut sum[whole..j], vector[j], &above[whole..]);
            sum[j] += dot(simd, above, &vector[..j]);
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, values: &[f64], start: usize) -> S::f64s {
    S::f64s::from_slice(simd, &values[start..][..S::f64s::LEN])
}

/// `sum += weight · values`. Vectors are counted from the end, so that calls on ever shorter
/// tails load exactly what the last call stored.
#[inline(always)]
pub(super) fn add_multiple<S: Simd>(simd: S, sum: &mut [f64], weight: f64, values: &[f64]) {
    let lanes = S::f64s::LEN;
    let (head, tail) = sum.split_at_mut(sum.len() % lanes);
    head.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
    let weight = S::f64s::splat(simd, weight);
    for (sum, values) in tail.chunks_exact_mut(lanes).zip(values[head.len()..].chunks_exact(lanes))
    {
        load(simd, values, 0).mul_add(weight, load(simd, sum, 0)).store_slice(sum);
    }
}

/// The inner product, summed from the end: in back substitution the front is the last to be known.
#[inline(always)]
pub(super) fn dot<S: Simd>(simd: S, left: &[f64], right: &[f64]) -> f64 {
    let lanes = S::f64s::LEN;
    let mut sum = S::f64s::splat(simd, 0.0);
    for (left, right) in left.rchunks_exact(lanes).zip(right.rchunks_exact(lanes)) {
        sum = load(simd, left, 0).mul_add(load(simd, right, 0), sum);
    }
    let head = left[..left.len() % lanes].iter().zip(right).rev();
    head.fold(sum.reduce_sum(), |sum, (left, right)| sum + left * right)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linalg::scattered;

    fn levels() -> Vec<Level> {
        #[cfg(target_arch = "x86_64")]
        let between = Level::new().as_avx2().map(Level::Avx2);
        #[cfg(not(target_arch = "x86_64"))]
        let between = None;
        [Level::baseline(), Level::new()].into_iter().chain(between).collect()
    }

    #[test]
    fn every_level_solves_every_shape_of_tile() {
        for (level, n) in levels().into_iter().flat_map(|level| (1..50).map(move |n| (level, n))) {
            let entry = |i: usize, j: usize| if i == j { 50.0 } else { scattered(i * j + i + j) };
            let mut matrix: Vec<f64> = (0..n * n).map(|at| entry(at / n, at % n)).collect();
            let x: Vec<f64> = (0..n).map(scattered).collect();
            let b: Vec<f64> = (0..n).map(|i| (0..n).map(|j| entry(i, j) * x[j]).sum()).collect();
            assert!(factor(level, &mut matrix, n));

            let (mut solved, mut product) =
                (b.clone(), x.iter().map(|x| 50.0 * x).collect::<Vec<_>>());
            solve(level, &matrix, n, &mut solved);
            add_mirrored(level, &matrix, n, &x, &mut product);
            approx::assert_abs_diff_eq!(solved[..], x[..], epsilon = 1e-14);
            approx::assert_abs_diff_eq!(product[..], b[..], epsilon = 1e-13);
            assert!(!factor(level, &mut vec![-1.0; n * n], n));
        }
    }
}
