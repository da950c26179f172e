//! Transforms on Gauss grids.

use spherical_kernels::ndarray::{Array2, ArrayView1};
use spherical_kernels::rand::RngExt;
use spherical_kernels::{Error, prelude::*};

use crate::coefficients::{distance, random};
use crate::common::{on_threads, rng};

#[test]
fn synthesis_and_its_adjoint_match_the_table_of_harmonics() {
    for (size, degree) in [(0, 0), (1, 1), (2, 2), (4, 4), (16, 16), (17, 9), (40, 33), (32, 0)] {
        let (grid, f) = (GaussGrid::new(size).unwrap(), random(degree, 1));
        let table = basis(&grid.points().unwrap(), degree).unwrap();
        let expected = table.dot(&ArrayView1::from(f.as_slice())).to_vec();
        let values = grid.synthesis(&f).unwrap();
        assert!(distance(values.as_slice().unwrap(), &expected) < 1e-11, "{size} {degree}");

        let mut rng = rng(2);
        let noise = Array2::from_shape_fn(grid.shape(), |_| rng.random_range(-1.0..1.0));
        let expected = table.t().dot(&noise.flatten()).to_vec();
        let adjoint = grid.adjoint(&noise, degree).unwrap();
        assert!(distance(adjoint.as_slice(), &expected) < 1e-11, "{size} {degree}");
    }
}

#[test]
fn analysis_undoes_synthesis_and_keeps_the_norm() {
    for degree in (0..40).chain([127, 128, 512, 513, 2000]) {
        let (grid, f) = (GaussGrid::new(degree).unwrap(), random(degree, 3));
        let values = grid.synthesis(&f).unwrap();
        let error = distance(grid.analysis(&values, degree).unwrap().as_slice(), f.as_slice());
        assert!(error < 1e-14 * (degree + 1) as f64, "{degree}: {error:e}");
        let integral = (&values * &values * grid.weights()).sum();
        approx::assert_relative_eq!(integral, f.power_spectrum().sum(), max_relative = 1e-12);
    }
}

#[test]
fn the_adjoint_is_the_transpose_at_a_high_degree() {
    let (grid, f) = (GaussGrid::new(700).unwrap(), random(600, 4));
    let other = grid.synthesis(&random(700, 5)).unwrap();
    let adjoint = grid.adjoint(&other, 600).unwrap();
    let inner = ArrayView1::from(f.as_slice()).dot(&ArrayView1::from(adjoint.as_slice()));
    let outer = (grid.synthesis(&f).unwrap() * other).sum();
    approx::assert_relative_eq!(inner, outer, max_relative = 1e-11);
}

#[test]
fn threads_layout_and_earlier_calls_change_nothing() {
    let (grid, f) = (GaussGrid::new(200).unwrap(), random(150, 6));
    let run = || {
        let values = grid.synthesis(&f).unwrap();
        (grid.analysis(&values, 150).unwrap(), values)
    };
    let (back, values) = on_threads(1, run);
    let by_columns = values.t().as_standard_layout().into_owned().reversed_axes();
    assert_eq!(grid.analysis(&by_columns, 150).unwrap(), back);
    assert_eq!(on_threads(3, run), (back, values));
}

#[test]
fn bad_input_is_refused() {
    assert!(matches!(GaussGrid::new(usize::MAX), Err(Error::TooLarge { .. })));
    let grid = GaussGrid::new(4).unwrap();
    assert!(matches!(grid.synthesis(&random(5, 7)), Err(Error::TooLarge { .. })));
    let huge = Coefficients::new([f64::MAX; 25]).unwrap();
    assert!(matches!(grid.synthesis(&huge), Err(Error::Overflow { .. })));
    let mut values = Array2::<f32>::zeros(grid.shape());
    assert!(matches!(grid.analysis(&values, 5), Err(Error::TooLarge { .. })));
    assert!(matches!(grid.analysis(&values.t(), 4), Err(Error::LengthMismatch { .. })));
    values[[3, 1]] = f32::NAN;
    assert_eq!(grid.analysis(&values, 4).unwrap_err().row(), Some(3));
}
