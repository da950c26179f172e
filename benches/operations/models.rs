//! What a fitted model does: predictions, deviations, saving and loading.

use spherical_kernels::prelude::*;

use crate::data::{places, sites, targets, three_layer};
use crate::limit::{calls, cholesky, entries, fresh, madds, moved, product, scattered};
use crate::suite::{Job, Result, Suite, job};

pub fn add(suite: &mut Suite) {
    for (m, n, d, outputs) in [
        (1, 10, 4, 1),
        (1, 777, 3, 1),
        (1, 777, 7, 1),
        (1, 777, 300, 1),
        (1, 777, 7, 100),
        (1, 30_000, 3, 1),
        (30_000, 10, 2, 1),
        (30_000, 777, 7, 100),
        (30_000, 777, 300, 1),
        (1_000_000, 5000, 3, 1),
    ] {
        let name = format!("predict/{m}x{n},d={d},outputs={outputs}");
        suite.add(name, move || predict(m, n, d, outputs));
    }
    suite.add("predict/one-thread/30000x777,d=7", || predict(30_000, 777, 7, 1));
    for m in [1, 30_000] {
        suite.add(format!("predict/needlet-40/{m}x30000"), move || {
            let (model, z) = (needlet(30_000, 40)?, places(m, 3)?);
            job(calls(20) + scattered(79, m) + moved(6400), move || model.predict(&z))
        });
    }
    suite.add("model/harmonics/n=777", || {
        let model = needlet(777, 20)?;
        job(scattered(39, 777), move || model.harmonics())
    });
    for (m, n, d, outputs) in [
        (1, 10, 4, 1),
        (1, 777, 7, 1),
        (777, 777, 300, 100),
        (30_000, 777, 4, 1),
        (777, 3000, 7, 1),
        (777, 30_000, 3, 1),
    ] {
        for (call, first) in [("first", true), ("later", false)] {
            let name = format!("deviations/{call}/{m}x{n},d={d},outputs={outputs}");
            suite.add(name, move || deviations([m, n, d, outputs], first));
        }
    }
    suite.add("deviations/first/needlet-10/777x30000", || {
        let (bytes, z) = (needlet(30_000, 10)?.to_bytes()?, places(777, 3)?);
        let limit = madds(400 * 400 * (30_000 + 777)) + 2.0 * entries(400 * 30_000, 3);
        job(limit, move || Model::from_bytes(&bytes)?.deviations(&z))
    });
    for (n, d, outputs) in [(10, 4, 1), (777, 300, 100), (30_000, 3, 1)] {
        storage(suite, n, d, outputs);
    }
}

fn fitted(n: usize, d: usize, outputs: usize) -> Result<Model> {
    let x = sites(n, d)?;
    Ok(Ridge::new(three_layer(d)?, 1e-6).fit(&x, &targets(&x, outputs))?)
}

fn needlet(n: usize, frequency: usize) -> Result<Model> {
    let x = sites(n, 3)?;
    Ok(Ridge::new(Needlet::new(Sphere::S2, frequency)?, 1e-6).fit(&x, &targets(&x, 1))?)
}

pub fn predict(m: usize, n: usize, d: usize, outputs: usize) -> Result<Job> {
    let (model, z) = (fitted(n, d, outputs)?, places(m, d)?);
    job(calls(20) + product(m, n, d, outputs), move || model.predict_many(&z))
}

/// A triangular solve for each point, and an inverse in the `first` call. With many sites, a factor of
/// order 128 for each point, and one of order 64 for each of 4,096 sites in the first call.
pub fn deviations([m, n, d, outputs]: [usize; 4], first: bool) -> Result<Job> {
    let (model, z) = (fitted(n, d, outputs)?, places(m, d)?);
    let (bytes, exact) = (model.to_bytes()?, model.deviations(&z.select(&[0])?)?.exact);
    let [once, always] = if exact {
        let solves = entries(m * n, d) + madds(m * n * n / 2).max(moved(n * n / 2));
        [cholesky(n, d) + madds((n / 3 + outputs) * n * n / 2), calls(100) + solves]
    } else {
        [4096.0 * cholesky(64, d), m as f64 * cholesky(128, d)]
    };
    if first {
        job(once + always, move || Model::from_bytes(&bytes)?.deviations(&z))
    } else {
        job(always, move || model.deviations(&z))
    }
}

/// A model's numbers are copied and summed. A file adds what the system takes for the same bytes.
fn storage(suite: &mut Suite, n: usize, d: usize, outputs: usize) {
    let name = |what: &str| format!("store/{what}/n={n},d={d},outputs={outputs}");
    let limit = |bytes: &[u8]| calls(500) + moved(bytes.len() / 4) + fresh(bytes.len() / 8);
    suite.add(name("to-bytes"), move || {
        let model = fitted(n, d, outputs)?;
        job(limit(&model.to_bytes()?), move || model.to_bytes())
    });
    suite.add(name("from-bytes"), move || {
        let bytes = fitted(n, d, outputs)?.to_bytes()?;
        job(limit(&bytes), move || Model::from_bytes(&bytes))
    });
    suite.add(name("save-and-load"), move || {
        let (model, folder) = (fitted(n, d, outputs)?, tempfile::tempdir()?);
        let (bytes, plain) = (model.to_bytes()?, folder.path().join("plain"));
        let start = std::time::Instant::now();
        std::fs::write(&plain, &bytes)?;
        std::fs::File::open(&plain)?.sync_all()?;
        std::fs::read(&plain)?;
        job(start.elapsed().as_secs_f64() + 2.0 * limit(&bytes), move || {
            let path = folder.path().join("model.safetensors");
            model.save(&path).and_then(|()| Model::load(&path))
        })
    });
}
