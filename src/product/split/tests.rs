//! Entries of forced splits against the kernel's own formula.

use std::sync::Arc;

use ndarray::Array2;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

use super::{Demand, Split};
use crate::gram::Tiles;
use crate::prelude::*;

const KERNELS: usize = 14;
const LAYOUTS: usize = 8;

fn kernel(which: usize) -> Arc<dyn Zonal> {
    let s2 = Sphere::S2;
    let matern = |smoothness, range| Arc::new(Matern::new(s2, smoothness, range).unwrap());
    match which {
        0 => Arc::new(ThreeLayer::new(s2)),
        1 => Arc::new(TwoLayer::new(s2)),
        2 => Arc::new(RandomFeature::new(s2)),
        3 => Arc::new(ThreeLayer::new(s2).with_bias(Bias::new(0.01).unwrap())),
        4 => Arc::new(Deep::ntk(s2, 6).unwrap()),
        5 => matern(Smoothness::Half, 0.3),
        6 => matern(Smoothness::ThreeHalves, 0.004),
        7 => Arc::new(Gaussian::new(s2, 0.02).unwrap()),
        8 => Arc::new(Gaussian::new(s2, 0.5).unwrap()),
        9 => Arc::new(Needlet::new(s2, 12).unwrap()),
        10 => Arc::new(AbelPoisson::new(s2, 0.97).unwrap()),
        // Not analytic in the angle at either end.
        11 => Arc::new(Custom::new(s2, |angle| 1.0 - angle.sine().powf(1.5))),
        12 => Arc::new(Custom::new(s2, |angle| 1.0 + f64::from(angle.chord() == 0.0))),
        _ => Arc::new(Custom::new(s2, |angle| -1e-200 * angle.radians())),
    }
}

fn layout(which: usize, n: usize, rng: &mut ChaCha8Rng) -> Points {
    let mut place = |i: usize| {
        let (u, w): (f64, f64) = (rng.random_range(-1.0..1.0), rng.random_range(-1.0..1.0));
        let sign = if i.is_multiple_of(2) { 1.0 } else { -1.0 };
        match which {
            0 => (u.asin().to_degrees(), 180.0 * w),
            // A grid whose first and last rows repeat the poles.
            1 => (-90.0 + 6.0 * (i % 31) as f64, (i / 31) as f64 * 360.0 / (n / 31 + 1) as f64),
            2 => (sign * (90.0 - 0.3 * u * u), 180.0 * w),
            3 => (47.0 + u, 8.0 + 2.0 * w),
            // A town and the place opposite it.
            4 => (sign * (40.0 + 0.01 * u), 90.0 * sign + 0.01 * w),
            5 => (20.0 * (i % 3) as f64 + 3.0 * (3.0 * u).sin(), 10.0 * u),
            // Every scale down to rounding.
            6 => (u * 10_f64.powf(7.0 * w - 6.0), 10_f64.powf(7.0 * u - 6.0)),
            _ => (12.0 * (i % 5) as f64, 0.0),
        }
    };
    let (lat, lon): (Vec<f64>, Vec<f64>) = (0..n).map(&mut place).unzip();
    Points::from_lat_lon_degrees(&lat, &lon).unwrap()
}

fn forced<'a>(kernel: &'a dyn Tiles, x: &Points, z: &Points, tolerance: f64) -> Option<Split<'a>> {
    let (rows, columns) = (kernel.prepare(x).unwrap(), kernel.prepare(z).unwrap());
    let demand =
        Demand { tolerance, outputs: 1, products: 1.0, rival: f64::INFINITY, budget: None };
    Split::plan(kernel, &rows, if x.is_same(z) { &rows } else { &columns }, demand).unwrap()
}

/// The worst error in a few whole columns, over what is promised.
fn excess(which: usize, x: &Points, z: &Points, tolerance: f64) -> f64 {
    let kernel = kernel(which);
    let split = forced(&kernel, x, z, tolerance).expect("the kernel is smooth");
    let column = |k: usize| k * (z.len() - 1) / 2;
    let units = Array2::from_shape_fn((3, z.len()), |(k, j)| f64::from(j == column(k)));
    let peak = kernel.value(Angle::ZERO).abs().max(kernel.value(Angle::STRAIGHT).abs());
    let images = split.times(units.view()).unwrap();
    let errors = images.indexed_iter().map(|((k, i), got)| {
        assert!(got.is_finite());
        (got - kernel.value(x.angle(i, z, column(k)).unwrap())).abs()
    });
    errors.fold(0.0, f64::max) / (tolerance * peak)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 120,
        max_shrink_iters: 0,
        rng_seed: RngSeed::Fixed(8),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_entry_meets_the_tolerance(
        which in 0..KERNELS,
        layouts in [0..LAYOUTS, 0..LAYOUTS],
        sizes in [1..4000_usize, 1..4000_usize],
        relation in 0..4,
        digits in 2..=12_i32,
        seed: u64,
    ) {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let x = layout(layouts[0], sizes[0], rng);
        let z = match relation {
            0 => x.clone(),
            1 => x.antipodes(),
            2 => layout(layouts[0], sizes[1], rng),
            _ => layout(layouts[1], sizes[1], rng),
        };
        let excess = excess(which, &x, &z, 10_f64.powi(-digits));
        prop_assert!(excess <= 1.0, "{excess}");
    }
}

#[test]
fn every_kernel_meets_the_default_on_every_layout() {
    let rng = &mut ChaCha8Rng::seed_from_u64(8);
    for shape in 0..LAYOUTS {
        let x = layout(shape, 3000, rng);
        for which in 0..KERNELS {
            let excess = excess(which, &x, &x, crate::product::TOLERANCE);
            assert!(excess <= 1.0, "kernel {which} on layout {shape}: {excess}");
        }
    }
}

#[test]
fn the_work_is_far_from_quadratic_on_every_layout() {
    let (kernel, rng) = (ThreeLayer::new(Sphere::S2), &mut ChaCha8Rng::seed_from_u64(8));
    for shape in 0..LAYOUTS {
        let [small, large] = [40_000, 160_000].map(|n| {
            let x = layout(shape, n, rng);
            forced(&kernel, &x, &x, 1e-12).unwrap().nanoseconds
        });
        assert!(large < 8.0 * small, "layout {shape}: {small} to {large}");
    }
}

#[test]
fn the_circle_is_split_as_an_equator() {
    let x = Sphere::S1.sample(3000, &mut ChaCha8Rng::seed_from_u64(8)).unwrap();
    let units = Array2::from_shape_fn((1, x.len()), |(_, j)| f64::from(j == 0));
    let needlet = Needlet::new(Sphere::S1, 9).unwrap();
    for kernel in [&ThreeLayer::new(Sphere::S1) as &dyn Kernel, &needlet] {
        let got = forced(kernel, &x, &x, 1e-12).unwrap().times(units.view()).unwrap();
        let want = kernel.cross(&x.select(&[0]).unwrap(), &x).unwrap();
        assert!((got - &want).iter().all(|error| error.abs() < 1e-12 * want[[0, 0]]));
    }
}

#[test]
fn kinks_and_direct_kernels_are_declined() {
    let x = Points::fibonacci(2000).unwrap();
    let kink = Custom::from_cosine(Sphere::S2, |t| t.abs());
    let direct = Custom::from_cosine(Sphere::S2, f64::exp).direct();
    let broken = Custom::from_cosine(Sphere::S2, |t| (0.99999 - t).sqrt());
    assert!([kink, direct, broken].iter().all(|kernel| forced(kernel, &x, &x, 1e-10).is_none()));
}
