//! The families with parameters: their values and what they refuse.

use spherical_kernels::ndarray::Array2;
use spherical_kernels::prelude::*;
use spherical_kernels::{Error, Result};

use crate::common::reference;

#[test]
fn deep_kernels_match_neural_tangents() -> Result<()> {
    let mut worst = 0.0_f64;
    for row in reference("deep") {
        let (d, depth, theta): (usize, usize, f64) =
            (row.get("d"), row.get("depth"), row.get("theta"));
        let mut x = Array2::zeros((2, d));
        (x[[0, 0]], x[[1, 0]], x[[1, 1]]) = (1.0, theta.cos(), theta.sin());
        let x = Points::new(&x)?;
        let sphere = x.sphere();
        for (column, kernel) in
            [("ntk", Deep::ntk(sphere, depth)), ("nngp", Deep::nngp(sphere, depth))]
        {
            let kernel = kernel?.with_scales(row.get("w_std"), row.get("b_std"))?;
            let (gram, wanted): (_, f64) = (kernel.gram(&x)?, row.get(column));
            for found in [gram[[0, 1]], kernel.at_angle(theta)?] {
                let miss = (found - wanted).abs();
                assert!(miss < 1e-10 * gram[[0, 0]].min(1.0), "{column} {found:e} at {row:?}");
                worst = worst.max(miss / gram[[0, 0]]);
            }
        }
    }
    println!("largest error over the peak: {worst:e}");
    Ok(())
}

#[test]
fn bad_parameters_are_out_of_range() {
    let s = Sphere::S2;
    for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -1.0] {
        let results = [
            Gaussian::new(s, bad).err(),
            Matern::new(s, Smoothness::Half, bad).err(),
            Polynomial::new(s, 2, bad).err(),
            AbelPoisson::new(s, bad).err(),
            Spectral::heat(s, bad).err(),
            Spectral::matern(s, bad, 1.0).err(),
            Spectral::matern(s, 1.0, bad).err(),
            Deep::ntk(s, 2).unwrap().with_scales(bad, 0.0).err(),
            Deep::ntk(s, 2).unwrap().with_scales(1.0, bad).err(),
            TwoLayer::new(s).scaled(bad).err(),
        ];
        assert!(results.iter().all(|e| matches!(e, Some(Error::OutOfRange { .. }))), "{results:?}");
    }
}

#[test]
fn limits_give_typed_errors() -> Result<()> {
    let s = Sphere::S2;
    assert!(matches!(Deep::ntk(s, 0), Err(Error::TooSmall { .. })));
    assert!(matches!(Deep::nngp(s, usize::MAX), Err(Error::TooLarge { .. })));
    assert!(matches!(Deep::ntk(s, 200)?.with_scales(10.0, 0.0), Err(Error::Overflow { .. })));
    assert!(matches!(Deep::ntk(s, 100)?.spectrum(2001), Err(Error::TooLarge { .. })));
    assert!(matches!(Deep::ntk(s, 100)?.taylor(2001), Err(Error::TooLarge { .. })));
    assert!(matches!(Polynomial::new(s, 1000, 5.0), Err(Error::Overflow { .. })));
    assert!(matches!(Spectral::heat(s, 1e-7), Err(Error::Unsupported { .. })));
    assert!(matches!(Spectral::matern(s, 0.1, 1.0), Err(Error::Unsupported { .. })));
    let two = TwoLayer::new(s);
    assert!(matches!(two.plus(TwoLayer::new(Sphere::S1)), Err(Error::DimensionMismatch { .. })));
    assert!(matches!(two.scaled(1e200)?.times(two.scaled(1e200)?), Err(Error::Overflow { .. })));
    let longest = (1..Combined::MAX_OPERATIONS).try_fold(two.plus(two)?, |sum, _| sum.plus(two))?;
    assert!(matches!(longest.scaled(2.0), Err(Error::TooLarge { .. })));
    Ok(())
}

#[test]
fn extreme_parameters_give_finite_numbers() -> Result<()> {
    for d in [2, 3, 5000] {
        let s = Sphere::in_ambient(d)?;
        let x = s.sample(4, &mut crate::common::rng(1))?;
        let mut kernels: Vec<Box<dyn Zonal>> = vec![
            Box::new(Deep::ntk(s, Deep::MAX_DEPTH)?),
            Box::new(Deep::ntk(s, 3)?.with_scales(1e-6, 1e6)?),
            Box::new(Deep::nngp(s, 3)?.with_scales(1e6, 1e-300)?),
            Box::new(AbelPoisson::new(s, 1e-300)?),
            Box::new(AbelPoisson::new(s, 1.0 - f64::EPSILON)?),
            Box::new(Polynomial::new(s, 1000, 0.0)?),
            Box::new(Spectral::heat(s, 1e6)?),
            Box::new(Spectral::matern(s, 100.0, 1e6)?),
        ];
        for range in [1e-4, 1e6] {
            kernels.push(Box::new(Gaussian::new(s, range)?));
            kernels.push(Box::new(Matern::new(s, Smoothness::ThreeHalves, range)?));
        }
        for kernel in kernels {
            let name = kernel.describe().unwrap();
            assert!(kernel.gram(&x)?.iter().all(|entry| entry.is_finite()), "{name} in {d}");
            for length in [0, 1, 8] {
                assert_eq!(kernel.taylor(length).map(|t| t.order()), Ok(length), "{name} in {d}");
                let left = kernel.spectrum(length).map(|spectrum| spectrum.remainder());
                assert!(left.clone().is_ok_and(|left| left >= 0.0), "{name} in {d}: {left:?}");
            }
        }
    }
    Ok(())
}

#[test]
fn a_direct_part_keeps_the_whole_direct() -> Result<()> {
    let tail = Custom::from_cosine(Sphere::S2, |t| (100.0 * (t - 1.0)).exp()).direct();
    let x = Points::from_lat_lon_degrees(&[0.0, 0.0], &[0.0, 90.0])?;
    let kernel = tail.scaled(2.0)?;
    assert_eq!(kernel.gram(&x)?[[0, 1]], 2.0 * (-100.0_f64).exp());
    assert_eq!(kernel.describe(), None);
    Ok(())
}
