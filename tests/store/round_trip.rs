//! A loaded model is the saved one.

use spherical_kernels::Error;
use spherical_kernels::ndarray::Array2;
use spherical_kernels::prelude::*;

use crate::common::rng;
use crate::models::{MODELS, data, kernels, named};
use crate::parts::Parts;

fn bits(values: Array2<f64>) -> Array2<u64> {
    values.mapv(f64::to_bits)
}

fn assert_survives(name: &str, model: &Model) {
    let bytes = model.to_bytes().unwrap();
    let loaded = Model::from_bytes(&bytes).unwrap_or_else(|error| panic!("{name}: {error}"));
    for n in [0, 1, 300] {
        let x = model.centres().sphere().sample(n, &mut rng(3)).unwrap();
        let [got, wanted] = [&loaded, model].map(|model| bits(model.predict_many(&x).unwrap()));
        assert_eq!(got, wanted, "{name}");
    }
    assert_eq!(format!("{loaded:?}"), format!("{model:?}"), "{name}");
    assert_eq!(loaded.centres(), model.centres(), "{name}");
    let x = model.centres().sphere().sample(3, &mut rng(3)).unwrap();
    assert_eq!(loaded.deviations(&x), model.deviations(&x), "{name}");
    assert_eq!(loaded.harmonics(), model.harmonics(), "{name}");
    assert_eq!(loaded.weight_change(), model.weight_change(), "{name}");
    assert!(loaded.to_bytes().unwrap() == bytes, "{name}");
}

#[test]
fn every_kind_of_model_survives() {
    MODELS.iter().for_each(|(name, model)| assert_survives(name, model));
    assert!(named("no-centres").centres().is_empty());
    assert_eq!(named("harmonic").report().method, Method::Harmonic);
    assert_eq!(named("nystrom").report().method, Method::Nystrom);
}

#[test]
fn every_kernel_survives_with_many_centres_and_with_none() {
    let (x, y) = data(Sphere::S2, 400).unwrap();
    for (name, kernel) in kernels().unwrap() {
        assert_survives(name, &Ridge::new(kernel.clone(), 1e-5).fit(&x, &y).unwrap());
        assert_survives(name, &Lasso::new(kernel, 1e9).fit(&x, &y).unwrap());
    }
}

#[test]
fn tensors_of_many_chunks_survive() {
    let sphere = Sphere::in_ambient(40).unwrap();
    let network = ThreeLayerFeatures::sample(sphere, 300, 70, &mut rng(4)).unwrap();
    let (x, y) = data(sphere, 250).unwrap();
    assert_survives("wide", &MinNorm::new(network).fit(&x, &y).unwrap());
}

#[test]
fn the_deepest_combination_survives() {
    let mut kernel = ThreeLayer::new(Sphere::S2).scaled(1.0).unwrap();
    while let Ok(deeper) = kernel.clone().scaled(1.01) {
        kernel = deeper;
    }
    let (x, y) = data(Sphere::S2, 8).unwrap();
    assert_survives("deepest", &MinNorm::new(kernel).fit(&x, &y).unwrap());
}

#[test]
fn a_point_keeps_its_bits() {
    let mut parts = Parts::of(&named("three-layer").to_bytes().unwrap());
    parts.tensor("centres").iter_mut().for_each(|x| *x *= 1.0 + 2e-14);
    let stored = parts.tensor("centres").to_vec();
    let centres = Model::from_bytes(&parts.sealed()).unwrap().centres().clone();
    assert_eq!(centres.as_slice(), stored);
    assert_ne!(Points::new(&centres.view()).unwrap(), centres);
}

#[test]
fn the_file_is_plain_safetensors() {
    let bytes = named("named").to_bytes().unwrap();
    let file = safetensors::SafeTensors::deserialize(&bytes).unwrap();
    assert_eq!(file.tensor("coefficients").unwrap().shape(), named("named").coefficients().shape());
}

#[test]
fn a_closure_is_refused_even_inside_a_sum() {
    let (x, y) = data(Sphere::S2, 8).unwrap();
    let custom = Custom::from_cosine(Sphere::S2, f64::exp);
    let sum = TwoLayer::new(Sphere::S2).plus(custom.clone()).unwrap();
    for estimator in [Ridge::new(custom, 1e-3), Ridge::new(sum, 1e-3)] {
        assert!(matches!(
            estimator.fit(&x, &y).unwrap().to_bytes(),
            Err(Error::Unsupported { .. })
        ));
    }
}
