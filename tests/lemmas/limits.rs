//! NTK paper, Eqs. (4)–(6): scaled inner products of features converge to the kernels, with errors
//! of order `1 / √width`.

use ndarray::Array2;
use spherical_kernels::rand::rngs::ChaCha8Rng;
use spherical_kernels::{Result, prelude::*};

use crate::common::rng;
use crate::sphere;

const WIDTHS: [usize; 2] = [16, 512];
const DRAWS: usize = 100;

/// Requires the Gram matrices of `sample(sphere, bias, width, rng)` to close in on those of
/// `limit(sphere, bias)`, without bias and with.
fn assert_monte_carlo_rate<F: Kernel, L: Kernel>(
    sample: impl Fn(Sphere, Bias, usize, &mut ChaCha8Rng) -> Result<F>,
    limit: impl Fn(Sphere, Bias) -> L,
) -> Result<()> {
    for (d, b) in [(2, 0.0), (15, 0.0), (3, 0.5), (15, 0.7)] {
        let (bias, rng) = (Bias::new(b)?, &mut rng(d as u64));
        let x = sphere(d).sample(12, rng)?;
        let exact = limit(sphere(d), bias).gram(&x)?;
        // The root mean square error of one draw, and that of the mean of all.
        let mut errors = |width| -> Result<[f64; 2]> {
            let (mut sum, mut squares) = (Array2::<f64>::zeros(exact.dim()), 0.0);
            for _ in 0..DRAWS {
                let error = sample(sphere(d), bias, width, rng)?.gram(&x)? - &exact;
                squares += error.pow2().sum();
                sum += &error;
            }
            let draws = DRAWS as f64;
            Ok([squares / draws, (sum / draws).pow2().sum()].map(f64::sqrt))
        };
        let ([narrow, _], [wide, averaged]) = (errors(WIDTHS[0])?, errors(WIDTHS[1])?);
        let slope = (wide / narrow).ln() / ((WIDTHS[1] / WIDTHS[0]) as f64).ln();
        assert!((slope + 0.5).abs() < 0.1, "d = {d}, b = {b}: the error falls as width^{slope}");
        // Averaging leaves a tenth of a random error, and the whole of a wrong limit.
        assert!(averaged < 0.35 * wide, "d = {d}, b = {b}: {averaged} is left of {wide}");
    }
    Ok(())
}

fn three_layer(sphere: Sphere, bias: Bias) -> ThreeLayer {
    ThreeLayer::new(sphere).with_bias(bias)
}

#[test]
fn ntk_equation_4_random_features_converge() -> Result<()> {
    assert_monte_carlo_rate(ReluFeatures::sample_biased, |sphere, bias| {
        RandomFeature::new(sphere).with_bias(bias)
    })
}

#[test]
fn ntk_equation_5_two_layer_features_converge() -> Result<()> {
    assert_monte_carlo_rate(TwoLayerFeatures::sample_biased, |sphere, bias| {
        TwoLayer::new(sphere).with_bias(bias)
    })
}

#[test]
fn ntk_equation_6_three_layer_features_converge() -> Result<()> {
    assert_monte_carlo_rate(
        |sphere, bias, p, rng| ThreeLayerFeatures::sample_biased(sphere, bias, p, p, rng),
        three_layer,
    )
}

#[test]
fn ntk_equation_6_mixed_features_converge() -> Result<()> {
    assert_monte_carlo_rate(MixedFeatures::sample_biased, three_layer)
}
