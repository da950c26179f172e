//! Fits agree with an independent solve, with their equations, and with each other.

use proptest::prelude::*;
use spherical_kernels::ndarray::{Array2, Axis};
use spherical_kernels::prelude::*;

use crate::common::{on_threads, seeded};
use crate::oracle::{self, assert_close, noise, uniform};

fn check(kernel: impl Kernel + Clone + 'static, x: &Points, outputs: usize, lambda: f64) {
    let y = noise(x.len(), outputs, 1);
    let z = uniform(x.sphere().ambient_dim(), 9, 2).concat(x).unwrap();
    for intercept in [false, true] {
        let wanted = oracle::fit(&kernel, (x, &y), (lambda, intercept), &z);
        let size = wanted.values.fold(1.0, |most, value| value.abs().max(most));
        for method in [Method::Auto, Method::Dense, Method::LowRank] {
            let ridge = Ridge::new(kernel.clone(), lambda).intercept(intercept).method(method);
            let model = ridge.fit(x, &y).unwrap();
            let condition = wanted.condition.max(model.report().condition.unwrap());
            assert_close(
                &model.predict_many(&z).unwrap(),
                &wanted.values,
                1e-13 * condition * size,
            );
            if let (Some(rank), false) = (model.report().rank, intercept) {
                assert_eq!(rank, wanted.rank, "{method}");
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn fits_match_the_pseudo_inverse(
        family in 0..6,
        d in prop::sample::select(vec![2, 3, 4, 15]),
        (count, repeats, antipodes) in (1..36_usize, 0..4_usize, 0..8_usize),
        outputs in prop::sample::select(vec![1, 2, 9]),
        lambda in prop::sample::select(vec![0.0, 0.0, 1e-7, 1e-3, 10.0]),
        seed: u64,
    ) {
        let base = uniform(d, count, seed);
        let rows: Vec<usize> = (0..2 * count).filter(|&row| row < count + antipodes).collect();
        let rows: Vec<usize> = rows.into_iter().chain((0..repeats).map(|k| k / 2 % count)).collect();
        let x = base.concat(&base.antipodes()).unwrap().select(&rows).unwrap();
        let sphere = x.sphere();
        match family {
            0 => check(ThreeLayer::new(sphere), &x, outputs, lambda),
            1 => check(TwoLayer::new(sphere), &x, outputs, lambda),
            2 => check(TwoLayer::new(sphere).with_bias(Bias::NORMAL), &x, outputs, lambda),
            3 => check(Needlet::new(sphere, 1).unwrap(), &x, outputs, lambda),
            4 => check(Needlet::new(sphere, 2).unwrap(), &x, outputs, lambda),
            _ => check(Custom::new(sphere, |a: Angle| (-a.radians()).exp()), &x, outputs, lambda),
        }
    }
}

/// The sizes lie on both sides of the changes of factorisation and of threading.
#[test]
fn large_fits_solve_their_equations() {
    let kernel = ThreeLayer::new(Sphere::S2);
    for (n, outputs) in [(200, 1), (511, 5), (800, 6), (801, 40)] {
        let (x, y) = (uniform(3, n, 3), noise(n, outputs, 4));
        let system = kernel.gram(&x).unwrap() + Array2::<f64>::eye(n) * (n as f64 * 1e-6);
        let [dense, low_rank] = [Method::Dense, Method::LowRank]
            .map(|method| Ridge::new(kernel, 1e-6).method(method).fit(&x, &y).unwrap());
        assert_close(&system.dot(&dense.coefficients()), &y, 1e-10);
        assert_close(&low_rank.predict_many(&x).unwrap(), &dense.predict_many(&x).unwrap(), 1e-10);
        for report in [dense.report(), low_rank.report()] {
            assert!(report.residual > 0.0 && report.residual < 1e-10, "{report:?}");
            assert_eq!((report.lambda, report.sites), (1e-6, n));
        }
    }
}

#[test]
fn results_do_not_depend_on_the_thread_count() {
    // OpenBLAS has its own threads, which the pool does not change.
    for (n, outputs, method) in
        [(1025, 1, Method::Dense), (1300, 70, Method::Dense), (900, 2, Method::LowRank)]
    {
        let (x, y) = (uniform(3, n, 5), noise(n, outputs, 6));
        let estimator = MinNorm::new(ThreeLayer::new(Sphere::S2)).method(method);
        let [one, two, five] = [1, 2, 5].map(|threads| {
            on_threads(threads, || {
                let model = estimator.fit(&x, &y).unwrap();
                (model.predict_many(&x).unwrap(), model.report().clone())
            })
        });
        assert!(one == two && one == five, "{n} sites");
    }
}

#[test]
fn each_output_keeps_its_own_scale() {
    let (x, y) = (uniform(3, 40, 7), noise(40, 1, 8));
    let scales = spherical_kernels::ndarray::array![1.0, 1e200, 1e-200];
    for method in [Method::Dense, Method::LowRank] {
        let ridge = Ridge::new(ThreeLayer::new(Sphere::S2), 1e-4).intercept(true).method(method);
        let model = ridge.fit(&x, &(&y * &scales)).unwrap();
        let alone = ridge.fit(&x, &y).unwrap().predict(&x).unwrap();
        for column in (model.predict_many(&x).unwrap() / &scales).columns() {
            assert_close(&column.to_owned(), &alone, 1e-12);
        }
        assert!(model.report().residual < 1e-12);
        let zero = ridge.fit(&x, &[0.0; 40]).unwrap();
        assert_eq!((zero.predict(&x).unwrap().sum(), zero.report().residual), (0.0, 0.0));
    }
}

#[test]
fn a_kernel_of_any_size_gives_the_same_interpolant() {
    let (x, y, z) = (uniform(3, 30, 9), noise(30, 1, 10), uniform(3, 5, 11));
    for method in [Method::Dense, Method::LowRank] {
        let [plain, huge, tiny] = [1.0, 1e200, 1e-200].map(|size| {
            let kernel = Custom::new(Sphere::S2, move |a: Angle| size * (-a.radians()).exp());
            MinNorm::new(kernel).intercept(true).method(method).fit(&x, &y).unwrap()
        });
        for model in [huge, tiny] {
            assert_close(&model.predict(&z).unwrap(), &plain.predict(&z).unwrap(), 1e-12);
        }
    }
}

#[test]
fn a_heavy_ridge_leaves_the_mean_and_clipping_bounds_it() {
    let (x, y) = (uniform(3, 30, 12), noise(30, 1, 13) * 10.0);
    let kernel = ThreeLayer::new(Sphere::S2);
    let flat = Ridge::new(kernel, 1e200).intercept(true).fit(&x, &y).unwrap();
    assert_close(&flat.intercept().to_owned(), &y.mean_axis(Axis(0)).unwrap(), 1e-13);
    let clipped = MinNorm::new(kernel).intercept(true).clip(3.0).fit(&x, &(&y - 5.0)).unwrap();
    let wanted = y.mapv(|value| (value - 5.0).clamp(-3.0, 3.0));
    assert_close(&clipped.predict_many(&x).unwrap(), &wanted, 1e-11);
}

#[test]
fn a_longitude_means_the_same_however_it_is_written() {
    let model =
        MinNorm::new(ThreeLayer::new(Sphere::S2)).fit(&uniform(3, 99, 14), &noise(99, 1, 15));
    let z = Points::from_lat_lon_degrees(&[35.0; 3], &[-80.0, 280.0, 640.0]).unwrap();
    let guess = model.unwrap().predict(&z).unwrap();
    assert!(guess.iter().all(|value| (value - guess[0]).abs() <= 1e-12));
}

#[test]
fn threaded_fits_run_inside_parallel_trials() {
    use rayon::prelude::*;

    let (x, y) = (uniform(3, 900, 16), noise(900, 1, 17));
    let trial = |_| MinNorm::new(ThreeLayer::new(Sphere::S2)).fit(&x, &y).unwrap();
    let models: Vec<Model> = on_threads(3, || (0..12).into_par_iter().map(trial).collect());
    let alone = trial(0);
    assert!(models.iter().all(|model| model.coefficients() == alone.coefficients()));
}
