//! How many neighbours to take, and what to expect of them.

use crate::linalg::TrailingRows;
use crate::neighbours::PROBES;

/// The bytes past which more neighbours are not worth their memory.
const MEMORY: u64 = 800_000_000;

/// A size of pattern that balances its own cost against that of the iterations.
#[derive(Clone, Copy, Debug)]
pub(in crate::solve) struct Advice {
    pub neighbours: usize,
    /// Roughly the iterations to a relative residual of 10⁻⁹ for a ReLU kernel.
    pub iterations: usize,
    /// The memory of the pattern and the factor.
    pub bytes: u64,
}

impl Advice {
    /// For `n` points of the given intrinsic dimension.
    pub fn new(n: usize, dimension: f64) -> Self {
        // A pass over the kernel grows with n² and the factor with n, so larger sets earn more.
        let wanted = match n {
            ..4_000 => 96.0,
            4_000..16_000 => 128.0,
            _ => 384.0,
        } * (dimension / 2.0).clamp(1.0, 2.0);
        // A column of the factor, its row number and its share of a product, in every group.
        let column_bytes =
            n.div_ceil(PROBES).max(1) as u64 * (TrailingRows::COLUMN_BYTES as u64 + 16);
        let affordable = (MEMORY / column_bytes).saturating_sub(PROBES as u64).max(128);
        let neighbours = (wanted as u64).min(affordable).min(512) as usize / 8 * 8;
        // Fitted to the three-layer kernel on uniform points, from S^2 to S^7.
        let iterations = 4.3 * dimension.powf(1.15) * (192.0 / neighbours as f64).sqrt();
        Self {
            neighbours,
            iterations: iterations.max(8.0) as usize,
            bytes: column_bytes.saturating_mul((neighbours + PROBES) as u64),
        }
    }
}
