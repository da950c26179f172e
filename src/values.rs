//! Numbers that go with points: one per point, or a row of several.

use ndarray::{Array1, Array2, ArrayBase, ArrayRef, ArrayView1, Axis, Data, Ix1, Ix2};
use num_traits::Float;

use crate::error::{Error, Result, same_length};
use crate::memory::Purpose;

/// One number per point, or one row of numbers per point: a slice, an array, a `Vec`, or an
/// `ndarray` of one or two axes in any layout, of any float type. The trait is sealed.
///
/// ```
/// use spherical_kernels::{ndarray::array, prelude::*};
///
/// let x = Points::fibonacci(2)?;
/// let kernel = TwoLayer::new(Sphere::S2);
/// let one = kernel.apply(&x, &x, &[1.0_f32, 2.0])?;
/// let two = kernel.apply(&x, &x, &array![[1.0, 0.0], [2.0, 0.0]])?;
/// approx::assert_abs_diff_eq!(one[1], two[[1, 0]], epsilon = 1e-15);
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
pub trait Values: Columns {}

impl<V: Columns + ?Sized> Values for V {}

/// The private half of [`Values`].
pub trait Columns {
    /// A result with as many axes as the input.
    type Like;

    /// The numbers with a row per point and a column per output.
    fn to_columns(&self) -> Result<Array2<f64>>;

    /// Gives a result the input's number of axes.
    fn like(columns: Array2<f64>) -> Self::Like;
}

/// The numbers as `rows` finite rows in row-major order. `one` and `many` name them in errors.
pub(crate) fn checked(
    values: &(impl Values + ?Sized),
    rows: usize,
    [one, many]: [&'static str; 2],
) -> Result<Array2<f64>> {
    let columns = values.to_columns()?;
    same_length(many, rows, columns.nrows())?;
    // A pass without an early exit becomes vector code.
    if columns.fold(true, |finite, value| finite & value.is_finite()) {
        return Ok(columns);
    }
    match columns.iter().position(|value| !value.is_finite()) {
        None => Ok(columns),
        Some(index) => {
            let (row, column) = (index / columns.ncols(), index % columns.ncols());
            Err(Error::NotFinite { row, what: one, value: columns[[row, column]] })
        }
    }
}

/// Any float as an `f64`, or NaN if it has no such value.
pub(crate) fn widen(value: impl Float) -> f64 {
    value.to_f64().unwrap_or(f64::NAN)
}

impl<A: Float> Columns for ArrayRef<A, Ix2> {
    type Like = Array2<f64>;

    fn to_columns(&self) -> Result<Array2<f64>> {
        let purpose = Purpose { what: "a copy of the values", remedy: "give fewer at a time" };
        let mut values = purpose.reserve(self.nrows(), self.ncols())?;
        match self.as_slice() {
            Some(slice) => values.extend(slice.iter().map(|&value| widen(value))),
            None => self.iter().for_each(|&value| values.push(widen(value))),
        }
        Ok(Array2::from_shape_vec(self.dim(), values).expect("the lengths agree"))
    }

    fn like(columns: Array2<f64>) -> Array2<f64> {
        columns
    }
}

impl<S: Data<Elem: Float>> Columns for ArrayBase<S, Ix2> {
    type Like = Array2<f64>;

    fn to_columns(&self) -> Result<Array2<f64>> {
        (**self).to_columns()
    }

    fn like(columns: Array2<f64>) -> Array2<f64> {
        columns
    }
}

macro_rules! one_column {
    ($([$($generics:tt)*] $list:ty, $this:ident => $view:expr;)*) => {$(
        impl<$($generics)*> Columns for $list {
            type Like = Array1<f64>;

            fn to_columns(&self) -> Result<Array2<f64>> {
                let $this = self;
                $view.insert_axis(Axis(1)).to_columns()
            }

            fn like(columns: Array2<f64>) -> Array1<f64> {
                columns.index_axis_move(Axis(1), 0)
            }
        }
    )*};
}

one_column! {
    [A: Float] [A], list => ArrayView1::from(list);
    [A: Float] Vec<A>, list => ArrayView1::from(list);
    [A: Float, const N: usize] [A; N], list => ArrayView1::from(list);
    [A: Float] ArrayRef<A, Ix1>, list => list.view();
    [S: Data<Elem: Float>] ArrayBase<S, Ix1>, list => list.view();
}
