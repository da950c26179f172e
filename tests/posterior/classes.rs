//! Classification with labels of several types.

use spherical_kernels::ndarray::Array1;
use spherical_kernels::{Error, prelude::*};

use crate::data;

fn zones(x: &Points) -> Vec<&'static str> {
    x.view()
        .column(2)
        .iter()
        .map(|z| ["south", "tropics", "north"][(1.5 * (z + 1.0)) as usize])
        .collect()
}

#[test]
fn labels_of_any_type_come_back() {
    let (x, fresh) = (data(600, 0.0, 1).0, data(300, 0.0, 2).0);
    let ridge = Ridge::new(ThreeLayer::new(Sphere::S2), 1e-5).intercept(true);
    let classifier = ridge.classify(&x, &zones(&x)).unwrap();
    assert_eq!(classifier.classes(), ["north", "south", "tropics"]);
    let guesses = classifier.predict(&fresh).unwrap();
    assert!(guesses.iter().zip(zones(&fresh)).filter(|(a, b)| *a == b).count() >= 285);

    let number = |zone: &&str| -0.5 * f64::from(zone.as_bytes()[0]);
    let numbered =
        ridge.classify(&x, &zones(&x).iter().map(number).collect::<Array1<_>>()).unwrap();
    assert_eq!(numbered.predict(&fresh).unwrap(), Vec::from_iter(guesses.iter().map(number)));
    let named = Classifier::from_model(classifier.into_model()).unwrap();
    assert_eq!(named.predict(&fresh).unwrap(), guesses);
}

#[test]
fn odd_labels_are_served_or_refused() {
    let (x, estimator) = (data(3, 0.0, 3).0, MinNorm::new(ThreeLayer::new(Sphere::S2)));
    assert_eq!(estimator.classify(&x, &[true; 3]).unwrap().predict(&x).unwrap(), [true; 3]);
    for row in 0..3 {
        let mut labels = [1.0, 2.0, 0.0];
        labels[row] = f64::NAN;
        assert_eq!(estimator.classify(&x, &labels).unwrap_err().row(), Some(row));
    }
    let short = estimator.classify(&x, &[1, 2]);
    assert!(matches!(short, Err(Error::LengthMismatch { what: "labels", .. })));
    let model = estimator.fit(&x, &[1.0, 2.0, 3.0]).unwrap();
    assert!(matches!(Classifier::from_model(model.clone()), Err(Error::Unsupported { .. })));
    assert!(Classifier::from_model(model.with_classes(["a", "b"])).is_err());
}
