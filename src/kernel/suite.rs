//! The checks that every kernel passes, at every vector level that the machine can run.

use std::f64::consts::PI;
use std::sync::Arc;

use fearless_simd::Level;
use ndarray::{Array2, Axis, concatenate, s};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

use crate::gram::{self, Tiles};
use crate::prelude::*;

fn levels() -> Vec<Level> {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let lower = [best.as_avx2().map(Level::Avx2), best.as_sse4_2().map(Level::Sse4_2)];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let lower: [Option<Level>; 0] = [];
    lower.into_iter().flatten().chain([best, Level::baseline()]).collect()
}

struct Case {
    name: String,
    kernel: Arc<dyn Zonal>,
    /// The largest error of an entry.
    tolerance: f64,
}

/// The three-layer kernel as one would first write it, which is noisy near `t = 1`.
fn plain_three_layer(t: f64) -> f64 {
    let kappa = (((1.0 - t * t).sqrt() + t * (PI - t.acos())) / PI).min(1.0);
    kappa * (PI - kappa.acos())
}

/// The families with parameters, wide and narrow, with their tolerances.
fn families(sphere: Sphere) -> crate::Result<Vec<(Arc<dyn Zonal>, f64)>> {
    let matern = |smoothness, range| Matern::new(sphere, smoothness, range);
    let (cubic, needle) = (Polynomial::new(sphere, 3, 0.5)?, matern(Smoothness::Half, 0.05)?);
    let heat = Spectral::heat(sphere, 2e-3)?;
    Ok(vec![
        (Arc::new(Deep::ntk(sphere, 1)?), 1e-13),
        (Arc::new(Deep::ntk(sphere, 8)?.with_scales(1.4, 0.05)?), 1e-13),
        (Arc::new(Deep::nngp(sphere, 3)?.with_scales(1.0, 1e-3)?), 1e-13),
        (Arc::new(needle.clone()), 1e-13),
        (Arc::new(matern(Smoothness::ThreeHalves, 1.0)?), 1e-13),
        (Arc::new(matern(Smoothness::FiveHalves, 0.02)?), 1e-13),
        (Arc::new(Gaussian::new(sphere, 2.0)?), 1e-13),
        (Arc::new(Gaussian::new(sphere, 0.04)?), 1e-13),
        (Arc::new(AbelPoisson::new(sphere, 0.6)?), 1e-13),
        (Arc::new(needle.scaled(0.3)?.plus(TwoLayer::new(sphere).times(cubic.clone())?)?), 1e-13),
        (Arc::new(heat.clone().times(cubic.clone())?.plus(cubic.clone())?), 1e-11),
        (Arc::new(Polynomial::new(sphere, 40, 0.0)?), 1e-11),
        (Arc::new(cubic), 1e-11),
        (Arc::new(heat), 1e-11),
        (Arc::new(Spectral::matern(sphere, 3.5, 1.0)?), 1e-11),
    ])
}

fn cases(sphere: Sphere) -> Vec<Case> {
    let mut cases = Vec::new();
    let mut add = |name: &str, kernel: Arc<dyn Zonal>, tolerance: f64| {
        let name = kernel.describe().map_or(name.to_owned(), |own| own.to_string());
        let tolerance = tolerance * kernel.value(Angle::ZERO);
        cases.push(Case { name: format!("{name} on {sphere}"), kernel, tolerance });
    };
    for bias in [Bias::NONE, Bias::NORMAL, Bias::BALANCED, Bias::new(1e-4).unwrap()] {
        add("", Arc::new(RandomFeature::new(sphere).with_bias(bias)), 1e-13);
        add("", Arc::new(TwoLayer::new(sphere).with_bias(bias)), 1e-13);
        add("", Arc::new(ThreeLayer::new(sphere).with_bias(bias)), 1e-13);
    }
    let masses: Vec<f64> = (0..200).map(|l| f64::from(l % 3) / f64::from(1 + l * l)).collect();
    add(
        "",
        Arc::new(Spectral::new(Spectrum::from_masses(sphere, masses).unwrap()).unwrap()),
        1e-11,
    );
    for frequency in [1, 5, 32, 33, 400] {
        match Needlet::new(sphere, frequency) {
            Ok(kernel) => add("", Arc::new(kernel), 1e-11),
            Err(_) => assert!(sphere.ambient_dim() > 100),
        }
    }
    for (kernel, tolerance) in families(sphere).unwrap() {
        add("", kernel, tolerance);
    }
    let laplace = |range: f64| Custom::new(sphere, move |angle| (-angle.chord() / range).exp());
    add("wide Laplace", Arc::new(laplace(1.0)), 1e-13);
    add("narrow Laplace", Arc::new(laplace(0.03)), 1e-13);
    add("needle", Arc::new(laplace(1e-2).direct()), 1e-13);
    add("Gaussian", Arc::new(Custom::from_cosine(sphere, |t| (20.0 * (t - 1.0)).exp())), 1e-13);
    let power = sphere.ambient_dim() as i32;
    let askey = move |angle: Angle| (1.0 - angle.chord() / 1.5).max(0.0).powi(power);
    add("kinked", Arc::new(Custom::new(sphere, askey)), 1e-13);
    cases
}

/// Random points, with copies and antipodes moved by amounts from 0 to 0.1.
fn points(sphere: Sphere, count: usize, rng: &mut ChaCha8Rng) -> Points {
    let base = sphere.sample(count, rng).unwrap().into_array();
    let mut close = sphere.sample(count, rng).unwrap().into_array();
    for (i, mut row) in close.rows_mut().into_iter().enumerate() {
        row *= if i < 2 { 0.0 } else { 10_f64.powf(rng.random_range(-14.0..-1.0)) };
        row.scaled_add(if i % 2 == 0 { 1.0 } else { -1.0 }, &base.row(i));
    }
    Points::normalized(&concatenate![Axis(0), base, close]).unwrap()
}

/// Runs `check` on every kernel in dimensions on both sides of one pass of an inner product.
fn for_every_case(check: impl Fn(&Case, &Points, Level)) {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for (d, count) in [(2, 27), (3, 55), (15, 26), (300, 11)] {
        let sphere = Sphere::in_ambient(d).unwrap();
        let x = points(sphere, count, &mut rng);
        for case in cases(sphere) {
            levels().into_iter().for_each(|level| check(&case, &x, level));
        }
    }
}

fn prepare(case: &Case, x: &Points, level: Level) -> gram::Prepared {
    case.kernel.prepare(x).unwrap().with_level(level)
}

fn gram_at(case: &Case, x: &Points, level: Level) -> Array2<f64> {
    let x = prepare(case, x, level);
    gram::matrix(&case.kernel, &x, &x).unwrap()
}

fn assert_close(case: &Case, got: &Array2<f64>, want: &Array2<f64>, factor: f64) {
    assert_eq!(got.dim(), want.dim());
    for ((at, got), want) in got.indexed_iter().zip(want) {
        let fine = (got - want).abs() <= factor * case.tolerance;
        assert!(fine, "{}: {got:e} is not {want:e} at {at:?}", case.name);
    }
}

#[test]
fn gram_is_symmetric_and_equals_cross_bit_for_bit() {
    for_every_case(|case, x, level| {
        let k = gram_at(case, x, level);
        assert_eq!(k, k.t(), "{}", case.name);
        let part = prepare(case, &x.select(&[3, 4, 5, 6, 7, 8, 9]).unwrap(), level);
        let cross = gram::matrix(&case.kernel, &prepare(case, x, level), &part).unwrap();
        assert_eq!(cross, k.slice(s![.., 3..10]), "{}", case.name);
        assert_eq!(k.diag().to_vec(), case.kernel.diagonal(&prepare(case, x, level)).unwrap());
    });
}

#[test]
fn block_equals_scalar() {
    for_every_case(|case, x, level| {
        let scalar = |(i, j)| case.kernel.value(x.angle(i, x, j).unwrap());
        let want = Array2::from_shape_fn((x.len(), x.len()), scalar);
        assert_close(case, &gram_at(case, x, level), &want, 1.0);
    });
}

#[test]
fn gram_is_positive_semi_definite() {
    for_every_case(|case, x, level| {
        // Elimination meets only positive pivots exactly when the shifted matrix is definite.
        let mut k = gram_at(case, x, level) + Array2::<f64>::eye(x.len()) * 10.0 * case.tolerance;
        for i in 0..x.len() {
            let pivot = k.row(i).to_owned();
            assert!(pivot[i] > 0.0, "{}: pivot {i} is {:e}", case.name, pivot[i]);
            for j in i + 1..x.len() {
                k.row_mut(j).scaled_add(-pivot[j] / pivot[i], &pivot);
            }
        }
    });
}

#[test]
fn gram_is_invariant_under_rotation() {
    for_every_case(|case, x, level| {
        let mut turned = x.view().to_owned();
        let mirrors = x.sphere().sample(2, &mut ChaCha8Rng::seed_from_u64(2)).unwrap();
        for mirror in mirrors.view().rows() {
            for mut row in turned.rows_mut() {
                let along = row.dot(&mirror);
                row.scaled_add(-2.0 * along, &mirror);
            }
        }
        let turned = gram_at(case, &Points::new(&turned).unwrap(), level);
        assert_close(case, &turned, &gram_at(case, x, level), 2.0);
    });
}

#[test]
fn product_equals_stored_matrix_times_vectors() {
    for_every_case(|case, x, level| {
        let (rows, copy) = (prepare(case, x, level), prepare(case, x, level));
        // Both sides of the most outputs for which symmetry is used.
        for (outputs, columns) in [(1, &rows), (16, &rows), (17, &rows), (2, &copy)] {
            let v = Array2::from_shape_fn((x.len(), outputs), |(i, j)| ((i * 7 + j) as f64).sin());
            let got = gram::product(&case.kernel, &rows, columns, v.view()).unwrap();
            assert_close(case, &got, &gram_at(case, x, level).dot(&v), 1.0);
        }
    });
}

#[test]
fn descriptions_build_the_same_kernel_bit_for_bit() {
    for_every_case(|case, x, _| {
        if let Some(description) = case.kernel.describe() {
            let built = description.build().unwrap();
            assert_eq!(built.gram(x), case.kernel.gram(x), "{}", case.name);
            assert_eq!(built.describe(), Some(description));
        }
    });
}

#[test]
fn facts_bound_the_degree_and_rank_of_combinations() -> crate::Result<()> {
    let power = |degree| Polynomial::new(Sphere::S2, degree, 0.0);
    let facts = |kernel: Combined| (kernel.facts().degree, kernel.facts().rank);
    assert_eq!(facts(power(1)?.plus(power(4)?)?), (Some(4), Some(18)));
    assert_eq!(facts(power(3)?.times(power(2)?)?.scaled(2.0)?), (Some(5), Some(36)));
    assert_eq!(facts(power(1)?.plus(TwoLayer::new(Sphere::S2))?), (None, None));
    assert!(power(1)?.times(TwoLayer::new(Sphere::S2))?.facts().definite);
    assert!(!power(1)?.plus(Custom::from_cosine(Sphere::S2, f64::sin))?.facts().definite);
    Ok(())
}

#[test]
fn smooth_closures_are_seldom_called() {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    let x = Points::fibonacci(1000).unwrap();
    let (calls, exact) = (Arc::new(AtomicUsize::new(0)), ThreeLayer::new(Sphere::S2));
    let counter = calls.clone();
    let plain = Custom::from_cosine(Sphere::S2, move |t| {
        counter.fetch_add(1, Relaxed);
        plain_three_layer(t) / (12.0 * PI)
    });
    let error = plain.gram(&x).unwrap() - exact.gram(&x).unwrap();
    assert!(error.iter().all(|error| error.abs() < 1e-13 / 12.0));
    assert!(calls.load(Relaxed) < 10_000, "{calls:?} calls for a million entries");
}
