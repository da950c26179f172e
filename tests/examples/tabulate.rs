//! `tabulate` against the reference tables.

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

#[test]
fn network_kernels_match_the_reference() {
    for rows in reference("kernel_angle").chunk_by(|_, next| next.get::<f64>("theta") > 0.0) {
        let [name, d, b] = ["kernel", "d", "b"].map(|column| rows[0].get::<String>(column));
        let kernel = match name.trim_end_matches("_biased") {
            "rf" => "random-feature".to_owned(),
            layers => format!("{layers}-layer"),
        };
        assert_matches(rows, &format!("--kernel {kernel} --dim {d} --bias {b}"), 1e-14);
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
fn bad_arguments_print_no_part_of_a_table() {
    for (options, cause) in [
        ("--dim 3 --angles 0,90", "angle"),
        ("--dim 3 --angles 0,x", "--angles"),
        ("--dim 1 --angles 0", "at least 2"),
        ("--dim 3 --angles 0 --frequency 2", "does not take --frequency"),
    ] {
        Folder::new().refuses(&format!("tabulate values {options}"), cause);
    }
}
