//! Spherical harmonics on S².

use spherical_kernels::prelude::*;

use crate::data::{noise, series, sites, target};
use crate::limit::{calls, fresh, madds, moved, rings, scattered};
use crate::suite::{Job, Result, Suite, job};

pub fn add(suite: &mut Suite) {
    for (n, degree) in [(1, 10), (1, 777), (30_000, 3), (777, 40), (10_000, 63)] {
        suite.add(format!("harmonics/basis/n={n},degree={degree}"), move || {
            let (x, size) = (sites(n, 3)?, (degree + 1_usize).pow(2));
            job(calls(10) + madds(2 * n * size) + fresh(n * size), move || basis(&x, degree))
        });
    }
    for degree in [10, 100, 1023] {
        grid(suite, degree);
    }
    for (n, degree) in [(1, 10), (1, 777), (777, 100), (30_000, 10), (30_000, 777), (100_000, 127)]
    {
        suite.add(format!("scattered/evaluate/n={n},degree={degree}"), move || evaluate(n, degree));
        suite.add(format!("scattered/adjoint/n={n},degree={degree}"), move || {
            let x = sites(n, 3)?;
            let (y, limit) = (target(&x), calls(20) + scattered(degree, n));
            job(limit, move || ScatteredTransform::new(&x, degree, 1e-10)?.adjoint(&y))
        });
    }
    suite.add("scattered/planned/n=30000,degree=100", || {
        let plan = ScatteredTransform::new(&sites(30_000, 3)?, 100, 1e-10)?;
        let f = series(100)?;
        job(scattered(100, 30_000) - calls(60_000), move || plan.synthesis(&f))
    });
    suite.add("scattered/one-thread/n=30000,degree=100", || evaluate(30_000, 100));

    let size = 778 * 778;
    suite.add("coefficients/filter-resize-power/degree=777", move || {
        let f = series(777)?;
        job(moved(5 * size), move || {
            Ok(f.filtered(|l| 1.0 / (l + 1) as f64)?.resized(776)?.power_spectrum())
        })
    });
    suite.add("coefficients/complex-and-back/degree=777", move || {
        let f = series(777)?;
        job(moved(4 * size), move || Coefficients::from_complex(&f.to_complex()))
    });
    suite.add("needlet/convolve-and-split/degree=777", move || {
        let (needlet, f) = (Needlet::new(Sphere::S2, 256)?, series(777)?);
        job(moved(5 * size), move || Ok((needlet.convolve(&f)?, needlet.split(&f)?)))
    });
}

pub fn evaluate(n: usize, degree: usize) -> Result<Job> {
    let (x, f) = (sites(n, 3)?, series(degree)?);
    job(calls(20) + scattered(degree, n) + moved(degree * degree), move || f.evaluate(&x))
}

fn grid(suite: &mut Suite, degree: usize) {
    let grid = move || GaussGrid::new(degree);
    let limit = move || calls(20) + rings(degree, degree + 1);
    suite.add(format!("grid/new-and-points/degree={degree}"), move || {
        job(calls(20 * degree) + fresh(6 * degree * degree), move || grid()?.points())
    });
    suite.add(format!("grid/synthesis/degree={degree}"), move || {
        let (grid, f) = (grid()?, series(degree)?);
        job(limit(), move || grid.synthesis(&f))
    });
    suite.add(format!("grid/adjoint/degree={degree}"), move || {
        let grid = grid()?;
        let values = noise(grid.shape().0, grid.shape().1);
        job(limit(), move || grid.adjoint(&values, degree))
    });
    suite.add(format!("grid/analysis-column-major-f32/degree={degree}"), move || {
        let grid = grid()?;
        let values = noise(grid.shape().1, grid.shape().0).mapv(|value| value as f32);
        job(limit(), move || grid.analysis(&values.t(), degree))
    });
}
