//! Checked sets of unit vectors.

use std::fmt;
use std::sync::Arc;

use ndarray::{Array2, ArrayRef, ArrayView2, ArrayViewMut2, Ix2};
use num_traits::Float;

use super::rows::{self, Lengths};
use super::{Angle, Sphere};
use crate::error::{Result, count_in};
use crate::memory::Purpose;
use crate::values::widen;

const STORAGE: Purpose =
    Purpose { what: "the set of points", remedy: "work on fewer points at a time" };

/// Points on a sphere: finite rows of unit length, checked once. There may be none.
///
/// Clones share their storage, so they cost nothing.
///
/// # Accuracy
/// Rows are stored as `f64`, with lengths within about 1e-15 of 1 in every dimension.
///
/// ```
/// use spherical_kernels::{Points, Sphere, ndarray::array};
///
/// let x = Points::new(&array![[1.0, 0.0, 0.0], [0.0, 0.6, 0.8]])?;
/// assert_eq!((x.len(), x.sphere()), (2, Sphere::S2));
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct Points {
    sphere: Sphere,
    rows: Arc<Array2<f64>>,
}

impl Points {
    /// Takes rows of unit length, in any layout and of any float type.
    ///
    /// A length may be off by 1e-5, as in `f32` data, and such a row is rescaled. A row that is
    /// unit to `f64` rounding is kept bit for bit.
    ///
    /// # Errors
    /// [`NotFinite`](crate::Error::NotFinite), [`ZeroRow`](crate::Error::ZeroRow) or
    /// [`NotUnit`](crate::Error::NotUnit) for the first bad row, those of [`Sphere::in_ambient`]
    /// for the number of columns, and [`OutOfMemory`](crate::Error::OutOfMemory).
    ///
    /// ```
    /// use spherical_kernels::{Points, ndarray::array};
    ///
    /// let x = Points::new(&array![[0.6_f32, 0.8]])?;
    /// assert_eq!(Points::new(&x.view())?, x);
    /// assert!(Points::new(&array![[3.0, 4.0]]).is_err());
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn new<A: Float>(rows: &ArrayRef<A, Ix2>) -> Result<Self> {
        Self::copied(rows, Lengths::NearlyUnit)
    }

    /// Scales each row to unit length, however large or small it is.
    ///
    /// # Errors
    /// Those of [`Points::new`], except [`NotUnit`](crate::Error::NotUnit).
    ///
    /// ```
    /// use spherical_kernels::{Points, ndarray::array};
    ///
    /// let x = Points::normalized(&array![[1e200, 0.0], [0.0, -1e-200]])?;
    /// assert_eq!(x.as_slice(), [1.0, 0.0, 0.0, -1.0]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn normalized<A: Float>(rows: &ArrayRef<A, Ix2>) -> Result<Self> {
        Self::copied(rows, Lengths::Any)
    }

    fn copied<A: Float>(rows: &ArrayRef<A, Ix2>, lengths: Lengths) -> Result<Self> {
        let sphere = Sphere::in_ambient(rows.ncols())?;
        Self::filled(sphere, rows.nrows(), |values| {
            ArrayViewMut2::from_shape(rows.dim(), &mut *values)
                .expect("the storage has the shape of the rows")
                .zip_mut_with(rows, |to, &from| *to = widen(from));
            rows::make_unit(values, rows.ncols(), lengths)
        })
    }

    /// `n` points whose coordinates `fill` writes, row by row. It answers for their lengths.
    pub(crate) fn filled(
        sphere: Sphere,
        n: usize,
        fill: impl FnOnce(&mut [f64]) -> Result<()>,
    ) -> Result<Self> {
        let mut values = STORAGE.zeros(n, sphere.ambient_dim())?;
        fill(&mut values)?;
        let rows = Array2::from_shape_vec((n, sphere.ambient_dim()), values)
            .expect("the storage has n rows");
        Ok(Self { sphere, rows: Arc::new(rows) })
    }

    /// The number of points.
    ///
    /// ```
    /// use spherical_kernels::Points;
    ///
    /// assert_eq!(Points::fibonacci(7)?.len(), 7);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    #[inline]
    pub fn len(&self) -> usize {
        self.rows.nrows()
    }

    /// Whether there are no points.
    ///
    /// ```
    /// use spherical_kernels::Points;
    ///
    /// assert!(Points::fibonacci(0)?.is_empty());
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The sphere that the points lie on.
    ///
    /// ```
    /// use spherical_kernels::{Points, Sphere};
    ///
    /// assert_eq!(Points::fibonacci(7)?.sphere(), Sphere::S2);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    #[inline]
    pub fn sphere(&self) -> Sphere {
        self.sphere
    }

    /// The coordinates, a row per point.
    ///
    /// ```
    /// use spherical_kernels::Points;
    ///
    /// assert_eq!(Points::fibonacci(7)?.view().dim(), (7, 3));
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    #[inline]
    pub fn view(&self) -> ArrayView2<'_, f64> {
        self.rows.view()
    }

    /// The coordinates, one point after another.
    ///
    /// ```
    /// use spherical_kernels::Points;
    ///
    /// assert_eq!(Points::fibonacci(1)?.as_slice(), [1.0, 0.0, 0.0]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    #[inline]
    pub fn as_slice(&self) -> &[f64] {
        self.rows.as_slice().expect("points are stored row by row")
    }

    /// The coordinates as an array of their own. They are copied only if a clone shares them.
    ///
    /// ```
    /// use spherical_kernels::{Points, ndarray::array};
    ///
    /// assert_eq!(Points::fibonacci(1)?.into_array(), array![[1.0, 0.0, 0.0]]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn into_array(self) -> Array2<f64> {
        Arc::unwrap_or_clone(self.rows)
    }

    /// The points at `indices`, in that order. An index may repeat.
    ///
    /// # Errors
    /// [`TooLarge`](crate::Error::TooLarge) for an index past the last point,
    /// [`TooSmall`](crate::Error::TooSmall) if there is no point to index, and
    /// [`OutOfMemory`](crate::Error::OutOfMemory).
    ///
    /// ```
    /// use spherical_kernels::Points;
    ///
    /// let x = Points::fibonacci(5)?;
    /// assert_eq!(x.select(&[4, 0])?.view().row(0), x.view().row(4));
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn select(&self, indices: &[usize]) -> Result<Self> {
        Self::filled(self.sphere, indices.len(), |values| {
            for (row, &i) in values.chunks_exact_mut(self.sphere.ambient_dim()).zip(indices) {
                row.copy_from_slice(self.checked_row(i)?);
            }
            Ok(())
        })
    }

    /// The opposite point of each point.
    ///
    /// ```
    /// use spherical_kernels::Points;
    ///
    /// assert_eq!(Points::fibonacci(1)?.antipodes().as_slice(), [-1.0, 0.0, 0.0]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    #[must_use]
    pub fn antipodes(&self) -> Self {
        // Unlike negation, subtraction makes no negative zeros.
        Self { sphere: self.sphere, rows: Arc::new(self.rows.mapv(|x| 0.0 - x)) }
    }

    /// These points followed by `other`.
    ///
    /// # Errors
    /// [`DimensionMismatch`](crate::Error::DimensionMismatch) if the spheres differ, and
    /// [`OutOfMemory`](crate::Error::OutOfMemory).
    ///
    /// ```
    /// use spherical_kernels::Points;
    ///
    /// let x = Points::fibonacci(5)?;
    /// assert_eq!(x.concat(&x.antipodes())?.len(), 10);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn concat(&self, other: &Self) -> Result<Self> {
        self.sphere.expect(other.sphere)?;
        Self::filled(self.sphere, self.len() + other.len(), |values| {
            let (first, second) = values.split_at_mut(self.rows.len());
            first.copy_from_slice(self.as_slice());
            second.copy_from_slice(other.as_slice());
            Ok(())
        })
    }

    /// The angle between point `i` of this set and point `j` of `other`.
    ///
    /// # Accuracy
    /// It comes from `|x − z|` and `|x + z|`, so it is good to about 1e-15 radians even for nearly
    /// equal or opposite points, where the arccosine of a dot product is off by 1e-8.
    ///
    /// # Errors
    /// [`DimensionMismatch`](crate::Error::DimensionMismatch) if the spheres differ, and those of
    /// [`Points::select`] for a bad index.
    ///
    /// ```
    /// use spherical_kernels::{Points, ndarray::array};
    ///
    /// let x = Points::new(&array![[1.0, 0.0], [1.0, 1e-12]])?;
    /// approx::assert_relative_eq!(x.angle(0, &x, 1)?.radians(), 1e-12, epsilon = 1e-27);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn angle(&self, i: usize, other: &Self, j: usize) -> Result<Angle> {
        self.sphere.expect(other.sphere)?;
        Ok(Angle::between(self.checked_row(i)?, other.checked_row(j)?))
    }

    /// The coordinates of point `i`, which must exist.
    #[inline]
    pub(crate) fn row(&self, i: usize) -> &[f64] {
        let d = self.sphere.ambient_dim();
        &self.as_slice()[i * d..][..d]
    }

    fn checked_row(&self, i: usize) -> Result<&[f64]> {
        let last = count_in("the number of points", self.len(), 1, usize::MAX)? - 1;
        Ok(self.row(count_in("the index of a point", i, 0, last)?))
    }

    /// Whether both hold the same points in the same order. Clones answer at once.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.rows, &other.rows) || self == other
    }
}

impl fmt::Debug for Points {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} points on {}: ", self.len(), self.sphere)?;
        fmt::Display::fmt(&self.rows, f)
    }
}
