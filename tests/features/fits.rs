//! Fits against the explicit design matrix.

use spherical_kernels::ndarray::array;

use crate::*;

/// `(A + shift)⁻¹ y` on the range of `A`, with the rank and the condition number there.
fn pseudo_solve(a: Array2<f64>, shift: f64, y: &Array2<f64>) -> (Array2<f64>, usize, f64) {
    let trace = a.diag().sum();
    let (values, vectors) = common::eigen(a);
    let inverses = values.mapv(|v| if v > 1e-13 * trace { 1.0 / (v + shift) } else { 0.0 });
    let rank = inverses.iter().filter(|&&inverse| inverse > 0.0).count();
    let condition = trace * inverses.fold(0.0, |most, &inverse| inverse.max(most));
    ((&vectors.t() * &inverses).dot(&vectors.dot(y)), rank, condition)
}

#[test]
fn fits_are_the_pseudo_inverse_of_the_design() -> Result<()> {
    let (n, mut singular, mut zero_rows) = (60, 0, 0);
    for (d, p1, p2) in
        [(3, 1, 1), (3, 2, 50), (3, 5, 200), (3, 20, 4), (2, 9, 9), (3, 70, 70), (8, 30, 17)]
    {
        let (x, y) = (points(d, n)?, rough(n, 2));
        for bias in [Bias::NONE, Bias::NORMAL] {
            for Explicit { kernel, design: h, scale } in networks(&x, bias, p1, p2)? {
                zero_rows += h.outer_iter().filter(|row| row.dot(row) == 0.0).count();
                for lambda in [0.0, 1e-9, 1e-3] {
                    let (a, rank, condition) =
                        pseudo_solve(h.dot(&h.t()), n as f64 * lambda / scale, &y);
                    let model = if lambda == 0.0 {
                        let model = MinNorm::new(kernel.clone()).fit(&x, &y)?;
                        assert_eq!(model.report().rank, Some(rank));
                        singular += usize::from(rank < n);
                        model
                    } else {
                        Ridge::new(kernel.clone(), lambda).fit(&x, &y)?
                    };
                    // A ridge on a singular matrix may be solved densely down to 10⁻⁵ of its size.
                    let (change, tolerance) = (h.t().dot(&a), 1e-14 * (condition + 1e5));
                    assert_close(&model.weight_change()?, &change, tolerance);
                    assert_close(&model.predict_many(&x)?, &h.dot(&change), tolerance);
                }
            }
        }
    }
    assert!(singular > 10 && zero_rows > 10);
    Ok(())
}

#[test]
fn the_mixed_limit_is_fitted_when_singular() -> Result<()> {
    let (x, y) = (points(3, 60)?, rough(60, 1));
    for p1 in [1, 3, 40] {
        let network = MixedFeatures::sample(Sphere::S2, p1, &mut common::rng(1))?;
        let (a, rank, condition) = pseudo_solve(network.gram(&x)?, 0.0, &y);
        let model = MinNorm::new(network.clone()).fit(&x, &y)?;
        assert_eq!(model.report().rank, Some(rank));
        assert_close(&model.predict_many(&x)?, &network.gram(&x)?.dot(&a), 1e-13 * condition);
    }
    Ok(())
}

#[test]
fn gradient_descent_from_zero_reaches_the_fit() -> Result<()> {
    let (x, y) = (points(8, 10)?, rough(10, 1));
    for p1 in [2, 25] {
        for Explicit { kernel, design: h, .. } in networks(&x, Bias::NONE, p1, 6)? {
            let (rate, mut w) = (1.0 / h.pow2().sum(), Array2::zeros((h.ncols(), 1)));
            let (.., condition) = pseudo_solve(h.dot(&h.t()), 0.0, &y);
            for _ in 0..(25.0 * condition) as usize {
                w = &w + rate * h.t().dot(&(&y - h.dot(&w)));
            }
            assert_close(&MinNorm::new(kernel).fit(&x, &y)?.weight_change()?, &w, 1e-9);
        }
    }
    Ok(())
}

#[test]
fn distinct_points_with_the_same_features_share_their_mean() -> Result<()> {
    let network = ReluFeatures::from_weights(Sphere::S2, Bias::NONE, &array![[1.0, 0.0, 0.0]])?;
    let x = Points::new(&array![[0.6, 0.8, 0.0], [0.6, 0.0, 0.8], [-1.0, 0.0, 0.0]])?;
    let model = MinNorm::new(network.clone()).fit(&x, &[1.0, 2.0, 7.0])?;
    assert_close(&model.predict_many(&x)?, &array![[1.5], [1.5], [0.0]], 1e-14);
    // No unit is active at any point.
    let model = MinNorm::new(network).fit(&x.select(&[2])?, &[7.0])?;
    assert_eq!((model.report().rank, model.weight_change()?), (Some(0), array![[0.0]]));
    Ok(())
}

#[test]
fn narrow_networks_are_always_fitted() -> Result<()> {
    let (x, y, mut rng) = (points(3, 200)?, rough(200, 1), common::rng(1));
    for (p1, p2) in [(3, 200), (5, 200), (10, 10), (20, 20), (200, 10)].repeat(10) {
        let network = ThreeLayerFeatures::sample(Sphere::S2, p1, p2, &mut rng)?;
        let (h, model) = (network.design(&x)?, MinNorm::new(network).fit(&x, &y)?);
        let gradient = h.t().dot(&(model.predict_many(&x)? - &y));
        // The normal equations hold up to the rounding of the sums `Σ aᵢ K(zᵢ, x)`, with `K ≤ 1`.
        let rounding = f64::EPSILON * model.coefficients().abs().sum();
        let reach = h.sum_axis(Axis(0)).fold(0.0, |most, &sum| sum.max(most));
        assert_close(&gradient, &Array2::zeros(gradient.dim()), rounding * reach);
    }
    Ok(())
}
