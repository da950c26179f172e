//! Coefficients, their transforms, and the needlet operator.

use std::f64::consts::PI;

use spherical_kernels::Result;
use spherical_kernels::ndarray::{Array2, ArrayView2, Axis, aview1};
use spherical_kernels::num_complex::Complex64;
use spherical_kernels::prelude::*;

use crate::draw::{Draw, HUGE};
use crate::kernel::needlet;
use crate::{close, exactly, finite, is_product, largest, only_if, run};

fn coefficients(d: &Draw) -> Result<Coefficients> {
    let values = d.list(d.about(d.length("side", 6).pow(2)));
    let square = !values.is_empty() && values.len().isqrt().pow(2) == values.len();
    exactly(square && finite(&values), Coefficients::new(values))
}

pub fn column(values: &[f64]) -> ArrayView2<'_, f64> {
    aview1(values).insert_axis(Axis(1))
}

#[test]
fn sets_of_coefficients() {
    run(600, |d| {
        let (c, degree, factor) =
            (coefficients(d)?, d.count("degree", 8), d.number("factor", -2.0, 2.0));
        let (values, m) = (c.as_slice(), d.pick("order", &[isize::MIN, -1, 0, 2, isize::MAX]));
        assert_eq!(c.get(degree, m).is_some(), m.unsigned_abs() <= degree && degree <= c.degree());
        if let Ok(zeros) = exactly(degree < HUGE[0], Coefficients::zeros(degree)) {
            assert_eq!((zeros.degree(), largest(zeros.as_slice())), (degree, 0.0));
        }
        if let Ok(resized) = exactly(degree < HUGE[0], c.resized(degree)) {
            assert!(
                resized.degree() == degree
                    && resized.as_slice().iter().zip(values).all(|(a, b)| a == b)
            );
        }
        // A power beyond `f64` reads as infinity.
        let (power, squares) =
            (c.power_spectrum().sum(), values.iter().map(|c| c * c).sum::<f64>());
        if squares.is_finite() || power != squares {
            close(power, squares, 1e-14 * squares);
        }
        if let Ok(back) = only_if(true, Coefficients::from_complex(&c.to_complex())) {
            back.as_slice().iter().zip(values).for_each(|(&a, &b)| close(a, b, 1e-15 * b.abs()));
        }
        let parts = d.list(2 * d.length("complex", 6));
        let complex: Vec<_> = parts.chunks(2).map(|z| Complex64::new(z[0], z[1])).collect();
        let valid = [1, 3, 6].contains(&complex.len()) && finite(&parts);
        assert!(
            only_if(valid, Coefficients::from_complex(&complex))
                .iter()
                .all(|c| finite(c.as_slice()))
        );
        let filtered = only_if(factor.is_finite(), c.filtered(|_| factor))?;
        filtered.as_slice().iter().zip(values).for_each(|(&a, b)| close(a, factor * b, 0.0));
        Ok(())
    });
}

#[test]
fn scattered_transforms() {
    run(300, |d| {
        // The larger sets take the non-uniform FFT.
        let x = d.points(d.near(Sphere::S2), d.pick("most", &[9, 9, 2500]));
        let (degree, tolerance) = (d.count("degree", 9), d.number("tolerance", 1e-14, 0.1));
        let (c, on_globe) = (d.accepted(|| coefficients(d)), x.sphere() == Sphere::S2);
        let values = only_if(on_globe, c.evaluate(&x));
        let table = exactly(on_globe && degree < HUGE[0], basis(&x, degree));
        let valid = table.is_ok() && (1e-14..1.0).contains(&tolerance);
        let (plan, table) =
            (exactly(valid, ScatteredTransform::new(&x, degree, tolerance))?, table?);
        let sum = (degree + 1).pow(2) as f64 / (4.0 * PI);
        table.outer_iter().for_each(|row| close(row.dot(&row), sum, 1e-12));

        let (own, error) = (basis(&x, c.degree())?, 1e-12 + 10.0 * tolerance);
        let found = only_if(c.degree() <= plan.degree(), plan.synthesis(&c));
        for (values, error) in [(values, 1e-12), (found, error)] {
            let Ok(values) = values else { continue };
            is_product(column(&values.to_vec()), &own, column(c.as_slice()), error);
        }
        let v = d.table(d.about(x.len()), d.about(1));
        let sums = only_if(v.dim() == (x.len(), 1) && finite(&v), plan.adjoint(&v))?;
        is_product(column(sums.as_slice()), &table.reversed_axes(), v.view(), error);
        Ok(())
    });
}

#[test]
fn grids() {
    run(300, |d| {
        let (top, degree) = (d.count("grid", 7), d.count("degree", 4));
        let grid = exactly(top < HUGE[0], GaussGrid::new(top))?;
        let (x, (rings, len), c) = (grid.points()?, grid.shape(), d.accepted(|| coefficients(d)));
        let flat = |table: &Array2<f64>| table.iter().copied().collect::<Vec<_>>();
        let weights = flat(&grid.weights().to_owned());
        close(weights.iter().sum(), 4.0 * PI, 1e-13);
        if let Ok(values) = only_if(c.degree() <= grid.degree(), grid.synthesis(&c)) {
            is_product(
                column(&flat(&values)),
                &basis(&x, c.degree())?,
                column(c.as_slice()),
                1e-13,
            );
        }
        let v = d.table(d.about(rings), d.about(len));
        let (fits, narrow) = (v.dim() == (rings, len) && degree <= top, v.mapv(|x| x as f32));
        let wide = flat(&narrow.mapv(f64::from));
        let sums = exactly(fits && finite(&wide), grid.adjoint(&narrow, degree));
        let means = only_if(fits && finite(&v), grid.analysis(&v, degree))?;
        let table = basis(&x, degree)?.reversed_axes();
        is_product(
            column(means.as_slice()),
            &(&table * &aview1(&weights)),
            column(&flat(&v)),
            1e-13,
        );
        is_product(column(sums?.as_slice()), &table, column(&wide), 1e-13);
        Ok(())
    });
}

#[test]
fn needlet_operators() {
    run(300, |d| {
        let sphere = d.any_sphere();
        let (kernel, c, angle) = (needlet(d, sphere)?, coefficients(d)?, d.angle());
        assert_eq!(
            (kernel.degree() + 1, kernel.weights().len()),
            (2 * kernel.frequency(), 2 * kernel.frequency())
        );
        let s = d.number("s", 0.0, 3.0);
        assert!((0.0..=1.0).contains(&Needlet::default_window(s)) != s.is_nan());
        let sum = kernel.bands().unwrap().iter().map(|band| band.value(angle)).sum();
        close(sum, kernel.value(angle), 1e-13 * kernel.value(Angle::ZERO));
        let parts = exactly(sphere == Sphere::S2, kernel.split(&c));
        let (whole, parts) = (exactly(sphere == Sphere::S2, kernel.convolve(&c))?, parts?);
        for (i, (&found, given)) in whole.as_slice().iter().zip(c.as_slice()).enumerate() {
            close(found, given * kernel.weights()[i.isqrt()], 0.0);
            let halves = parts.iter().filter_map(|part| Some(part.as_slice().get(i)? / 2.0));
            close(halves.sum(), found / 2.0, 1e-14 * given.abs());
        }
        Ok(())
    });
}
