//! Points on S² by latitude and longitude, and regular sets of them.

use std::f64::consts::FRAC_1_SQRT_2;

use ndarray::{Array1, Array2};

use super::elementary::{sin_cos_near_zero, sin_cos_of_turn, turned};
use super::rows::for_each_block;
use super::{Points, Sphere};
use crate::error::{Error, Result, same_length};
use crate::values::Values;

/// The golden angle, `(3 − √5) / 2` of a turn, in units of 2⁻⁶⁴ turns.
const GOLDEN_ANGLE: u64 = 0x61C8_8646_80B5_83EB;

impl Points {
    /// Points on S² from degrees north and east: `(cos φ cos λ, cos φ sin λ, sin φ)`.
    ///
    /// # Accuracy
    /// Degrees are reduced exactly, so a place has one vector however it is written: longitudes
    /// −80, 280 and 640 agree bit for bit, and so do all longitudes at a pole.
    ///
    /// # Errors
    /// [`Error::Latitude`] beyond ±90, [`Error::NotFinite`], [`Error::LengthMismatch`] unless both
    /// inputs are one column of the same length, and [`Error::OutOfMemory`].
    ///
    /// ```
    /// use spherical_kernels::Points;
    ///
    /// let x = Points::from_lat_lon_degrees(&[90.0, 0.0], &[123.0, 270.0])?;
    /// assert_eq!(x.as_slice(), [0.0, 0.0, 1.0, 0.0, -1.0, 0.0]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn from_lat_lon_degrees(
        lat: &(impl Values + ?Sized),
        lon: &(impl Values + ?Sized),
    ) -> Result<Self> {
        from_columns(&lat.to_columns()?, &lon.to_columns()?)
    }

    /// Latitudes in `[-90, 90]` and longitudes in `[-180, 180]`. A pole has longitude 0.
    ///
    /// # Errors
    /// [`Error::DimensionMismatch`] unless the points lie on S².
    ///
    /// ```
    /// use spherical_kernels::Points;
    ///
    /// let (lat, lon) = Points::from_lat_lon_degrees(&[35.0], &[280.0])?.to_lat_lon_degrees()?;
    /// approx::assert_ulps_eq!(lat[0], 35.0);
    /// approx::assert_ulps_eq!(lon[0], -80.0);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn to_lat_lon_degrees(&self) -> Result<(Array1<f64>, Array1<f64>)> {
        Sphere::S2.expect(self.sphere())?;
        let points = self.as_slice().as_chunks().0.iter();
        // Adding 0 clears a negative zero, which would send a pole to longitude 180.
        let lat = points.clone().map(|&[x, y, z]| z.atan2((x * x + y * y).sqrt()).to_degrees());
        let lon = points.map(|&[x, y, _]| (y + 0.0).atan2(x + 0.0).to_degrees());
        Ok((lat.collect(), lon.collect()))
    }

    /// The Fibonacci spiral: `n` evenly spread points on S², from north to south.
    ///
    /// Point `i` has height `1 − (2i + 1) / n` and lies `i` golden angles, `π (3 − √5)`, east.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`].
    ///
    /// ```
    /// use spherical_kernels::{Points, ndarray::array};
    ///
    /// assert_eq!(Points::fibonacci(4)?.view().column(2), array![0.75, 0.25, -0.25, -0.75]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn fibonacci(n: usize) -> Result<Self> {
        Points::tabulate(n, |i| {
            let (above, below, n) = ((2 * i + 1) as f64, (2 * (n - i) - 1) as f64, n as f64);
            let lat = ((above * below).sqrt() / n, (n - above) / n);
            vector((lat.1, lat.0), sin_cos_of_turn(GOLDEN_ANGLE.wrapping_mul(i as u64)))
        })
    }

    /// The centres of the cells of a map with `rows` by `columns` equal steps in degrees.
    ///
    /// They come in the order of an image's pixels: rows from north to south, and each row
    /// eastward from longitude −180.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`].
    ///
    /// ```
    /// use spherical_kernels::Points;
    ///
    /// let (lat, lon) = Points::lat_lon_grid(2, 4)?.to_lat_lon_degrees()?;
    /// approx::assert_ulps_eq!(lat[0], 45.0);
    /// approx::assert_ulps_eq!(lon[0], -135.0);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn lat_lon_grid(rows: usize, columns: usize) -> Result<Self> {
        // One rounding, symmetric about 0, so that opposite cells are exact mirror images.
        let centre = |i: usize, count: usize, reach: f64| {
            reach * ((2 * i + 1) as f64 - count as f64) / count as f64
        };
        Points::filled(Sphere::S2, rows.saturating_mul(columns), |values| {
            if values.is_empty() {
                return Ok(());
            }
            // The first row holds the longitudes' sines and cosines until the others are made.
            let (first, rest) = values.as_chunks_mut().0.split_at_mut(columns);
            for (j, slot) in first.iter_mut().enumerate() {
                (slot[0], slot[1]) = sin_cos_degrees(centre(j, columns, 180.0));
            }
            let lat = |i: usize| sin_cos_degrees(-centre(i, rows, 90.0));
            for_each_block(rest.as_flattened_mut(), 3 * columns, 0.5, |start, block| {
                for (i, row) in block.as_chunks_mut().0.chunks_mut(columns).enumerate() {
                    let lat = lat(1 + start + i);
                    for (point, lon) in row.iter_mut().zip(&*first) {
                        *point = vector(lat, (lon[0], lon[1]));
                    }
                }
            });
            let lat = lat(0);
            first.iter_mut().for_each(|slot| *slot = vector(lat, (slot[0], slot[1])));
            Ok(())
        })
    }
}

fn from_columns(lat: &Array2<f64>, lon: &Array2<f64>) -> Result<Points> {
    same_length("column of latitudes", 1, lat.ncols())?;
    same_length("column of longitudes", 1, lon.ncols())?;
    same_length("longitudes", lat.nrows(), lon.nrows())?;
    for (row, (&lat, &lon)) in lat.iter().zip(lon).enumerate() {
        for (what, value) in [("latitude", lat), ("longitude", lon)] {
            if !value.is_finite() {
                return Err(Error::NotFinite { row, what, value });
            }
        }
        if lat.abs() > 90.0 {
            return Err(Error::Latitude { row, lat, lon });
        }
    }
    Points::tabulate(lat.nrows(), |i| {
        vector(sin_cos_degrees(lat[[i, 0]]), sin_cos_degrees(lon[[i, 0]]))
    })
}

impl Points {
    /// The points `point(0)` to `point(n − 1)` of S², which have unit length.
    pub(crate) fn tabulate(n: usize, point: impl Fn(usize) -> [f64; 3] + Sync) -> Result<Points> {
        Points::filled(Sphere::S2, n, |values| {
            for_each_block(values, 3, 4.0, |first, block| {
                for (i, row) in block.as_chunks_mut().0.iter_mut().enumerate() {
                    *row = point(first + i);
                }
            });
            Ok(())
        })
    }
}

fn vector((sin_lat, cos_lat): (f64, f64), (sin_lon, cos_lon): (f64, f64)) -> [f64; 3] {
    // Adding 0 clears negative zeros.
    [cos_lat * cos_lon + 0.0, cos_lat * sin_lon + 0.0, sin_lat + 0.0]
}

/// The sine and cosine of finite `degrees`. Every step down to `[-45, 45]` is exact.
fn sin_cos_degrees(degrees: f64) -> (f64, f64) {
    let degrees = if degrees.abs() > 360.0 { degrees % 360.0 } else { degrees };
    let size = degrees.abs();
    let quarters: u64 = [45.0, 135.0, 225.0, 315.0].map(|edge| u64::from(size > edge)).iter().sum();
    let rest = size - 90.0 * quarters as f64;
    // A diagonal belongs to two quarters, and both must give the same numbers.
    let near = if rest == 45.0 {
        (FRAC_1_SQRT_2, FRAC_1_SQRT_2)
    } else {
        sin_cos_near_zero(rest.to_radians())
    };
    let (sine, cosine) = turned(near, quarters);
    (sine * degrees.signum(), cosine)
}
