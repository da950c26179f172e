use ndarray::{Array1, s};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use super::*;
use crate::linalg::{ConjugateGradients, Symmetric, scattered};
use crate::neighbours::intrinsic_dimension;
use crate::prelude::*;

fn uniform(ambient: usize, n: usize) -> Points {
    Sphere::in_ambient(ambient).unwrap().sample(n, &mut ChaCha8Rng::seed_from_u64(1)).unwrap()
}

/// Each point of `points` moved by about `distance`.
fn moved(points: &Points, distance: f64) -> Points {
    let mut rows = points.view().to_owned();
    rows.iter_mut().enumerate().for_each(|(i, x)| *x += distance * scattered(i));
    Points::normalized(&rows).unwrap()
}

fn preconditioner(gram: &Gram, ridge: f64) -> Vecchia {
    let points = gram.sites.points();
    let advice = Advice::new(points.len(), intrinsic_dimension(points));
    let pattern = Pattern::new(points, advice.neighbours).unwrap();
    Vecchia::new(gram, &pattern, &vec![ridge; points.len()]).unwrap()
}

/// The passes to a relative residual of 10⁻¹⁰, the last of which verifies it.
fn passes(kernel: &dyn Kernel, points: &Points, ridge: f64) -> usize {
    let gram = Gram::new(kernel, points).unwrap();
    let ridge = ridge * gram.diagonal[0];
    let vecchia = preconditioner(&gram, ridge);
    let matrix = crate::gram::matrix(kernel, &gram.sites, &gram.sites).unwrap();
    let solver = ConjugateGradients {
        what: "the test",
        operator: &|v| Ok(v.dot(&matrix) + ridge * v),
        preconditioner: &|r| vecchia.apply(r),
        most_steps: 100,
    };
    let side = points.view().map_axis(Axis(1), |x| (5.0 * x[0]).sin() + x[1]).insert_axis(Axis(0));
    solver.solve(&side, &[1e-10], &mut |_| Ok(())).map_or(usize::MAX, |progress| progress.steps)
}

#[test]
fn with_every_earlier_point_it_is_the_inverse() {
    for n in [1, 2, 31, 32, 33, 65, 203] {
        let (points, kernel) = (uniform(4, n), ThreeLayer::new(Sphere::in_ambient(4).unwrap()));
        let gram = Gram::new(&kernel, &points).unwrap();
        let ridge = Array1::linspace(0.0, 0.01, n);
        let pattern = Pattern::new(&points, 3 * n).unwrap();
        let vecchia = Vecchia::new(&gram, &pattern, ridge.as_slice().unwrap()).unwrap();
        let matrix = kernel.gram(&points).unwrap() + Array2::from_diag(&ridge);
        let error = vecchia.apply(&matrix).unwrap() - Array2::<f64>::eye(n);
        assert!(largest(&error) < 1e-4, "{n}: {}", largest(&error));
    }
}

#[test]
fn few_passes_suffice_for_every_layout() {
    let even = uniform(3, 1500);
    let half = uniform(3, 750);
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    let cluster = Cap::new(&[0.6, 0.0, 0.8], 0.01).unwrap().points(750, &mut rng).unwrap();
    let along = Array1::linspace(0.0, 40.0, 1500);
    let tracks =
        Points::from_lat_lon_degrees(&along.mapv(|t: f64| 60.0 * t.sin()), &(&along * 4.0))
            .unwrap();
    let layouts = [
        even,
        half.concat(&cluster).unwrap(),
        half.concat(&moved(&half, 1e-6)).unwrap(),
        half.concat(&moved(&half.antipodes(), 1e-3)).unwrap(),
        tracks,
        Points::lat_lon_grid(15, 99).unwrap(),
    ];
    let kernels: [&dyn Kernel; 2] = [&ThreeLayer::new(Sphere::S2), &TwoLayer::new(Sphere::S2)];
    let mut counts = Vec::new();
    for points in &layouts {
        for kernel in kernels {
            counts.extend([0.0, 2e-3].map(|ridge| passes(kernel, points, ridge)));
        }
    }
    assert!(counts.iter().all(|&count| count <= 20), "{counts:?}");
}

#[test]
fn a_sphere_inside_many_coordinates_is_as_easy() {
    let points = Points::normalized(&uniform(3, 1000).view().dot(&uniform(200, 3).view())).unwrap();
    let count = passes(&ThreeLayer::new(points.sphere()), &points, 0.0);
    assert!(count <= 20, "{count}");
}

#[test]
fn networks_and_closures_are_preconditioned_too() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    let network = ThreeLayerFeatures::sample(Sphere::S2, 100, 2000, &mut rng).unwrap();
    let closure = Custom::from_cosine(Sphere::S2, |t| (-(2.0 - 2.0 * t).sqrt()).exp());
    let points = uniform(3, 600);
    let counts = [passes(&network, &points, 1e-4), passes(&closure, &points, 0.0)];
    assert!(counts.iter().all(|&count| count <= 20), "{counts:?}");
}

#[test]
fn it_is_positive_definite_when_the_kernel_matrix_is_not() {
    let few = uniform(3, 70);
    let points = few.concat(&few).unwrap().concat(&few.antipodes()).unwrap();
    let functions: [fn(f64) -> f64; 4] = [|_| 0.0, |t| t, f64::exp, |t| (9.0 * t).cos()];
    for function in functions {
        let kernel = Custom::from_cosine(Sphere::S2, function);
        let vecchia = preconditioner(&Gram::new(&kernel, &points).unwrap(), 0.0);
        let matrix = vecchia.apply(&Array2::eye(points.len())).unwrap();
        let size = largest(&matrix);
        assert!(size.is_normal() && largest(&(&matrix - &matrix.t())) <= 1e-14 * size);
        let diagonal = matrix.diag().mapv(|entry| entry * (1.0 + 1e-13)).to_vec();
        assert!(Symmetric::new(matrix).factor(&diagonal).is_some());
    }
}

#[test]
fn threads_and_company_do_not_change_a_result() {
    let (points, kernel) = (uniform(3, 3000), ThreeLayer::new(Sphere::S2));
    let sides = Array2::from_shape_fn((6, 3000), |(i, j)| scattered(3000 * i + j));
    let run = |threads, sides: &Array2<f64>| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| preconditioner(&Gram::new(&kernel, &points).unwrap(), 0.0).apply(sides))
    };
    let alone = run(1, &sides.slice(s![5.., ..]).to_owned()).unwrap();
    assert_eq!(alone.row(0), run(3, &sides).unwrap().row(5));
}
