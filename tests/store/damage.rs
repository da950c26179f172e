//! Bad files give errors, and never a panic or a large allocation.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};
use spherical_kernels::{Error, Model};

use crate::common::{rng, seeded};
use crate::models::{MODELS, named};
use crate::parts::{Parts, seal};

/// The system's allocator, noting each thread's largest request.
struct Watched;

thread_local!(static LARGEST: Cell<usize> = const { Cell::new(0) });

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LARGEST.set(LARGEST.get().max(layout.size()));
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are the same.
        unsafe { System.dealloc(start, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Watched = Watched;

/// Whether the file opens. If so, its model must be safe to use.
fn opens(bytes: &[u8]) -> bool {
    LARGEST.set(0);
    let loaded = Model::from_bytes(bytes);
    assert!(LARGEST.get() < 4 << 20, "{} bytes were asked for", LARGEST.get());
    match &loaded {
        Ok(model) => {
            let x = model.centres().sphere().sample(3, &mut rng(5)).unwrap();
            assert!(model.predict_many(&x).iter().flatten().all(|value| value.is_finite()));
            let _ = (model.harmonics(), model.weight_change(), model.deviations(&x));
            Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
        }
        Err(Error::InvalidModel { .. } | Error::NewerFormat { .. }) => {}
        Err(error) => panic!("{error}"),
    }
    loaded.is_ok()
}

fn assert_refused(name: &str, cause: &str, change: impl FnOnce(&mut Parts)) {
    let mut parts = Parts::of(&named(name).to_bytes().unwrap());
    assert!(opens(&parts.clone().sealed()));
    change(&mut parts);
    let bytes = parts.sealed();
    assert!(!opens(&bytes), "{cause}");
    let message = Model::from_bytes(&bytes).unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn every_cut_and_every_flipped_bit_is_an_error() {
    let mut bytes = named("three-layer-features").to_bytes().unwrap();
    for at in 0..bytes.len() {
        assert!(!opens(&bytes[..at]), "cut at {at}");
        for bit in 0..8 {
            bytes[at] ^= 1 << bit;
            assert!(!opens(&bytes), "bit {bit} of byte {at}");
            bytes[at] ^= 1 << bit;
        }
    }
    assert!(opens(&bytes));
    bytes.push(0);
    assert!(!opens(&bytes));
    assert!(!opens(b"lat,lon,depth\n10,20,30\n"));
}

#[test]
fn a_newer_format_is_named_whatever_else_it_holds() {
    let mut parts = Parts::of(&named("lasso").to_bytes().unwrap());
    *parts.record() = json!({"format": 2, "novelty": []});
    let error = Model::from_bytes(&parts.sealed()).unwrap_err();
    assert_eq!(error, Error::NewerFormat { found: 2, supported: 1 });
}

#[test]
fn a_right_checksum_excuses_nothing() {
    assert_refused("named", "NaN", |file| file.tensor("coefficients")[1] = f64::NAN);
    assert_refused("named", "unit length", |file| file.tensor("centres")[0] += 1e-8);
    assert_refused("named", "weight", |file| file.tensor("data.weights")[0] = -1.0);
    assert_refused("named", "scale", |file| file.tensor("data.scales")[0] = 0.0);
    assert_refused("named", "clipping", |file| file.record()["clip"] = json!("nan"));
    assert_refused("named", "lambda", |file| file.record()["report"]["lambda"] = json!(-1));
    assert_refused("named", "bias", |file| file.record()["kernel"]["bias"] = json!(1));
    assert_refused("named", "coordinates", |file| {
        file.record()["kernel"]["ambient_dim"] = json!(4)
    });
    assert_refused("named", "unknown field", |file| file.record()["offset"] = json!(1));
    assert_refused("named", "no place", |file| file.record()["data"] = Value::Null);
    assert_refused("named", "rows of", |file| file.header["coefficients"]["shape"] = json!([2, 6]));
    assert_refused("named", "not a model", |file| file.header["__metadata__"] = json!({}));
    assert_refused("tuned", "candidates", |file| {
        file.record()["report"]["tuning"]["chosen"] = json!(999)
    });
    assert_refused("needlet", "window", |file| file.record()["kernel"]["window"][0] = json!(0.5));
    assert_refused("harmonic", "harmonics", |file| {
        file.header["harmonics"]["shape"] = json!([1, 8])
    });
}

#[test]
fn false_sizes_and_deep_nesting_cost_nothing() {
    assert!(!opens(&99_999_999_u64.to_le_bytes()));
    assert_refused("lasso", "cut short", |file| {
        let end = 1_u64 << 43;
        file.header = json!({
            "__metadata__": file.header["__metadata__"],
            "intercept": {"dtype": "F64", "shape": [end / 8], "data_offsets": [0, end]},
            "checksum": {"dtype": "U32", "shape": [1], "data_offsets": [end, end + 4]},
        });
    });
    assert_refused("no-centres", "columns of", |file| {
        file.header["coefficients"]["shape"] = json!([0, 1_u64 << 40]);
    });
    assert_refused("lasso", "recursion limit", |file| {
        let [open, close] =
            [r#"{"kind":"scaled","factor":1,"kernel":"#, "}"].map(|text| text.repeat(20_000));
        *file.record() = format!(r#"{{"format":1,"kernel":{open}null{close}}}"#).into();
    });
}

/// The JSON pointer of every value inside `value`.
fn places(value: &Value, path: &str) -> Vec<String> {
    let keys: Vec<String> = match value {
        Value::Object(fields) => fields.keys().cloned().collect(),
        Value::Array(items) => (0..items.len()).map(|index| index.to_string()).collect(),
        _ => Vec::new(),
    };
    let below = |key: String| {
        let path = format!("{path}/{key}");
        [places(value.pointer(&format!("/{key}")).unwrap(), &path), vec![path]].concat()
    };
    keys.into_iter().flat_map(below).collect()
}

fn odd_value() -> impl Strategy<Value = Value> {
    let odd =
        json!([null, true, "", "inf", "nan", "U8", "normal", "two-layer-features", [], {}, [0, 3]]);
    prop_oneof![
        select(odd.as_array().unwrap().clone()),
        (0..10_u64).prop_map(Value::from),
        (0..64).prop_map(|shift| Value::from(u64::MAX >> shift)),
        odd_number().prop_map(Value::from),
    ]
}

fn odd_number() -> impl Strategy<Value = f64> {
    let edges = vec![0.0, -1.0, 5e-324, 1e-300, 1e300, f64::MAX, f64::INFINITY, f64::NAN];
    prop_oneof![select(edges), any::<u64>().prop_map(f64::from_bits)]
}

fn file(index: Index) -> Vec<u8> {
    index.get(&MODELS).1.to_bytes().unwrap()
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn changed_bytes_are_refused_and_safe_even_if_sealed(model: Index, at: Index, mask in 1..=255_u8) {
        let mut bytes = file(model);
        prop_assert!(!opens(&bytes[..at.index(bytes.len())]));
        *at.get_mut(&mut bytes) ^= mask;
        prop_assert!(!opens(&bytes));
        bytes.truncate(bytes.len() - 4);
        opens(&seal(bytes));
    }

    #[test]
    fn any_value_in_the_header_is_safe(model: Index, at: Index, within in 0..3_usize, value in odd_value()) {
        let mut parts = Parts::of(&file(model));
        let root = ["", "/__metadata__", "/__metadata__/spherical-kernels/kernel"][within];
        let places = places(parts.header.pointer(root).unwrap(), root);
        *parts.header.pointer_mut(at.get::<String>(&places)).unwrap() = value;
        opens(&parts.sealed());
    }

    #[test]
    fn any_number_in_a_tensor_is_safe(model: Index, at: Index, number in odd_number()) {
        let mut parts = Parts::of(&file(model));
        *at.get_mut(&mut parts.numbers) = number;
        prop_assert!(!opens(&parts.sealed()) || number.is_finite());
    }
}
