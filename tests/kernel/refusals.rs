//! Bad input gets an error that names the cause.

use spherical_kernels::{Error, prelude::*};

#[test]
fn points_of_another_sphere_are_refused() {
    let (x, mismatch) =
        (Points::fibonacci(3).unwrap(), Error::DimensionMismatch { expected: 2, found: 3 });
    assert_eq!(TwoLayer::new(Sphere::S1).gram(&x), Err(mismatch.clone()));

    struct Anywhere;
    impl Zonal for Anywhere {
        fn value(&self, angle: Angle) -> f64 {
            angle.cosine()
        }
    }
    let z = Points::new(&ndarray::array![[1.0, 0.0]]).unwrap();
    assert_eq!(Anywhere.cross(&x, &z), Err(mismatch));
}

#[test]
fn a_factor_must_be_finite_and_as_long_as_the_points() {
    let (kernel, x) = (TwoLayer::new(Sphere::S2), Points::fibonacci(3).unwrap());
    assert!(matches!(kernel.apply(&x, &x, &[1.0, 2.0]), Err(Error::LengthMismatch { .. })));
    assert_eq!(kernel.apply(&x, &x, &[1.0, f64::NAN, 0.0]).unwrap_err().row(), Some(1));
}

#[test]
fn arguments_outside_their_ranges_are_refused() {
    let kernel = ThreeLayer::new(Sphere::S2);
    for bad in [f64::NAN, f64::INFINITY, -1.1, 3.2] {
        assert!(matches!(kernel.at_angle(bad), Err(Error::OutOfRange { .. })));
        assert!(matches!(kernel.at_cosine(bad), Err(Error::OutOfRange { .. })));
        assert!(matches!(Bias::new(bad), Err(Error::OutOfRange { .. })));
    }
    assert!(matches!("heavy".parse::<Bias>(), Err(Error::Parse { .. })));
    assert!(matches!(Needlet::new(Sphere::S2, 0), Err(Error::TooSmall { .. })));
    assert!(matches!(Needlet::new(Sphere::S2, usize::MAX), Err(Error::TooLarge { .. })));
    let vast = Sphere::in_ambient(768).unwrap();
    assert!(matches!(Needlet::new(vast, 2), Err(Error::Overflow { .. })));
}

#[test]
fn an_inadmissible_window_is_refused_where_it_fails() {
    let place = |window: fn(f64) -> f64| match Needlet::with_window(Sphere::S2, 4, window) {
        Err(Error::Window { at, .. }) => at,
        other => panic!("{other:?}"),
    };
    assert_eq!(place(|_| 1.0), 2.0);
    assert_eq!(place(|_| f64::NAN), 0.0);
    assert_eq!(place(|s| s.max(1.0)), 1.25);
}

#[test]
fn a_kernel_that_gives_nan_is_an_error_only_where_it_is_needed() {
    let sinc = Custom::new(Sphere::S2, |angle| angle.sine() / angle.radians());
    let x = Points::fibonacci(5).unwrap();
    assert!(matches!(sinc.gram(&x), Err(Error::FunctionNotFinite { at: 0.0, .. })));
    assert!(sinc.cross(&x.select(&[0]).unwrap(), &x.select(&[1]).unwrap()).is_ok());
}

#[test]
fn a_matrix_beyond_the_memory_is_refused_with_its_size() {
    let x = Points::fibonacci(1_000_000).unwrap();
    let message = TwoLayer::new(Sphere::S2).gram(&x).unwrap_err().to_string();
    assert!(message.contains("8.0 TB") && message.contains("apply"), "{message}");
}
