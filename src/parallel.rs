//! Spreads independent tasks over the caller's rayon pool.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use crate::error::Result;

/// Work of less than this many nanoseconds stays on the calling thread: waking another thread and
/// waiting for it would cost as much as it saves.
const WORTH_A_THREAD: f64 = 40_000.0;

/// Runs `work` on every task, each thread with its own `scratch()`. `nanoseconds` is a rough
/// estimate of the whole job on one thread.
///
/// The caller takes tasks too, so a job of microseconds starts at once, where a parallel iterator
/// would hand it to the pool and sleep. Tasks start in order: put the longest first. Results must
/// not depend on which thread runs a task.
pub(crate) fn for_each<T: Send, S>(
    tasks: impl IntoIterator<Item = T, IntoIter: Send>,
    nanoseconds: f64,
    scratch: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, T) + Sync,
) {
    let tasks = tasks.into_iter();
    let most = tasks.size_hint().1.unwrap_or(usize::MAX);
    let tasks = Mutex::new(tasks);
    let next = || tasks.lock().ok().and_then(|mut tasks| tasks.next());
    let drain = || {
        let mut own = None;
        while let Some(task) = next() {
            work(own.get_or_insert_with(&scratch), task);
        }
    };
    if nanoseconds < WORTH_A_THREAD || most < 2 {
        return drain();
    }
    let useful = (2.0 * nanoseconds / WORTH_A_THREAD) as usize;
    let threads = rayon::current_num_threads().min(most).min(useful);
    rayon::in_place_scope(|scope| {
        for _ in 1..threads {
            scope.spawn(|_| drain());
        }
        drain();
    });
}

/// As [`for_each`], for work that can fail. No task starts after one has failed, and the error
/// is that of the earliest task, whatever the threads.
pub(crate) fn try_for_each<T: Send, S>(
    tasks: impl IntoIterator<Item = T, IntoIter: Send>,
    nanoseconds: f64,
    scratch: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, T) -> Result<()> + Sync,
) -> Result<()> {
    let (failed, failures) = (AtomicBool::new(false), Mutex::new(BTreeMap::new()));
    let tasks = tasks.into_iter().enumerate().take_while(|_| !failed.load(Relaxed));
    for_each(tasks, nanoseconds, scratch, |own, (index, task)| {
        if let Err(error) = work(own, task) {
            failed.store(true, Relaxed);
            failures.lock().unwrap_or_else(PoisonError::into_inner).insert(index, error);
        }
    });
    let failures = failures.into_inner().unwrap_or_else(PoisonError::into_inner);
    failures.into_values().next().map_or(Ok(()), Err)
}
