//! The `figures` program: the papers' claims, and the files that it writes.

use std::collections::HashMap;
use std::f64::consts::TAU;

use approx::assert_relative_eq;

use crate::run::Folder;

const THREE_LAYERS: [&str; 3] =
    ["3 layers, no bias", "3 layers, normal bias", "3 layers, balanced bias"];
const TWO_LAYERS: [&str; 3] =
    ["2 layers, no bias", "2 layers, normal bias", "2 layers, balanced bias"];

type Row = HashMap<String, String>;

/// A figure's table, as a plain CSV reader gives it.
pub struct Table(Vec<Row>);

impl Table {
    pub fn quick(name: &str, trials: usize) -> Self {
        let folder = Folder::new();
        folder.run(&format!("figures {name} --out . --quick --trials {trials}"));
        Self::parse(&folder.read(&format!("{name}.csv")))
    }

    fn parse(csv: &str) -> Self {
        Self(csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect())
    }

    /// The `x` and `y` of a series' points, in order.
    pub fn curve(&self, panel: &str, series: &str) -> Vec<(f64, f64)> {
        let rows = self.0.iter().filter(|row| row["panel"] == panel && row["series"] == series);
        let curve: Vec<_> = rows.map(|row| (number(row, "x"), number(row, "y"))).collect();
        assert!(!curve.is_empty(), "no rows for {series} in ({panel})");
        curve
    }

    fn row(&self, panel: &str, series: &str, x: usize) -> &Row {
        let place = [panel, series, &x.to_string()];
        let is_there = |row: &&Row| ["panel", "series", "x"].map(|name| &row[name]) == place;
        self.0.iter().find(is_there).unwrap_or_else(|| panic!("no row for {place:?}"))
    }

    pub fn at(&self, panel: &str, series: &str, x: usize) -> f64 {
        number(self.row(panel, series, x), "y")
    }
}

fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap()
}

#[track_caller]
pub fn assert_falls(values: &[f64], factor: f64) {
    assert!(values.is_sorted_by(|a, b| *a > factor * b), "{values:?} must fall by {factor}");
}

#[track_caller]
pub fn assert_alike(values: &[f64], factor: f64) {
    let are_alike = values.iter().all(|a| values.iter().all(|b| *a < factor * b));
    assert!(are_alike, "{values:?} must lie within a factor {factor}");
}

#[test]
fn error_descends_with_width_and_the_second_width_matters_more() {
    let table = Table::quick("ntk-2", 20);
    for noise in ["σ² = 0", "σ² = 0.01", "σ² = 0.04"] {
        assert_falls(&[50, 200, 1000].map(|p| table.at("a", noise, p)), 1.2);
        assert_falls(&["b", "d"].map(|panel| table.at(panel, noise, 1000)), 1.2);
        let gain = |panel| table.at(panel, noise, 20) / table.at(panel, noise, 1000);
        assert_falls(&[gain("d"), gain("b")], 1.2);
    }
    let height = |p| {
        let row = table.row("a", "σ² = 0.01", p);
        number(row, "q3") - number(row, "q1")
    };
    assert_falls(&[height(50), height(1000)], 5.0);
}

#[test]
fn two_layers_depend_on_the_bias_and_three_do_not() {
    let table = Table::quick("ntk-5", 10);
    for (panel, d) in [("c", 2.0), ("d", 15.0)] {
        let null_risk = 2.0 * (d - 1.0) / (3.0 * d * (d + 4.0));
        for n in [50, 200, 1000] {
            assert_relative_eq!(table.at(panel, "null risk", n), null_risk, max_relative = 1e-12);
            assert!(table.at(panel, TWO_LAYERS[0], n) > null_risk);
        }
    }
    // On the circle, only two layers without bias fail to learn types B and C.
    for panel in ["c", "e"] {
        assert!(table.at(panel, TWO_LAYERS[0], 200) > 0.03);
        for model in TWO_LAYERS[1..].iter().chain(&THREE_LAYERS) {
            assert!(table.at(panel, model, 200) < 1e-4, "{model}");
        }
    }
    let errors = |panel, models: [&str; 3]| models.map(|model| table.at(panel, model, 1000));
    for panel in ["d", "f"] {
        assert_falls(&errors(panel, TWO_LAYERS), 1.1);
    }
    assert_alike(&errors("d", THREE_LAYERS), 1.15);
    // For type A the curves are close at d = 15, but not on the circle.
    assert_alike(&[errors("b", TWO_LAYERS), errors("b", THREE_LAYERS)].concat(), 2.5);
    assert_falls(&[THREE_LAYERS[0], TWO_LAYERS[0]].map(|model| table.at("a", model, 200)), 2.0);
}

#[test]
fn at_finite_width_the_normal_bias_is_nearer_to_none_in_high_dimension() {
    for name in ["ntk-6", "ntk-7"] {
        let table = Table::quick(name, 3);
        let errors = |panel| TWO_LAYERS.map(|model| table.at(panel, model, 1000));
        assert_falls(&errors("c")[..2], 10.0);
        assert_alike(&errors("d")[..2], 1.3);
        assert_falls(&errors("d")[1..], 1.05);
    }
}

#[test]
fn at_infinite_width_the_noise_effect_neither_vanishes_nor_grows() {
    let table = Table::quick("ntk-8", 10);
    let effect = |panel, n| table.at(panel, "noise effect", n);
    assert_alike(&[effect("b", 50), effect("b", 200), effect("b", 800), 0.005], 3.0);
    assert_falls(&[effect("a", 800), effect("b", 800)], 1.2);
    let gap = table.at("b", "σ² = 0.01", 200) - table.at("b", "σ² = 0", 200);
    assert_relative_eq!(effect("b", 200), gap, max_relative = 1e-12);
}

#[test]
fn longer_series_are_harder_only_outside_the_learnable_set() {
    let (by_size, by_length) = (Table::quick("ntk-9", 20), Table::quick("ntk-10", 20));
    let errors = |panel| ["k = 3", "k = 10²", "k = 10⁵"].map(|k| by_size.at(panel, k, 200));
    assert_alike(&errors("a"), 2.0);
    assert_alike(&errors("b"), 2.0);
    assert_falls(&errors("c").map(f64::recip), 3.0);
    for (panel, alpha) in [("a", "α = −3.5"), ("b", "α = −3"), ("c", "α = −1.1")] {
        for (k, error) in [3, 100, 100_000].into_iter().zip(errors(panel)) {
            assert_relative_eq!(by_length.at("c", alpha, k), error, max_relative = 1e-6);
        }
    }
}

#[test]
fn taylor_coefficients_follow_their_recurrence() {
    let table = Table::quick("ntk-11", 1);
    let u = |k| table.at("a", TWO_LAYERS[0], k);
    assert_eq!(u(0), 0.0);
    assert_relative_eq!(u(1), 0.25);
    assert_relative_eq!(u(2), 1.0 / TAU);
    for k in 1..10 {
        let ratio = ((2 * k - 1) * (2 * k - 1)) as f64 / (2 * k * (2 * k + 1)) as f64;
        assert_relative_eq!(u(2 * k + 2) / u(2 * k), ratio, max_relative = 1e-13);
        assert_eq!(u(2 * k + 1), 0.0);
    }
}

#[test]
fn predicted_learning_curves_match_simulated_ones() {
    let table = Table::quick("learning-curve", 40);
    for panel in ["a", "b", "c"] {
        for kernel in ["3 layers", "2 layers", "2 layers, balanced bias"] {
            for n in [100, 500] {
                let error = |kind| table.at(panel, &format!("{kernel}: {kind}"), n);
                assert_alike(&["predicted", "simulated"].map(error), 1.15);
            }
        }
    }
}

#[test]
fn numbers_depend_on_the_seed_but_not_on_threads_or_other_figures() {
    let folder = Folder::new();
    let tables = |threads: &str, arguments: &str| {
        let line = format!("figures ntk-3 ntk-8 --out new/folder --quick --trials 2 {arguments}");
        let output = folder.command(&line).env("RAYON_NUM_THREADS", threads).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        ["ntk-3", "ntk-8"].map(|name| folder.read(&format!("new/folder/{name}.csv")))
    };
    let first = tables("1", "--seed 7");
    assert_eq!(tables("2", "--seed 7 ntk-2"), first);
    for (seven, eight) in first.iter().zip(tables("2", "--seed 8")) {
        assert_ne!(Table::parse(seven).0[0]["y"], Table::parse(&eight).0[0]["y"]);
    }
}

#[test]
fn files_record_the_trials_and_how_they_were_made() {
    let folder = Folder::new();
    let printed = folder.run("figures ntk-9 --out . --quick --seed 12");
    assert!(printed.contains("ntk-9.csv") && printed.contains("ntk-9.svg"));
    let (table, picture) = (Table::parse(&folder.read("ntk-9.csv")), folder.read("ntk-9.svg"));
    for row in &table.0 {
        let record = ["seed", "version", "statistic", "trials"].map(|name| &row[name]);
        assert_eq!(record, ["12", env!("CARGO_PKG_VERSION"), "mean", "3"]);
        // These are all three trials.
        let [low, middle, high] = ["min", "median", "max"].map(|name| number(row, name));
        assert!(low < middle && middle < high);
        let expected = [(low + middle + high) / 3.0, low.midpoint(middle), middle.midpoint(high)];
        for (name, value) in ["y", "q1", "q3"].into_iter().zip(expected) {
            assert_relative_eq!(number(row, name), value, max_relative = 1e-12);
        }
    }
    let choices = &table.0[0]["choices"];
    assert!(choices.contains("probability measure") && picture.contains(choices));
    assert!(picture.contains("seed 12") && picture.contains("(c)") && !picture.contains("NaN"));
}

#[test]
fn bad_arguments_are_refused_before_any_work() {
    let folder = Folder::new();
    folder.refuses("figures ntk-4 --out new", "possible values: ntk-2, ntk-3");
    folder.refuses("figures ntk-3", "--out <DIR>");
    folder.refuses("figures --out new --trials 0", "--trials");
    folder.refuses("figures --out new --seed -1", "--seed");
    folder.refuses("figures --out sites.csv", "cannot make the folder sites.csv");
    std::fs::create_dir(folder.path("ntk-11.svg")).unwrap();
    folder.refuses("figures --out .", "ntk-11.svg: it names a folder");
}
