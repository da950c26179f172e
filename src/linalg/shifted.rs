//! The last rows of `(A + s I)⁻¹` and of its solutions, for many shifts `s` of one small matrix.
//!
//! Reflections bring `A` to tridiagonal form once, for the time of about three Cholesky
//! factorisations. Each shift then takes time linear in the order.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use ndarray::{Array2, ArrayView2};

use super::{largest, small};

const WIDTH: usize = 8;

/// An entry of each of eight vectors, or eight entries of one.
type Line = [f64; WIDTH];

/// `A = Q T Qᵀ`, with `Qᵀ` applied to the last unit vectors and to the sides.
pub(crate) struct Shifted {
    /// The diagonal of `T / scale`, and each entry before it.
    band: Vec<[f64; 2]>,
    scale: f64,
    /// The unit vectors and then the sides, in blocks of eight with a line for each entry.
    turned: Vec<Line>,
    /// The same times `L⁻¹`, where `L Lᵀ = T + s I` at the last shift.
    whitened: Vec<Line>,
    rows: usize,
    sides: usize,
}

impl Shifted {
    /// For the last `rows` rows of a symmetric `matrix`, and each row of `sides`.
    pub fn new(matrix: &Array2<f64>, sides: ArrayView2<'_, f64>, rows: usize) -> Self {
        let (n, first) = (matrix.nrows(), rows.next_multiple_of(WIDTH));
        let mut turned = vec![[0.0; WIDTH]; n * (first + sides.nrows()).div_ceil(WIDTH)];
        let units = (0..rows).map(|k| ((k, n - rows + k), &1.0));
        for ((k, i), &value) in
            units.chain(sides.indexed_iter().map(|((k, i), y)| ((first + k, i), y)))
        {
            turned[k / WIDTH * n + i][k % WIDTH] = value;
        }
        let (scale, lines) = (largest(matrix.diag()).max(f64::MIN_POSITIVE), n.div_ceil(WIDTH));
        let mut work = vec![[0.0; WIDTH]; n * lines];
        for (to, from) in work.chunks_mut(lines).zip(matrix.outer_iter()) {
            ndarray::aview_mut1(&mut to.as_flattened_mut()[..n]).scaled_add(scale.recip(), &from);
        }
        let band = dispatch!(Level::new(), simd => reduce(simd, &mut work, n, &mut turned));
        Self { band, scale, whitened: turned.clone(), turned, rows, sides: sides.nrows() }
    }

    /// Moves to `shift`, or gives `None` if the matrix is then not positive definite.
    pub fn at(&mut self, shift: f64) -> Option<&Self> {
        let (mut steps, mut pivot) = (Vec::with_capacity(self.band.len()), 1.0);
        for &[diagonal, before] in &self.band {
            let multiplier = before / pivot;
            pivot = diagonal + shift / self.scale - multiplier * before;
            steps.push((-multiplier, (pivot > 0.0).then(|| (pivot * self.scale).sqrt().recip())?));
        }
        dispatch!(Level::new(), simd => {
            for (out, block) in self.whitened.chunks_mut(steps.len()).zip(self.turned.chunks(steps.len())) {
                let mut last = f64x8::splat(simd, 0.0);
                for ((out, line), &(multiplier, root)) in out.iter_mut().zip(block).zip(&steps) {
                    last = last.mul_add(multiplier, load(simd, line));
                    (last * root).store_slice(out);
                }
            }
        });
        Some(self)
    }

    /// The last entries of the inverse's diagonal.
    pub fn diagonal(&self) -> Vec<f64> {
        self.products(None)
    }

    /// The last entries of each side's solution.
    pub fn solutions(&self) -> Array2<f64> {
        self.table(self.rows.next_multiple_of(WIDTH), self.sides)
    }

    /// [`solutions`](Self::solutions) solved with the corner of the inverse: the last entries of
    /// each side, less what its other entries predict of them.
    pub fn innovations(&self) -> Option<Array2<f64>> {
        let (mut corner, mut solved) = (self.table(0, self.rows), self.solutions());
        small::factor(Level::new(), corner.as_slice_mut()?, self.rows).then_some(())?;
        small::solve(Level::new(), corner.as_slice()?, self.rows, solved.as_slice_mut()?);
        Some(solved)
    }

    /// A row of [`products`](Self::products) for each of `count` vectors from `first` on.
    fn table(&self, first: usize, count: usize) -> Array2<f64> {
        let entries = (first..first + count).flat_map(|k| self.products(Some(k))).collect();
        Array2::from_shape_vec((count, self.rows), entries).expect("the lengths agree")
    }

    /// The inner product of each whitened unit vector with one `other` vector, or with itself.
    fn products(&self, other: Option<usize>) -> Vec<f64> {
        let n = self.band.len();
        let mut sums = vec![[0.0; WIDTH]; self.rows.div_ceil(WIDTH)];
        dispatch!(Level::new(), simd => {
            for (out, block) in sums.iter_mut().zip(self.whitened.chunks(n)) {
                let mut sum = f64x8::splat(simd, 0.0);
                for (i, line) in block.iter().enumerate() {
                    let own = load(simd, line);
                    sum = match other {
                        Some(k) => own.mul_add(self.whitened[k / WIDTH * n + i][k % WIDTH], sum),
                        None => own.mul_add(own, sum),
                    };
                }
                sum.store_slice(out);
            }
        });
        sums.as_flattened()[..self.rows].to_vec()
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, line: &Line) -> f64x8<S> {
    f64x8::from_slice(simd, line)
}

/// Reduces the rows from the last up, and reflects `vectors` likewise. A reflection `I − v vᵀ`
/// takes `v wᵀ + w vᵀ` from the matrix, which waits for the sweep that finds the next `w`.
#[inline(always)]
fn reduce<S: Simd>(simd: S, matrix: &mut [Line], n: usize, vectors: &mut [Line]) -> Vec<[f64; 2]> {
    let (lines, mut band) = (n.div_ceil(WIDTH), vec![[0.0; 2]; n]);
    let [mut v, mut w, mut next, mut image] = [(); 4].map(|()| vec![[0.0; WIDTH]; lines]);
    for k in (0..n).rev() {
        let (own, other) = (v.as_flattened()[k], w.as_flattened()[k]);
        for (((next, row), v), w) in next.iter_mut().zip(&matrix[k * lines..]).zip(&v).zip(&w) {
            let row = load(simd, v).mul_add(-other, load(simd, row));
            load(simd, w).mul_add(-own, row).store_slice(next);
        }
        let (row, rest) = next.as_flattened_mut().split_at_mut(k);
        band[k] = [rest[0], reflector(simd, row)];
        rest.fill(0.0);
        image.fill([0.0; WIDTH]);
        for (i, row) in matrix.chunks_mut(lines).enumerate().take(k) {
            let (own, other, weight) =
                (-v.as_flattened()[i], -w.as_flattened()[i], next.as_flattened()[i]);
            let (used, mut sum) = (i / WIDTH + 1, f64x8::splat(simd, 0.0));
            let (row, v, w, next) = (&mut row[..used], &v[..used], &w[..used], &next[..used]);
            for (at, image) in image[..used].iter_mut().enumerate() {
                let entries = load(simd, &v[at]).mul_add(other, load(simd, &row[at]));
                let entries = load(simd, &w[at]).mul_add(own, entries);
                entries.store_slice(&mut row[at]);
                sum = entries.mul_add(load(simd, &next[at]), sum);
                // The square on the diagonal is kept whole, so it has no mirror image.
                if at + 1 < used {
                    entries.mul_add(weight, load(simd, image)).store_slice(image);
                }
            }
            image.as_flattened_mut()[i] += sum.reduce_sum();
        }
        let half = -0.5 * small::dot(simd, image.as_flattened(), next.as_flattened());
        for (image, next) in image.iter_mut().zip(&next) {
            load(simd, next).mul_add(half, load(simd, image)).store_slice(image);
        }
        std::mem::swap(&mut v, &mut next);
        std::mem::swap(&mut w, &mut image);
        for block in vectors.chunks_mut(n) {
            reflect(simd, &v.as_flattened()[..k], block);
        }
    }
    band
}

/// Turns `x` into the `v` whose reflection leaves only its last entry, and gives that entry.
#[inline(always)]
fn reflector<S: Simd>(simd: S, x: &mut [f64]) -> f64 {
    /// A row this short beside a diagonal of 1 is taken for 0, before its square underflows.
    const NEGLIGIBLE: f64 = 1e-100;
    let length = small::dot(simd, x, x).sqrt();
    let Some(last) = x.last_mut().filter(|_| length > NEGLIGIBLE) else {
        x.fill(0.0);
        return 0.0;
    };
    let entry = -length.copysign(*last);
    *last -= entry;
    let scale = (length * last.abs()).sqrt().recip();
    x.iter_mut().for_each(|x| *x *= scale);
    entry
}

/// Applies `I − v vᵀ` to the start of eight vectors.
#[inline(always)]
fn reflect<S: Simd>(simd: S, v: &[f64], block: &mut [Line]) {
    let mut sums = [f64x8::splat(simd, 0.0); 2];
    for (line, &v) in block.iter().zip(v) {
        sums = [sums[1], load(simd, line).mul_add(v, sums[0])];
    }
    let along = -(sums[0] + sums[1]);
    for (line, &v) in block.iter_mut().zip(v) {
        along.mul_add(v, load(simd, line)).store_slice(line);
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Axis, concatenate, s};

    use super::*;
    use crate::linalg::{Symmetric, scattered};

    #[test]
    fn every_shift_agrees_with_a_factorisation() {
        for (n, rows, outputs) in [(1, 1, 1), (2, 2, 1), (9, 3, 10), (83, 32, 2)] {
            let root = Array2::from_shape_fn((n, n / 2 + 1), |(i, k)| scattered(i * n + k));
            let sides = Array2::from_shape_fn((outputs, n), |(k, i)| scattered(7777 + k * n + i));
            let matrix = root.dot(&root.t());
            let mut shifted = Shifted::new(&matrix, sides.view(), rows);
            for shift in [1e-3, 5.0] {
                let diagonal = (&matrix.diag() + shift).to_vec();
                let all = concatenate![Axis(0), Array2::eye(n).slice(s![n - rows.., ..]), sides];
                let all = all.as_standard_layout().into_owned();
                let want = Symmetric::new(matrix.clone()).factor(&diagonal).unwrap().solve(&all);
                let (corner, solved) = want.slice(s![.., n - rows..]).split_at(Axis(0), rows);
                let (got, near) = (shifted.at(shift).unwrap(), 1e-10 * largest(&want));
                assert!(largest(&(&corner.diag() - &ndarray::aview1(&got.diagonal()))) < near);
                assert!(largest(&(got.solutions() - solved)) < near);
                assert!(largest(&(got.innovations().unwrap().dot(&corner) - solved)) < near);
            }
            assert!(shifted.at(-1e3).is_none());
        }
    }
}
