use approx::assert_relative_eq;
use spherical_kernels::prelude::*;

#[test]
fn the_rules_scale_as_the_theorems_say() {
    // With r = 2 on S², ε = m^(−2/3) and n = m^(1/6).
    for (m, n) in [(64, 2), (4096, 4), (1_000_000, 10)] {
        let rate = NeedletRate::new(Sphere::S2, 2.0, m).unwrap();
        let epsilon = (n as f64).powi(-4);
        assert_eq!(rate.frequency(), n);
        assert_relative_eq!(rate.ridge_lambda(3.0).unwrap(), epsilon / 9.0, max_relative = 1e-14);
        assert_relative_eq!(rate.lq_lambda(2.0).unwrap(), m as f64 * epsilon, max_relative = 1e-14);
        let slowest = rate.with_epsilon(*rate.epsilon_range().end()).unwrap().epsilon();
        assert_relative_eq!((slowest / epsilon).powf(1.5), (m as f64).ln(), max_relative = 1e-13);
    }
    assert_eq!(NeedletRate::new(Sphere::S1, 1.0, 1000).unwrap().frequency(), 10);
    assert_eq!(NeedletRate::new(Sphere::S1, f64::MAX, 1000).unwrap().frequency(), 1);
}

#[test]
fn arguments_outside_the_theorems_are_refused() {
    let rate = NeedletRate::new(Sphere::S2, 2.0, 100).unwrap();
    assert!(NeedletRate::new(Sphere::S2, 2.0, 2).is_err());
    for bad in [f64::NAN, f64::INFINITY, 0.0, -1.0] {
        assert!(NeedletRate::new(Sphere::S2, bad, 100).is_err() && rate.with_epsilon(bad).is_err());
        assert!(rate.ridge_lambda(bad).is_err() && rate.lq_lambda(bad).is_err());
    }
}
