//! Building points, and the angles between them.

use std::f64::consts::PI;

use approx::{assert_abs_diff_eq, assert_relative_eq};
use spherical_kernels::ndarray::{Array2, array, s};
use spherical_kernels::{Angle, Error, Points, Sphere};

#[test]
fn normalising_survives_any_scale_and_names_the_first_bad_row() {
    let x = Points::normalized(&array![[3e200, 4e200], [3e-200, 4e-200], [5e-324, 0.0]]).unwrap();
    assert_abs_diff_eq!(x.as_slice(), &[0.6, 0.8, 0.6, 0.8, 1.0, 0.0][..]);
    let mut rows = Array2::from_elem((100_000, 3), 1.0);
    rows[[90_000, 1]] = f64::NAN;
    assert!(matches!(Points::normalized(&rows), Err(Error::NotFinite { row: 90_000, .. })));
    rows.row_mut(1).fill(0.0);
    assert_eq!(Points::normalized(&rows), Err(Error::ZeroRow { row: 1 }));
    assert!(matches!(Points::new(&rows), Err(Error::NotUnit { row: 0, .. })));
    assert!(matches!(Points::new(&array![[1.0]]), Err(Error::TooSmall { .. })));
}

#[test]
fn rows_are_unit_in_high_dimension_and_checking_again_changes_nothing() {
    for d in [2, 3, 7, 8, 63, 784, 100_003] {
        let x = Points::normalized(&Array2::from_shape_fn((20, d), |(i, _)| 0.1 + i as f32));
        let x = x.unwrap();
        for &value in x.as_slice() {
            assert_abs_diff_eq!(value * (d as f64).sqrt(), 1.0, epsilon = 1e-15);
        }
        assert_eq!(Points::new(&x.view()).as_ref(), Ok(&x));
        assert!(Points::new(&x.view().mapv(|value| value as f32)).is_ok());
    }
}

#[test]
fn layout_is_immaterial() {
    for n in [0, 3, 4] {
        let x = Points::fibonacci(n).unwrap();
        let (mut by_column, mut wide) = (Array2::zeros((3, n)), Array2::zeros((n, 6)));
        by_column.assign(&x.view().t());
        wide.slice_mut(s![.., ..;-2]).assign(&x.view());
        assert_eq!(Points::new(&by_column.t()).unwrap(), x);
        assert_eq!(Points::new(&wide.slice(s![.., ..;-2])).unwrap(), x);
    }
}

#[test]
fn one_place_has_one_vector() {
    let bits = |lat: f64, lon: f64| -> Vec<u64> {
        let x = Points::from_lat_lon_degrees(&[lat], &[lon]).unwrap();
        x.as_slice().iter().map(|value| value.to_bits()).collect()
    };
    for lon in (-720..=720).map(|i| f64::from(i) / 4.0) {
        for turns in [-1.0, 1.0, 2.0, 1e9] {
            assert_eq!(bits(35.0, lon), bits(35.0, lon + 360.0 * turns), "{lon}");
        }
        assert_eq!(bits(-90.0, lon), [0.0, 0.0, -1.0].map(f64::to_bits));
    }
}

#[test]
fn bad_degrees_are_refused() {
    let swapped = Points::from_lat_lon_degrees(&[0.0, 200.0], &[0.0, -90.0]).unwrap_err();
    assert!(swapped.row() == Some(1) && swapped.to_string().contains("swapped"));
    let missing = Points::from_lat_lon_degrees(&[0.0], &[f64::INFINITY]);
    assert!(matches!(missing, Err(Error::NotFinite { row: 0, .. })));
    assert!(Points::from_lat_lon_degrees(&[0.0], &[0.0, 1.0]).is_err());
}

#[test]
fn regular_sets_follow_their_definitions() {
    let (lat, lon) = Points::lat_lon_grid(18, 36).unwrap().to_lat_lon_degrees().unwrap();
    for i in 0..18 * 36 {
        assert_abs_diff_eq!(lat[i], 85.0 - 10.0 * (i / 36) as f64, epsilon = 1e-13);
        assert_abs_diff_eq!(lon[i], 10.0 * (i % 36) as f64 - 175.0, epsilon = 1e-13);
    }
    for (i, x) in Points::fibonacci(100).unwrap().as_slice().chunks(3).enumerate() {
        let (z, lon) = (0.99 - 0.02 * i as f64, i as f64 * PI * (3.0 - 5_f64.sqrt()));
        let radius = (1.0 - z * z).sqrt();
        assert_abs_diff_eq!(x, &[radius * lon.cos(), radius * lon.sin(), z][..], epsilon = 1e-13);
    }
    assert!(matches!(Points::lat_lon_grid(usize::MAX, 2), Err(Error::OutOfMemory { .. })));
}

#[test]
fn angles_are_exact_at_both_ends() {
    let x = Points::normalized(&array![[1.0, 1.0, 1.0], [1.0, 0.0, 0.0], [1.0, 1e-9, 0.0]]);
    let x = x.unwrap();
    assert_eq!(x.angle(0, &x, 0), Ok(Angle::ZERO));
    assert_eq!(x.angle(0, &x.antipodes(), 0), Ok(Angle::STRAIGHT));
    assert_relative_eq!(x.angle(1, &x, 2).unwrap().radians(), 1e-9, epsilon = 1e-24);
    assert_relative_eq!(x.angle(1, &x.antipodes(), 2).unwrap().sine(), 1e-9, epsilon = 1e-24);
    assert!([1.0 + 1e-12, f64::NAN].iter().all(|&t| Angle::from_cosine(t).is_err()));
}

#[test]
fn bad_indices_and_mixed_spheres_are_refused() {
    let (x, circle) = (Points::fibonacci(3).unwrap(), Points::new(&array![[1.0, 0.0]]).unwrap());
    assert!(x.select(&[3]).is_err() && x.angle(0, &x, 3).is_err());
    assert_eq!(x.select(&[]).unwrap().sphere(), Sphere::S2);
    assert_eq!(x.concat(&circle), Err(Error::DimensionMismatch { expected: 3, found: 2 }));
    assert!(circle.to_lat_lon_degrees().is_err());
}
