use ndarray::{Axis, s};
use rand::{SeedableRng, rngs::ChaCha8Rng};

use super::*;
use crate::linalg::{ConjugateGradients, Symmetric, largest, scattered};
use crate::neighbours::intrinsic_dimension;
use crate::prelude::*;

fn sample(ambient: usize, n: usize) -> (Points, ThreeLayer) {
    let sphere = Sphere::in_ambient(ambient).unwrap();
    (sphere.sample(n, &mut ChaCha8Rng::seed_from_u64(6)).unwrap(), ThreeLayer::new(sphere))
}

/// With a diagonal remainder if there are no `neighbours`.
fn build(
    kernel: &dyn Kernel,
    points: &Points,
    ridge: f64,
    rank: usize,
    neighbours: usize,
) -> Nystrom {
    let (gram, ridge) = (Gram::new(kernel, points).unwrap(), vec![ridge; points.len()]);
    match neighbours {
        0 => Nystrom::new(&gram, &ridge, rank),
        _ => Nystrom::sparse(&gram, &ridge, rank, &Pattern::new(points, neighbours).unwrap()),
    }
    .unwrap()
}

fn steps(matrix: &Array2<f64>, inverse: &Nystrom) -> f64 {
    let operator = &|v: &Array2<f64>| Ok(vectors::cross(v, matrix));
    let preconditioner = &|residuals: &Array2<f64>| inverse.apply(residuals);
    let solver = ConjugateGradients { what: "a test", operator, preconditioner, most_steps: 200 };
    let side = Array1::from_shape_fn(matrix.nrows(), scattered).insert_axis(Axis(0));
    solver.solve(&side, &[1e-10], &mut |_| Ok(())).unwrap().steps as f64
}

#[test]
fn the_iterations_are_few_and_as_forecast() {
    for (ambient, rank, neighbours) in [(6, 64, 128), (15, 256, 0), (100, 256, 0), (784, 16, 0)] {
        let (points, kernel) = sample(ambient, 1800);
        let inverse = build(&kernel, &points, 0.0, rank, neighbours);
        let found = steps(&kernel.gram(&points).unwrap(), &inverse);
        let forecast = Forecast::new(&points, intrinsic_dimension(&points), 0.0);
        let expected = match neighbours {
            0 => forecast.steps(rank),
            _ => forecast.sparse_steps(rank, neighbours),
        };
        assert!(found <= 50.0 && (found / expected).ln().abs() < 0.35, "{found}, {expected}");
    }
}

#[test]
fn a_kernel_of_low_rank_is_inverted() {
    let (points, _) = sample(5, 601);
    let kernel = Custom::from_cosine(points.sphere(), |t| (1.0 + t).powi(2));
    let matrix = kernel.gram(&points).unwrap() + 0.5 * Array2::eye(601);
    for neighbours in [0, 40] {
        let product = build(&kernel, &points, 0.5, 100, neighbours).apply(&matrix).unwrap();
        assert!(largest(&(product - Array2::<f64>::eye(601))) < 1e-4);
    }
}

#[test]
fn singular_matrices_give_a_definite_result() {
    let points = sample(4, 45).0;
    let points = points.concat(&points).unwrap();
    let functions: [fn(f64) -> f64; 4] = [|_| 0.0, |t| t, f64::exp, |t| 2.0 - (1.0 - t).sqrt()];
    for kernel in functions.map(|function| Custom::from_cosine(points.sphere(), function)) {
        for (rank, neighbours) in [(0, 0), (20, 0), (200, 0), (0, 20), (20, 20), (200, 20)] {
            let inverse = build(&kernel, &points, 0.0, rank, neighbours);
            let matrix = inverse.apply(&Array2::eye(90)).unwrap();
            assert!(largest(&(&matrix - &matrix.t())) <= 1e-10 * largest(&matrix));
            let diagonal = matrix.diag().to_vec();
            let mut even = Symmetric::new(0.5 * (&matrix + &matrix.t()));
            assert!(even.factor(&diagonal).is_some(), "{rank}, {neighbours}");
        }
    }
}

#[test]
fn a_result_repeats_on_any_threads_and_in_any_batch() {
    let (points, kernel) = sample(9, 1500);
    let sides = kernel.gram(&points).unwrap().slice(s![..3, ..]).to_owned();
    for neighbours in [0, 50] {
        let [alone, among] = [(1, 2), (3, 0)].map(|(threads, first)| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let sides = sides.slice(s![first.., ..]).to_owned();
            pool.install(|| build(&kernel, &points, 0.0, 150, neighbours).apply(&sides).unwrap())
        });
        assert_eq!(alone.row(0), among.row(2));
    }
}
