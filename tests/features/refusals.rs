//! Bad input gets an error that names the cause.

use spherical_kernels::Error;
use spherical_kernels::ndarray::array;

use crate::*;

#[test]
fn bad_widths_and_weights() {
    let sample = |p1, p2| ThreeLayerFeatures::sample(Sphere::S2, p1, p2, &mut common::rng(1));
    assert!(matches!(sample(0, 1), Err(Error::TooSmall { .. })));
    assert!(matches!(sample(1, 0), Err(Error::TooSmall { .. })));
    assert!(matches!(sample(1, usize::MAX), Err(Error::TooLarge { .. })));
    assert!(matches!(sample(1 << 20, 1 << 24), Err(Error::OutOfMemory { .. })));

    let given = |bias, v: Array2<f64>| TwoLayerFeatures::from_weights(Sphere::S1, bias, &v);
    assert!(matches!(
        given(Bias::NORMAL, array![[1.0, 0.0]]),
        Err(Error::LengthMismatch { expected: 3, .. })
    ));
    assert!(matches!(given(Bias::NONE, Array2::zeros((0, 2))), Err(Error::TooSmall { .. })));
    assert!(matches!(
        given(Bias::NONE, array![[1.0, f64::NAN]]),
        Err(Error::NotFinite { row: 0, .. })
    ));
    for size in [1e-200, 1e200] {
        assert!(matches!(given(Bias::NONE, array![[size, 0.0]]), Err(Error::OutOfRange { .. })));
    }
    let unmatched =
        ThreeLayerFeatures::from_weights(Sphere::S2, Bias::NONE, &rough(4, 3), &rough(4, 5));
    assert!(matches!(unmatched, Err(Error::LengthMismatch { expected: 4, found: 5, .. })));
}

#[test]
fn bad_points_and_requests() -> Result<()> {
    let (network, x) =
        (ThreeLayerFeatures::sample(Sphere::S2, 2000, 1000, &mut common::rng(1))?, points(3, 4)?);
    let (other, mismatch) =
        (points(4, 2)?, Err(Error::DimensionMismatch { expected: 3, found: 4 }));
    let mixed = MixedFeatures::sample(Sphere::S2, 5, &mut common::rng(1))?;
    for result in [
        network.design(&other),
        network.hidden(&other),
        network.cross(&x, &other),
        mixed.gram(&other),
    ] {
        assert_eq!(result, mismatch);
    }
    let message = network.design(&points(3, 1_000_000)?).unwrap_err().to_string();
    assert!(message.starts_with("the design matrix needs 16.0 TB"), "{message}");

    let none = points(3, 0)?;
    for kernel in [Arc::new(network) as Arc<dyn Kernel>, Arc::new(mixed.clone())] {
        assert_eq!((kernel.gram(&none)?.dim(), kernel.cross(&x, &none)?.dim()), ((0, 0), (4, 0)));
        assert_eq!(kernel.apply(&x, &none, &rough(0, 1))?, Array2::<f64>::zeros((4, 1)));
        assert_eq!(kernel.apply(&none, &x, &rough(4, 1))?.dim(), (0, 1));
    }
    for kernel in [Arc::new(mixed.limit()) as Arc<dyn Kernel>, Arc::new(mixed)] {
        let model = MinNorm::new(kernel).fit(&x, &rough(4, 1))?;
        assert!(matches!(model.weight_change(), Err(Error::Unsupported { .. })));
    }
    Ok(())
}
