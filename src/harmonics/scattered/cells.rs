//! The storage of grids.

use std::ops::Range;
use std::sync::Mutex;

use num_complex::Complex64;

use super::PURPOSE;
use crate::error::Result;

/// The most numbers, 32 MB, and the most buffers that are kept for the next transform. The
/// allocator would return them to the system, and fresh pages cost a third of a middling job.
const KEPT: (usize, usize) = (1 << 22, 8);

/// Buffers that are out of use, oldest first.
static SPARE: Mutex<Vec<Vec<f64>>> = Mutex::new(Vec::new());

/// Numbers that start on a cache line, and must be written before they are read.
pub(super) struct Cells {
    numbers: Vec<f64>,
    range: Range<usize>,
}

impl Cells {
    pub fn new(len: usize) -> Result<Self> {
        let room = len + 8;
        let spare = SPARE.lock().ok().and_then(|mut spare| {
            let fitting = spare.iter().rposition(|old| (room..2 * room).contains(&old.len()))?;
            Some(spare.remove(fitting))
        });
        let numbers = spare.map_or_else(|| PURPOSE.zeros(room, 1), Ok)?;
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

impl Drop for Cells {
    fn drop(&mut self) {
        if self.numbers.len() <= KEPT.0
            && let Ok(mut spare) = SPARE.lock()
        {
            spare.push(std::mem::take(&mut self.numbers));
            while spare.iter().map(Vec::len).sum::<usize>() > KEPT.0 || spare.len() > KEPT.1 {
                spare.remove(0);
            }
        }
    }
}
