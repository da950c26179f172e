//! Files of format 1, which every release must open. They are never written again.

use std::collections::BTreeMap;
use std::path::PathBuf;

use approx::assert_abs_diff_eq;
use serde_json::Value;
use spherical_kernels::ndarray::Array2;
use spherical_kernels::prelude::*;

use crate::models::MODELS;

fn path(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests", "store", "v1", name].iter().collect()
}

fn open(name: &str) -> Model {
    Model::load(path(&format!("{name}.safetensors"))).unwrap_or_else(|e| panic!("{name}: {e}"))
}

#[test]
fn each_file_predicts_what_it_did_when_it_was_saved() {
    let stored = std::fs::read(path("predictions.json")).unwrap();
    let stored: BTreeMap<String, Value> = serde_json::from_slice(&stored).unwrap();
    assert!(MODELS.iter().all(|(name, _)| stored.contains_key(*name)));
    for (name, stored) in stored {
        let numbers = |key| serde_json::from_value::<Vec<f64>>(stored[key].clone()).unwrap();
        let (model, point) = (open(&name), numbers("point"));
        let x =
            Points::normalized(&Array2::from_shape_vec((1, point.len()), point).unwrap()).unwrap();
        let predicted = model.predict_many(&x).unwrap().row(0).to_vec();
        assert_abs_diff_eq!(predicted[..], numbers("predictions")[..], epsilon = 1e-11);
        let observed =
            model.deviations(&x).map_or(Vec::new(), |found| found.observed.row(0).to_vec());
        assert_abs_diff_eq!(observed[..], numbers("deviations")[..], epsilon = 1e-9);
    }
}

#[test]
fn names_and_reports_are_read() {
    let model = open("named");
    assert_eq!(model.columns().unwrap(), ["Breite \"°\"", "経度\n"]);
    assert_eq!(model.target(), Some("depth\\m"));
    let report = model.report();
    assert_eq!((report.method, report.lambda, report.sites), (Method::Dense, 1e-3, 6));
    let classifier = Classifier::from_model(open("classifier")).unwrap();
    assert_eq!(classifier.classes(), ["ice", "land", "sea"]);
    let tuning = open("tuned").report().tuning.clone().unwrap();
    let chosen = &tuning.curve[tuning.chosen];
    assert!(
        chosen.kernel.starts_with("Gaussian")
            && chosen.parameter.is_some()
            && chosen.lambda == 1e-2
    );
    assert!(open("bridge").report().local_minimum && open("nystrom").report().approximate);
}
