//! Measures one cell of a tree and cuts it in two, moving its points in place.

use fearless_simd::{Level, dispatch, prelude::*};

use super::tree::{add, square, sum_over};

/// The points of a cell that choose its centre and its cut.
const SAMPLE: usize = 24;

/// Consecutive places of a tree: their coordinates, and the rows that they came from.
pub(super) struct Run<'a> {
    pub values: &'a mut [f64],
    pub rows: &'a mut [usize],
}

/// One thread's working space.
#[derive(Default)]
pub(super) struct Cutter {
    /// Each point's position along the axis, from the centre.
    keys: Vec<f32>,
    /// The points that the keys leave undecided, with their exact positions.
    close: Vec<(f64, usize)>,
}

impl Cutter {
    /// Writes the ball of each cell of `size` places. If `halve`, also moves the points that come
    /// first along the cell's principal axis into its first `size / 2` places.
    pub fn level(&mut self, run: &mut Run<'_>, size: usize, halve: bool, balls: &mut [f64]) {
        let dim = run.values.len() / run.rows.len();
        let half = if halve { size / 2 } else { size };
        let cells = run.values.chunks_mut(size * dim).zip(run.rows.chunks_mut(size));
        let cells = cells.zip(balls.chunks_exact_mut(dim + 1));
        if dim == 3 {
            // With the length known, these vectors live in registers.
            dispatch!(Level::new(), simd => for ((values, rows), ball) in cells {
                let vectors = [&mut [0.0; 3][..], &mut [0.0; 3], &mut [0.0; 3]];
                self.cell(simd, Run { values, rows }, half, ball, vectors);
            });
        } else {
            let [mut centre, mut axis, mut next] = [(); 3].map(|()| vec![0.0; dim]);
            dispatch!(Level::new(), simd => for ((values, rows), ball) in cells {
                let vectors = [&mut centre[..], &mut axis[..dim], &mut next[..dim]];
                self.cell(simd, Run { values, rows }, half, ball, vectors);
            });
        }
    }

    #[inline(always)]
    fn cell<S: Simd>(
        &mut self,
        simd: S,
        cell: Run<'_>,
        half: usize,
        ball: &mut [f64],
        [centre, axis, next]: [&mut [f64]; 3],
    ) {
        let (n, dim) = (cell.rows.len(), centre.len());
        let step = n.div_ceil(SAMPLE);
        let sample = (0..n.div_ceil(step)).map(|i| &cell.values[i * step * dim..][..dim]);
        centre.fill(0.0);
        let share = 1.0 / sample.len() as f64;
        for x in sample.clone() {
            add(centre, share, x);
        }
        if n > half {
            principal_axis(sample, centre, axis, next);
        }
        if normalise(centre) <= 1e-3 {
            centre.copy_from_slice(&cell.values[..dim]);
        }
        if self.keys.len() < n {
            self.keys = vec![0.0; n];
        }
        let radius = measure(simd, cell.values, centre, axis, &mut self.keys[..n]).sqrt();
        ball[..dim].copy_from_slice(centre);
        ball[dim] = radius;
        if n > half {
            let bound = self.separate(cell.values, axis, half, radius);
            exchange(simd, cell, dim, self.keys[..n].split_at(half), bound);
        }
    }

    /// A bound that exactly `half` of the keys are below. Counting is so cheap that bisection beats
    /// selection, which only settles the keys that stay close, and overwrites them.
    #[inline(always)]
    fn separate(&mut self, values: &[f64], axis: &[f64], half: usize, radius: f64) -> f32 {
        let dim = axis.len();
        let keys = &mut self.keys[..values.len() / dim];
        let reach = (1.01 * radius + 4.0 * dim as f64 * f64::EPSILON) as f32;
        let (mut low, mut high, mut before) = (-reach, reach, 0);
        for _ in 0..half.ilog2() + 6 {
            let middle = 0.5 * (low + high);
            let mut count = 0;
            for part in keys.chunks(1 << 30) {
                count += part.iter().map(|&key| u32::from(key < middle)).sum::<u32>() as usize;
            }
            if count == half {
                return middle;
            }
            let few = count < half;
            low = std::hint::select_unpredictable(few, middle, low);
            high = std::hint::select_unpredictable(few, high, middle);
            before = std::hint::select_unpredictable(few, count, before);
        }
        self.close.clear();
        for (place, key) in keys.iter_mut().enumerate() {
            if (low <= *key) & (*key < high) {
                self.close
                    .push((sum_over(&values[place * dim..][..dim], axis, |x, u| x * u), place));
                *key = high;
            }
        }
        let (first, ..) =
            self.close.select_nth_unstable_by(half - before, |a, b| a.0.total_cmp(&b.0));
        first.iter().for_each(|pair| keys[pair.1] = low);
        high
    }
}

/// Two steps of the power method, from the farthest point. The axis has length 1, or is tiny.
#[inline(always)]
fn principal_axis<'a>(
    sample: impl Iterator<Item = &'a [f64]> + Clone,
    mean: &[f64],
    axis: &mut [f64],
    next: &mut [f64],
) {
    let mut farthest = (-1.0, &[][..]);
    for x in sample.clone() {
        let distance = square(x, mean);
        farthest = std::hint::select_unpredictable(distance > farthest.0, (distance, x), farthest);
    }
    axis.copy_from_slice(farthest.1);
    add(axis, -1.0, mean);
    for _ in 0..2 {
        next.fill(0.0);
        let level = sum_over(mean, axis, |c, u| c * u);
        for x in sample.clone() {
            let along = sum_over(x, axis, |x, u| x * u) - level;
            next.iter_mut().zip(x).zip(mean).for_each(|((u, x), c)| *u += along * (x - c));
        }
        axis.copy_from_slice(next);
    }
    normalise(axis);
}

/// Scales a vector to length 1, unless it is too short to measure, and gives its former length.
#[inline(always)]
fn normalise(vector: &mut [f64]) -> f64 {
    let length = sum_over(vector, vector, |x, _| x * x).sqrt();
    if length > 1e-150 {
        vector.iter_mut().for_each(|x| *x /= length);
    }
    length
}

/// Writes the keys, and gives the largest squared distance from the centre.
#[inline(always)]
fn measure<S: Simd>(
    simd: S,
    values: &[f64],
    centre: &[f64],
    axis: &[f64],
    keys: &mut [f32],
) -> f64 {
    let (dim, lanes) = (centre.len(), S::f64s::LEN);
    let (mut farthest, mut done) = (0.0_f64, 0);
    if dim == 3 {
        let zero = S::f64s::splat(simd, 0.0);
        let mut most = zero;
        for (points, keys) in values.chunks_exact(3 * lanes).zip(keys.chunks_exact_mut(lanes)) {
            let (mut along, mut squares) = (zero, zero);
            for k in 0..3 {
                let offset = S::f64s::from_fn(simd, |lane| points[3 * lane + k]) - centre[k];
                along = if k == 0 { offset * axis[k] } else { along + offset * axis[k] };
                squares = if k == 0 { offset * offset } else { squares + offset * offset };
            }
            most = most.max(squares);
            keys.iter_mut().zip(along.as_slice()).for_each(|(key, &along)| *key = along as f32);
        }
        (farthest, done) = (most.reduce_max(), keys.len() / lanes * lanes);
    }
    let level = sum_over(centre, axis, |c, u| c * u);
    for (x, key) in values[done * dim..].chunks_exact(dim).zip(&mut keys[done..]) {
        *key = (sum_over(x, axis, |x, u| x * u) - level) as f32;
        farthest = farthest.max(square(x, centre));
    }
    farthest
}

/// Swaps each point of the first part whose key is not below `bound` with one of the second
/// whose key is.
#[inline(always)]
fn exchange<S: Simd>(simd: S, cell: Run<'_>, dim: usize, keys: (&[f32], &[f32]), bound: f32) {
    let (first, second) = cell.values.split_at_mut(keys.0.len() * dim);
    let (mut others, mut early, mut end) = (keys.1.chunks(64), 0, 0);
    for (word, part) in keys.0.chunks(64).enumerate() {
        let mut late = !below(simd, part, bound) & (u64::MAX >> (64 - part.len()));
        while late != 0 {
            while early == 0 {
                let Some(part) = others.next() else { return };
                (early, end) = (below(simd, part, bound), end + 64);
            }
            let i = 64 * word + late.trailing_zeros() as usize;
            let j = end - 64 + early.trailing_zeros() as usize;
            first[i * dim..][..dim].swap_with_slice(&mut second[j * dim..][..dim]);
            cell.rows.swap(i, keys.0.len() + j);
            (late, early) = (late & (late - 1), early & (early - 1));
        }
    }
}

/// A bit for each of up to 64 keys, set if it is below `bound`.
#[inline(always)]
fn below<S: Simd>(simd: S, keys: &[f32], bound: f32) -> u64 {
    let (lanes, mut bits) = (S::f32s::LEN, 0);
    for (i, part) in keys.chunks_exact(lanes).enumerate() {
        bits |= S::f32s::from_slice(simd, part).simd_lt(bound).to_bitmask() << (i * lanes);
    }
    for (i, &key) in keys.iter().enumerate().skip(keys.len() / lanes * lanes) {
        bits |= u64::from(key < bound) << i;
    }
    bits
}
