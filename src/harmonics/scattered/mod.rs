//! Transforms at scattered points, by a non-uniform FFT on the doubled sphere.

mod cells;
mod gridding;
mod layout;
mod sites;
mod torus;
mod window;

use std::fmt;
use std::sync::Arc;

use ndarray::Array1;

use self::gridding::{Strips, interpolate};
use self::layout::Layout;
use self::sites::{SORT_NANOSECONDS, Sites};
use self::torus::Torus;
use self::window::Window;
use super::coefficients::{Coefficients, checked_degree, representable};
use super::direct;
use super::legendre::{KEPT_DEGREE, Rings};
use crate::error::{Result, count_in, in_range, same_length};
use crate::memory::Purpose;
use crate::sphere::{Points, Sphere};
use crate::values::{self, Values};

const PURPOSE: Purpose =
    Purpose { what: "the scattered transform", remedy: "lower the degree or give fewer points" };

/// The tightest tolerance, below which the window's own rounding takes over.
const TIGHTEST: f64 = 1e-14;

/// Sums of harmonics at fixed points of S², and their adjoint, to a tolerance.
///
/// Synthesis gives `f(xᵢ) = Σ c(l, m) Y(l, m; xᵢ)`, and its adjoint `c(l, m) = Σ vᵢ Y(l, m; xᵢ)`.
/// The adjoint is not the inverse, unless the values carry the weights of a cubature rule.
///
/// For `n` points and the degree `L`, either takes time of order `n + L³` and memory of order
/// `n + L²`. The sum is taken on evenly spaced rings, continued over the poles to a Fourier series
/// in both angles, and brought to the points by a non-uniform FFT (Reinecke, Belkner and Carron,
/// "Improved cosmic microwave background (de-)lensing using general spherical harmonic
/// transforms"). Small jobs take the direct sum. A plan sorts the points once, so keep it.
/// Up to 32 MB of work space stays with the process for later transforms.
///
/// # Accuracy
/// The root mean square error at the points is below the tolerance times that of the function
/// over the sphere, even for a single harmonic of the top degree. Rounding in the angles adds up
/// to `L` times 1e-15. The two directions are adjoint to rounding at any tolerance, and neither
/// depends on the number of threads.
///
/// ```
/// use spherical_kernels::prelude::*;
///
/// let points = Points::fibonacci(5000)?;
/// let transform = ScatteredTransform::new(&points, 20, 1e-10)?;
/// let f = Coefficients::new(vec![0.0, 0.0, 1.0, 0.0])?;
/// // Even points are nearly a cubature rule, so the adjoint nearly undoes the synthesis.
/// let weighted = transform.synthesis(&f)? * (4.0 * std::f64::consts::PI / 5000.0);
/// assert!((transform.adjoint(&weighted)?.as_slice()[2] - 1.0).abs() < 1e-4);
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone)]
pub struct ScatteredTransform {
    degree: usize,
    len: usize,
    route: Route,
}

#[derive(Clone)]
enum Route {
    Direct(Points),
    Gridded(Arc<Gridded>),
}

struct Gridded {
    layout: Layout,
    rings: Rings,
    torus: Torus,
    window: Window,
    sites: Sites,
}

impl ScatteredTransform {
    /// Plans the transforms up to `degree` at the points.
    ///
    /// # Errors
    /// [`DimensionMismatch`](crate::Error::DimensionMismatch) unless the points lie on S²,
    /// [`TooLarge`](crate::Error::TooLarge) past [`Coefficients::MAX_DEGREE`],
    /// [`OutOfRange`](crate::Error::OutOfRange) for a tolerance outside `[1e-14, 1)`, and
    /// [`OutOfMemory`](crate::Error::OutOfMemory).
    ///
    /// ```
    /// use spherical_kernels::prelude::*;
    ///
    /// assert!(ScatteredTransform::new(&Points::fibonacci(10)?, 8, 0.0).is_err());
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn new(points: &Points, degree: usize, tolerance: f64) -> Result<Self> {
        Sphere::S2.expect(points.sphere())?;
        let (degree, len) = (checked_degree(degree)?, points.len());
        in_range("the tolerance", tolerance, (TIGHTEST..1.0).contains(&tolerance), "[1e-14, 1)")?;
        let layout = Layout::new(len, degree, tolerance);
        if direct_is_quicker(len, layout) {
            return Ok(Self { degree, len, route: Route::Direct(points.clone()) });
        }
        // The strips and their phases are the most that a transform holds at once.
        PURPOSE.check(layout.cells(), 3, None)?;
        let torus = Torus::new(layout);
        let rings = Rings::new(degree, &torus.northern());
        // Most plans are used once, and fresh pages for long recurrences cost more than they do.
        let rings = if degree <= KEPT_DEGREE / 2 { rings.keeping() } else { rings };
        let sites = Sites::new(points.as_slice().as_chunks().0, layout)?;
        let gridded = Gridded { layout, rings, torus, window: Window::new(layout), sites };
        Ok(Self { degree, len, route: Route::Gridded(Arc::new(gridded)) })
    }

    /// The highest degree.
    ///
    /// ```
    /// use spherical_kernels::prelude::*;
    ///
    /// assert_eq!(ScatteredTransform::new(&Points::fibonacci(10)?, 8, 1e-6)?.degree(), 8);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn degree(&self) -> usize {
        self.degree
    }

    /// `Σ c(l, m) Y(l, m; xᵢ)` at each point. The coefficients may stop below the plan's degree.
    ///
    /// # Errors
    /// [`TooLarge`](crate::Error::TooLarge) if they go beyond it,
    /// [`Overflow`](crate::Error::Overflow) and [`OutOfMemory`](crate::Error::OutOfMemory).
    ///
    /// ```
    /// use spherical_kernels::prelude::*;
    ///
    /// let transform = ScatteredTransform::new(&Points::fibonacci(10)?, 0, 1e-10)?;
    /// let one = Coefficients::new(vec![(4.0 * std::f64::consts::PI).sqrt()])?;
    /// assert!(transform.synthesis(&one)?.iter().all(|value| (value - 1.0).abs() < 1e-10));
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn synthesis(&self, coefficients: &Coefficients) -> Result<Array1<f64>> {
        let degree = count_in("the coefficients' degree", coefficients.degree(), 0, self.degree)?;
        let values = match &self.route {
            Route::Direct(points) => direct::synthesis(coefficients, points)?,
            Route::Gridded(plan) if degree == self.degree => plan.synthesis(coefficients)?,
            Route::Gridded(plan) => plan.synthesis(&coefficients.resized(self.degree)?)?,
        };
        representable(&values)?;
        Ok(values.into())
    }

    /// `Σ vᵢ Y(l, m; xᵢ)` for each harmonic, from one value at each point.
    ///
    /// # Errors
    /// [`LengthMismatch`](crate::Error::LengthMismatch) unless there is one value a point,
    /// [`NotFinite`](crate::Error::NotFinite), [`Overflow`](crate::Error::Overflow) and
    /// [`OutOfMemory`](crate::Error::OutOfMemory).
    ///
    /// ```
    /// use spherical_kernels::prelude::*;
    ///
    /// let transform = ScatteredTransform::new(&Points::fibonacci(2)?, 4, 1e-10)?;
    /// let sums = transform.adjoint(&[1.0, -1.0])?;
    /// assert!(sums.as_slice()[0].abs() < 1e-10);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn adjoint(&self, values: &(impl Values + ?Sized)) -> Result<Coefficients> {
        let values = values::checked(values, self.len, ["value", "values"])?;
        same_length("column of values", 1, values.ncols())?;
        self.adjoint_of_finite(values.as_slice().expect("checked values are in row-major order"))
    }

    /// As [`Self::adjoint`], without a copy, for one finite value a point.
    pub(crate) fn adjoint_of_finite(&self, values: &[f64]) -> Result<Coefficients> {
        let coefficients = match &self.route {
            Route::Direct(points) => direct::adjoint(values, points, self.degree)?,
            Route::Gridded(plan) => plan.adjoint(values)?,
        };
        representable(coefficients.as_slice())?;
        Ok(coefficients)
    }
}

impl fmt::Debug for ScatteredTransform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("ScatteredTransform");
        fields.field("points", &self.len).field("degree", &self.degree);
        if let Route::Gridded(plan) = &self.route {
            fields.field("grid", &plan.layout.side).field("window", &plan.layout.width);
        }
        fields.finish_non_exhaustive()
    }
}

impl Gridded {
    fn synthesis(&self, coefficients: &Coefficients) -> Result<Vec<f64>> {
        let grid = self.torus.synthesis(self.rings.synthesis(coefficients.as_slice())?)?;
        interpolate(self.layout, &self.window, &self.sites, grid.as_slice())
    }

    fn adjoint(&self, values: &[f64]) -> Result<Coefficients> {
        let strips = Strips::spread(self.layout, &self.window, &self.sites, values)?;
        self.rings.adjoint(self.torus.adjoint(strips)?.as_complex())
    }
}

/// Compares the routes' times on one thread, planning included.
fn direct_is_quicker(points: usize, layout: Layout) -> bool {
    const PLANS_NANOSECONDS: f64 = 25_000.0;
    let (n, orders) = (points as f64, (layout.degree + 1) as f64);
    // The direct sum has a ring for each point, and the grid one for every two orders.
    let ring = orders * (3.0 + 0.08 * orders);
    let gridded = ring * orders / 2.0 + n * SORT_NANOSECONDS + layout.nanoseconds(points);
    n * (40.0 + ring) <= PLANS_NANOSECONDS + gridded
}

impl Coefficients {
    /// The function's value at each point, to near rounding.
    ///
    /// A few points take the direct sum, and many a [`ScatteredTransform`], which is worth
    /// keeping if the same points come again.
    ///
    /// # Accuracy
    /// That of a [`ScatteredTransform`] at a tolerance of `2.2e-16 · degree`, or 1e-14 if that is
    /// more. The last digits at a point can depend on how many others come with it.
    ///
    /// # Errors
    /// [`DimensionMismatch`](crate::Error::DimensionMismatch) unless the points lie on S²,
    /// [`Overflow`](crate::Error::Overflow) and [`OutOfMemory`](crate::Error::OutOfMemory).
    ///
    /// ```
    /// use spherical_kernels::prelude::*;
    ///
    /// let z = Coefficients::new(vec![0.0, 0.0, (4.0 * std::f64::consts::PI / 3.0).sqrt(), 0.0])?;
    /// let values = z.evaluate(&Points::from_lat_lon_degrees(&[30.0], &[45.0])?)?;
    /// approx::assert_abs_diff_eq!(values[0], 0.5, epsilon = 1e-15);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn evaluate(&self, points: &Points) -> Result<Array1<f64>> {
        // Rounding a point's coordinates already moves the values by this much.
        let tolerance = TIGHTEST.max(self.degree() as f64 * f64::EPSILON);
        ScatteredTransform::new(points, self.degree(), tolerance)?.synthesis(self)
    }
}
