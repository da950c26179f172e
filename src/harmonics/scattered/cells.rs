//! The storage of grids.

use std::ops::Range;

use num_complex::Complex64;

use super::PURPOSE;
use crate::error::Result;

/// Zeros that start on a cache line.
pub(super) struct Cells {
    numbers: Vec<f64>,
    range: Range<usize>,
}

impl Cells {
    pub fn zeros(len: usize) -> Result<Self> {
        let numbers = PURPOSE.zeros(len + 8, 1)?;
        let skip = numbers.as_ptr().addr().wrapping_neg() % 64 / 8;
        Ok(Self { numbers, range: skip..skip + len })
    }

    pub fn as_slice(&self) -> &[f64] {
        &self.numbers[self.range.clone()]
    }

    pub fn as_mut_slice(&mut self) -> &mut [f64] {
        &mut self.numbers[self.range.clone()]
    }

    pub fn as_complex(&mut self) -> &mut [Complex64] {
        let numbers = self.as_mut_slice();
        // SAFETY: a complex number has the layout of `[f64; 2]`, and the borrow carries over.
        unsafe { std::slice::from_raw_parts_mut(numbers.as_mut_ptr().cast(), numbers.len() / 2) }
    }
}
