use approx::assert_relative_eq;
use spherical_kernels::{Error, prelude::*};

use crate::common::reference;

fn theorem(d: usize, n: usize, q: f64) -> Theorem3 {
    Theorem3::new(Sphere::in_ambient(d).unwrap(), n, q).unwrap()
}

#[test]
fn theorem_3_matches_the_table() {
    for row in reference("theorem3") {
        let limit = theorem(row.get("d"), row.get("n"), row.get("q"));
        let finite = limit.with_widths(row.get("p1"), row.get("p2")).unwrap();
        for (name, value) in [
            ("C", finite.c()),
            ("J", finite.j()),
            ("Q", finite.big_q()),
            ("p1_floor", finite.p1_floor()),
        ] {
            assert_relative_eq!(value, row.get(name), epsilon = 0.0, max_relative = 1e-14);
        }
        assert_eq!(finite.condition().holds(), row.get::<bool>("condition1"));
    }
}

#[test]
fn the_terms_follow_from_the_tabulated_constants() {
    for row in reference("theorem3") {
        let [n, d, q, p1, p2, j, big_q] =
            ["n", "d", "q", "p1", "p2", "J", "Q"].map(|name| row.get::<f64>(name));
        let finite = theorem(row.get("d"), row.get("n"), q).with_widths(p1, p2).unwrap();
        let chance = 1.0 - 10.0 / (q * q) - 2.0 * d * d / ((p1 + 1.0) * (d + 1.0).exp());
        assert_relative_eq!(finite.probability(), chance.max(0.0), max_relative = 1e-14);
        let terms = finite.bound(3.0, 2.0, 1e-3);
        if !row.get::<bool>("condition1") {
            assert!(matches!(terms, Err(Error::Unsupported { .. })));
            continue;
        }
        let (terms, r) = (terms.unwrap(), q / p2.sqrt() + (big_q / d).sqrt());
        let total = 3.0 * q / n.sqrt() + 2.0 * r + (2.0 * r * n.sqrt() + 1e-3) / j.sqrt();
        assert_relative_eq!(terms.total(), total, max_relative = 1e-14);
        assert_relative_eq!(terms.second_layer / q * p2.sqrt(), 2.0, max_relative = 1e-14);
    }
}

#[test]
fn the_least_widths_are_where_the_condition_begins() {
    let far = Sphere::MAX_AMBIENT_DIM;
    for (d, n, q) in [(3, 200, 10.0), (784, 1, 1e-300), (2, usize::MAX, 1e8), (far, 5, 4.0)] {
        let limit = theorem(d, n, q);
        let at = |p1, p2| limit.with_widths(p1, p2).unwrap();
        let p1 = limit.least_p1().unwrap();
        assert!(!at(p1.next_down(), f64::INFINITY).condition().holds());
        let p2 = at(p1, 1.0).least_p2().unwrap();
        assert!(at(p1, p2).condition().holds());
        assert!(p2 == 1.0 || !at(p1, p2.next_down()).condition().holds());
    }
    let limit = theorem(3, 200, 10.0);
    assert_relative_eq!(limit.least_p2().unwrap(), (4e5 / limit.j()).powi(2), max_relative = 1e-14);
    assert_eq!(limit.with_widths(1.0, 1e20).unwrap().least_p1(), None);
}

#[test]
fn bad_arguments_are_refused() {
    let good = theorem(3, 200, 10.0);
    assert!(matches!(Theorem3::new(Sphere::S2, 0, 4.0), Err(Error::TooSmall { .. })));
    for bad in [f64::NAN, -1.0, f64::NEG_INFINITY] {
        assert!(Theorem3::new(Sphere::S2, 5, bad).is_err());
        assert!(good.with_widths(bad, 1.0).is_err() && good.with_widths(1.0, bad).is_err());
        assert!(matches!(good.bound(1.0, 1.0, bad), Err(Error::OutOfRange { .. })));
    }
    assert!(matches!(good.bound(1.0, 1.0, f64::MAX), Err(Error::Overflow { .. })));
}
