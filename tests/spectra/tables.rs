//! Agreement with 22-digit values.

use crate::common::{Row, kernel_of, reference};
use crate::error;

/// Calls `check` with the rows of each kernel in a table and in its companion of extreme cases.
fn each_kernel(table: &str, check: impl Fn(&[Row])) {
    let key = |row: &Row| ["kernel", "d", "b"].map(|column| row.get::<String>(column));
    let rows = [reference(table), reference(&format!("{table}_extremes"))].concat();
    rows.chunk_by(|a, b| key(a) == key(b)).for_each(check);
}

#[test]
fn taylor_coefficients_match_the_tables() {
    each_kernel("taylor", |rows| {
        let series = kernel_of(&rows[0]).taylor(10_000).unwrap();
        for row in rows {
            let k: usize = row.get("k");
            let error = error(series.coefficients()[k], row.get("value"));
            assert!(error < if k <= 1000 { 1e-12 } else { 1e-11 }, "{error:e} at {row:?}");
        }
    });
}

/// The rule depends on the last degree, so each row is checked as the last too.
#[test]
fn eigenvalues_match_the_tables() {
    each_kernel("eigenvalues", |rows| {
        let kernel = kernel_of(&rows[0]);
        let whole = kernel.spectrum(rows[rows.len() - 1].get("l")).unwrap();
        for row in rows {
            let (l, ln_mu): (usize, f64) = (row.get("l"), row.get("ln_mu"));
            for spectrum in [&whole, &kernel.spectrum(l).unwrap()] {
                let mass = error(spectrum.masses()[l], row.get("mu_times_multiplicity"));
                let logarithm = error(spectrum.ln_eigenvalues()[l], ln_mu);
                assert!(mass < 1e-12 && logarithm < 1e-13, "{mass:e}, {logarithm:e} at {row:?}");
            }
        }
    });
}
