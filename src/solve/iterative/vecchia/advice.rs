//! How many neighbours to take, and what to expect of them.

use crate::linalg::TrailingRows;
use crate::neighbours::PROBES;

/// A size of pattern that balances its own cost against that of the iterations.
#[derive(Clone, Copy, Debug)]
pub(in crate::solve) struct Advice {
    pub neighbours: usize,
    /// Roughly the iterations to a relative residual of 10⁻¹⁰ for a ReLU kernel.
    pub iterations: usize,
    /// The memory of the pattern and the factor.
    pub bytes: u64,
}

impl Advice {
    /// For `n` points of the given intrinsic dimension.
    pub fn new(n: usize, dimension: f64) -> Self {
        let neighbours = match n {
            ..4_000 => 64,
            4_000..16_000 => 160,
            16_000..400_000 => 256,
            _ => 160,
        };
        let iterations = (2.0 * dimension.powi(2)).clamp(6.0, 150.0) as usize;
        let columns = n.div_ceil(PROBES) as u64 * (neighbours + PROBES) as u64;
        Self { neighbours, iterations, bytes: columns * (TrailingRows::COLUMN_BYTES as u64 + 16) }
    }
}
