//! The coefficients and their conventions.

use spherical_kernels::ndarray::{ArrayView1, array};
use spherical_kernels::num_complex::Complex64;
use spherical_kernels::rand::RngExt;
use spherical_kernels::{Error, prelude::*};

use crate::common::{reference, rng};

/// Coefficients drawn evenly from `[−1, 1]`.
pub fn random(degree: usize, seed: u64) -> Coefficients {
    let mut rng = rng(seed);
    let values = (0..(degree + 1).pow(2)).map(|_| rng.random_range(-1.0..1.0));
    Coefficients::new(values.collect::<Vec<_>>()).unwrap()
}

/// The largest difference between two lists of one length, or NaN.
pub fn distance(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).max_by(f64::total_cmp).unwrap()
}

#[test]
fn complex_coefficients_mean_what_they_do_in_ducc0() {
    for rows in
        reference("harmonics").chunk_by(|a, b| a.get::<usize>("degree") == b.get::<usize>("degree"))
    {
        let degree: usize = rows[0].get("degree");
        let entry = |k: usize| {
            Complex64::new((k as f64 + 1.0).sin(), (3.0 * k as f64).cos() * f64::from(k > degree))
        };
        let complex: Vec<_> = (0..(degree + 1) * (degree + 2) / 2).map(entry).collect();
        let f = Coefficients::from_complex(&complex).unwrap();
        assert!(f.to_complex().iter().zip(&complex).all(|(a, b)| (a - b).norm() < 1e-15));
        for row in rows {
            let [(s, z), (y, x)] = ["theta", "phi"].map(|name| row.get::<f64>(name).sin_cos());
            let point = Points::new(&array![[s * x, s * y, z]]).unwrap();
            let value = basis(&point, degree).unwrap().row(0).dot(&ArrayView1::from(f.as_slice()));
            let error = (value - row.get::<f64>("value")).abs();
            assert!(error < 1e-14 * (degree as f64 + 1.0).powi(2), "{row:?}: {error:e}");
        }
    }
}

#[test]
fn filters_scale_the_power_of_each_degree() {
    let f = random(9, 1);
    let (before, after) = (f.power_spectrum(), f.filtered(|l| l as f64).unwrap().power_spectrum());
    (0..10).for_each(|l| assert!((after[l] - (l * l) as f64 * before[l]).abs() < 1e-12));
    assert_eq!(f.resized(12).unwrap().resized(9).unwrap(), f);
    assert_eq!(f.get(9, -9), Some(f.as_slice()[81]));
    assert_eq!((f.get(10, 0), f.get(usize::MAX, isize::MIN)), (None, None));
}

#[test]
fn bad_coefficients_are_refused() {
    for len in [0, 2, 8] {
        assert!(matches!(Coefficients::new(vec![0.0; len]), Err(Error::LengthMismatch { .. })));
        let complex = Coefficients::from_complex(&vec![Complex64::ZERO; len]);
        assert!(matches!(complex, Err(Error::LengthMismatch { .. })));
    }
    assert_eq!(Coefficients::new([0.0, 0.0, f64::NAN, 0.0]).unwrap_err().row(), Some(2));
    assert_eq!(Coefficients::from_complex(&[f64::INFINITY.into()]).unwrap_err().row(), Some(0));
    assert!(matches!(Coefficients::zeros(usize::MAX), Err(Error::TooLarge { .. })));
    let huge = Coefficients::new([f64::MAX]).unwrap();
    assert!(matches!(huge.filtered(|_| f64::NAN), Err(Error::FunctionNotFinite { .. })));
    assert!(matches!(huge.filtered(|_| 2.0), Err(Error::Overflow { .. })));
}
