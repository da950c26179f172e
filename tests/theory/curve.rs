use approx::assert_relative_eq;
use ndarray::{Array1, Array2, Axis};
use spherical_kernels::{Error, Result, prelude::*};

use crate::common::rng;

/// The target `Σ √w_l P_l(x₁) / ‖P_l‖`, whose powers are the `w_l`.
fn target(sphere: Sphere, powers: &[f64]) -> Result<RidgePolynomial> {
    let mut axis = vec![0.0; sphere.ambient_dim()];
    axis[0] = 1.0;
    let weight = |(l, power): (usize, &f64)| (power * sphere.ln_multiplicity(l).exp()).sqrt();
    let weights: Vec<f64> = powers.iter().enumerate().map(weight).collect();
    RidgePolynomial::zonal(&axis, &Gegenbauer::new(sphere, weights)?)
}

/// A learning problem, to predict and to simulate.
struct Task<K> {
    kernel: K,
    powers: &'static [f64],
    lambda: f64,
    noise_variance: f64,
}

impl<K: Zonal + Clone + 'static> Task<K> {
    fn curve(&self, degree: usize) -> Result<LearningCurve> {
        let curve = LearningCurve::new(&self.kernel.spectrum(degree)?, self.powers)?;
        Ok(curve.lambda(self.lambda).noise_variance(self.noise_variance))
    }

    /// The squared bias and the variance over `trials` fits. Each fit learns eight rotations of
    /// the target at once, which averages much of the sampling error away.
    fn simulate(&self, n: usize, trials: usize) -> Result<[f64; 2]> {
        let (sphere, rng) = (self.kernel.spectrum(0)?.sphere(), &mut rng(n as u64));
        let (profile, axes) = (target(sphere, self.powers)?, sphere.sample(8, rng)?);
        let labels = |x: &Points| -> Result<Array2<f64>> {
            let mut labels = Array2::zeros((x.len(), axes.len()));
            for (mut column, axis) in labels.columns_mut().into_iter().zip(axes.view().rows()) {
                column.assign(&RidgePolynomial::zonal(&axis, &profile.profiles()[0])?.values(x)?);
            }
            Ok(labels)
        };
        let test = sphere.sample(2000, rng)?;
        let (truth, mut errors) = (labels(&test)?, Vec::new());
        for _ in 0..trials {
            let x = sphere.sample(n, rng)?;
            // A coordinate on S⁷ has variance 1/8.
            let noise = Sphere::in_ambient(8)?.sample(n, rng)?.into_array();
            let y = labels(&x)? + noise * (8.0 * self.noise_variance).sqrt();
            let model = Ridge::new(self.kernel.clone(), self.lambda).fit(&x, &y)?;
            errors.extend(model.predict_many(&test)? - &truth);
        }
        let errors = Array1::from(errors).into_shape_with_order((trials, truth.len())).unwrap();
        let variance = errors.var_axis(Axis(0), 1.0).mean().unwrap();
        Ok([errors.pow2().mean().unwrap() - variance, variance])
    }

    fn assert_within_15_percent(&self) -> Result<()> {
        let curve = self.curve(40)?;
        for (n, trials) in [(100, 16), (300, 6), (1000, 2), (2000, 2)] {
            let ratio = curve.test_error(n)? / self.simulate(n, trials)?.iter().sum::<f64>();
            assert!((ratio - 1.0).abs() < 0.15, "n = {n}: predicted / simulated = {ratio}");
        }
        Ok(())
    }
}

const MIXED: &[f64] = &[0.1, 1.0, 0.5, 0.25];

fn r15() -> Sphere {
    Sphere::in_ambient(15).unwrap()
}

#[test]
fn the_curve_of_an_interpolant_matches_simulation() -> Result<()> {
    Task { kernel: ThreeLayer::new(r15()), powers: MIXED, lambda: 0.0, noise_variance: 0.0 }
        .assert_within_15_percent()
}

#[test]
fn the_curve_of_a_noisy_ridge_fit_matches_simulation() -> Result<()> {
    let kernel = TwoLayer::new(r15()).with_bias(Bias::new(0.5)?);
    Task { kernel, powers: &MIXED[..3], lambda: 1e-4, noise_variance: 0.5 }
        .assert_within_15_percent()
}

#[test]
fn the_curve_of_a_partly_unlearnable_target_matches_simulation() -> Result<()> {
    Task { kernel: TwoLayer::new(r15()), powers: MIXED, lambda: 0.0, noise_variance: 0.0 }
        .assert_within_15_percent()
}

#[test]
fn bias_and_variance_each_match_simulation() -> Result<()> {
    let task =
        Task { kernel: ThreeLayer::new(r15()), powers: MIXED, lambda: 0.0, noise_variance: 0.3 };
    let (curve, [bias, variance]) = (task.curve(40)?, task.simulate(200, 20)?);
    assert_relative_eq!(curve.squared_bias(200)?, bias, max_relative = 0.1);
    assert_relative_eq!(curve.variance(200)?, variance, max_relative = 0.1);
    Ok(())
}

/// Hastie, Montanari, Rosset and Tibshirani, "Surprises in high-dimensional ridgeless least
/// squares interpolation", Theorem 1.
#[test]
fn a_linear_kernel_descends_twice() -> Result<()> {
    let linear = Spectrum::from_masses(Sphere::in_ambient(100)?, [0.0, 7.0])?;
    let curve = LearningCurve::new(&linear, [0.0, 2.0, 0.25])?.noise_variance(0.25);
    for lambda in [0.0, 1e-30, 1e-300] {
        for n in [1, 50, 99, 101, 1_000_000] {
            let m = n as f64;
            let excess = if n < 100 {
                2.0 * (1.0 - m / 100.0) + 0.5 * m / (100.0 - m)
            } else {
                0.5 * 100.0 / (m - 100.0)
            };
            let error = curve.clone().lambda(lambda).test_error(n)?;
            assert_relative_eq!(error, 0.25 + excess, max_relative = 1e-11);
        }
    }
    assert_eq!(curve.test_error(100)?, f64::INFINITY);
    assert_eq!(LearningCurve::new(&linear, [0.0, 2.0])?.test_error(100)?, 0.0);
    // At the peak `γ / (1 − γ)` is `√(μ / λ) / 2`, to first order.
    let peak = curve.lambda(7e-42).test_error(100)?;
    assert_relative_eq!(peak, 0.5 * 0.5e20, max_relative = 1e-11);
    Ok(())
}

#[test]
fn the_remainder_acts_as_the_degrees_that_it_stands_for() -> Result<()> {
    // Eigenvalues underflow and multiplicities overflow long before degree 600.
    let kernel = ThreeLayer::new(Sphere::in_ambient(784)?);
    let task = Task { kernel, powers: MIXED, lambda: 0.0, noise_variance: 0.1 };
    let (short, long) = (task.curve(6)?, task.curve(600)?);
    for n in [1, 1000, 1_000_000] {
        assert_relative_eq!(short.test_error(n)?, long.test_error(n)?, max_relative = 1e-9);
    }
    // Between the multiplicities of degrees 1 and 2, the former is learnt and the latter is not.
    assert_relative_eq!(long.squared_bias(10_000)?, 0.75, max_relative = 0.05);
    Ok(())
}

#[test]
fn the_kernels_scale_matters_only_beside_lambda() -> Result<()> {
    let error = |scale: f64| {
        let spectrum = Spectrum::from_masses(r15(), [scale, scale, scale])?;
        LearningCurve::new(&spectrum, MIXED)?.lambda(1e-3 * scale).test_error(50)
    };
    for scale in [1e-290, 1e190] {
        assert_relative_eq!(error(scale)?, error(1.0)?, max_relative = 1e-11);
    }
    let nothing = LearningCurve::new(&Spectrum::from_masses(r15(), [0.0])?, [1.0, 2.0])?;
    assert_eq!(nothing.test_error(usize::MAX)?, 3.0);
    assert_eq!(nothing.lambda(1e200).test_error(usize::MAX)?, 3.0);
    Ok(())
}

#[test]
fn bad_curves_are_refused() -> Result<()> {
    let spectrum = TwoLayer::new(Sphere::S2).spectrum(4)?;
    let curve = LearningCurve::new(&spectrum, [1.0])?;
    for bad in [-1.0, f64::NAN, f64::INFINITY] {
        let results = [
            LearningCurve::new(&spectrum, [1.0, bad]).map(|_| 0.0),
            curve.clone().lambda(bad).test_error(0),
            curve.clone().noise_variance(bad).variance(1),
        ];
        assert!(results.iter().all(|result| matches!(result, Err(Error::OutOfRange { .. }))));
    }
    assert!(matches!(curve.test_error(1000), Err(Error::Unsupported { .. })));
    assert!(LearningCurve::new(&spectrum.with_total(0.1)?, [1.0]).is_err());
    Ok(())
}
