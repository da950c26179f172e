//! The size of the grid and the width of the window, chosen for the least time at a tolerance.

use std::f64::consts::PI;

/// A window is a whole number of vectors of this length.
pub(super) const LANES: usize = 4;

/// The nanoseconds that a point takes, for windows of one to four vectors.
const POINT_NANOSECONDS: [f64; 4] = [9.0, 18.0, 32.0, 54.0];

/// The nanoseconds that a cell of the grid takes, over the binary logarithm of the grid's side.
const CELL_NANOSECONDS: f64 = 0.6;

/// The least and the greatest ratio of the grid's side to twice the degree that pay.
const OVERSAMPLING: [f64; 2] = [1.2, 4.0];

/// The error of the polynomials that stand for each window, relative to its peak.
const WINDOW_ERRORS: [f64; 4] = [1e-5, 3e-9, 1.5e-12, 1e-15];

/// A square grid on the torus of `θ` and `φ`, which covers the sphere twice.
///
/// Only the rows from pole to pole are stored, inside a margin that lets no window wrap around.
/// So the window of a point at `(u, v)`, in grid steps, starts in row `⌊u⌋` and column `⌊v⌋`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    pub degree: usize,
    /// The steps in a full turn of either angle.
    pub side: usize,
    /// The cells that a point touches along either angle.
    pub width: usize,
}

impl Layout {
    /// The quickest layout that meets the tolerance, which must be at least 1e-14.
    pub fn new(points: usize, degree: usize, tolerance: f64) -> Self {
        let [least, most] = OVERSAMPLING.map(|ratio| fast_length(ratio * (2 * degree) as f64));
        let smallest = |vectors: usize| {
            std::iter::successors(Some(least), |&side| Some(fast_length(side as f64 + 1.0)))
                .take_while(|&side| side <= most)
                .map(|side| Self { degree, side, width: vectors * LANES })
                .find(|layout| layout.error() <= tolerance)
        };
        (1..=POINT_NANOSECONDS.len())
            .filter_map(smallest)
            .min_by(|a, b| a.nanoseconds(points).total_cmp(&b.nanoseconds(points)))
            .expect("the widest window on the finest grid meets every tolerance")
    }

    /// The highest frequency that the window is shaped for, in turns per step.
    fn band(self) -> f64 {
        (self.degree as f64 / self.side as f64).max(0.5 / OVERSAMPLING[1])
    }

    /// The window's parameter β. It puts the nearest alias of the band just past the main lobe
    /// (Beatty, Nishimura and Pauly, "Rapid gridding reconstruction with a minimal oversampling
    /// ratio").
    pub fn shape(self) -> f64 {
        PI * ((self.width as f64 * (1.0 - self.band())).powi(2) - 0.8).sqrt()
    }

    /// The relative error at the edge of the band, where it is largest: the aliases, and the
    /// window's own error, which dividing by its transform magnifies.
    fn error(self) -> f64 {
        let shape = self.shape();
        let edge = (shape.powi(2) - (PI * self.width as f64 * self.band()).powi(2)).sqrt();
        (edge + WINDOW_ERRORS[self.width / LANES - 1] * shape.exp()) * (-edge).exp()
    }

    /// Roughly the time of a transform on one thread, without its Legendre sums.
    pub fn nanoseconds(self, points: usize) -> f64 {
        points as f64 * self.point_nanoseconds() + self.grid_nanoseconds()
    }

    pub fn point_nanoseconds(self) -> f64 {
        POINT_NANOSECONDS[self.width / LANES - 1]
    }

    pub fn grid_nanoseconds(self) -> f64 {
        self.cells() as f64 * CELL_NANOSECONDS * (self.side as f64).log2()
    }

    /// The stored rows before the north pole, and the stored columns before `φ = 0`.
    pub fn margin(self) -> usize {
        self.width / 2 - 1
    }

    pub fn rows(self) -> usize {
        self.side / 2 + self.width
    }

    /// The distance between rows: an odd number of cache lines, so that a window's rows fall in
    /// different sets of the cache, with a vector to spare.
    pub fn stride(self) -> usize {
        8 * ((self.side + self.width + LANES).div_ceil(8) | 1)
    }

    pub fn cells(self) -> usize {
        self.rows() * self.stride()
    }

    /// The row of the torus that a stored row stands for, and its mirror image in the poles.
    pub fn torus_rows(self, row: usize) -> [usize; 2] {
        let row = (row + self.side - self.margin()) % self.side;
        [row, (self.side - row) % self.side]
    }
}

/// The first length from `least` on that is 16 times a product of twos, threes and at most one five.
pub(super) fn fast_length(least: f64) -> usize {
    let is_fast = |&n: &usize| {
        let mut odd = n >> n.trailing_zeros();
        while odd.is_multiple_of(3) {
            odd /= 3;
        }
        odd == 1 || odd == 5
    };
    let first = (least / 16.0).ceil().max(1.0) as usize;
    16 * (first..=first.next_power_of_two()).find(is_fast).expect("a power of two is fast")
}
