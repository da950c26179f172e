//! The list of cases, and the two ways to run it.

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::Criterion;
use rayon::{ThreadPool, ThreadPoolBuilder};
use regex::Regex;

use crate::limit::{RATES, Rates};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// A ranking repeats a case for the first of these seconds, or for the second to run it three times.
const BUDGETS: [f64; 2] = [0.04, 0.4];

/// A case with its inputs made. Each call does the work once, and gives its limit in seconds.
pub struct Job(Box<dyn FnMut() -> Result<f64> + Send>);

impl Job {
    /// A job whose limit depends on what it did, such as the steps of a fit.
    pub fn counted(run: impl FnMut() -> Result<f64> + Send + 'static) -> Result<Self> {
        Ok(Self(Box::new(run)))
    }

    /// The least time of a call, and the limit.
    fn time(&mut self) -> Result<(f64, f64)> {
        let (start, mut least, mut batch, mut limit) = (Instant::now(), f64::INFINITY, 1, 0.0);
        for laps in 0.. {
            if start.elapsed().as_secs_f64() > BUDGETS[usize::from(laps < 3)] {
                break;
            }
            let lap = Instant::now();
            for _ in 0..batch {
                limit = self.0()?;
            }
            let lap = lap.elapsed().as_secs_f64();
            least = least.min(lap / f64::from(batch));
            // The clock is too coarse for one short call.
            batch *= if lap < 1e-4 { 2 } else { 1 };
        }
        Ok((least, limit))
    }
}

/// A job whose limit, in seconds, is known ahead.
pub fn job<T>(
    limit: f64,
    mut run: impl FnMut() -> spherical_kernels::Result<T> + Send + 'static,
) -> Result<Job> {
    Job::counted(move || {
        black_box(run()?);
        Ok(limit)
    })
}

type SetUp = Box<dyn Fn() -> Result<Job> + Sync>;

#[derive(Default)]
pub struct Suite(Vec<(String, SetUp)>);

impl Suite {
    /// `set_up` is not timed, and runs only if the case is chosen.
    pub fn add(
        &mut self,
        name: impl Into<String>,
        set_up: impl Fn() -> Result<Job> + Sync + 'static,
    ) {
        self.0.push((name.into(), Box::new(set_up)));
    }

    /// Hands the cases to criterion, which reads the command line.
    pub fn measure(self) -> Result<()> {
        let single = ThreadPoolBuilder::new().num_threads(1).build()?;
        let mut criterion = Criterion::default()
            .sample_size(10)
            .warm_up_time(Duration::from_millis(300))
            .measurement_time(Duration::from_secs(1))
            .configure_from_args();
        for (name, set_up) in self.0 {
            let mut job = None;
            criterion.bench_function(&name, |bencher| {
                let job = job.get_or_insert_with(|| set_up().expect("the case is set up"));
                bencher.iter(|| within(&single, &name, &mut job.0).expect("the case runs"));
            });
        }
        criterion.final_summary();
        Ok(())
    }

    /// Prints the cases that match `filter`, the widest gap first. Progress goes to stderr.
    pub fn rank(self, filter: &str) -> Result<()> {
        let (filter, mut rows, mut failures) = (Regex::new(filter)?, Vec::new(), 0);
        let single = ThreadPoolBuilder::new().num_threads(1).build()?;
        RATES.set(Rates::measure());
        single.install(|| RATES.set(Rates::measure()));
        eprintln!("Each nanosecond, on all threads: {}", RATES.get());
        eprintln!("Each nanosecond, on one thread: {}", single.install(|| RATES.get()));
        for (name, set_up) in self.0.iter().filter(|(name, _)| filter.is_match(name)) {
            match within(&single, name, || set_up()?.time()) {
                Ok((time, limit)) => {
                    let (ratio, time, limit) = (time / limit, seconds(time), seconds(limit));
                    let row = format!("| {name} | {time} | {limit} | {ratio:.1} |");
                    eprintln!("{row}");
                    rows.push((ratio, row));
                }
                Err(error) => {
                    eprintln!("{name}: {error}");
                    failures += 1;
                }
            }
        }
        rows.sort_by(|a, b| b.0.total_cmp(&a.0));
        println!("| Case | Time | Limit | Ratio |\n|---|---|---|---|");
        rows.iter().for_each(|(_, row)| println!("{row}"));
        if failures > 0 { Err(format!("{failures} cases failed").into()) } else { Ok(()) }
    }
}

/// Runs `work` in the `single` pool if the case's name says so, and otherwise on this thread.
fn within<T: Send>(single: &ThreadPool, name: &str, work: impl FnOnce() -> T + Send) -> T {
    if name.contains("one-thread") { single.install(work) } else { work() }
}

/// Three digits and a unit.
fn seconds(time: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (size, unit) = units.into_iter().find(|&(size, _)| time >= size).unwrap_or((1e-9, "ns"));
    let decimals = [100.0, 10.0].iter().filter(|&&bound| time / size < bound).count();
    format!("{:.decimals$} {unit}", time / size)
}
