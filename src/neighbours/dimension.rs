//! How many dimensions the points fill, whatever the space around them.

use std::array::from_fn;

use fearless_simd::{Level, dispatch};

use super::probes::{BATCH, PROBES, Probes};
use crate::linalg::scattered;
use crate::sphere::Points;

/// The most points that are looked at.
const SAMPLE: usize = 1024;

/// The ranks of the two neighbours whose distances are compared. Starting past the first few
/// keeps near repeats from passing for a low dimension.
const RANKS: (usize, usize) = (6, 30);

/// The exponent with which the count of neighbours grows with distance, from a fixed sample. It is
/// between 1 and the sphere's dimension, and comes out low where that is more than about 6.
pub(crate) fn intrinsic_dimension(points: &Points) -> f64 {
    let (n, most) = (points.len(), (points.sphere().ambient_dim() - 1).max(1) as f64);
    if n <= RANKS.1 {
        return most;
    }
    // One row from each of `count` equal runs, so that no period in the rows shows.
    let spread = |len: usize, count: usize| {
        (0..count).map(move |i| {
            let (start, end) = (i * len / count, (i + 1) * len / count);
            start + (scattered(i).abs() * (end - start).saturating_sub(1) as f64).round() as usize
        })
    };
    let sample: Vec<_> = spread(n, n.min(SAMPLE)).map(|row| points.row(row)).collect();
    let probes: Vec<_> = spread(sample.len(), PROBES).map(|i| sample[i]).collect();
    let probes = Probes::new(&probes);
    let mut squares = Vec::with_capacity(sample.len());
    dispatch!(Level::new(), simd => {
        for batch in sample.as_chunks::<BATCH>().0 {
            squares.extend(probes.squares(simd, *batch));
        }
    });

    let growths: [Option<f64>; PROBES] = from_fn(|lane| {
        let apart = squares.iter().map(|row| row[lane]).filter(|&square| square > 0.0);
        let mut bits: Vec<u64> = apart.map(f64::to_bits).collect();
        (bits.len() >= RANKS.1).then(|| {
            let (nearer, far, _) = bits.select_nth_unstable(RANKS.1 - 1);
            let near = nearer.select_nth_unstable(RANKS.0 - 1).1;
            0.5 * (f64::from_bits(*far) / f64::from_bits(*near)).ln()
        })
    });
    // In dimension q, the logarithm of the distance grows by 1 / (q k) on average after rank k.
    let expected: f64 = (RANKS.0..RANKS.1).map(|rank| 1.0 / rank as f64).sum();
    let (count, total) = (growths.iter().flatten().count(), growths.iter().flatten().sum::<f64>());
    if total > 0.0 { (expected * count as f64 / total).clamp(1.0, most) } else { most }
}
