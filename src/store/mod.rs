//! The model file, which `docs/model-format.md` specifies.
//!
//! [`schema`] is the format, [`container`] its bytes, and [`model`] and [`kernel`] convert between
//! it and the crate's types, which are free to change.

mod atomic;
mod container;
mod evidence;
mod kernel;
mod model;
mod report;
mod schema;
mod tensors;

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::error::{Error, Result};
use crate::memory::Purpose;
use crate::solve::Model;

impl Model {
    /// Writes the model to one safetensors file, which every later release can
    /// [`load`](Self::load) and NumPy can read. `docs/model-format.md` specifies it.
    ///
    /// Writing is atomic: `path` holds the old file until the new one is whole and on disk. A
    /// symbolic link is followed, and a file that is replaced passes on its permissions.
    ///
    /// # Errors
    /// [`Error::Unsupported`] if the kernel holds a user's code, and [`Error::Io`] if the file
    /// cannot be written, or `path` is read-only or not a regular file.
    ///
    /// # Examples
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// # let (kernel, x) = (ThreeLayer::new(Sphere::S2), Points::fibonacci(3)?);
    /// # let folder = tempfile::tempdir().unwrap();
    /// let path = folder.path().join("model.safetensors");
    /// let model = MinNorm::new(kernel).fit(&x, &[1.0, 4.0, 9.0])?;
    /// model.save(&path)?;
    /// assert_eq!(Model::load(&path)?.predict(&x)?, model.predict(&x)?);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let (path, kernel) = (path.as_ref(), model::describe(self)?);
        let contents = model::encode(self, &kernel)?;
        atomic::replace(path, |file| contents.write(file)).map_err(|e| failed("write", path, &e))
    }

    /// Opens a file from [`save`](Self::save), and checks all of it. On the same machine and
    /// release, the model predicts bit for bit what the saved one did.
    ///
    /// # Errors
    /// [`Error::Io`] if the file cannot be read, and those of [`from_bytes`](Self::from_bytes).
    ///
    /// # Examples
    /// ```
    /// use spherical_kernels::{Error, Model};
    ///
    /// assert!(matches!(Model::load("absent.safetensors"), Err(Error::Io { .. })));
    /// ```
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let unreadable = |error| failed("read", path, &error);
        read(&mut File::open(path).map_err(unreadable)?, &unreadable)
    }

    /// The bytes that [`save`](Self::save) writes. The same model always gives the same bytes.
    ///
    /// # Errors
    /// [`Error::Unsupported`] if the kernel holds a user's code, and [`Error::OutOfMemory`] if the
    /// bytes do not fit.
    ///
    /// # Examples
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// # let (kernel, x) = (ThreeLayer::new(Sphere::S2), Points::fibonacci(3)?);
    /// let model = MinNorm::new(kernel).fit(&x, &[1.0, 4.0, 9.0])?;
    /// assert_eq!(Model::from_bytes(&model.to_bytes()?)?.report(), model.report());
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let kernel = model::describe(self)?;
        let (contents, mut bytes) = (model::encode(self, &kernel)?, Vec::new());
        reserve(&mut bytes, contents.len())?;
        contents.write(&mut bytes).expect("a vector takes every byte");
        Ok(bytes)
    }

    /// The model in the bytes of a file. No size in the file is trusted: memory is taken only as
    /// the numbers arrive.
    ///
    /// # Errors
    /// [`Error::InvalidModel`] if the bytes are cut short, fail their checksum or break a rule of
    /// the format, [`Error::NewerFormat`] if they need a later release, and
    /// [`Error::OutOfMemory`] if the model does not fit.
    ///
    /// # Examples
    /// ```
    /// # use spherical_kernels::{Error, prelude::*};
    /// # let (kernel, x) = (ThreeLayer::new(Sphere::S2), Points::fibonacci(3)?);
    /// let bytes = MinNorm::new(kernel).fit(&x, &[1.0, 4.0, 9.0])?.to_bytes()?;
    /// assert!(matches!(Model::from_bytes(&bytes[..100]), Err(Error::InvalidModel { .. })));
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn from_bytes(mut bytes: &[u8]) -> Result<Self> {
        read(&mut bytes, &invalid)
    }
}

fn read(source: &mut dyn Read, unreadable: &dyn Fn(io::Error) -> Error) -> Result<Model> {
    let (record, tensors) = container::read(source, unreadable)?;
    // A constructor's refusal is the file's fault, not the caller's.
    model::decode(record, tensors).map_err(|error| match error {
        Error::InvalidModel { .. } | Error::OutOfMemory { .. } => error,
        _ => invalid(error),
    })
}

fn invalid(cause: impl Display) -> Error {
    Error::InvalidModel { cause: cause.to_string() }
}

fn failed(action: &'static str, path: &Path, error: &io::Error) -> Error {
    Error::Io { action, path: path.to_owned(), kind: error.kind(), cause: error.to_string() }
}

/// Makes room for `more` items, or fails with [`Error::OutOfMemory`].
fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    let (what, remedy) = ("the model", "free some memory");
    if items.capacity() - items.len() >= more {
        return Ok(());
    }
    let needed = more.max(items.len()) * size_of::<T>();
    Purpose { what, remedy }.check(needed / 8, 1, None)?;
    let refusal = Error::OutOfMemory { what, needed: needed as u128, available: None, remedy };
    items.try_reserve(more).or(Err(refusal))
}
