//! The example programs, from start to exit.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use crate::analysis::quadrature;
use crate::data::{sites, target};
use crate::limit::{calls, cholesky, madds, product};
use crate::suite::{Job, Result, Suite};

pub fn add(suite: &mut Suite) {
    // Each limit is the program's arithmetic. A number read or written as text is five calls.
    let mut add = |name: &str, line: &'static str, limit: fn() -> f64| {
        suite.add(format!("example/{name}"), move || program(line, limit()));
    };
    add("first-fit", "first_fit", || 2.0 * (cholesky(1000, 3) + product(2000, 1000, 3, 1)));
    add("own-kernel", "own_kernel", || 3.0 * cholesky(200, 3));
    add("spectra", "spectra", || 6.0 * quadrature(100));
    add("tabulate", "tabulate spectrum --dim 7 --up-to 777", || quadrature(777) + calls(15_000));
    add("figures", "figures ntk-9 --out . --quick", || 100.0 * cholesky(200, 3));
    add("fit/n=777", "fit 777.csv", || cholesky(777, 3) + madds(2 * 777_usize.pow(3)));
    add("fit/n=30000", "fit 30000.csv --lambda 1e-6", || 20.0 * product(30_000, 30_000, 3, 1));
    add("predict/30000x777", "predict model 30000.csv --out out.csv", || {
        product(30_000, 777, 3, 1) + calls(30 * 30_000)
    });
    add("predict/map", "predict model --map map.png", || product(2_000_000, 777, 3, 1));
}

/// Builds an example beside this benchmark, and gives its path.
fn build(name: &str) -> Result<PathBuf> {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--quiet", "--release", "--example", name, "--target-dir"]).arg(&target);
    run(cargo.current_dir(env!("CARGO_MANIFEST_DIR")))?;
    Ok(target.join("release/examples").join(name))
}

fn run(command: &mut Command) -> Result<()> {
    let output = command.stdout(Stdio::null()).output()?;
    if output.status.success() { Ok(()) } else { Err(String::from_utf8(output.stderr)?.into()) }
}

fn command(line: &str, folder: &Path) -> Result<Command> {
    let mut words = line.split(' ');
    let mut command = Command::new(build(words.next().unwrap_or_default())?);
    command.args(words).current_dir(folder);
    Ok(command)
}

/// The limit gains the time that a program takes to start and print its help.
fn program(line: &str, limit: f64) -> Result<Job> {
    let folder = tempfile::tempdir()?;
    for n in [777, 30_000] {
        let (x, mut text) = (sites(n, 3)?, String::from("lat,lon,value\n"));
        let ((lat, lon), values) = (x.to_lat_lon_degrees()?, target(&x));
        (0..n).try_for_each(|i| writeln!(text, "{:.5},{:.5},{:.5}", lat[i], lon[i], values[i]))?;
        std::fs::write(folder.path().join(format!("{n}.csv")), text)?;
    }
    if line.starts_with("predict") {
        run(&mut command("fit 777.csv --lambda 1e-6 --save model", folder.path())?)?;
    }
    let mut help = command("tabulate --help", folder.path())?;
    let start = Instant::now();
    run(&mut help)?;
    let limit = limit + start.elapsed().as_secs_f64();
    let mut command = command(line, folder.path())?;
    Job::counted(move || run(command.current_dir(&folder)).map(|()| limit))
}
