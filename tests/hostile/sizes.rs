//! Arrays that cost their caller nothing, but are huge along one axis.

use std::sync::Arc;

use spherical_kernels::ndarray::{Array2, aview0};
use spherical_kernels::prelude::*;

use crate::common::rng;
use crate::draw::HUGE;

#[test]
fn huge_views_are_refused() {
    let (one, x) = (aview0(&1.0), Points::fibonacci(3).unwrap());
    let (kernel, p) = (TwoLayer::new(Sphere::S2), Taylor::new([1.0]).unwrap());
    let (rule, grid) = (Cubature::gauss(Sphere::S1, 2).unwrap(), GaussGrid::new(2).unwrap());
    for shape in [(HUGE[0], 1), (HUGE[0], 3), (3, HUGE[0]), (HUGE[0], 0), (0, HUGE[0])] {
        let v = one.broadcast(shape).unwrap();
        let refusals = [
            Points::new(&v).is_err(),
            Points::normalized(&v).is_err(),
            Points::from_lat_lon_degrees(&v, &v).is_err(),
            Cap::new(&v, 1.0).is_err(),
            VonMisesFisher::new(&v, 1.0).is_err(),
            RidgePolynomial::new(&v, &p).is_err(),
            kernel.apply(&x, &x, &v).is_err(),
            rule.integrate_many(&v).is_err(),
            rule.convolve(&TwoLayer::new(Sphere::S1), &v, rule.points()).is_err(),
            grid.analysis(&v, 2).is_err(),
            ScatteredTransform::new(&x, 2, 1e-9).unwrap().adjoint(&v).is_err(),
            ReluFeatures::from_weights(Sphere::S2, Bias::NONE, &v).is_err(),
            MinNorm::new(kernel).fit(&x, &v).is_err(),
            Lasso::new(kernel, 1.0).fit(&x, &v).is_err(),
            GradientFlow::new(kernel, 1.0).fit(&x, &v).is_err(),
            Ridge::auto().fit(&x, &v).is_err(),
        ];
        assert_eq!(refusals.iter().position(|refused| !refused), None, "{shape:?}");
    }
}

#[test]
fn no_points_with_countless_outputs() {
    let [none, x] = [0, 3].map(|n| Points::fibonacci(n).unwrap());
    let v = Array2::<f64>::zeros((0, HUGE[0]));
    let network = ThreeLayerFeatures::sample(Sphere::S2, 4, 4, &mut rng(0)).unwrap();
    for kernel in [Arc::new(network) as Arc<dyn Kernel>, Arc::new(TwoLayer::new(Sphere::S2))] {
        assert_eq!(kernel.apply(&none, &none, &v).unwrap().dim(), v.dim());
        assert!(kernel.apply(&x, &none, &v).is_err());
        assert!(MinNorm::new(kernel).fit(&none, &v).is_err());
    }
}

#[test]
fn no_points_on_the_largest_sphere() {
    let sphere = Sphere::in_ambient(Sphere::MAX_AMBIENT_DIM).unwrap();
    let none = sphere.sample(0, &mut rng(0)).unwrap();
    assert_eq!(ThreeLayer::new(sphere).gram(&none).unwrap().dim(), (0, 0));
    assert!(sphere.sample(1 << 24, &mut rng(0)).is_err());
    assert!(ReluFeatures::sample(sphere, 1 << 24, &mut rng(0)).is_err());
    assert!(ThreeLayerFeatures::sample(Sphere::S2, 1 << 24, 1 << 24, &mut rng(0)).is_err());
    assert!((0..3).all(|degree| Cubature::gauss(sphere, degree).is_err()));
}
