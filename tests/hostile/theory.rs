//! Bounds, rates, polynomials, learnable sets and learning curves.

use spherical_kernels::Result;
use spherical_kernels::prelude::*;

use crate::draw::Draw;
use crate::expansion::{gegenbauer, size, spectrum, taylor};
use crate::kernel::zonal;
use crate::{close, exactly, finite, largest, only_if, run};

#[test]
fn bounds() {
    run(600, |d| {
        let (n, q) = (d.count("samples", 1000), d.number("q", 1.0, 30.0));
        let theorem = exactly(n > 0 && q > 0.0 && q <= 1e8, Theorem3::new(d.any_sphere(), n, q))?;
        let (p1, p2) = theorem.sufficient_widths().unwrap();
        assert!(theorem.with_widths(p1, p2).unwrap().condition().holds());
        let (p1, p2) = (d.number("p1", 1.0, 1e100), d.number("p2", 1.0, 1e100));
        let theorem = exactly(p1 >= 1.0 && p2 >= 1.0, theorem.with_widths(p1, p2))?;
        assert!(finite(&[theorem.j(), theorem.big_q(), theorem.p1_floor()]));
        assert!(theorem.c() > 0.0 && theorem.c() < 0.1);
        close(theorem.probability(), 0.5, 0.5);
        let holds = theorem.condition().holds();
        assert_eq!(holds, theorem.least_p1().is_some_and(|least| p1 >= least));
        assert_eq!(holds, theorem.least_p2().is_some_and(|least| p2 >= least));
        let norms = ["sup", "L1", "noise"].map(|name| d.number(name, 0.0, 9.0));
        let valid = holds && finite(&norms) && norms.iter().all(|&norm| norm >= 0.0);
        let terms = only_if(valid, theorem.bound(norms[0], norms[1], norms[2]))?;
        assert!(terms.total().is_finite() && terms.total() >= terms.noise && terms.noise >= 0.0);
        Ok(())
    });
}

#[test]
fn rates() {
    run(600, |d| {
        let (sphere, r, m) = (d.any_sphere(), d.number("r", 1.0, 50.0), d.count("samples", 1000));
        let valid = r.is_finite() && r > sphere.intrinsic_dim() as f64 / 2.0 && m > 2;
        let rate = exactly(valid, NeedletRate::new(sphere, r, m))?;
        let (range, epsilon) = (rate.epsilon_range(), d.number("epsilon", 1e-3, 0.1));
        assert!(rate.epsilon() > 0.0 && range.contains(&rate.epsilon()) && *range.end() < 1.0);
        let rate = exactly(range.contains(&epsilon), rate.with_epsilon(epsilon)).unwrap_or(rate);
        assert!((1..=m).contains(&rate.frequency()));
        let (bound, q) = (d.number("bound", 0.1, 9.0), d.number("q", 0.1, 2.0));
        let ridge = exactly((1e-140..=1e140).contains(&bound), rate.ridge_lambda(bound));
        assert!(exactly(q > 0.0 && q <= 2.0, rate.lq_lambda(q))?.is_normal() && ridge?.is_normal());
        Ok(())
    });
}

fn polynomial(d: &Draw, sphere: Sphere) -> Result<RidgePolynomial> {
    let axis = d.list(sphere.ambient_dim());
    if d.below(2) == 0 {
        let p = gegenbauer(d, d.near(sphere))?;
        let valid = finite(&axis) && largest(&axis) > 0.0 && p.sphere() == sphere;
        return only_if(valid, RidgePolynomial::zonal(&axis, &p));
    }
    let p = taylor(d)?;
    assert!(RidgePolynomial::new(&axis[..d.below(2)], &p).is_err());
    let f = only_if(finite(&axis), RidgePolynomial::new(&axis, &p))?;
    let length = axis.iter().fold(0.0, |length, x| x.hypot(length)).min(f64::MAX);
    let reach = p.coefficients().iter().rfold(0.0, |sum, c| sum * length + c.abs());
    close(f.values(f.axes())?[0], p.value(length), 1e-12 * reach + 1e-320 * size(p.coefficients()));
    Ok(f)
}

#[test]
fn polynomials() {
    run(400, |d| {
        let sphere = d.sphere();
        let (f, g) = (polynomial(d, sphere)?, polynomial(d, d.near(sphere))?);
        let sum = only_if(g.sphere() == sphere, f.clone().plus(&g))?;
        let reach: f64 =
            f.profiles().iter().chain(g.profiles()).map(|p| size(p.coefficients())).sum();
        let (norms, x) = (sum.norms_by_degree(), d.points(d.near(sphere), 40));
        assert_eq!(norms.len(), sum.degree() + 1);
        close(sum.norm(), norms.iter().fold(0.0, |norm, part| part.hypot(norm)), 1e-14 * reach);
        let bound = sum.sup_bound();
        close(sum.norm(), 0.0, bound + 1e-7 * reach);
        let r = d.number("r", 0.0, 4.0);
        assert!(finite(&only_if((0.0..=1e9).contains(&r), sum.sobolev_norm(r))));
        let values = exactly(x.sphere() == sphere, sum.values(&x))?;
        for (i, &value) in g.values(&x)?.iter().enumerate() {
            close(value, g.profiles()[0].value(x.angle(i, g.axes(), 0)?), 0.0);
        }
        for ((&value, f), g) in values.iter().zip(f.values(&x)?).zip(g.values(&x)?) {
            close(value, f + g, 1e-13 * reach);
            close(value, 0.0, bound + 1e-13 * reach);
        }
        Ok(())
    });
}

#[test]
fn learnable_sets() {
    run(600, |d| {
        let sphere = d.sphere();
        let (spectrum, other) =
            (d.accepted(|| spectrum(d, sphere, d.below(2) == 0)), d.near(sphere));
        let f = d.accepted(|| polynomial(d, other));
        let valid = other == sphere && f.degree() <= spectrum.degree();
        let set = LearnableSet::new(spectrum.clone());
        let (missed, distance) =
            (exactly(valid, set.unlearnable_degrees(&f)), exactly(valid, set.distance(&f)));
        let (image, nearest) =
            (only_if(valid, set.function(&f)), exactly(valid, set.projection(&f)));
        let member = missed.is_ok_and(|missed| missed.is_empty());
        let (norm, density) =
            (only_if(member, set.kernel_norm(&f)), only_if(member, set.density(&f)));
        assert!(finite(&norm));
        close(nearest?.norm().hypot(distance?), f.norm(), 1e-12 * f.norm());
        let coefficient =
            |f: &RidgePolynomial, l| f.profiles()[0].coefficients().get(l).copied().unwrap_or(0.0);
        for (l, mu) in spectrum.eigenvalues().iter().enumerate().filter(|(_, mu)| mu.is_normal()) {
            for (found, expected) in
                [(&image, coefficient(&f, l) * mu), (&density, coefficient(&f, l) / mu)]
            {
                found
                    .iter()
                    .for_each(|g| close(coefficient(g, l), expected, 1e-14 * expected.abs()));
            }
        }
        Ok(())
    });
}

#[test]
fn learning_curves() {
    run(800, |d| {
        let sphere = d.any_sphere();
        let kernel = match d.below(8) {
            0 => zonal(d, sphere)?.spectrum(6)?,
            _ => spectrum(d, sphere, true)?,
        };
        let powers: Vec<f64> = d.list(d.length("powers", 9)).iter().map(|x| x.abs()).collect();
        let in_range = |x: &f64| (0.0..=1e200).contains(x);
        let valid = powers.iter().chain(kernel.masses()).chain([&kernel.remainder()]).all(in_range);
        let curve = exactly(valid, LearningCurve::new(&kernel, &powers))?;
        let lambda = if d.below(2) == 0 { 0.0 } else { d.number("lambda", 1e-9, 1.0) };
        let (noise, n) = (d.number("noise", 0.0, 1.0), d.count("samples", 200));
        let (curve, valid) =
            (curve.lambda(lambda).noise_variance(noise), in_range(&lambda) && in_range(&noise));
        let parts =
            [LearningCurve::test_error, LearningCurve::squared_bias, LearningCurve::variance];
        let [error, bias, variance] = parts.map(|part| only_if(valid, part(&curve, n)));
        let (error, bias, variance): (f64, f64, f64) = (error?, bias?, variance?);
        close(bias, 0.0, (1.0 + 1e-12) * size(&powers));
        assert!(variance >= 0.0 && error == bias + variance, "{variance}");
        // Only the peak of double descent is infinite, where the samples match a sum of multiplicities.
        let counts = kernel.multiplicities();
        let rank = |degrees: usize| {
            (0..counts.len()).map(|l| counts[l].round() * (degrees >> l & 1) as f64).sum::<f64>()
        };
        assert!(
            variance.is_finite() || (0..1 << counts.len()).any(|degrees| rank(degrees) == n as f64)
        );
        Ok(())
    });
}
