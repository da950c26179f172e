//! Kernel matrices and products, for every kernel.

use std::hint::black_box;
use std::sync::Arc;

use spherical_kernels::prelude::*;

use crate::data::{ZONAL, noise, places, rng, sites, three_layer, zonal};
use crate::limit::{calls, entries, fresh, madds, moved, product};
use crate::suite::{Job, Result, Suite, job};

pub fn add(suite: &mut Suite) {
    for (name, profile) in ZONAL {
        for (n, d) in [(10, 4), (777, 4)] {
            suite.add(format!("gram/{name}/n={n},d={d}"), move || {
                let (kernel, x) = (zonal(name, d)?, sites(n, d)?);
                let limit = calls(20) + madds(n * n / 2 * (d + profile)) + fresh(n * n);
                job(limit, move || kernel.gram(&x))
            });
        }
        suite.add(format!("first-gram/{name}/n=777,d=7"), move || {
            let x = sites(777, 7)?;
            let limit = madds(777 * 777 / 2 * (7 + profile)) + fresh(777 * 777);
            Job::counted(move || {
                black_box(zonal(name, 7)?.gram(&x)?);
                Ok(limit)
            })
        });
        suite.add(format!("value/{name}"), move || {
            let kernel = zonal(name, 4)?;
            job(calls(profile / 6 + 2), move || kernel.at_cosine(black_box(0.3)))
        });
    }
    for (n, d) in [(777, 2), (777, 7), (777, 300), (5000, 7)] {
        suite.add(format!("gram/three-layer/n={n},d={d}"), move || gram(n, d));
    }
    suite.add("gram/one-thread/n=777,d=7", || gram(777, 7));
    for (m, n, d) in [(1, 30_000, 7), (30_000, 1, 7), (10, 30_000, 300), (30_000, 777, 4)] {
        suite.add(format!("cross/{m}x{n},d={d}"), move || {
            let (kernel, x, z) = (three_layer(d)?, places(m, d)?, sites(n, d)?);
            job(entries(m * n, d) + moved((m + n) * d) + fresh(m * n), move || kernel.cross(&x, &z))
        });
    }
    for (m, n, d, outputs) in [
        (10, 10, 4, 1),
        (777, 777, 2, 1),
        (777, 777, 7, 100),
        (777, 777, 300, 100),
        (1, 30_000, 7, 1),
        (30_000, 10, 7, 1),
        (30_000, 777, 4, 1),
        (30_000, 30_000, 3, 1),
        (7777, 7777, 3, 100),
    ] {
        let name = format!("apply/{m}x{n},d={d},outputs={outputs}");
        suite.add(name, move || apply(m, n, d, outputs));
    }
    suite.add("apply/one-thread/30000x30000,d=3", || apply(30_000, 30_000, 3, 1));
    suite.add("apply/strided-f32/777x777,d=7,outputs=4", || {
        let (kernel, x, v) = (three_layer(7)?, sites(777, 7)?, noise(4, 777).mapv(|v| v as f32));
        job(product(777, 777, 7, 4) / 2.0, move || kernel.apply(&x, &x, &v.t()))
    });
    networks(suite);
}

fn gram(n: usize, d: usize) -> Result<Job> {
    let (kernel, x) = (three_layer(d)?, sites(n, d)?);
    job(entries(n * n / 2, d) + fresh(n * n), move || kernel.gram(&x))
}

pub fn apply(m: usize, n: usize, d: usize, outputs: usize) -> Result<Job> {
    let (kernel, x, z, v) = (three_layer(d)?, places(m, d)?, sites(n, d)?, noise(n, outputs));
    job(calls(20) + product(m, n, d, outputs), move || kernel.apply(&x, &z, &v))
}

/// Half of the units are active, and a multiply-add counts 16 gates that are both open.
fn networks(suite: &mut Suite) {
    const P: usize = 500;
    for (n, d) in [(10, 4), (777, 2), (777, 7), (777, 300)] {
        for name in ["relu", "two-layer", "three-layer", "mixed"] {
            suite.add(format!("network/gram-{name}/n={n},d={d}"), move || {
                let (sphere, rng) = (Sphere::in_ambient(d)?, &mut rng(0));
                let (kernel, point, pair): (Arc<dyn Kernel>, _, _) = match name {
                    "relu" => (Arc::new(ReluFeatures::sample(sphere, P, rng)?), 0, P),
                    "mixed" => (Arc::new(MixedFeatures::sample(sphere, P, rng)?), 0, P + 24),
                    "two-layer" => (Arc::new(TwoLayerFeatures::sample(sphere, P, rng)?), 0, d + 32),
                    _ => (Arc::new(ThreeLayerFeatures::sample(sphere, P, P, rng)?), P / 2, P + 32),
                };
                let (x, weights) = (sites(n, d)?, P * (d + point));
                let limit = madds(n * weights + n * n / 2 * pair) + moved(weights + n * P);
                job(limit + fresh(n * n), move || kernel.gram(&x))
            });
        }
    }
    let network = |d, p| ThreeLayerFeatures::sample(Sphere::in_ambient(d)?, p, p, &mut rng(0));
    suite.add("network/sample/d=7", move || {
        let (sphere, mut rng) = (Sphere::in_ambient(7)?, rng(0));
        job(calls(P * P / 4) + fresh(P * P), move || {
            ThreeLayerFeatures::sample(sphere, P, P, &mut rng)
        })
    });
    suite.add("network/from-weights-f32/d=7", move || {
        let sphere = Sphere::in_ambient(7)?;
        let [v, w] = [noise(P, 7), noise(P, P)].map(|weights| weights.mapv(|w| w as f32));
        job(moved(2 * P * P), move || ThreeLayerFeatures::from_weights(sphere, Bias::NONE, &v, &w))
    });
    suite.add("network/hidden/n=777,d=300", move || {
        let (network, x) = (network(300, P)?, sites(777, 300)?);
        job(madds(777 * 300 * P) + fresh(777 * P), move || network.hidden(&x))
    });
    suite.add("network/design/n=777,d=7,width=50", move || {
        let (network, x) = (network(7, 50)?, sites(777, 7)?);
        job(madds(777 * 2500) + fresh(777 * 2500), move || network.design(&x))
    });
    suite.add("network/weight-change/n=777,d=7", move || {
        let x = sites(777, 7)?;
        let model = MinNorm::new(network(7, P)?).fit(&x, &noise(777, 1))?;
        job(madds(777 * P * P / 2) + fresh(P * P), move || model.weight_change())
    });
    for m in [1, 7777] {
        suite.add(format!("network/predict/{m}x777,d=7"), move || {
            let (x, z) = (sites(777, 7)?, places(m, 7)?);
            let model = MinNorm::new(network(7, P)?).fit(&x, &noise(777, 1))?;
            let limit = madds(m * P * (P / 2 + 777.min(P / 2))) + moved(P * (P / 2 + 777));
            job(limit, move || model.predict(&z))
        });
    }
    for d in [15, 784] {
        suite.add(format!("network/fit-and-predict/1000x200,d={d},width=1000"), move || {
            let (network, x, z) = (network(d, 1000)?, sites(200, d)?, places(1000, d)?);
            let (y, limit) = (noise(200, 1), madds(1200 * 1000 * (d + 500 + 200)));
            job(limit, move || MinNorm::new(network.clone()).fit(&x, &y)?.predict(&z))
        });
    }
}
