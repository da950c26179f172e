//! Helpers that the test binaries share.
#![allow(dead_code, reason = "each test binary uses its own part")]

use std::collections::HashMap;
use std::str::FromStr;
use std::sync::Arc;

use proptest::test_runner::{Config, RngSeed};
use spherical_kernels::ndarray::{Array1, Array2, Axis};
use spherical_kernels::prelude::*;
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

/// The kernel that a row of `kernel_angle`, `taylor` and the like is about.
pub fn kernel_of(row: &Row) -> Arc<dyn Zonal> {
    let sphere = Sphere::in_ambient(row.get("d")).unwrap();
    let bias = Bias::new(row.get("b")).unwrap();
    match row.get::<String>("kernel").trim_end_matches("_biased") {
        "rf" => Arc::new(RandomFeature::new(sphere).with_bias(bias)),
        "two" => Arc::new(TwoLayer::new(sphere).with_bias(bias)),
        "three" => Arc::new(ThreeLayer::new(sphere).with_bias(bias)),
        other => panic!("no kernel is called {other}"),
    }
}

/// Eigenvalues and eigenvectors (in rows) of a positive semi-definite matrix, by one-sided Jacobi
/// rotations.
pub fn eigen(mut rows: Array2<f64>) -> (Array1<f64>, Array2<f64>) {
    let n = rows.nrows();
    let mut vectors = Array2::eye(n);
    for _ in 0..30 {
        let mut turned = false;
        for (p, q) in (0..n).flat_map(|p| (0..p).map(move |q| (p, q))) {
            let dot = |i, j| rows.row(i).dot(&rows.row(j));
            let (pp, qq, pq): (f64, f64, f64) = (dot(p, p), dot(q, q), dot(p, q));
            if pq.abs() > 1e-15 * (pp * qq).sqrt() {
                turned = true;
                let (sin, cos) = (0.5 * (2.0 * pq / (qq - pp)).atan()).sin_cos();
                for matrix in [&mut rows, &mut vectors] {
                    for k in 0..n {
                        let (a, b) = (matrix[[p, k]], matrix[[q, k]]);
                        (matrix[[p, k]], matrix[[q, k]]) = (cos * a - sin * b, sin * a + cos * b);
                    }
                }
            }
        }
        if !turned {
            break;
        }
    }
    (rows.map_axis(Axis(1), |row| row.dot(&row).sqrt()), vectors)
}
