//! The needlet paper's claims, in the tables of the `figures` program.

use approx::assert_relative_eq;
use spherical_kernels::ndarray::Array1;

use crate::figures::{Table, assert_alike, assert_falls};

/// The least-squares slope on logarithmic axes.
fn slope(curve: &[(f64, f64)]) -> f64 {
    let x: Array1<f64> = curve.iter().map(|point| point.0.ln()).collect();
    let y: Array1<f64> = curve.iter().map(|point| point.1.ln()).collect();
    let centred = &x - x.mean().unwrap();
    centred.dot(&y) / centred.dot(&centred)
}

#[test]
fn needlet_tails_fall_ever_faster_and_alike_at_every_frequency() {
    let table = Table::quick("needlet-localisation", 1);
    for x in [1, 5] {
        assert_alike(&["n = 4", "n = 16", "n = 64"].map(|n| table.at("b", n, x)), 1.25);
    }
    // Further out, the lowest frequency nears the antipode.
    assert_alike(&["n = 16", "n = 64"].map(|n| table.at("b", n, 10)), 1.25);
    let tail = |x| table.at("b", "n = 64", x);
    assert_falls(&[40, 10, 2].map(|x| tail(x) / tail(4 * x)), 5.0);
    assert_falls(&[tail(40), tail(160)], 4_f64.powi(7));
    // The sharp window sums all 4n² harmonics, and refocuses at the antipode to a height of 2n.
    let sharp = |x| table.at("b", "n = 64, sharp window", x) * 4.0 * std::f64::consts::PI;
    assert_relative_eq!(sharp(1), 4.0, max_relative = 1e-12);
    assert_relative_eq!(sharp(160), 2.0 / 64.0, max_relative = 0.01);
}

#[test]
fn needlet_errors_fall_at_the_rate_of_theorem_3_1() {
    let table = Table::quick("needlet-rate", 20);
    for (panel, exponent) in [("a", 3.0 / 5.0), ("b", 2.0 / 3.0)] {
        for series in ["λ = 0", "largest λ", "λ = 0, no noise"] {
            let rate = -slope(&table.curve(panel, series));
            assert!((rate / exponent - 1.0).abs() < 0.15, "({panel}) {series}: {rate}");
        }
    }
}

#[test]
fn needlet_failure_turns_to_success_at_a_fixed_multiple_of_the_rate() {
    let table = Table::quick("needlet-transition", 60);
    let sizes = [729, 4096, 15625];
    let crossing = |panel, m: usize, level| {
        let curve = table.curve(panel, &format!("m = {m}"));
        assert!(curve.is_sorted_by(|a, b| a.1 >= b.1));
        assert!(curve[0].1 > 0.95 && curve[curve.len() - 1].1 < 0.05);
        curve.iter().find(|point| point.1 <= level).unwrap().0
    };
    assert_falls(&sizes.map(|m| crossing("a", m, 0.5)), 2.0);
    assert_alike(&sizes.map(|m| crossing("b", m, 0.5)), 1.15);
    assert_falls(&[729, 15625].map(|m| crossing("b", m, 0.1) - crossing("b", m, 0.9)), 1.2);
}

#[test]
fn needlet_penalties_change_the_sparsity_and_hardly_the_error() {
    let table = Table::quick("needlet-q", 4);
    let lightest = |panel, series| table.curve(panel, series)[0].1;
    let penalties = ["q = 2", "q = 1.5", "q = 1", "q = 0.5"];
    for series in penalties {
        assert_alike(&[lightest("a", series), lightest("a", "least squares")], 1.1);
    }
    let [two, between, one, half] = penalties.map(|series| lightest("b", series));
    // The kernel's rank is 36.
    assert!(two == 729.0 && between == 729.0 && one <= 36.0 && half < one);
    // At the limit itself, the constant that the theorem leaves open grows with q.
    assert_falls(&penalties.map(|series| table.at("a", series, 1)), 1.5);
}
