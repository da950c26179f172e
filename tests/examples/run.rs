//! Builds the examples once, and runs them in scratch folders.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;
use tempfile::TempDir;

pub const SITES: &str =
    "lat,lon,value\n10.5,20,1.25\n-30,100.75,-5.5\n60,-45,2\n-5.25,-120,0.125\n";
pub const FEATURES: &str = "a,b,c,y\n1,0,0.5,1.25\n0,2,1,-5.5\n-1,1,3,2\n2,-1,0,0.125\n";
/// Every family, with the options that it needs.
pub const KERNELS: [&str; 12] = [
    "random-feature",
    "two-layer --bias 0.3",
    "three-layer",
    "needlet --frequency 3",
    "deep --depth 4",
    "nngp",
    "matern --nu 2.5 --range 0.7",
    "gaussian --range 0.7",
    "polynomial --degree 3",
    "abel-poisson --decay 0.5",
    "heat --time 0.1",
    "spectral-matern --nu 4 --range 1",
];
/// The last column of both tables, which an interpolant gives back.
pub const TARGETS: [f64; 4] = [1.25, -5.5, 2.0, 0.125];

/// Cargo builds no examples for `cargo test --test examples`, so ask it for current ones.
static PROGRAMS: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
    let output = Command::new(env!("CARGO"))
        .args(["build", "--examples", "--message-format=json-render-diagnostics", "--target-dir"])
        .arg(Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap())
        .args((!cfg!(debug_assertions)).then_some("--release"))
        .args(cfg!(feature = "lapack").then_some("--features=lapack"))
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
    messages.filter_map(|message| message.unwrap()["executable"].as_str().map(Into::into)).collect()
});

/// A scratch folder to run programs in.
pub struct Folder(TempDir);

impl Folder {
    /// A folder that holds `sites.csv` and `features.csv`.
    pub fn new() -> Self {
        Self(TempDir::new().unwrap()).with("sites.csv", SITES).with("features.csv", FEATURES)
    }

    pub fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// A program's name and its arguments, split at spaces.
    pub fn command(&self, line: &str) -> Command {
        let mut words = line.split_whitespace();
        let name = words.next().unwrap();
        let program = PROGRAMS.iter().find(|path| path.file_stem().unwrap() == name).unwrap();
        let mut command = Command::new(program);
        command.args(words).current_dir(self.0.path());
        command
    }

    /// The standard output of a run that must succeed.
    pub fn run(&self, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --json"))).unwrap()
    }

    /// The last column that `predict`, or `fit` with `--at`, writes.
    pub fn predictions(&self, line: &str) -> Vec<f64> {
        self.run(&format!("{line} --out out.csv"));
        last_column(&self.read("out.csv"))
    }

    /// Asserts that a run fails, names the `cause`, prints no result and leaves no file.
    pub fn refuses(&self, line: &str, cause: &str) {
        let files = || fs::read_dir(self.0.path()).unwrap().count();
        let before = files();
        let output = self.command(line).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(matches!(output.status.code(), Some(1 | 2)), "{line}: {cause}: {output:?}");
        assert!(message.contains(cause), "{line}: expected {cause:?} in {message}");
        assert!(output.stdout.is_empty() && files() == before, "{line}");
    }

    /// The picture in a PNG file: its width, and three bytes for each pixel.
    pub fn picture(&self, name: &str) -> (usize, Vec<u8>) {
        let bytes = std::io::Cursor::new(fs::read(self.path(name)).unwrap());
        let mut reader = png::Decoder::new(bytes).read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        (reader.next_frame(&mut pixels).unwrap().width as usize, pixels)
    }
}

pub fn last_column(csv: &str) -> Vec<f64> {
    let records = csv::Reader::from_reader(csv.as_bytes()).into_records();
    records.map(|record| record.unwrap().iter().next_back().unwrap().parse().unwrap()).collect()
}

#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    approx::assert_abs_diff_eq!(found, expected, epsilon = tolerance);
}
