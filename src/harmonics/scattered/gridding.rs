//! From the grid to the points and back, through the window.

use fearless_simd::{Level, dispatch, f64x4, prelude::*};

use super::PURPOSE;
use super::cells::Cells;
use super::layout::{LANES, Layout};
use super::sites::{Sites, cell};
use super::window::Window;
use crate::error::Result;
use crate::parallel;

/// Points whose weights are computed together, before any is used.
const GROUP: usize = 16;

/// No task is cut smaller than this many points.
const LEAST_TASK: usize = 1024;

/// Calls a function whose second generic argument is the window's width in vectors.
macro_rules! at_width {
    ($layout:expr, $function:ident($($argument:expr),*)) => {
        match $layout.width / LANES {
            1 => dispatch!(Level::new(), simd => $function::<_, 1>(simd, $($argument),*)),
            2 => dispatch!(Level::new(), simd => $function::<_, 2>(simd, $($argument),*)),
            3 => dispatch!(Level::new(), simd => $function::<_, 3>(simd, $($argument),*)),
            _ => dispatch!(Level::new(), simd => $function::<_, 4>(simd, $($argument),*)),
        }
    };
}

/// The cells of a group of points, and their places within them, from −1 to 1.
#[derive(Default)]
struct Group {
    cells: [[u32; 2]; GROUP],
    offsets: [[f64; 2]; GROUP],
}

impl Group {
    #[inline(always)]
    fn locate(&mut self, positions: &[[f64; 2]]) {
        match positions.try_into() {
            Ok(whole) => self.offsets = whole,
            Err(_) => self.offsets[..positions.len()].copy_from_slice(positions),
        }
        for (whole, x) in
            self.cells.as_flattened_mut().iter_mut().zip(self.offsets.as_flattened_mut())
        {
            *whole = cell(*x);
            *x = 2.0 * (*x - x.floor()) - 1.0;
        }
    }
}

/// The grid's weighted sum around each point, in the points' own order.
pub(super) fn interpolate(
    layout: Layout,
    window: &Window,
    sites: &Sites,
    grid: &[f64],
) -> Result<Vec<f64>> {
    let (n, stride) = (sites.len(), layout.stride());
    let mut values = PURPOSE.zeros(n, 1)?;
    let nanoseconds = |points: usize| points as f64 * layout.point_nanoseconds();
    // Where batches are too few to keep the threads busy, the threads share each one too.
    let shared = n.div_ceil(sites.batch) < 2 * rayon::current_num_threads();
    let task = if shared { LEAST_TASK } else { sites.batch };
    parallel::try_for_each(
        values.chunks_mut(sites.batch).enumerate(),
        nanoseconds(n),
        || Cells::new(sites.batch),
        |sorted, (index, values)| {
            let sorted =
                &mut sorted.as_mut().map_err(|error| error.clone())?.as_mut_slice()[..values.len()];
            let start = index * sites.batch;
            let (positions, origins) = sites.run(start..start + values.len());
            parallel::for_each(
                positions.chunks(task).zip(sorted.chunks_mut(task)),
                nanoseconds(values.len()),
                || (),
                |(), (positions, sums)| {
                    at_width!(layout, gather(window, grid, stride, positions, sums));
                },
            );
            origins.iter().zip(sorted).for_each(|(&origin, sum)| values[origin as usize] = *sum);
            Ok(())
        },
    )?;
    Ok(values)
}

#[inline(always)]
fn gather<S: Simd, const V: usize>(
    simd: S,
    window: &Window,
    grid: &[f64],
    stride: usize,
    positions: &[[f64; 2]],
    sums: &mut [f64],
) {
    let (width, zero, mut group) = (V * LANES, f64x4::splat(simd, 0.0), Group::default());
    let mut weights = [[[zero; V]; 2]; GROUP];
    for (positions, sums) in positions.chunks(GROUP).zip(sums.chunks_mut(GROUP)) {
        group.locate(positions);
        for (weights, &x) in weights.iter_mut().zip(&group.offsets).take(sums.len()) {
            *weights = window.weights(simd, x);
        }
        for ((sum, &[row, column]), [down, across]) in
            sums.iter_mut().zip(&group.cells).zip(&weights)
        {
            let corner = row as usize * stride + column as usize;
            let patch = &grid[corner..][..(width - 1) * stride + width];
            let mut columns = [[zero; V]; 2];
            for (block, down) in down.iter().enumerate() {
                for (lane, &weight) in down.as_array().iter().enumerate() {
                    let start = (block * LANES + lane) * stride;
                    // SAFETY: the patch holds `width` rows, and ends `width` cells into the last.
                    let row = unsafe { patch.get_unchecked(start..start + width) };
                    for (column, cells) in columns[lane % 2].iter_mut().zip(row.as_chunks().0) {
                        *column = f64x4::load_array_ref(simd, cells).mul_add(weight, *column);
                    }
                }
            }
            let mut total = zero;
            for (i, &across) in across.iter().enumerate() {
                total = (columns[0][i] + columns[1][i]).mul_add(across, total);
            }
            *sum = total.reduce_sum();
        }
    }
}

/// Values spread on to strips of the grid, which overlap and have yet to be added up.
///
/// A strip takes the points of one band, or a share of them if the band is crowded. The points
/// alone decide the strips and the order of every sum, so the threads do not.
pub(super) struct Strips {
    cells: Cells,
    /// The first row of each strip, in rising order.
    tops: Vec<usize>,
    height: usize,
    stride: usize,
}

impl Strips {
    pub fn spread(layout: Layout, window: &Window, sites: &Sites, values: &[f64]) -> Result<Self> {
        let (height, stride) = (sites.band_rows + layout.width - 1, layout.stride());
        // A share has enough points to pay for its strip, in time and in memory.
        let least = (height * stride / 2).max(LEAST_TASK).max(sites.len() / 256);
        let mut shares = Vec::new();
        for band in 0..sites.bands {
            let count: usize = sites.band(band).map(|run| run.len()).sum();
            let parts = (count / least).max(count.min(1));
            shares.extend((0..parts).map(|part| (band, part, parts)));
        }
        let mut cells = Cells::new(shares.len() * height * stride)?;
        parallel::for_each(
            shares.iter().zip(cells.as_mut_slice().chunks_mut(height * stride)),
            sites.len() as f64 * layout.point_nanoseconds(),
            Vec::new,
            |sorted, (&(band, part, parts), strip)| {
                strip.fill(0.0);
                let top = band * sites.band_rows;
                for (run, values) in sites.band(band).zip(values.chunks(sites.batch)) {
                    let cut = |part: usize| run.start + run.len() * part / parts;
                    let (positions, origins) = sites.run(cut(part)..cut(part + 1));
                    sorted.clear();
                    sorted.extend(origins.iter().map(|&origin| values[origin as usize]));
                    at_width!(layout, scatter(window, strip, top, stride, positions, sorted));
                }
            },
        );
        let tops = shares.iter().map(|&(band, ..)| band * sites.band_rows).collect();
        Ok(Self { cells, tops, height, stride })
    }

    /// Writes the sum of the strips along one row of the grid.
    pub fn sum_row(&self, row: usize, sums: &mut [f64]) {
        sums.fill(0.0);
        let first = self.tops.partition_point(|&top| top + self.height <= row);
        for (strip, &top) in (first..).zip(&self.tops[first..]).take_while(|&(_, &top)| top <= row)
        {
            let cells = &self.cells.as_slice()[(strip * self.height + row - top) * self.stride..];
            sums.iter_mut().zip(cells).for_each(|(sum, cell)| *sum += cell);
        }
    }
}

/// Adds each value's window to a strip. The weights are shifted to whole vectors of the strip,
/// because a load that straddles two recent stores must wait for both.
#[inline(always)]
fn scatter<S: Simd, const V: usize>(
    simd: S,
    window: &Window,
    strip: &mut [f64],
    top: usize,
    stride: usize,
    positions: &[[f64; 2]],
    values: &[f64],
) {
    let (width, zero, mut group) = (V * LANES, f64x4::splat(simd, 0.0), Group::default());
    let (mut down, mut padded) = ([[zero; V]; GROUP], [[[0.0; LANES]; 6]; GROUP]);
    for (positions, values) in positions.chunks(GROUP).zip(values.chunks(GROUP)) {
        group.locate(positions);
        for (i, (&x, &value)) in group.offsets.iter().zip(values).enumerate() {
            let weights = window.weights::<S, V>(simd, x);
            down[i] = weights[0];
            for (to, weights) in padded[i][1..].iter_mut().zip(weights[1]) {
                (weights * value).store_array(to);
            }
        }
        for ((&[row, column], down), padded) in
            group.cells[..values.len()].iter().zip(&down).zip(&padded)
        {
            let (column, mut across) = (column as usize, [zero; 5]);
            let shifted = padded.as_flattened()[LANES - column % LANES..].as_chunks().0;
            for i in 0..=V {
                across[i] = f64x4::load_array_ref(simd, &shifted[i]);
            }
            let corner = (row as usize - top) * stride + column / LANES * LANES;
            let patch = &mut strip[corner..][..(width - 1) * stride + width + LANES];
            for (block, down) in down.iter().enumerate() {
                for (lane, &weight) in down.as_array().iter().enumerate() {
                    let start = (block * LANES + lane) * stride;
                    // SAFETY: the patch holds `width` rows, and `width + LANES` cells of the last.
                    let row = unsafe { patch.get_unchecked_mut(start..start + width + LANES) };
                    for (cells, across) in row.as_chunks_mut().0.iter_mut().zip(&across) {
                        across
                            .mul_add(weight, f64x4::load_array_ref(simd, cells))
                            .store_array(cells);
                    }
                }
            }
        }
    }
}
