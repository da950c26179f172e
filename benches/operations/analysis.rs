//! Expansions, cubature and the papers' theory.

use std::hint::black_box;

use spherical_kernels::prelude::*;

use crate::data::{ZONAL, noise, places, sites, target, three_layer, zonal};
use crate::limit::{calls, cholesky, fresh, madds, moved, product, scattered};
use crate::suite::{Result, Suite, job};

pub fn add(suite: &mut Suite) {
    expansions(suite);
    cubature(suite);
    theory(suite);
}

fn taylor(order: usize) -> Result<Taylor> {
    Ok(Taylor::new(Vec::from_iter((0..=order).map(|k| 0.3 / ((k + 1) as f64).powi(2))))?)
}

/// A quadrature of `degree + 32` nodes, with a recurrence at each.
pub fn quadrature(degree: usize) -> f64 {
    calls(8 * (degree + 32)) + madds(3 * degree * (degree + 32))
}

fn expansions(suite: &mut Suite) {
    for (name, _) in ZONAL {
        for (degree, d) in [(10, 4), (777, 7)] {
            suite.add(format!("spectrum/{name}/degree={degree},d={d}"), move || {
                let kernel = zonal(name, d)?;
                job(quadrature(degree), move || kernel.spectrum(degree))
            });
        }
        if !["custom", "matern"].contains(&name) {
            suite.add(format!("taylor/{name}/order=777"), move || {
                let kernel = zonal(name, 7)?;
                job(calls(777) + madds(4 * 777 * 777), move || kernel.taylor(777))
            });
        }
    }
    for n in [10, 777] {
        let square = move || calls(10 + n) + madds(n * n / 2);
        suite.add(format!("series/product/order={n}"), move || {
            let p = taylor(n)?;
            job(square(), move || p.product(&p))
        });
        suite.add(format!("series/compose/order={n}"), move || {
            let p = taylor(n)?;
            job(2.0 * (n as f64).sqrt() * square(), move || p.compose(&p))
        });
        suite.add(format!("series/to-gegenbauer/order={n}"), move || {
            let (p, sphere) = (taylor(n)?, Sphere::in_ambient(7)?);
            job(2.0 * square(), move || p.to_gegenbauer(sphere))
        });
        suite.add(format!("series/to-taylor/order={n}"), move || {
            let p = taylor(n)?.to_gegenbauer(Sphere::in_ambient(7)?)?;
            job(2.0 * square(), move || p.to_taylor())
        });
        suite.add(format!("series/gegenbauer-value/degree={n}"), move || {
            let p = Gegenbauer::polynomial(Sphere::in_ambient(300)?, n)?;
            job(calls(2 + n / 2), move || p.at_cosine(black_box(0.3)))
        });
        suite.add(format!("series/from-eigenvalues/degree={n}"), move || {
            let (p, sphere) = (taylor(n)?, Sphere::in_ambient(7)?);
            job(calls(10 + 4 * n), move || Spectrum::from_eigenvalues(sphere, p.coefficients()))
        });
        suite.add(format!("needlet/new-and-bands/frequency={n}"), move || {
            job(calls(40 + 30 * n), move || Needlet::new(Sphere::S2, n)?.bands())
        });
    }
    for (n, d) in [(10, 4), (777, 2), (777, 300), (30_000, 7)] {
        suite.add(format!("gauss-rule/n={n},d={d}"), move || {
            let sphere = Sphere::in_ambient(d)?;
            job(calls(20 + 2 * n), move || GaussRule::new(sphere, n))
        });
    }
}

fn cubature(suite: &mut Suite) {
    for (degree, d) in [(777, 2), (40, 4), (8, 7)] {
        suite.add(format!("cubature/gauss/degree={degree},d={d}"), move || {
            let sphere = Sphere::in_ambient(d)?;
            let n = Cubature::gauss(sphere, degree)?.points().len();
            job(calls(d * degree) + fresh(n * (d + 1)), move || Cubature::gauss(sphere, degree))
        });
    }
    for (n, degree, d) in [(777, 6, 4), (777, 3, 7), (30_000, 40, 3)] {
        suite.add(format!("cubature/min-norm/n={n},degree={degree},d={d}"), move || {
            let x = sites(n, d)?;
            let rank = x.sphere().polynomial_count(degree)? as usize;
            let factor = madds(n * rank * (rank + d + degree)) + cholesky(rank, d);
            job(factor.min(40.0 * scattered(degree, n)), move || Cubature::min_norm(&x, degree))
        });
    }
    for outputs in [1, 100] {
        suite.add(format!("cubature/integrate/degree=40,d=4,outputs={outputs}"), move || {
            let rule = Cubature::gauss(Sphere::in_ambient(4)?, 40)?;
            let values = noise(rule.points().len(), outputs);
            job(moved(values.len() + values.nrows()), move || rule.integrate_many(&values))
        });
    }
    for (degree, d) in [(200, 3), (20, 4)] {
        suite.add(format!("cubature/convolve/degree={degree},d={d}"), move || {
            let sphere = Sphere::in_ambient(d)?;
            let (rule, kernel) = (Cubature::gauss(sphere, degree)?, Needlet::new(sphere, 8)?);
            let (values, at, n) = (target(rule.points()), places(777, d)?, rule.points().len());
            let limit = if d == 3 { scattered(15, n + 777) } else { product(777, n, d, 1) };
            job(limit, move || rule.convolve(&kernel, &values, &at))
        });
    }
}

fn theory(suite: &mut Suite) {
    let polynomial = |d| -> Result<_> {
        let (p, axes) = (taylor(10)?, sites(2, d)?);
        let ridge = |i| RidgePolynomial::new(&axes.view().row(i), &p);
        Ok(ridge(0)?.plus(&ridge(1)?)?)
    };
    for d in [4, 300] {
        suite.add(format!("theory/values/n=30000,d={d}"), move || {
            let (f, x) = (polynomial(d)?, sites(30_000, d)?);
            job(madds(60_000 * (d + 30)) + moved(30_000 * d), move || f.values(&x))
        });
        suite.add(format!("theory/norms/d={d}"), move || {
            let f = polynomial(d)?;
            job(calls(200), move || Ok((f.norm(), f.sup_bound(), f.sobolev_norm(1.5)?)))
        });
        suite.add(format!("theory/learnable-set/d={d}"), move || {
            let (f, set) = (polynomial(d)?, LearnableSet::new(three_layer(d)?.spectrum(10)?));
            job(calls(400), move || {
                let g = set.density(&set.projection(&f)?)?;
                Ok((set.function(&g)?, set.distance(&f)?, set.kernel_norm(&f)?))
            })
        });
        suite.add(format!("theory/learning-curve/degree=777,d={d}"), move || {
            let curve = LearningCurve::new(&three_layer(d)?.spectrum(777)?, [1.0, 0.5, 0.2])?;
            job(calls(10 * 777), move || curve.test_error(30_000))
        });
        suite.add(format!("theory/bounds/d={d}"), move || {
            let sphere = Sphere::in_ambient(d)?;
            job(calls(200), move || {
                let theorem = Theorem3::new(black_box(sphere), 777, 1.0)?;
                let (p1, p2) = theorem.sufficient_widths().unwrap_or_default();
                let frequency = NeedletRate::new(sphere, 200.0, 777)?.frequency();
                Ok((theorem.with_widths(p1, p2)?.bound(1.0, 1.0, 0.1)?, frequency))
            })
        });
    }
}
