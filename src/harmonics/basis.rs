//! Every harmonic at each of many points.

use fearless_simd::{Level, dispatch};
use ndarray::Array2;
use num_complex::Complex64;

use super::coefficients::checked_degree;
use super::direct;
use super::recurrence::{coupling_squared, sectoral_norms};
use crate::error::Result;
use crate::memory::Purpose;
use crate::parallel;
use crate::sphere::{Points, Sphere};

/// Up to this degree, an order that starts below [`NEGLIGIBLE`] never grows to matter. Higher
/// degrees need the scaled recurrence of the transforms.
const UNSCALED_DEGREE: usize = 1024;
const NEGLIGIBLE: f64 = 1e-250;

/// The most numbers in one task: a huge page, so that two threads seldom wait for the same one.
const TASK: usize = 1 << 18;

/// `Y(l, m; xᵢ)` in row `i` and column `l(l + 1) + m`, for every `l` up to `degree`.
///
/// # Accuracy
/// The addition theorem holds within `1e-15 (l + 1)²`, relative to its largest value. That is
/// tested at the poles too, for pairs of points to degree 100 and for single points at 2,500.
///
/// # Errors
/// [`Error::DimensionMismatch`](crate::Error::DimensionMismatch) unless the points lie on S²,
/// [`Error::TooLarge`](crate::Error::TooLarge) past
/// [`Coefficients::MAX_DEGREE`](super::Coefficients::MAX_DEGREE), and
/// [`Error::OutOfMemory`](crate::Error::OutOfMemory).
///
/// ```
/// use spherical_kernels::{Points, harmonics};
///
/// let y = harmonics::basis(&Points::from_lat_lon_degrees(&[0.0], &[0.0])?, 1)?;
/// approx::assert_ulps_eq!(y[[0, 3]], (0.75 / std::f64::consts::PI).sqrt());
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
pub fn basis(points: &Points, degree: usize) -> Result<Array2<f64>> {
    Sphere::S2.expect(points.sphere())?;
    let width = (checked_degree(degree)? + 1).pow(2);
    let purpose = Purpose { what: "the table of harmonics", remedy: "give fewer points at a time" };
    let mut values = purpose.zeros(points.len(), width)?;
    if degree > UNSCALED_DEGREE {
        for (i, row) in values.chunks_mut(width).enumerate() {
            row.copy_from_slice(direct::adjoint(&[1.0], &points.select(&[i])?, degree)?.as_slice());
        }
    } else {
        let (level, nanoseconds) = (Level::new(), values.len() as f64);
        let factors = Factors::new(degree);
        let rows = (TASK / width).min(points.len() / 16).max(1);
        let tasks = values.chunks_mut(rows * width).zip(points.as_slice().chunks(3 * rows));
        let task = |(): &mut (), (values, points): (&mut [f64], &[f64])| {
            dispatch!(level, _ => {
                for (row, point) in values.chunks_exact_mut(width).zip(points.chunks_exact(3)) {
                    factors.fill(point, row);
                }
            });
        };
        parallel::for_each(tasks, nanoseconds, || (), task);
    }
    Ok(Array2::from_shape_vec((points.len(), width), values).expect("the lengths agree"))
}

/// `Y(l, m) = rise · z Y(l − 1, m) − fall · Y(l − 2, m)`, with the factors at the index of `Y(l, m)`.
/// This makes each degree from the two before it in one contiguous pass.
struct Factors {
    rise: Vec<f64>,
    fall: Vec<f64>,
    norms: Vec<f64>,
}

impl Factors {
    fn new(degree: usize) -> Self {
        let mut rise = vec![0.0; (degree + 1).pow(2)];
        let (mut fall, mut below) = (rise.clone(), vec![0.0; degree]);
        for l in 1..=degree {
            for (m, below) in below[..l].iter_mut().enumerate() {
                let coupling = coupling_squared(l as f64, m as f64).sqrt();
                for index in [l * (l + 1) - m, l * (l + 1) + m] {
                    (rise[index], fall[index]) = (coupling.recip(), *below / coupling);
                }
                *below = coupling;
            }
        }
        Self { rise, fall, norms: sectoral_norms(degree) }
    }

    #[inline(always)]
    fn fill(&self, point: &[f64], row: &mut [f64]) {
        let (across, z) = (Complex64::new(point[0], point[1]), point[2]);
        let mut power = Complex64::ONE;
        row[0] = self.norms[0];
        for (l, norm) in self.norms.iter().enumerate().skip(1) {
            power = if power.l1_norm() < NEGLIGIBLE { Complex64::ZERO } else { power * across };
            let (done, new) = row.split_at_mut(l * l);
            let (older, last) = done.split_at((l - 1) * (l - 1));
            let (rise, fall) = (&self.rise[l * l..], &self.fall[l * l..]);
            (new[0], new[2 * l]) = (norm * power.im, norm * power.re);
            new[1] = rise[1] * z * last[0];
            new[2 * l - 1] = rise[1] * z * last[2 * l - 2];
            let older = &older[l.saturating_sub(2).pow(2)..];
            let terms = rise[2..].iter().zip(&last[1..]).zip(fall[2..].iter().zip(older));
            for (new, ((rise, last), (fall, older))) in new[2..].iter_mut().zip(terms) {
                *new = rise * z * last - fall * older;
            }
        }
    }
}
