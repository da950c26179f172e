//! Helpers that the test binaries share.
#![allow(dead_code, reason = "each test binary uses its own part")]

use std::collections::HashMap;
use std::str::FromStr;

use proptest::test_runner::{Config, RngSeed};
use spherical_kernels::rand::{SeedableRng, rngs::ChaCha8Rng};

/// One line of a reference table.
#[derive(Debug, Clone)]
pub struct Row(HashMap<String, String>);

impl Row {
    /// The cell in `column`, parsed.
    pub fn get<T: FromStr>(&self, column: &str) -> T {
        self.0[column].parse().unwrap_or_else(|_| panic!("bad {column} in {self:?}"))
    }
}

/// The rows of `tests/reference/{name}.csv`.
pub fn reference(name: &str) -> Vec<Row> {
    let path = format!("{}/tests/reference/{name}.csv", env!("CARGO_MANIFEST_DIR"));
    let mut reader = csv::Reader::from_path(path).unwrap();
    let rows: Vec<Row> = reader.deserialize().map(|row| Row(row.unwrap())).collect();
    assert!(!rows.is_empty(), "{name} has no rows");
    rows
}

/// A generator whose values are stable across versions.
pub fn rng(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

/// Settings for a property test that draws the same `cases` on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Runs `work` in a rayon pool of `threads` threads.
pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}
