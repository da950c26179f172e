//! A kernel of one's own: any positive definite function of the angle works with every estimator.
//!
//! `cargo run --release --example own_kernel`

use std::error::Error;
use std::io::{Write, stdout};

use spherical_kernels::prelude::*;

/// A kernel with parameters is a type with one method.
struct Exponential {
    range: f64,
}

impl Zonal for Exponential {
    fn value(&self, angle: Angle) -> f64 {
        (-angle.chord() / self.range).exp()
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    // The target is the height above the equator's plane, so at 30° north it is 1/2.
    let x = Points::fibonacci(200)?;
    let y = x.view().column(2).to_owned();
    let place = Points::from_lat_lon_degrees(&[30.0], &[45.0])?;

    let model = MinNorm::new(Exponential { range: 2.0 }).fit(&x, &y)?;
    writeln!(stdout(), "exponential: {:.4}", model.predict(&place)?[0])?;

    // A closure does as well.
    let multiquadric = Custom::new(Sphere::S2, |a: Angle| (1.25 - a.cosine()).sqrt().recip());
    let model = MinNorm::new(multiquadric).fit(&x, &y)?;
    writeln!(stdout(), "inverse multiquadric: {:.4}", model.predict(&place)?[0])?;

    // A Gaussian of the angle is not positive definite on a sphere, and the fit says so.
    let gaussian = Custom::new(Sphere::S2, |a: Angle| (-a.radians().powi(2) / 8.0).exp());
    if let Err(error) = MinNorm::new(gaussian).fit(&x, &y) {
        writeln!(stdout(), "Gaussian of the angle: {error}")?;
    }
    Ok(())
}
