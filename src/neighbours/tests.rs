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
        for (start, size, count) in [(0, 1, 1), (n / 2, PROBES, 12), (n / 3, 7, 40)] {
            let members = start..n.min(start + size);
            let group: Vec<_> = members.clone().map(|row| points.row(row)).collect();
            let found = tree.nearest(&group, count, &|row| !members.contains(&row));
            for member in group {
                let sorted = |rows: Vec<usize>| {
                    let mut all: Vec<_> =
                        rows.iter().map(|&row| distance(member, points.row(row))).collect();
                    all.sort_by(f64::total_cmp);
                    all
                };
                let all = sorted((0..n).filter(|row| !members.contains(row)).collect());
                for (rank, wanted) in all.into_iter().enumerate().take(count) {
                    let within = found.iter().filter(|pair| pair.0 <= rank);
                    let found = sorted(within.map(|pair| pair.1).collect())[rank];
                    assert!(
                        (found - wanted).abs() <= 1e-6 * wanted + 1e-15,
                        "{n}: {found} {wanted}"
                    );
                }
            }
        }
    }
}

#[test]
fn balls_hold_their_cells_and_little_else() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut speck = |radius| Cap::new(&[0.6, 0.0, 0.8], radius)?.points(9000, &mut rng);
    let layouts = [
        (sample(3, 20_001), 0.06),
        (Points::lat_lon_grid(100, 200).unwrap(), 0.06),
        (speck(1e-9).unwrap().concat(&sample(3, 5)).unwrap(), 1e-10),
        (speck(1e-15).unwrap(), 1e-15),
        (sample(3, 7).select(&[0, 1, 2, 3, 4, 5, 6].repeat(999)).unwrap(), 1e-15),
        (sample(2, 9000), 0.007),
        (sample(3, 1), 1e-15),
        (sheet(100), 2.0),
    ];
    for (points, usual) in layouts {
        let (tree, n) = (Tree::new(&points).unwrap(), points.len());
        assert_eq!(tree.points(), &points.select(tree.order()).unwrap());
        let mut radii = Vec::new();
        for height in (tree::LEAF..=tree.height()).rev() {
            radii.clear();
            for index in 0..n.div_ceil(1 << height) {
                let (centre, radius) = tree.ball(height, index);
                let mut rows = tree.cell(height, index).map(|place| tree.points().row(place));
                assert!(rows.all(|x| tree::square(x, centre).sqrt() <= radius));
                assert!((centre.iter().map(|c| c * c).sum::<f64>() - 1.0).abs() < 1e-14);
                radii.push(radius);
            }
        }
        radii.sort_by(f64::total_cmp);
        assert!(radii[radii.len() / 2] <= usual * 1.5, "{n}: {}", radii[radii.len() / 2]);
    }
}

#[test]
fn each_point_of_the_spread_is_the_farthest_from_those_before() {
    for points in
        [sample(3, 700), sample(12, 100), sample(3, 9).select(&[0, 1, 2, 1, 0].repeat(9)).unwrap()]
    {
        let n = points.len();
        let (mut order, _) = Tree::new(&points).unwrap().spread(n / 2);
        let mut squares = vec![f64::INFINITY; n];
        for &row in &order[..n / 2] {
            assert!(squares.iter().all(|&other| other <= squares[row] * (1.0 + 1e-12)));
            for (other, least) in squares.iter_mut().enumerate() {
                *least = least.min(tree::square(points.row(row), points.row(other)));
            }
        }
        order.sort_unstable();
        assert!(order.into_iter().eq(0..n));
    }
}

#[test]
fn the_spread_goes_on_into_crowds_only() {
    let even = sample(3, 6000);
    assert_eq!(Tree::new(&even).unwrap().spread(2000).1.len(), 2000);

    let cap = Cap::new(&[0.6, 0.0, 0.8], 1e-3).unwrap();
    let points =
        even.concat(&cap.points(3000, &mut ChaCha8Rng::seed_from_u64(0)).unwrap()).unwrap();
    let (order, distances) = Tree::new(&points).unwrap().spread(3000);
    assert!(distances.is_sorted_by(|a, b| a >= b));
    let from_crowd = order[..distances.len()].iter().filter(|&&row| row >= 6000).count();
    assert!((800..1100).contains(&from_crowd), "{from_crowd}");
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
