//! A first fit: learn a function on the sphere from noisy samples, with and without a penalty.
//!
//! `cargo run --release --example first_fit`

use std::error::Error;
use std::io::{Write, stdout};

use spherical_kernels::ndarray::{Array1, Axis};
use spherical_kernels::prelude::*;
use spherical_kernels::rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

/// The function to learn, at each point. Rows are points.
fn truth(points: &Points) -> Array1<f64> {
    points.view().map_axis(Axis(1), |p| (3.0 * p[0]).sin() + p[1] * p[2])
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let sphere = Sphere::in_ambient(3)?;
    let x = sphere.sample(1000, &mut rng)?;
    let y = truth(&x).mapv(|value| value + rng.random_range(-0.3..0.3));

    // The first estimator passes through every sample, noise and all. The second smooths.
    let interpolant = MinNorm::new(ThreeLayer::new(sphere)).fit(&x, &y)?;
    let smoothed = Ridge::new(ThreeLayer::new(sphere), 3e-5).fit(&x, &y)?;

    let test = Points::fibonacci(2000)?;
    for (name, model) in [("min-norm", interpolant), ("ridge", smoothed)] {
        let errors = model.predict(&test)? - truth(&test);
        let rmse = (errors.dot(&errors) / test.len() as f64).sqrt();
        writeln!(stdout(), "{name}: test RMSE {rmse:.4}")?;
    }
    Ok(())
}
