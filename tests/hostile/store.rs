//! Model files: of hostile fits, with hostile numbers in them, and damaged.

#[path = "../store/parts.rs"]
#[allow(dead_code, reason = "the tests of the format use the rest")]
mod parts;

use serde_json::Value;
use spherical_kernels::prelude::*;
use spherical_kernels::{Error, Result};

use crate::draw::{Draw, HUGE};
use crate::fits::{Task, configured};
use crate::{exactly, finite, only_if, run};
use parts::Parts;

/// A model of any estimator, with its sites.
fn fitted(d: &Draw) -> Result<(Model, Points)> {
    let (task, lambda) = (Task::new(d, d.sphere(), 12), d.number("lambda", 1e-4, 1.0));
    let (kernel, Task { x, y, .. }) = (task.kernel.clone(), &task);
    let model = match d.pick("estimator", &["ridge", "harmonic", "lasso", "flow", "tuned"]) {
        "ridge" => configured!(Ridge::new(kernel, lambda), task).fit(x, y),
        "harmonic" => Ridge::new(kernel, lambda).method(Method::Harmonic).fit(x, y),
        "lasso" => Lasso::new(kernel, lambda).max_iterations(3000).fit(x, y),
        "flow" => GradientFlow::new(kernel, lambda).fit(x, y),
        _ => Ridge::tuned(kernel).guard(false).fit(x, y),
    }?;
    Ok((model, task.x))
}

/// Every number in a JSON value.
fn numbers(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Number(_) => vec![value],
        Value::Array(items) => items.iter_mut().flat_map(numbers).collect(),
        Value::Object(fields) => fields.values_mut().flat_map(numbers).collect(),
        _ => Vec::new(),
    }
}

#[test]
fn round_trips() {
    run(200, |d| {
        let (model, x) = fitted(d)?;
        let name = d.pick("name", &["", "\0", "\"\\\n", "\u{10ffff}"]);
        let model = model.with_target(name).with_columns(vec![name; d.length("columns", 4)]);
        let loaded = Model::from_bytes(&only_if(true, model.to_bytes())?).unwrap();
        assert_eq!(loaded.report(), model.report());
        assert_eq!((loaded.target(), loaded.columns()), (model.target(), model.columns()));
        assert_eq!(loaded.predict_many(&x), model.predict_many(&x));
        assert_eq!(loaded.deviations(&x), model.deviations(&x));
        Ok(())
    });
}

#[test]
fn numbers_in_files() {
    run(150, |d| {
        let (bytes, x) = d.accepted(|| fitted(d).and_then(|(model, x)| Ok((model.to_bytes()?, x))));
        assert!(Model::from_bytes(&bytes[..d.below(bytes.len())]).is_err());
        for _ in 0..6 {
            let (mut parts, number) = (Parts::of(&bytes), d.hostile());
            if d.below(2) == 0 {
                let place = d.below(parts.numbers.len());
                d.note("tensor entry", &(place, parts.numbers.len(), number));
                parts.numbers[place] = number;
            } else {
                let mut slots = numbers(&mut parts.header);
                let slot = slots.swap_remove(d.below(slots.len()));
                let count = [0, 1, HUGE[0], HUGE[3]][d.below(4)];
                d.note("header entry", &(slot.to_string(), count, number));
                *slot = if slot.is_u64() { count.into() } else { number.into() };
            }
            match Model::from_bytes(&parts.sealed()) {
                Ok(model) => {
                    assert!(model.predict_many(&x).iter().all(finite));
                    assert!(model.weight_change().iter().all(finite));
                    assert!(model.deviations(&x).iter().all(|found| finite(&found.observed)));
                    assert!(
                        model.harmonics().iter().flatten().all(|series| finite(series.as_slice()))
                    );
                }
                Err(error) => assert!(
                    matches!(error, Error::InvalidModel { .. } | Error::NewerFormat { .. }),
                    "{error}"
                ),
            }
        }
        Ok(())
    });
}

#[test]
fn paths() {
    let (folder, x) = (tempfile::tempdir().unwrap(), Points::fibonacci(3).unwrap());
    let model = MinNorm::new(TwoLayer::new(Sphere::S2)).fit(&x, &[5e-324, 0.0, -1e300]).unwrap();
    for name in ["", "\0", "missing/model", &"long".repeat(2000), "model"] {
        let path = folder.path().join(name);
        let _ = exactly(name == "model", model.save(&path));
        match exactly(name == "model", Model::load(&path)) {
            Ok(loaded) => assert_eq!(loaded.coefficients(), model.coefficients()),
            Err(error) => assert!(matches!(error, Error::Io { .. }), "{error}"),
        }
    }
}
