//! Spheres, angles, points and samplers.

use std::f64::consts::PI;

use spherical_kernels::ndarray::Array2;
use spherical_kernels::prelude::*;
use spherical_kernels::rand::distr::Distribution;

use crate::draw::HUGE;
use crate::{close, exactly, finite, largest, only_if, run};

fn length(row: &[f64]) -> f64 {
    row.iter().fold(0.0, |length, x| x.hypot(length))
}

#[track_caller]
pub fn are_unit(points: &Points, n: usize) {
    assert_eq!((points.len(), points.is_empty()), (n, n == 0));
    let rows = points.as_slice().chunks(points.sphere().ambient_dim());
    rows.for_each(|row| close(length(row), 1.0, 1e-14));
}

#[test]
fn measures() {
    run(600, |d| {
        let ambient = d.count("ambient", 500);
        let _ = exactly((2..HUGE[0]).contains(&ambient), Sphere::in_ambient(ambient));
        let (sphere, l) = (d.any_sphere(), d.count("degree", 300));
        assert_eq!(sphere.intrinsic_dim() + 1, sphere.ambient_dim());
        close(sphere.area(), sphere.ln_area().exp(), 1e-12 * sphere.area());
        let ln_count = sphere.ln_multiplicity(l);
        match only_if(true, sphere.multiplicity(l)) {
            Ok(count) => close(ln_count, (count as f64).ln(), 1e-13),
            Err(_) => assert!(ln_count.is_finite() && ln_count > 88.0),
        }
        if let Ok(count) = only_if(true, sphere.polynomial_count(l)) {
            assert!(count > l as u128 && count >= sphere.multiplicity(l).unwrap());
        }

        let theta = d.number("colatitude", 0.0, PI);
        let caps =
            [Sphere::cap_fraction, Sphere::ln_cap_fraction, Sphere::cap_area, Sphere::ln_cap_area];
        let [share, ln_share, area, ln_area] =
            caps.map(|cap| exactly((0.0..=PI).contains(&theta), cap(sphere, theta)));
        let (share, ln_share, area) = (share?, ln_share?, area?);
        assert_eq!(ln_share.is_finite(), theta > 0.0);
        close(share, ln_share.exp(), 1e-8 * share);
        close(area, ln_area?.exp(), 1e-8 * area);
        close(share + sphere.cap_fraction(PI - theta)?, 1.0, 1e-11);
        Ok(())
    });
}

#[test]
fn angles() {
    run(600, |d| {
        let (theta, t) = (d.number("radians", 0.0, PI), d.number("cosine", -1.0, 1.0));
        let first = exactly((0.0..=PI).contains(&theta), Angle::from_radians(theta));
        let second = exactly(t.abs() < 1.0 + 7e-15, Angle::from_cosine(t));
        for angle in first.iter().chain(&second) {
            close(angle.sine().hypot(angle.cosine()), 1.0, 1e-15);
            close(angle.half_sine().hypot(angle.half_cosine()), 1.0, 1e-15);
            close(angle.chord(), angle.sine().hypot(1.0 - angle.cosine()), 1e-15);
        }
        close(first?.radians(), theta, 1e-15 * theta);
        close(second?.cosine(), t, 7e-15);
        Ok(())
    });
}

#[test]
fn rows() {
    run(600, |d| {
        let given = d.table(d.length("rows", 9), d.length("columns", 20));
        let (rows, points) = if d.pick("f32", &[false, true]) {
            let narrow = given.mapv(|x| x as f32);
            (narrow.mapv(f64::from), Points::normalized(&narrow))
        } else {
            (given.clone(), Points::normalized(&given))
        };
        let lists: Vec<_> = rows.outer_iter().map(|row| row.to_vec()).collect();
        let valid = rows.ncols() > 1 && finite(&rows);
        let unit = lists.iter().all(|row| (length(row) - 1.0).abs() < 1e-5);
        let _ = exactly(valid && unit, Points::new(&rows));
        let points = exactly(valid && lists.iter().all(|row| largest(row) > 0.0), points)?;
        are_unit(&points, rows.nrows());
        for (row, found) in lists.iter().zip(points.view().outer_iter()) {
            let row: Vec<f64> = row.iter().map(|x| x / largest(row)).collect();
            row.iter().zip(found).for_each(|(x, &found)| close(found, x / length(&row), 1e-14));
        }
        assert_eq!(Points::new(&points.clone().into_array()), Ok(points));
        Ok(())
    });
}

#[test]
fn sets_of_points() {
    run(400, |d| {
        let x = d.points(d.sphere(), 30);
        let z = d.points(d.near(x.sphere()), 30);
        let (i, j, same) = (d.count("i", 5), d.count("j", 5), x.sphere() == z.sphere());
        if let Ok(both) = exactly(same, x.concat(&z.antipodes())) {
            are_unit(&both, x.len() + z.len());
        }
        let angle = exactly(same && i < x.len() && j < z.len(), x.angle(i, &z, j));
        are_unit(&x.select(&[]).unwrap(), 0);
        let chosen = exactly(i < x.len(), x.select(&[i, i]))?;
        close(angle?.cosine(), chosen.view().row(1).dot(&z.view().row(j)), 1e-14);
        Ok(())
    });
}

#[test]
fn places() {
    run(400, |d| {
        let (n, columns) = (d.count("rows", 9), d.count("columns", 9));
        if let Ok(spiral) = exactly(n < HUGE[0], Points::fibonacci(n)) {
            are_unit(&spiral, n);
        }
        let cells = n.saturating_mul(columns);
        if let Ok(grid) = exactly(cells < HUGE[0], Points::lat_lon_grid(n, columns)) {
            are_unit(&grid, cells);
            for (i, point) in grid.view().outer_iter().enumerate() {
                let colatitude = PI * ((i / columns) as f64 + 0.5) / n as f64;
                let east = PI * ((2 * (i % columns) + 1) as f64 / columns as f64 - 1.0);
                close(point[1], colatitude.sin() * east.sin(), 1e-14);
                close(point[2], colatitude.cos(), 1e-14);
            }
        }
        let x = d.points(d.sphere(), 5);
        let _ = exactly(x.sphere() == Sphere::S2, x.to_lat_lon_degrees());

        let lat = d.table(d.length("latitudes", 5), d.about(1)) * 90.0;
        let lon: Vec<f32> =
            d.list(d.about(lat.nrows())).iter().map(|&x| x as f32 * 400.0).collect();
        let valid = lat.dim() == (lon.len(), 1)
            && lat.iter().zip(&lon).all(|(lat, lon)| lat.abs() <= 90.0 && lon.is_finite());
        let points = exactly(valid, Points::from_lat_lon_degrees(&lat, &lon))?;
        are_unit(&points, lon.len());
        let (north, east) = points.to_lat_lon_degrees().unwrap();
        for i in 0..lon.len() {
            close(north[i], lat[[i, 0]], 1e-12);
            let turn = (east[i] - f64::from(lon[i]) % 360.0).to_radians() / 2.0;
            close(turn.sin() * north[i].to_radians().cos(), 0.0, 1e-14);
        }
        Ok(())
    });
}

#[test]
fn samplers() {
    run(600, |d| {
        let (sphere, n, rng) = (d.sphere(), d.count("points", 20), &mut d.rng());
        for points in [sphere.sample(n, rng), Uniform::new(sphere).points(n, rng)] {
            exactly(n < HUGE[0], points).iter().for_each(|points| are_unit(points, n));
        }
        close(length(&Uniform::new(sphere).sample(rng).to_vec()), 1.0, 1e-14);

        let axis = d.list(d.length("coordinates", 9));
        let valid = axis.len() > 1 && finite(&axis) && largest(&axis) > 0.0;
        let (points, one, reach) = if d.below(2) == 0 {
            let reach = d.number("colatitude", 0.01, PI);
            let cap = exactly(valid && reach > 0.0 && reach <= PI, Cap::new(&axis, reach))?;
            (cap.points(n, rng), cap.sample(rng), reach)
        } else {
            let kappa = d.number("kappa", 0.01, 1e4);
            let valid = valid && kappa >= 0.0 && kappa.is_finite();
            let law = exactly(valid, VonMisesFisher::new(&axis, kappa))?;
            (law.points(n, rng), law.sample(rng), 20.0 / kappa.abs().sqrt())
        };
        close(length(&one.to_vec()), 1.0, 1e-14);
        let points = exactly(n < HUGE[0], points)?;
        are_unit(&points, n);
        let centre = Points::normalized(&Array2::from_shape_vec((1, axis.len()), axis).unwrap())?;
        (0..n).for_each(|i| {
            close(points.angle(i, &centre, 0).unwrap().radians(), 0.0, reach + 1e-14)
        });
        Ok(())
    });
}
