//! Input arrays: read from `.npy` files or generated, without the crate's own samplers.

use std::path::PathBuf;

use ndarray::{Array, Array1, Array2, ArrayView2, Axis, Dimension};
use ndarray_npy::{ReadNpyError, read_npy, write_npy};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use crate::Result;

/// Where a job's arrays come from, and where copies of them go.
pub struct Inputs {
    data: Option<PathBuf>,
    save: Option<PathBuf>,
    seed: u64,
}

impl Inputs {
    pub fn new(data: Option<PathBuf>, save: Option<PathBuf>, seed: u64) -> Result<Self> {
        match &data {
            Some(folder) if !folder.join("x.npy").exists() => {
                Err(format!("{} has no x.npy", folder.display()).into())
            }
            _ => Ok(Self { data, save, seed }),
        }
    }

    /// A generator that depends on the seed and on `name`.
    pub fn rng(&self, name: &str) -> ChaCha8Rng {
        let mut key = [0; 32];
        let bytes = self.seed.to_le_bytes().into_iter().chain(name.bytes());
        key.iter_mut().zip(bytes).for_each(|(slot, byte)| *slot = byte);
        ChaCha8Rng::from_seed(key)
    }

    /// Loads `NAME.npy` if `--data` holds it and calls `make` otherwise; honours `--save`.
    pub fn array<D: Dimension>(
        &self,
        name: &str,
        make: impl FnOnce(&mut ChaCha8Rng) -> Array<f64, D>,
    ) -> Result<Array<f64, D>> {
        let file = format!("{name}.npy");
        let stored = self.data.as_ref().map(|folder| folder.join(&file));
        let array = match stored.filter(|path| path.exists()) {
            Some(path) => match read_npy(&path) {
                Err(ReadNpyError::WrongDescriptor(_)) => {
                    read_npy(&path).map(|single: Array<f32, D>| single.mapv(f64::from))
                }
                double => double,
            }
            .map_err(|error| format!("{}: {error}", path.display()))?,
            None => make(&mut self.rng(name)),
        };
        if let Some(folder) = &self.save {
            std::fs::create_dir_all(folder)?;
            write_npy(folder.join(file), &array)?;
        }
        Ok(array)
    }

    /// As [`Self::array`], for one value at each of `n` points.
    pub fn values(
        &self,
        name: &str,
        n: usize,
        make: impl FnOnce(&mut ChaCha8Rng) -> Array1<f64>,
    ) -> Result<Array1<f64>> {
        let values = self.array(name, make)?;
        if values.len() != n {
            return Err(format!("{name}.npy has {} values for {n} points", values.len()).into());
        }
        Ok(values)
    }
}

/// `n` standard normal values.
pub fn normal(rng: &mut ChaCha8Rng, n: usize) -> Array1<f64> {
    Array1::from_shape_simple_fn(n, || rng.sample(StandardNormal))
}

/// `n` uniform points on the unit sphere in `d` coordinates.
pub fn uniform(rng: &mut ChaCha8Rng, n: usize, d: usize) -> Array2<f64> {
    let mut x = Array2::zeros((n, d));
    for mut row in x.rows_mut() {
        let direction = normal(rng, d);
        row.assign(&(&direction / direction.dot(&direction).sqrt()));
    }
    x
}

/// A smooth function that is not a polynomial.
pub fn target(x: ArrayView2<f64>) -> Array1<f64> {
    let d = x.ncols();
    let s = &x * (d as f64 / 3.0).sqrt();
    s.map_axis(Axis(1), |s| (3.0 * s[0]).sin() * (2.0 * s[1]).cos() + 0.5 * s[d - 1].exp())
}
