//! `tabulate` against the reference tables.

use approx::assert_relative_eq;

use crate::common::{Row, reference};
use crate::run::{Folder, assert_close, last_column};

/// Tabulates at the angles of `rows`; `tolerance` is relative to the first value, at angle 0.
fn assert_matches(rows: &[Row], options: &str, tolerance: f64) {
    let angles: Vec<String> = rows.iter().map(|row| row.get("theta")).collect();
    let table =
        Folder::new().run(&format!("tabulate values {options} --angles {}", angles.join(",")));
    assert!(table.starts_with("theta,value\n0.0,"));
    let expected: Vec<f64> = rows.iter().map(|row| row.get("value")).collect();
    assert_close(&last_column(&table), &expected, tolerance * expected[0]);
}

/// The options that choose the kernel of a reference row.
fn options(row: &Row) -> String {
    let [name, d, b] = ["kernel", "d", "b"].map(|column| row.get::<String>(column));
    let kernel = match name.trim_end_matches("_biased") {
        "rf" => "random-feature".to_owned(),
        layers => format!("{layers}-layer"),
    };
    format!("--kernel {kernel} --dim {d} --bias {b}")
}

/// The numbers of a table, whose header must be `header`.
fn cells(arguments: &str, header: &str) -> Vec<Vec<f64>> {
    let table = Folder::new().run(&format!("tabulate {arguments}"));
    assert_eq!(table.lines().next(), Some(header));
    let numbers = |line: &str| line.split(',').map(|cell| cell.parse().unwrap()).collect();
    table.lines().skip(1).map(numbers).collect()
}

const SPECTRUM: &str = "l,mu,mu_times_multiplicity,ln_mu";

#[test]
fn series_match_the_reference() {
    for (command, file, header) in
        [("taylor", "taylor", "k,value"), ("spectrum", "eigenvalues", SPECTRUM)]
    {
        for rows in reference(file).chunk_by(|a, b| options(a) == options(b)).step_by(4) {
            let table = cells(&format!("{command} {} --up-to 60", options(&rows[0])), header);
            assert_eq!(table.len(), 61);
            for row in rows {
                let Some(line) = table.get(row.get::<usize>(&header[..1])) else { continue };
                for (&found, column) in line.iter().zip(header.split(',')) {
                    assert_relative_eq!(
                        found,
                        row.get(column),
                        epsilon = 0.0,
                        max_relative = 1e-11
                    );
                }
            }
        }
    }
}

#[test]
fn an_eigenvalue_below_the_range_of_numbers_keeps_its_logarithm() {
    let table = cells("spectrum --kernel needlet --frequency 1000 --dim 3 --up-to 2000", SPECTRUM);
    assert_eq!(table[1999][1], 0.0);
    let exact = 1000.0 / 999.0 - 1000.0 - (4.0 * std::f64::consts::PI).ln();
    assert_relative_eq!(table[1999][3], exact, max_relative = 1e-15);
    assert_eq!(table[2000], [2000.0, 0.0, 0.0, f64::NEG_INFINITY]);
}

#[test]
fn a_series_past_its_limit_is_refused() {
    for command in ["taylor", "spectrum"] {
        Folder::new().refuses(&format!("tabulate {command} --dim 3 --up-to 1000000000"), "at most");
    }
}

#[test]
fn network_kernels_match_the_reference() {
    for rows in reference("kernel_angle").chunk_by(|_, next| next.get::<f64>("theta") > 0.0) {
        assert_matches(rows, &options(&rows[0]), 1e-14);
    }
}

#[test]
fn needlets_match_the_reference() {
    for rows in reference("needlet").chunk_by(|_, next| next.get::<f64>("theta") > 0.0) {
        let [d, n] = ["d", "n"].map(|column| rows[0].get::<usize>(column));
        assert_matches(rows, &format!("--kernel needlet --dim {d} --frequency {n}"), 1e-12);
    }
}

#[test]
fn options_reach_their_kernels() {
    // At a sixth of a turn the chord is 1 and the cosine 1/2.
    let root = 12_f64.sqrt();
    for (kernel, ratio) in [
        ("matern --nu 0.5 --range 0.5", (-2_f64).exp()),
        ("matern --range 0.5", (1.0 + root) * (-root).exp()),
        ("gaussian --range 0.5", (-2_f64).exp()),
        ("polynomial --degree 3 --offset 2", (2.5_f64 / 3.0).powi(3)),
        ("abel-poisson --decay 0.5", (1.0_f64 / 3.0).powf(1.5)),
        ("nngp --depth 1", 0.75_f64.sqrt() / std::f64::consts::PI + 1.0 / 3.0),
    ] {
        let angle = std::f64::consts::FRAC_PI_3;
        let line = format!("tabulate values --dim 3 --angles 0,{angle} --kernel {kernel}");
        let values = last_column(&Folder::new().run(&line));
        assert_relative_eq!(values[1] / values[0], ratio, max_relative = 1e-12);
    }
}

#[test]
fn bad_arguments_print_no_part_of_a_table() {
    for (options, cause) in [
        ("--dim 3 --angles 0,90", "angle"),
        ("--dim 3 --angles 0,x", "--angles"),
        ("--dim 3 --angles 0 --kernel auto", "needs data"),
        ("--dim 3 --angles 0 --kernel gaussian", "needs --range"),
        ("--dim 1 --angles 0", "at least 2"),
        ("--dim 3 --angles 0 --frequency 2", "does not take --frequency"),
    ] {
        Folder::new().refuses(&format!("tabulate values {options}"), cause);
    }
}
