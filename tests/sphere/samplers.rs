//! The law of each sampler, and its seeded values.

use std::collections::HashSet;
use std::f64::consts::PI;

use spherical_kernels::ndarray::{Array1, Array2, Axis};
use spherical_kernels::rand::distr::Distribution;
use spherical_kernels::{Cap, Error, Points, Sphere, Uniform, VonMisesFisher};

use crate::common::{on_threads, rng};
use crate::sphere;

const N: usize = 20_000;
const DIMENSIONS: [usize; 6] = [2, 3, 4, 5, 10, 101];

/// A direction that is no coordinate axis. The sign of its first coordinate varies with `d`.
fn direction(d: usize) -> Array1<f64> {
    Array1::from_shape_fn(d, |i| ((2 * d + i) as f64).cos())
}

/// The Kolmogorov–Smirnov test that the angles from `axis` have the density
/// `exp(κ cos θ) sinᵈ⁻² θ` on `[0, reach]`, which the midpoint rule integrates. A right sampler
/// fails it once in a million times.
#[track_caller]
fn assert_law(x: &Points, axis: &Array1<f64>, kappa: f64, reach: f64) {
    const CELLS: usize = 100_000;
    let (power, step) = ((axis.len() - 2) as f64, reach / CELLS as f64);
    let ln_density = Array1::from_shape_fn(CELLS, |i| {
        let theta = (i as f64 + 0.5) * step;
        power * theta.sin().ln() - 2.0 * kappa * (0.5 * theta).sin().powi(2)
    });
    let peak = ln_density.fold(f64::MIN, |a, &b| a.max(b));
    let mut mass = (ln_density - peak).exp();
    mass.accumulate_axis_inplace(Axis(0), |before, here| *here += before);
    let axis = Points::normalized(&axis.view().insert_axis(Axis(0))).unwrap();
    let mut angles: Vec<_> = (0..N).map(|i| x.angle(i, &axis, 0).unwrap().radians()).collect();
    angles.sort_by(f64::total_cmp);
    assert!(angles[N - 1] <= reach + 2e-15);
    for (i, theta) in angles.iter().enumerate() {
        let expected = mass[((theta / step) as usize).min(CELLS - 1)] / mass[CELLS - 1];
        let gap = (expected - i as f64 / N as f64).abs() * (N as f64).sqrt();
        assert!(gap < 2.7, "{}, kappa {kappa}, reach {reach}", x.sphere());
    }
    assert!(Points::new(&x.view()).unwrap() == *x);
}

#[test]
fn uniform_points_are_uniform_about_any_axis() {
    for d in DIMENSIONS {
        let x = sphere(d).sample(N, &mut rng(1)).unwrap();
        assert_law(&x, &direction(d), 0.0, PI);
        assert_law(&x, &Array2::eye(d).row(d - 1).to_owned(), 0.0, PI);
        let firsts: HashSet<_> = x.view().column(0).iter().map(|x| x.to_bits()).collect();
        assert_eq!(firsts.len(), N);
    }
}

#[test]
fn single_draws_have_the_same_law() {
    let (law, mut rng) = (VonMisesFisher::new(&direction(6), 3.0).unwrap(), rng(2));
    let values = (0..N).flat_map(|_| law.sample(&mut rng)).collect();
    let x = Points::new(&Array2::from_shape_vec((N, 6), values).unwrap()).unwrap();
    assert_law(&x, &direction(6), 3.0, PI);
}

#[test]
fn caps_are_uniform_at_every_size() {
    for d in DIMENSIONS {
        for reach in [1e-9, 0.7, 1.5, 1.7, PI] {
            let x = Cap::new(&direction(d), reach).unwrap().points(N, &mut rng(3)).unwrap();
            assert_law(&x, &direction(d), 0.0, reach);
        }
    }
}

#[test]
fn von_mises_fisher_has_its_density_at_every_concentration() {
    for d in DIMENSIONS {
        for kappa in [0.0_f64, 0.5, 10.0, 1e3, 1e20] {
            let x = VonMisesFisher::new(&direction(d), kappa).unwrap().points(N, &mut rng(4));
            assert_law(&x.unwrap(), &direction(d), kappa, PI.min(30.0 / kappa.sqrt()));
        }
    }
}

#[test]
fn directions_around_the_axis_are_uniform() {
    for d in DIMENSIONS {
        let x = VonMisesFisher::new(&direction(d), 0.0).unwrap().points(N, &mut rng(5)).unwrap();
        assert_law(&x, &Array1::ones(d), 0.0, PI);
    }
}

#[test]
fn extreme_parameters_give_the_axis() {
    for d in [2, 3, 4, 10_000] {
        let axis = Array1::from_shape_fn(d, |i| if i == 0 { -1.0 } else { 0.0 });
        let cap = Cap::new(&axis, 5e-324).unwrap().points(20, &mut rng(6));
        let peak = VonMisesFisher::new(&axis, f64::MAX).unwrap().points(20, &mut rng(6));
        for x in [cap, peak] {
            assert!((&x.unwrap().view() - &axis).iter().all(|gap| gap.abs() < 1e-15));
        }
    }
}

#[test]
fn bad_parameters_are_refused() {
    for bad in [-1.0, f64::NAN, f64::INFINITY] {
        assert!(Cap::new(&[1.0, 0.0], bad).is_err());
        assert!(VonMisesFisher::new(&[1.0, 0.0], bad).is_err());
    }
    for bad in [&[][..], &[1.0], &[0.0, 0.0], &[1.0, f64::NAN]] {
        assert!(Cap::new(bad, 1.0).is_err());
    }
    let huge = Sphere::S2.sample(usize::MAX, &mut rng(0));
    assert!(matches!(huge, Err(Error::OutOfMemory { .. })));
    assert!(Sphere::S2.sample(0, &mut rng(0)).unwrap().is_empty());
}

#[test]
fn a_seed_gives_the_stored_points_on_any_number_of_threads() {
    let draw = || {
        [2, 3, 10].map(|d| {
            let axis = Array1::from_elem(d, 1.0);
            [
                Uniform::new(sphere(d)).points(N, &mut rng(42)).unwrap(),
                Cap::new(&axis, 1.0).unwrap().points(N, &mut rng(42)).unwrap(),
                VonMisesFisher::new(&axis, 10.0).unwrap().points(N, &mut rng(42)).unwrap(),
            ]
        })
    };
    let sets = on_threads(1, draw);
    assert!(sets == on_threads(2, draw));
    let stored = [
        [-0.9232484048643037, 0.4905113222686082, 0.6789223066684703],
        [-0.42162795746153475, 0.3134949521666097, 0.4621257719634465],
        [0.07888545769438986, -0.035488832514608104, -0.2049118490713853],
    ];
    assert_eq!(sets.map(|sets| sets.map(|x| x.view()[[N - 1, 0]])), stored);
}
