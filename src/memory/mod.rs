//! Large allocations that fail with an error, and are cheap to touch for the first time.

mod limits;

use std::alloc::{Layout, alloc_zeroed};
use std::sync::LazyLock;

use sysinfo::{MemoryRefreshKind, RefreshKind, System};

use crate::error::{Error, Result};

/// Smaller requests skip the question to the operating system, which takes some 100 µs.
const SMALL: u128 = 1 << 22;

/// So do those up to this size, unless the process has a limit that they come near.
static WORTH_ASKING: LazyLock<u128> = LazyLock::new(|| {
    limits::all().iter().map(|limit| limit.size / 64).fold(1 << 28, u64::min).into()
});

/// What a plan leaves free for the stack and the packing buffers of each thread.
const THREAD_ROOM: u64 = 16 << 20;

/// The bytes that a job which could use `wanted` may count on.
pub(crate) fn spare(wanted: u128) -> u64 {
    (wanted > SMALL && wanted > *WORTH_ASKING).then(available).flatten().unwrap_or(u64::MAX)
}

/// What an allocation is for, as [`Error::OutOfMemory`] words it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Purpose {
    pub what: &'static str,
    pub remedy: &'static str,
}

impl Purpose {
    /// Refuses `rows` by `columns` numbers that exceed `budget` bytes, or without a budget the
    /// memory [`available`]. Gives their count.
    pub fn check(self, rows: usize, columns: usize, budget: Option<u64>) -> Result<usize> {
        self.within(rows, columns, budget, available)
    }

    fn within(
        self,
        rows: usize,
        columns: usize,
        budget: Option<u64>,
        ask: fn() -> Option<u64>,
    ) -> Result<usize> {
        let needed = (rows as u128 * columns as u128).saturating_mul(8);
        let limit =
            budget.or_else(|| (needed > SMALL && needed > *WORTH_ASKING).then(ask).flatten());
        if needed > limit.unwrap_or(u64::MAX).min(isize::MAX as u64).into() {
            return Err(self.refusal(needed, limit));
        }
        Ok(rows * columns)
    }

    /// An empty vector with room for `rows` by `columns` numbers.
    pub fn reserve(self, rows: usize, columns: usize) -> Result<Vec<f64>> {
        let len = self.within(rows, columns, None, free)?;
        let mut values = Vec::new();
        values.try_reserve_exact(len).map_err(|_| self.refusal(len as u128 * 8, None))?;
        ask_for_huge_pages(&mut values);
        Ok(values)
    }

    /// `rows` by `columns` zeros. A large block comes zeroed from the system and is not written
    /// here, so the threads that fill it share its page faults.
    pub fn zeros(self, rows: usize, columns: usize) -> Result<Vec<f64>> {
        let len = self.within(rows, columns, None, free)?;
        if len == 0 {
            return Ok(Vec::new());
        }
        let refusal = || self.refusal(len as u128 * 8, None);
        let layout = Layout::array::<f64>(len).map_err(|_| refusal())?;
        // SAFETY: the layout is not empty.
        let start = unsafe { alloc_zeroed(layout) }.cast::<f64>();
        if start.is_null() {
            return Err(refusal());
        }
        // SAFETY: the global allocator gave `len` numbers, and zero bytes are the number 0.
        let mut values = unsafe { Vec::from_raw_parts(start, len, len) };
        ask_for_huge_pages(&mut values);
        Ok(values)
    }

    /// [`zeros`](Self::zeros) as a row-major array.
    pub fn array(self, rows: usize, columns: usize) -> Result<ndarray::Array2<f64>> {
        let values = self.zeros(rows, columns)?;
        Ok(ndarray::Array2::from_shape_vec((rows, columns), values).expect("the lengths agree"))
    }

    fn refusal(self, needed: u128, available: Option<u64>) -> Error {
        Error::OutOfMemory { what: self.what, needed, available, remedy: self.remedy }
    }
}

/// The default budget: the free memory, less room for the small allocations that can't fail softly.
pub(crate) fn available() -> Option<u64> {
    let threads = rayon::current_num_threads() as u64;
    free().map(|free| free - (free / 16 + threads * THREAD_ROOM).min(free / 2))
}

/// The bytes that the process can still take within all its limits, if the system says.
fn free() -> Option<u64> {
    let memory = MemoryRefreshKind::nothing().with_ram();
    let system = System::new_with_specifics(RefreshKind::nothing().with_memory(memory));
    let machine = (system.total_memory() > 0).then(|| system.available_memory());
    limits::all().iter().map(|limit| limit.size.saturating_sub(limit.used)).chain(machine).min()
}

/// With 4 kB pages, the faults of a fresh Gram matrix take longer than its arithmetic.
#[cfg(target_os = "linux")]
fn ask_for_huge_pages(values: &mut Vec<f64>) {
    const HUGE_PAGE: usize = 2 << 20;
    let start = values.as_mut_ptr().cast::<u8>();
    let skip = start.align_offset(HUGE_PAGE);
    let len = (values.capacity() * 8).saturating_sub(skip) / HUGE_PAGE * HUGE_PAGE;
    if len > 0 {
        // SAFETY: the range is page-aligned and lies inside the vector's allocation. The advice
        // changes no contents, and a kernel that declines it changes nothing at all.
        unsafe { libc::madvise(start.add(skip).cast(), len, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
fn ask_for_huge_pages(_: &mut Vec<f64>) {}
