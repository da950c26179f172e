//! NumPy's `.npy` files.

use ndarray_npy::npy::header::Header;
use ndarray_npy::{ReadNpyError, ReadNpyExt, ReadableElement};
use spherical_kernels::ndarray::Array2;

use super::Result;

/// How such a file starts.
pub const MAGIC: &[u8] = b"\x93NUMPY";

/// The matrix in `bytes`, of floats or integers in either order of rows and of bytes.
pub fn read(bytes: &[u8]) -> Result<Array2<f64>> {
    let shape = Header::from_reader(&mut &*bytes)?.shape;
    let &[rows, columns] = &shape[..] else {
        return Err(format!("its shape is {shape:?}, but a table has rows and columns").into());
    };
    if rows == 0 || columns == 0 {
        return Err("it is empty".into());
    }
    // The reader allocates whatever the header claims.
    if rows.saturating_mul(columns) > bytes.len() {
        return Err(format!("it is too short for {rows} rows of {columns} numbers").into());
    }
    widened::<f64>(bytes, |value| value)
        .or_else(|| widened::<f32>(bytes, f64::from))
        .or_else(|| widened::<i64>(bytes, |value| value as f64))
        .or_else(|| widened::<i32>(bytes, f64::from))
        .or_else(|| widened::<i16>(bytes, f64::from))
        .or_else(|| widened::<i8>(bytes, f64::from))
        .or_else(|| widened::<u64>(bytes, |value| value as f64))
        .or_else(|| widened::<u32>(bytes, f64::from))
        .or_else(|| widened::<u16>(bytes, f64::from))
        .or_else(|| widened::<u8>(bytes, f64::from))
        .unwrap_or_else(|| Err("it holds another type; save array.astype(float)".into()))
}

/// `None` if the file holds another type than `T`.
fn widened<T: ReadableElement + Copy + 'static>(
    bytes: &[u8],
    widen: fn(T) -> f64,
) -> Option<Result<Array2<f64>>> {
    match Array2::<T>::read_npy(bytes) {
        Err(ReadNpyError::WrongDescriptor(_)) => None,
        array => Some(array.map(|array| array.mapv_into_any(widen)).map_err(Into::into)),
    }
}
