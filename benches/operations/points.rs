//! Points, samplers and the geometry of the sphere.

use std::hint::black_box;

use ndarray::s;
use rand::RngExt;
use spherical_kernels::prelude::*;

use crate::data::{places, rng, sites};
use crate::limit::{calls, fresh, moved};
use crate::suite::{Suite, job};

pub fn add(suite: &mut Suite) {
    for (n, d) in [(10, 4), (30_000, 2), (30_000, 7), (30_000, 300)] {
        arrays(suite, n, d);
        samplers(suite, n, d);
    }
    let n = 30_000;
    suite.add("points/from-lat-lon/n=30000", move || {
        let (lat, lon) = sites(n, 3)?.to_lat_lon_degrees()?;
        job(calls(2 * n), move || Points::from_lat_lon_degrees(&lat, &lon))
    });
    suite.add("points/to-lat-lon/n=30000", move || {
        let x = sites(n, 3)?;
        job(calls(2 * n), move || x.to_lat_lon_degrees())
    });
    suite.add("points/fibonacci/n=30000", move || job(calls(n), move || Points::fibonacci(n)));
    suite.add("points/lat-lon-grid/n=30000", move || {
        job(calls(350) + fresh(3 * n), || Points::lat_lon_grid(150, 200))
    });
    for d in [4, 300] {
        suite.add(format!("sphere/area-and-counts/d={d}"), move || {
            let sphere = Sphere::in_ambient(d)?;
            job(calls(16), move || {
                let sphere = black_box(sphere);
                Ok((sphere.ln_area(), sphere.ln_multiplicity(777), sphere.polynomial_count(7)?))
            })
        });
        suite.add(format!("sphere/cap-fraction/d={d}"), move || {
            let sphere = Sphere::in_ambient(d)?;
            job(calls(30), move || sphere.cap_fraction(black_box(1.4)))
        });
        suite.add(format!("points/angle/d={d}"), move || {
            let x = sites(2, d)?;
            job(calls(3) + moved(2 * d), move || Ok(x.angle(0, &x, 1)?.radians()))
        });
    }
}

fn arrays(suite: &mut Suite, n: usize, d: usize) {
    let name = |what: &str| format!("points/{what}/n={n},d={d}");
    let copy = move || calls(4) + moved(n * d) + fresh(n * d);
    suite.add(name("new"), move || {
        let x = sites(n, d)?.into_array();
        job(copy(), move || Points::new(&x))
    });
    suite.add(name("new-f32"), move || {
        let x = sites(n, d)?.view().mapv(|value| value as f32);
        job(copy(), move || Points::new(&x))
    });
    suite.add(name("new-column-major"), move || {
        let x = sites(n, d)?.view().t().as_standard_layout().into_owned();
        job(copy(), move || Points::new(&x.t()))
    });
    suite.add(name("normalized-strided"), move || {
        let x = sites(n, 2 * d)?;
        job(copy() + moved(n * d), move || Points::normalized(&x.view().slice(s![.., ..;2])))
    });
    suite.add(name("select"), move || {
        let (x, indices) = (sites(n, d)?, Vec::from_iter((0..n).map(|i| i * 7 % n)));
        job(copy(), move || x.select(&indices))
    });
    suite.add(name("antipodes"), move || {
        let x = sites(n, d)?;
        job(copy(), move || Ok(x.antipodes()))
    });
    suite.add(name("concat"), move || {
        let (x, z) = (sites(n / 2, d)?, places(n / 2, d)?);
        job(copy(), move || x.concat(&z))
    });
}

/// A vectorised normal draw counts as a quarter of a call.
fn samplers(suite: &mut Suite, n: usize, d: usize) {
    let name = |what: &str| format!("sample/{what}/n={n},d={d}");
    let draws = move |each: usize| calls(20 + n * d / 4 + n * each) + fresh(n * d);
    suite.add(name("uniform"), move || {
        let (sphere, mut rng) = (Sphere::in_ambient(d)?, rng(0));
        job(draws(0), move || sphere.sample(n, &mut rng))
    });
    suite.add(name("cap"), move || {
        let (law, mut rng) = (Cap::new(sites(1, d)?.as_slice(), 0.7)?, rng(0));
        job(draws(4), move || law.points(n, &mut rng))
    });
    suite.add(name("von-mises-fisher"), move || {
        let (law, mut rng) = (VonMisesFisher::new(sites(1, d)?.as_slice(), 20.0)?, rng(0));
        job(draws(4), move || law.points(n, &mut rng))
    });
    if n > 10 {
        suite.add(format!("sample/one-point/d={d}"), move || {
            let (law, mut rng) = (Uniform::new(Sphere::in_ambient(d)?), rng(0));
            job(calls(4 + d), move || Ok(rng.sample(law)))
        });
    }
}
