//! Rules, integrals and convolutions.

use spherical_kernels::ndarray::Axis;
use spherical_kernels::prelude::*;
use spherical_kernels::{Error, Result};

use crate::draw::{Draw, HUGE};
use crate::harmonics::column;
use crate::kernel::zonal;
use crate::sphere::are_unit;
use crate::{close, exactly, finite, is_product, largest, only_if, run};

fn rule(d: &Draw) -> Result<Cubature> {
    let sphere = Sphere::in_ambient(d.pick("ambient", &[2, 3, 3, 3, 4, 500]))?;
    let degree = d.count("degree", 9);
    if d.pick("product", &[false, true]) {
        let valid = degree < HUGE[0] && sphere.ambient_dim() < 500;
        return exactly(valid, Cubature::gauss(sphere, degree));
    }
    let sites = d.points(sphere, 90);
    only_if(degree < HUGE[0] && !sites.is_empty(), Cubature::min_norm(&sites, degree))
}

#[test]
fn integrals() {
    run(300, |d| {
        let rule = rule(d)?;
        let (x, weights) = (rule.points(), rule.weights());
        let (n, area) = (x.len(), x.sphere().area());
        are_unit(x, weights.len());
        for (power, mean) in
            [1.0, 0.0, 1.0 / x.sphere().ambient_dim() as f64].into_iter().enumerate()
        {
            if power <= rule.degree() {
                let values: Vec<f64> =
                    x.view().column(0).iter().map(|x| x.powi(power as i32)).collect();
                close(rule.integrate(&values).unwrap(), mean * area, 1e-8 * area);
            }
        }
        let v = d.table(d.about(n), d.length("outputs", 2));
        let valid = v.nrows() == n && finite(&v);
        let one = only_if(valid && v.ncols() == 1, rule.integrate(&v));
        let all = only_if(valid, rule.integrate_many(&v))?.to_vec();
        let row = weights.insert_axis(Axis(0)).to_owned();
        is_product(column(&all).t(), &row, v.view(), 1e-13 * largest(weights));
        assert_eq!(one?, all[0]);
        Ok(())
    });
}

#[test]
fn convolutions() {
    run(150, |d| {
        let rule = d.accepted(|| rule(d));
        let (sphere, n) = (rule.points().sphere(), rule.points().len());
        let (kernel, at) = (d.accepted(|| zonal(d, sphere)), d.points(d.near(sphere), 60));
        let v = d.table(d.about(n), d.length("outputs", 2));
        let sums = match rule.convolve(&kernel, &v, &at) {
            Err(coarse @ Error::TooSmall { .. }) => Err(coarse),
            sums => only_if(at.sphere() == sphere && v.nrows() == n && finite(&v), sums),
        }?;
        // In units of the peak, since the weights can take an entry past `f64`.
        let peak = kernel.value(Angle::ZERO).max(1.0);
        let matrix = kernel.cross(&at, rule.points())? / peak * rule.weights();
        let error = 1e-10 * (kernel.value(Angle::ZERO) / peak) * largest(rule.weights());
        is_product((sums / peak).view(), &matrix, v.view(), error);
        Ok(())
    });
}
