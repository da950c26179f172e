//! The product Gauss grid on S² and its transforms.

use std::f64::consts::TAU;
use std::fmt;
use std::sync::{Arc, Mutex, OnceLock};

use ndarray::{Array2, ArrayRef, ArrayView2, Ix2, ShapeBuilder};
use num_complex::Complex64;
use num_traits::Float;

use super::coefficients::{Coefficients, checked_degree, representable};
use super::legendre::{KEPT_DEGREE, Rings};
use super::longitudes::{Longitudes, PAIRS};
use crate::error::{Error, Result, count_in, same_length};
use crate::expansion::GaussRule;
use crate::memory::Purpose;
use crate::sphere::{Angle, Points, Sphere};
use crate::values::widen;

/// Rings at the Gauss–Legendre colatitudes, each with equally spaced longitudes.
///
/// `Σ wᵢⱼ f(xᵢⱼ) g(xᵢⱼ) = ∫ f g` for polynomials `f` and `g` up to the grid's degree. Values on the
/// grid have a row for each ring, from north to south, and a column for each longitude, eastward
/// from 0. A transform of degree `L` takes time of order `L³` and memory of order `L²`.
///
/// # Accuracy
/// A round trip returns random coefficients within `1e-14 (degree + 1)` of the largest, as tested
/// up to degree 2,000.
///
/// ```
/// use spherical_kernels::prelude::*;
///
/// let grid = GaussGrid::new(20)?;
/// let heights = grid.points()?.view().column(2).to_owned();
/// let f = grid.analysis(&heights.into_shape_with_order(grid.shape()).unwrap(), 20)?;
/// let power = f.power_spectrum();
/// approx::assert_relative_eq!(power[1], power.sum(), max_relative = 1e-14);
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone)]
pub struct GaussGrid {
    /// The colatitudes from the north pole to the equator.
    northern: Vec<Angle>,
    /// The weight of a point on each ring.
    weights: Vec<f64>,
    longitudes: Longitudes,
    /// What the last small transform left for the next one of its degree.
    spare: Arc<Mutex<Option<Workspace>>>,
}

struct Workspace {
    rings: Rings,
    phases: Vec<Complex64>,
}

impl GaussGrid {
    /// The grid of `degree + 1` rings and at least `2 degree + 1` longitudes.
    ///
    /// # Errors
    /// [`Error::TooLarge`] past [`Coefficients::MAX_DEGREE`].
    ///
    /// ```
    /// assert_eq!(spherical_kernels::GaussGrid::new(15)?.shape(), (16, 32));
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn new(degree: usize) -> Result<Self> {
        let rule = GaussRule::new(Sphere::S2, checked_degree(degree)? + 1)?;
        let longitudes = Longitudes::new(2 * degree + 1);
        let share = 2.0 * TAU / longitudes.len() as f64;
        Ok(Self {
            northern: rule.angles().iter().rev().take(degree / 2 + 1).copied().collect(),
            weights: rule.weights().iter().map(|weight| weight * share).collect(),
            longitudes,
            spare: Arc::default(),
        })
    }

    /// The highest degree that the grid resolves.
    ///
    /// ```
    /// assert_eq!(spherical_kernels::GaussGrid::new(15)?.degree(), 15);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn degree(&self) -> usize {
        self.weights.len() - 1
    }

    /// The numbers of rings and of longitudes.
    ///
    /// ```
    /// assert_eq!(spherical_kernels::GaussGrid::new(10)?.shape(), (11, 24));
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn shape(&self) -> (usize, usize) {
        (self.weights.len(), self.longitudes.len())
    }

    /// The points, ring after ring.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`] if they do not fit.
    ///
    /// ```
    /// assert_eq!(spherical_kernels::GaussGrid::new(0)?.points()?.as_slice(), [1.0, 0.0, 0.0]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn points(&self) -> Result<Points> {
        let (rings, len) = self.shape();
        let turns: Vec<_> = (0..len).map(|j| libm::sincos(TAU * j as f64 / len as f64)).collect();
        Points::tabulate(rings * len, |index| {
            let (i, (sin, cos)) = (index / len, turns[index % len]);
            let ring = self.northern[i.min(rings - 1 - i)];
            let height = if 2 * i < rings { ring.cosine() } else { -ring.cosine() };
            [ring.sine() * cos, ring.sine() * sin, height]
        })
    }

    /// The weight of each point, in the grid's shape. They sum to 4π.
    ///
    /// ```
    /// let total = spherical_kernels::GaussGrid::new(9)?.weights().sum();
    /// approx::assert_relative_eq!(total, 4.0 * std::f64::consts::PI, max_relative = 1e-14);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn weights(&self) -> ArrayView2<'_, f64> {
        ArrayView2::from_shape(self.shape().strides((1, 0)), &self.weights).expect("one per ring")
    }

    /// `Σ c(l, m) Y(l, m; xᵢⱼ)`: the polynomial's values on the grid.
    ///
    /// # Errors
    /// [`Error::TooLarge`] if its degree is above the grid's, [`Error::Overflow`] and
    /// [`Error::OutOfMemory`].
    ///
    /// ```
    /// use spherical_kernels::prelude::*;
    ///
    /// let one = Coefficients::new([(4.0 * std::f64::consts::PI).sqrt()])?;
    /// assert!(GaussGrid::new(3)?.synthesis(&one)?.iter().all(|value| (value - 1.0).abs() < 1e-15));
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn synthesis(&self, coefficients: &Coefficients) -> Result<Array2<f64>> {
        let ((count, len), pairs) = (self.shape(), self.northern.len());
        self.with_workspace(coefficients.degree(), |Workspace { rings, phases }| {
            let purpose = Purpose { what: "the grid of values", remedy: "lower the degree" };
            let mut values = purpose.zeros(count, len)?;
            rings.synthesis_into(coefficients.as_slice(), phases);
            let (north, south) = values.split_at_mut(pairs * len);
            // The equator has no mirror image, which may leave the last task without any.
            let south = south.rchunks_mut(PAIRS * len).chain([&mut [][..]]);
            let (tasks, failure) = (north.chunks_mut(PAIRS * len).zip(south), OnceLock::new());
            self.longitudes.for_each(phases, pairs, tasks, |lines, phases, (north, south)| {
                lines.load(phases.view());
                let mut south = south.rchunks_mut(len);
                for (pair, north) in north.chunks_mut(len).enumerate() {
                    let line = &*lines.evaluate(pair);
                    north.iter_mut().zip(line).for_each(|(value, both)| *value = both.re);
                    let south = south.next().unwrap_or_default();
                    south.iter_mut().zip(line).for_each(|(value, both)| *value = both.im);
                    if let Err(error) = representable(north).and(representable(south)) {
                        failure.get_or_init(|| error);
                    }
                }
            });
            failure.into_inner().map_or(Ok(()), Err)?;
            Ok(Array2::from_shape_vec((count, len), values).expect("the lengths agree"))
        })
    }

    /// `Σ wᵢⱼ fᵢⱼ Y(l, m; xᵢⱼ)` up to `degree`: the coefficients of the function with these values,
    /// exactly so for a polynomial within the grid's degree.
    ///
    /// # Errors
    /// [`Error::LengthMismatch`] unless the values have the grid's shape, [`Error::NotFinite`] with
    /// the ring as its row, and those of [`Self::synthesis`].
    ///
    /// ```
    /// use spherical_kernels::prelude::*;
    ///
    /// let (grid, f) = (GaussGrid::new(4)?, Coefficients::new([1.0, 2.0, 3.0, 4.0])?);
    /// let back = grid.analysis(&grid.synthesis(&f)?, 1)?;
    /// approx::assert_abs_diff_eq!(back.as_slice(), f.as_slice(), epsilon = 1e-14);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn analysis<A: Float + Sync>(
        &self,
        values: &ArrayRef<A, Ix2>,
        degree: usize,
    ) -> Result<Coefficients> {
        self.project(values, degree, &self.weights)
    }

    /// `Σ fᵢⱼ Y(l, m; xᵢⱼ)` up to `degree`: the transpose of [`Self::synthesis`].
    ///
    /// # Errors
    /// As for [`Self::analysis`].
    ///
    /// ```
    /// let grid = spherical_kernels::GaussGrid::new(4)?;
    /// let constant = grid.adjoint(&grid.weights(), 0)?.as_slice()[0];
    /// approx::assert_abs_diff_eq!(constant, (4.0 * std::f64::consts::PI).sqrt(), epsilon = 1e-14);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn adjoint<A: Float + Sync>(
        &self,
        values: &ArrayRef<A, Ix2>,
        degree: usize,
    ) -> Result<Coefficients> {
        self.project(values, degree, &vec![1.0; self.weights.len()])
    }

    /// The adjoint of `density` times the synthesis of `input`, at the degree of `input`. `density`
    /// has a number for each point, ring after ring, and no weights are applied. The values never
    /// leave the cache, and repeated calls share one plan.
    pub(crate) fn multiply(&self, density: &[f64], input: &Coefficients) -> Result<Coefficients> {
        let ((count, len), pairs) = (self.shape(), self.northern.len());
        same_length("densities", count * len, density.len())?;
        self.with_workspace(input.degree(), |Workspace { rings, phases }| {
            rings.synthesis_into(input.as_slice(), phases);
            let tasks = (0..pairs).step_by(PAIRS);
            self.longitudes.for_each(phases, pairs, tasks, |lines, phases, first| {
                lines.load(phases.view());
                for (pair, i) in (first..first + phases.ncols()).enumerate() {
                    let [north, south] = [i, count - 1 - i].map(|i| &density[i * len..][..len]);
                    let mirrored = self.mirrored(i);
                    for ((both, north), south) in
                        lines.evaluate(pair).iter_mut().zip(north).zip(south)
                    {
                        *both = Complex64::new(both.re * north, both.im * (south * mirrored));
                    }
                    lines.project(pair);
                }
                lines.store(phases);
            });
            rings.adjoint(phases)
        })
    }

    /// The adjoint of the values times a weight for each ring.
    fn project<A: Float + Sync>(
        &self,
        values: &ArrayRef<A, Ix2>,
        degree: usize,
        weights: &[f64],
    ) -> Result<Coefficients> {
        let ((count, len), pairs) = (self.shape(), self.northern.len());
        same_length("rings", count, values.nrows())?;
        same_length("longitudes", len, values.ncols())?;
        let coefficients = self.with_workspace(degree, |Workspace { rings, phases }| {
            let tasks = (0..pairs).step_by(PAIRS);
            self.longitudes.for_each(phases, pairs, tasks, |lines, phases, first| {
                for (pair, i) in (first..first + phases.ncols()).enumerate() {
                    let (upper, lower) = (weights[i], weights[i] * self.mirrored(i));
                    ndarray::Zip::from(lines.values())
                        .and(values.row(i))
                        .and(values.row(count - 1 - i))
                        .for_each(|both, &north, &south| {
                            *both = Complex64::new(upper * widen(north), lower * widen(south));
                        });
                    lines.project(pair);
                }
                lines.store(phases);
            });
            rings.adjoint(phases)
        })?;
        // Any value that is not finite spoils the mean, so only a failure needs the search.
        representable(coefficients.as_slice()).map_err(|overflow| {
            let fault = values.indexed_iter().find(|(_, value)| !value.is_finite());
            fault.map_or(overflow, |((row, _), &value)| Error::NotFinite {
                row,
                what: "value",
                value: widen(value),
            })
        })?;
        Ok(coefficients)
    }

    /// 1 for a northern ring with a mirror image, and 0 for the equator.
    fn mirrored(&self, ring: usize) -> f64 {
        f64::from(2 * ring != self.degree())
    }

    fn with_workspace<T>(
        &self,
        degree: usize,
        work: impl FnOnce(&mut Workspace) -> Result<T>,
    ) -> Result<T> {
        count_in("the degree on this grid", degree, 0, self.degree())?;
        let spare = self.spare.lock().ok().and_then(|mut spare| spare.take());
        let mut workspace = match spare.filter(|spare| spare.rings.degree() == degree) {
            Some(spare) => spare,
            None => {
                let rings = Rings::new(degree, &self.northern).keeping();
                Workspace { phases: rings.zero_phases()?, rings }
            }
        };
        let result = work(&mut workspace);
        if degree <= KEPT_DEGREE
            && let Ok(mut spare) = self.spare.lock()
        {
            *spare = Some(workspace);
        }
        result
    }
}

impl PartialEq for GaussGrid {
    fn eq(&self, other: &Self) -> bool {
        self.degree() == other.degree()
    }
}

impl fmt::Debug for GaussGrid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GaussGrid").field("shape", &self.shape()).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fused_product_equals_its_three_steps() {
        for (size, degree) in [(0, 0), (30, 15), (33, 20), (254, 127)] {
            let grid = GaussGrid::new(size).unwrap();
            let values: Vec<_> =
                (0..(degree + 1) * (degree + 1)).map(|i| (i as f64).cos()).collect();
            let f = Coefficients::new(values).unwrap();
            let density = Array2::from_shape_fn(grid.shape(), |(i, j)| ((i * j + i) as f64).cos());
            let fused = grid.multiply(density.as_slice().unwrap(), &f).unwrap();
            let stepwise = grid.adjoint(&(grid.synthesis(&f).unwrap() * density), degree).unwrap();
            approx::assert_abs_diff_eq!(fused.as_slice(), stepwise.as_slice(), epsilon = 1e-9);
        }
    }
}
