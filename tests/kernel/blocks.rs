//! Matrices and products: awkward points, every tile size, layouts and threads.

use approx::assert_relative_eq;
use ndarray::{Array2, ShapeBuilder, array, s};
use proptest::prelude::*;
use spherical_kernels::prelude::*;

use crate::common::{on_threads, rng, seeded};

#[test]
fn a_cosine_past_one_gives_the_exact_ends() {
    let x = Points::normalized(&array![[1.0, 1.0, 1.0], [-1.0, -1.0, -1.0]]).unwrap();
    let kernel = TwoLayer::new(Sphere::S2);
    assert_eq!(kernel.gram(&x).unwrap(), array![[0.5, 0.0], [0.0, 0.5]]);
    assert_eq!(kernel.cross(&x, &x.antipodes()).unwrap(), array![[0.0, 0.5], [0.5, 0.0]]);
}

#[test]
fn close_points_keep_their_distance() {
    let drop = |x: Points| 0.5 - TwoLayer::new(Sphere::S2).gram(&x).unwrap()[[0, 1]];
    let (single, double) = (1e-4_f32, 1e-9_f64);
    let x = array![[1.0, 0.0, 0.0], [single.cos(), single.sin(), 0.0]];
    assert_relative_eq!(drop(Points::new(&x).unwrap()), 1.5918e-5, max_relative = 1e-4);
    let x = array![[1.0, 0.0, 0.0], [double.cos(), double.sin(), 0.0]];
    assert_relative_eq!(drop(Points::new(&x).unwrap()), 1.5915e-10, max_relative = 1e-4);
}

#[test]
fn the_array_layout_does_not_matter() {
    for rows in [3, 4] {
        let x = Sphere::S2.sample(rows, &mut rng(1)).unwrap().into_array();
        let (mut by_column, mut wide) = (Array2::zeros((rows, 3).f()), Array2::zeros((rows, 6)));
        by_column.assign(&x);
        wide.slice_mut(s![..;-1, ..;2]).assign(&x);
        let grams = [x.view(), by_column.view(), wide.slice(s![..;-1, ..;2])]
            .map(|x| ThreeLayer::new(Sphere::S2).gram(&Points::new(&x).unwrap()).unwrap());
        assert!(grams[0] == grams[1] && grams[0] == grams[2]);
    }
}

/// Checks a sample of entries and products against scalar values.
fn check_block(kernel: impl Zonal, x: &Points, z: &Points, tolerance: f64) {
    let (k, peak) = (kernel.cross(x, z).unwrap(), kernel.value(Angle::ZERO));
    assert_eq!(k.dim(), (x.len(), z.len()));
    for ((i, j), got) in k.indexed_iter().step_by(1 + k.len() / 4999) {
        let want = kernel.value(x.angle(i, z, j).unwrap());
        assert!((got - want).abs() <= tolerance * peak, "{got} is not {want} at {i}, {j}");
    }
    let v = Array2::from_shape_fn((z.len(), 2), |(i, j)| ((3 * i + j) as f64).cos());
    let error = kernel.apply(x, z, &v).unwrap() - k.dot(&v);
    assert!(error.iter().all(|error| error.abs() <= 1e-15 * peak * z.len() as f64));
    assert_eq!(k, kernel.cross(z, x).unwrap().t());
}

#[test]
fn every_tile_size_covers_the_matrix() {
    for (d, n) in [(3, 599), (3, 601), (3, 3203), (99, 1501), (130, 1537), (784, 97)] {
        let sphere = Sphere::in_ambient(d).unwrap();
        let (x, z) =
            (sphere.sample(n, &mut rng(2)).unwrap(), sphere.sample(211, &mut rng(3)).unwrap());
        check_block(ThreeLayer::new(sphere), &x, &x, 1e-14);
        check_block(ThreeLayer::new(sphere), &x, &z, 1e-14);
    }
}

#[test]
fn the_highest_frequency_resolves_a_small_region() {
    let x = Cap::new(&[0.6, 0.0, 0.8], 1e-3).unwrap().points(40, &mut rng(4)).unwrap();
    let x = x.concat(&Points::fibonacci(10).unwrap()).unwrap();
    check_block(Needlet::new(Sphere::S2, Needlet::MAX_FREQUENCY).unwrap(), &x, &x, 1e-11);
}

#[test]
fn long_binary_rows_keep_their_digits() {
    for (d, ones) in [(784, 780), (3072, 3058), (10_000, 9952), (50_000, 49_774)] {
        let rows = Array2::from_shape_fn((2, d), |(row, k)| f64::from(row == 0 || k < ones));
        let x = Points::normalized(&rows).unwrap();
        let kernel = TwoLayer::new(x.sphere());
        let exact = kernel.at_angle(((d - ones) as f64 / ones as f64).sqrt().atan()).unwrap();
        let error = (kernel.gram(&x).unwrap()[[0, 1]] - exact).abs() / 0.5;
        assert!(error < 1e-13, "{error:e} at d = {d}");
    }
}

#[test]
fn a_bias_near_one_keeps_its_digits() {
    let x = Points::fibonacci(40).unwrap();
    let kernel = TwoLayer::new(Sphere::S2).with_bias(Bias::new(0.999_999_992_5).unwrap());
    check_block(kernel, &x, &x.antipodes(), 1e-14);
}

#[test]
fn a_view_too_long_to_copy_is_refused() {
    let (x, one) = (Points::fibonacci(2).unwrap(), array![1.0]);
    let result = TwoLayer::new(Sphere::S2).apply(&x, &x, &one.broadcast(1_usize << 50).unwrap());
    assert!(matches!(result, Err(spherical_kernels::Error::OutOfMemory { .. })));
}

#[test]
fn threads_do_not_change_a_bit() {
    let (kernel, x) = (ThreeLayer::new(Sphere::S2), Points::fibonacci(1000).unwrap());
    let v: Vec<f64> = (0..1000).map(|i| f64::from(i).sin()).collect();
    let run = || {
        let products = [&x, &x.antipodes()].map(|z| kernel.apply(&x, z, &v).unwrap());
        (kernel.gram(&x).unwrap(), products)
    };
    assert_eq!(on_threads(1, run), on_threads(3, run));
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn any_shape_equals_scalar_values(
        (d, m, n) in (2..40_usize, 0..150_usize, 0..150_usize),
        (b, frequency, seed) in (0.0..0.999, 1..80_usize, any::<u64>()),
    ) {
        let (sphere, mut rng) = (Sphere::in_ambient(d)?, rng(seed));
        let (x, z) = (sphere.sample(m, &mut rng)?, sphere.sample(n, &mut rng)?);
        check_block(TwoLayer::new(sphere).with_bias(Bias::new(b)?), &x, &z, 1e-14);
        check_block(Needlet::new(sphere, frequency)?, &x, &x, 1e-12);
    }
}
