use ndarray::Array2;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use super::*;
use crate::sphere::{Cap, Points, Sphere};

fn sample(ambient: usize, n: usize) -> Points {
    let mut rng = ChaCha8Rng::seed_from_u64(ambient as u64);
    Sphere::in_ambient(ambient).unwrap().sample(n, &mut rng).unwrap()
}

/// A curved sheet of two dimensions in R^784.
fn sheet(n: usize) -> Points {
    let waves: Array2<f64> = sample(3, n).view().dot(&sample(784, 3).view()) * 40.0;
    Points::normalized(&waves.mapv(|phase| (phase + 1.0).sin())).unwrap()
}

fn distance(x: &[f64], z: &[f64]) -> f64 {
    let to = |sign: f64| x.iter().zip(z).map(|(x, z)| (x - sign * z).powi(2)).sum::<f64>().sqrt();
    to(1.0).min(to(-1.0))
}

#[test]
fn the_search_agrees_with_brute_force() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let speck = Cap::new(&[0.6, 0.0, 0.8], 1e-9).unwrap().points(300, &mut rng).unwrap();
    let layouts = [
        sample(2, 257),
        sample(3, 5),
        sample(3, 3000),
        sample(20, 500),
        sample(3, 300).concat(&speck).unwrap(),
        sample(3, 1).select(&[0; 100]).unwrap(),
        Points::lat_lon_grid(30, 60).unwrap(),
        sheet(300),
    ];
    for points in layouts.iter().flat_map(|points| [points.clone(), folded(points).unwrap()]) {
        let (tree, n) = (Tree::new(&points).unwrap(), points.len());
        let mut rows = tree.order().to_vec();
        rows.sort_unstable();
        assert!(rows.into_iter().eq(0..n));
        let at = |place: usize| points.row(tree.order()[place]);
        for (start, size, count, thinning) in
            [(0, 1, 1, 0), (n / 2, PROBES, 50, 0), (n / 3, 7, 20, 2)]
        {
            let group: Vec<usize> = (start..n).take(size).collect();
            let allowed = |place: usize| !group.contains(&place);
            let sorted = |places: Vec<usize>| {
                let to = |place| group.iter().map(move |&member| distance(at(member), at(place)));
                let mut all: Vec<_> =
                    places.into_iter().map(|p| to(p).fold(2.0, f64::min)).collect();
                all.sort_by(f64::total_cmp);
                all
            };
            let found = sorted(tree.nearest(&group, count, thinning, &allowed));
            let all = sorted((0..n).step_by(1 << thinning).filter(|&p| allowed(p)).collect());
            assert_eq!(found.len(), count.min(all.len()));
            for (found, wanted) in found.iter().zip(all) {
                assert!((found - wanted).abs() <= 1e-7 * wanted + 1e-15, "{n}: {found} {wanted}");
            }
        }
    }
}

#[test]
fn the_dimension_is_that_of_the_data() {
    let cases = [
        (sample(2, 5000), 1.0..1.01),
        (sample(3, 50_000), 1.7..2.01),
        (Points::lat_lon_grid(64, 128).unwrap(), 1.5..2.01),
        (sheet(2000), 1.7..2.4),
        (sample(5, 2000), 3.4..4.01),
        (sample(15, 2000), 8.0..14.01),
        (sample(784, 300), 20.0..784.0),
    ];
    for (points, range) in cases {
        let found = intrinsic_dimension(&points);
        assert!(range.contains(&found), "{found} is not in {range:?}");
    }
}
