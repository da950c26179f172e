//! Needlet fits to sites that leave much of the sphere empty.

use spherical_kernels::{Error, prelude::*};

use crate::oracle::{assert_close, noise, uniform};

/// Uniform sites north of the height `edge`.
pub fn north_of(edge: f64) -> Points {
    let all = uniform(3, 2500, 1);
    let rows = (0..all.len()).filter(|&row| all.view()[[row, 2]] > edge);
    all.select(&rows.collect::<Vec<_>>()).unwrap()
}

fn needlet(lambda: f64) -> Ridge {
    Ridge::new(Needlet::new(Sphere::S2, 8).unwrap(), lambda)
}

#[test]
fn a_ridge_fit_is_the_same_in_the_hole_by_either_method() {
    let (x, globe) = (north_of(0.0), Points::fibonacci(300).unwrap());
    let y = noise(x.len(), 2, 2);
    for intercept in [false, true] {
        let ridge = needlet(1e-4).intercept(intercept);
        let low_rank = ridge.clone().method(Method::LowRank).fit(&x, &y).unwrap();
        assert!(low_rank.report().rank.unwrap() < 256 && low_rank.report().residual < 1e-10);
        let dense = ridge.method(Method::Dense).fit(&x, &y).unwrap();
        let wanted = dense.predict_many(&globe).unwrap();
        assert_close(&low_rank.predict_many(&globe).unwrap(), &wanted, 1e-9);
    }
}

#[test]
fn least_squares_beyond_rounding_is_refused_with_the_condition_number() {
    let x = north_of(0.0);
    for method in [Method::Auto, Method::Dense] {
        let error = needlet(0.0).method(method).fit(&x, &noise(x.len(), 1, 3)).unwrap_err();
        assert!(
            matches!(error, Error::IllConditioned { condition } if condition > 1e12),
            "{error}"
        );
        assert!(error.to_string().contains("condition number"));
    }
}

#[test]
fn a_smaller_hole_gives_the_true_fit_and_its_conditioning() {
    let (x, globe) = (north_of(-0.8), Points::fibonacci(300).unwrap());
    let polynomial = |x: &Points| x.view().column(2).powi(15);
    let model = needlet(0.0).method(Method::LowRank).fit(&x, &polynomial(&x)).unwrap();
    let condition = model.report().condition.unwrap();
    assert!(model.report().rank == Some(256) && condition > 1e4, "{model:?}");
    assert_close(&model.predict(&globe).unwrap(), &polynomial(&globe), 1e-14 * condition);
}
