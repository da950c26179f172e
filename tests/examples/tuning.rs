//! What `fit` chooses when it is not told.

use spherical_kernels::prelude::*;
use spherical_kernels::rand::rngs::ChaCha8Rng;
use spherical_kernels::rand::{RngExt, SeedableRng};

use crate::run::{Folder, assert_close, last_column};

/// The standard deviation of noise that is uniform on [-1/2, 1/2].
const NOISE: f64 = 0.288_675;

const ROWS: usize = 80;

fn truth(a: f64, b: f64, c: f64) -> f64 {
    10.0 + a * b + c
}

/// `noisy.csv` has the truth with noise. `tracks.csv` adds a group to each row.
fn folder() -> Folder {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let points = Sphere::S2.sample(ROWS, &mut rng).unwrap();
    let (mut noisy, mut tracks) = ("a,b,c,y\n".to_owned(), "a,b,c,y,track\n".to_owned());
    for (row, x) in points.view().outer_iter().enumerate() {
        let y = truth(x[0], x[1], x[2]) + rng.random_range(-0.5..0.5);
        let line = format!("{},{},{},{y}", x[0], x[1], x[2]);
        noisy += &format!("{line}\n");
        tracks += &format!("{line},ship {}\n", row % 7);
    }
    Folder::new().with("noisy.csv", noisy).with("tracks.csv", tracks)
}

/// The rows of `out.csv`.
fn written(folder: &Folder) -> Vec<Vec<f64>> {
    let numbers = |line: &str| line.split(',').map(|cell| cell.parse().unwrap()).collect();
    folder.read("out.csv").lines().skip(1).map(numbers).collect()
}

#[test]
fn every_way_to_tune_removes_much_of_the_noise_which_interpolation_keeps() {
    let folder = folder();
    let error = |options| {
        folder.run(&format!("fit {options} --at noisy.csv --out out.csv"));
        let square = |row: &Vec<f64>| (row[4] - truth(row[0], row[1], row[2])).powi(2);
        (written(&folder).iter().map(square).sum::<f64>() / ROWS as f64).sqrt()
    };
    assert!(error("noisy.csv --lambda 0") > 0.85 * NOISE);
    for options in [
        "noisy.csv",
        "noisy.csv --folds 4",
        "noisy.csv --blocks 4",
        "tracks.csv --groups track",
        "noisy.csv --kernel auto",
        "noisy.csv --kernel matern",
        "noisy.csv --kernel gaussian",
        "noisy.csv --kernel needlet --frequency 2 --solver lasso",
        "noisy.csv --kernel needlet --frequency 2 --solver bridge --q 1.5",
    ] {
        assert!(error(options) < 0.75 * NOISE, "{options}: {}", error(options));
    }
}

#[test]
fn a_rerun_with_what_was_reported_gives_the_same_model() {
    let folder = folder();
    for (kernel, solver) in
        [("three-layer", "ridge"), ("matern", "ridge"), ("auto", "ridge"), ("two-layer", "lasso")]
    {
        let line = format!("fit noisy.csv --solver {solver} --at features.csv");
        let summary = folder.json(&format!("{line} --kernel {kernel} --out tuned.csv"));
        let (kernel, lambda) = (summary["kernel_options"].as_str().unwrap(), &summary["lambda"]);
        let again = folder.predictions(&format!("{line} {kernel} --lambda {lambda}"));
        assert_close(&again, &last_column(&folder.read("tuned.csv")), 1e-6);
    }
}

#[test]
fn held_out_rows_do_not_steer_the_tuning() {
    let folder = folder();
    let spoil = |(line, text): (usize, &str)| match text.rsplit_once(',') {
        Some((position, _)) if line > 0 && line % 5 == 0 => format!("{position},0\n"),
        _ => format!("{text}\n"),
    };
    let spoilt: String = folder.read("noisy.csv").lines().enumerate().map(spoil).collect();
    let folder = folder.with("spoilt.csv", spoilt);
    let lambda = |file| folder.json(&format!("fit {file} --holdout"))["lambda"].clone();
    assert_eq!(lambda("spoilt.csv"), lambda("noisy.csv"));
}

#[test]
fn the_coverage_is_that_of_the_written_deviations() {
    let folder = folder();
    let summary = folder.json("fit noisy.csv --holdout --deviations --at noisy.csv --out out.csv");
    let held_out = written(&folder).into_iter().skip(4).step_by(5);
    let inside = held_out.filter(|row| (row[3] - row[4]).abs() <= 1.645 * row[5]).count();
    assert_eq!(summary["test_coverage"], inside as f64 / (ROWS / 5) as f64);
    assert!(written(&folder).iter().all(|row| (0.7 * NOISE..2.0 * NOISE).contains(&row[5])));
}
