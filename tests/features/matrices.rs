//! Features and kernels against their definitions.

use std::f64::consts::{PI, TAU};

use spherical_kernels::ndarray::{ArrayView2, s};

use crate::*;

#[test]
fn kernels_are_scaled_products_of_features() -> Result<()> {
    // Sizes on both sides of the edges of panels, strips, words, trees, passes and tiles.
    let sizes = [
        (1, 1, 1),
        (15, 2, 47),
        (17, 63, 49),
        (49, 64, 65),
        (97, 91, 16),
        (33, 531, 7),
        (50, 9, 200),
    ];
    let cases = [2, 3, 4, 6, 70].into_iter().flat_map(|d| sizes.map(|size| (d, size)));
    for (d, (n, p1, p2)) in cases.chain([(3, (610, 70, 3)), (3, (1510, 101, 1))]) {
        let x = points(d, n)?;
        let some: Vec<usize> = (0..n).rev().step_by(2).collect();
        for bias in [Bias::NONE, Bias::BALANCED] {
            for Explicit { kernel, design, scale } in networks(&x, bias, p1, p2)? {
                let (gram, wanted) = (kernel.gram(&x)?, design.dot(&design.t()) * scale);
                assert_close(&gram, &wanted, 1e-14);
                assert_eq!(gram, gram.t());
                let (z, wanted) = (x.select(&some)?, wanted.select(Axis(0), &some));
                assert_close(&kernel.cross(&z, &x)?, &wanted, 1e-14);
                // Few outputs favour the weight change, and many the tiles.
                for v in [rough(n, 1), rough(n, 3), rough(n, 20)] {
                    assert_close(&kernel.apply(&z, &x, &v)?, &wanted.dot(&v), 1e-13);
                    assert_close(&kernel.apply(&x, &x, &v)?, &gram.dot(&v), 1e-13);
                }
            }
        }
    }
    Ok(())
}

#[test]
fn the_mixed_limit_follows_its_formula() -> Result<()> {
    for (d, p1, bias) in
        [(3, 1, Bias::NONE), (3, 3, Bias::NONE), (2, 90, Bias::NORMAL), (9, 300, Bias::NONE)]
    {
        let x = points(d, 70)?;
        let network = MixedFeatures::sample_biased(x.sphere(), bias, p1, &mut common::rng(1))?;
        let h = relu(lift(&x, bias).dot(&network.first_layer().t()));
        let wanted = Array2::from_shape_fn((70, 70), |(i, j)| {
            let (a, b) = (h.row(i), h.row(j));
            let (u, v) = (&a * b.dot(&b).sqrt(), &b * a.dot(&a).sqrt());
            let angle = 2.0 * (&u - &v).pow2().sum().sqrt().atan2((&u + &v).pow2().sum().sqrt());
            a.dot(&b) * (PI - angle) / (TAU * p1 as f64)
        });
        let gram = network.gram(&x)?;
        assert_close(&gram, &wanted, 1e-14);
        assert_eq!(gram, gram.t());
        assert_close(&network.apply(&x, &x, &rough(70, 2))?, &wanted.dot(&rough(70, 2)), 1e-13);
    }
    Ok(())
}

/// The gradient of `Σₖ max(weightsₖ · input, 0)` at each input, by central differences.
fn gradient(inputs: &Array2<f64>, weights: ArrayView2<f64>) -> Array2<f64> {
    const STEP: f64 = 1e-7;
    let mut gradient = Array2::zeros((inputs.nrows(), weights.len()));
    for ((at, _), mut column) in weights.indexed_iter().zip(gradient.columns_mut()) {
        let output = |step: f64| {
            let mut moved = weights.to_owned();
            moved[at] += step;
            relu(inputs.dot(&moved.t())).sum_axis(Axis(1))
        };
        column.assign(&((output(STEP) - output(-STEP)) / (2.0 * STEP)));
    }
    gradient
}

#[test]
fn features_are_the_gradient_of_the_network() -> Result<()> {
    let (x, mut rng) = (points(3, 12)?, common::rng(1));
    for bias in [Bias::NONE, Bias::NORMAL] {
        let two = TwoLayerFeatures::sample_biased(x.sphere(), bias, 30, &mut rng)?;
        assert_close(&two.design(&x)?, &gradient(&lift(&x, bias), two.first_layer()), 1e-7);
        let three = ThreeLayerFeatures::sample_biased(x.sphere(), bias, 70, 9, &mut rng)?;
        let h = relu(lift(&x, bias).dot(&three.first_layer().t()));
        assert_close(&three.design(&x)?, &gradient(&h, three.second_layer()), 1e-7);
    }
    Ok(())
}

#[test]
fn many_points_go_in_batches() -> Result<()> {
    let (x, z, v) = (points(6, 9000)?, points(6, 5)?, rough(5, 2));
    let network = ReluFeatures::sample(x.sphere(), 1000, &mut common::rng(1))?;
    let wanted = network.hidden(&x)?.dot(&network.hidden(&z)?.t().dot(&v)) / 1000.0;
    assert_close(&network.apply(&x, &z, &v)?, &wanted, 1e-14);
    Ok(())
}

#[test]
fn weights_come_in_any_layout_and_are_shared() -> Result<()> {
    let given = rough(3, 10).mapv(|weight| weight as f32);
    let given = given.slice(s![.., ..;-2]).reversed_axes();
    let network = ReluFeatures::from_weights(Sphere::S2, Bias::NONE, &given)?;
    assert_eq!(network.first_layer(), given.mapv(f64::from));
    let Some(Description::ReluFeatures { first, .. }) = network.describe() else { panic!() };
    assert_eq!(first.as_ptr(), network.first_layer().as_ptr());
    assert_eq!(format!("{network:?}"), "random-feature, width 5 on S^2 in R^3");
    Ok(())
}

#[test]
fn threads_change_no_bit() -> Result<()> {
    let (x, z, y) = (points(3, 700)?, points(3, 1100)?, rough(700, 2));
    let run = || -> Result<_> {
        let three = ThreeLayerFeatures::sample(Sphere::S2, 150, 130, &mut common::rng(1))?;
        let mixed = MixedFeatures::sample(Sphere::S2, 150, &mut common::rng(1))?;
        let model = MinNorm::new(three.clone()).fit(&x, &y)?;
        Ok([three.gram(&x)?, mixed.cross(&z, &x)?, model.predict_many(&z)?, model.weight_change()?])
    };
    assert!(common::on_threads(1, run)? == common::on_threads(3, run)?);
    Ok(())
}
