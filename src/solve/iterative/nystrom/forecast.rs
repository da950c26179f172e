//! The iterations to expect of a rank, from a model of a ReLU kernel's spectrum.
//!
//! The harmonics of degree `l` share a mass of about `1 / (l + 1)²`, so the eigenvalues fall in
//! steps, and the best rank lies some way past the count of polynomials of a degree. The constants
//! are fitted to the three-layer kernel on 2,000 to 10,000 uniform points with 4 to 784
//! coordinates. The iterations to a relative residual of 10⁻¹⁰ come out within about 30%.

use std::f64::consts::PI;

use crate::sphere::Points;

/// The degrees that count one by one. Later ones come in runs, each this many times the last.
const DEGREES: usize = 128;
const RUN: f64 = 1.25;

/// The model for one set of points.
pub(in crate::solve) struct Forecast {
    n: f64,
    /// The coordinates of a sphere that such points would fill.
    ambient: f64,
    /// The multiplicity and the eigenvalue of each degree.
    levels: Vec<(f64, f64)>,
    /// The scale of the least eigenvalue, with the ridge.
    least: f64,
    /// The sites for each degree of freedom that the ridge leaves.
    pub redundancy: f64,
}

impl Forecast {
    /// `dimension` is the estimate of [`intrinsic_dimension`], and `ridge` is relative to the
    /// kernel's diagonal.
    ///
    /// [`intrinsic_dimension`]: crate::neighbours::intrinsic_dimension
    pub fn new(points: &Points, dimension: f64, ridge: f64) -> Self {
        // On a sphere of dimension q the estimate is near q / √(1 + q / 24).
        let half = dimension * dimension / 48.0;
        let (own, whole) =
            (1.0 + half + half.hypot(dimension), points.sphere().ambient_dim() as f64);
        let (n, ambient) = (points.len() as f64, if own > 0.75 * whole { whole } else { own });
        let (mut levels, mut homogeneous) = (Vec::new(), [0.0, 0.0, 1.0]);
        for next in (1..=DEGREES).map(|next| next as f64) {
            let [earlier, last, count] = homogeneous;
            levels.push((count - earlier, 6.0 / (PI * next).powi(2) / (count - earlier)));
            if count - earlier > 1e6 * n {
                break;
            }
            homogeneous = [last, count, count * (ambient + next - 1.0) / next];
        }
        // In few dimensions, those degrees hold fewer harmonics than there are points.
        let (mut degree, (mut each, _)) = (DEGREES as f64, levels[levels.len() - 1]);
        while each * degree < 100.0 * n {
            (degree, each) = (RUN * degree, each * RUN.powf(ambient - 2.0));
            levels.push((each * degree * (1.0 - 1.0 / RUN), 6.0 / (PI * degree).powi(2) / each));
        }
        let least = 0.002 * cutoff(&levels, n) * (-9.6 / ambient).exp() + 0.003 * ridge / n;
        let redundancy = (n / freedom(&levels, ridge / n)).min(n).max(1.0);
        Self { n, ambient, levels, least, redundancy }
    }

    /// The iterations with a diagonal remainder.
    pub fn steps(&self, rank: usize) -> f64 {
        let cutoff = cutoff(&self.levels, rank.max(1) as f64);
        let left = |&(_, value): &(f64, f64)| value * (cutoff / (value + cutoff)).powi(3);
        let largest = self.levels[1..].iter().map(left).fold(0.0, f64::max);
        5.2 * (1.0 + largest / self.least).powf(0.292)
    }

    /// The iterations with a sparse remainder.
    pub fn sparse_steps(&self, rank: usize, neighbours: usize) -> f64 {
        let shape = (self.ambient / 8.0).powf(0.86) * (128.0 / neighbours as f64).powf(0.52);
        32.7 * (self.steps(rank) / 40.0).powf(0.36) * shape * (self.n / 4000.0).powf(0.15)
    }
}

/// `Σ μ / (μ + cutoff)` over the eigenvalues.
fn freedom(levels: &[(f64, f64)], cutoff: f64) -> f64 {
    levels.iter().map(|(count, value)| count * value / (value + cutoff)).sum()
}

/// The eigenvalue that `rank` pivots reach down to: the `c` whose [`freedom`] is `rank`.
fn cutoff(levels: &[(f64, f64)], rank: f64) -> f64 {
    let halve = |(low, high): (f64, f64), _| {
        let middle = (low * high).sqrt();
        if freedom(levels, middle) > rank { (middle, high) } else { (low, middle) }
    };
    (0..12).fold((1e-16, 10.0), halve).0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_small_rank_is_enough_on_a_curve() {
        let forecast = Forecast::new(&Points::fibonacci(10_000).unwrap(), 1.0, 0.0);
        assert!(forecast.steps(320) > forecast.steps(1000) && forecast.steps(1000) > 30.0);
    }
}
