"""The tables of Taylor coefficients and eigenvalues."""

import math
from functools import partial
from itertools import product

from exact import (
    agreed,
    angle_rule,
    density_constant,
    gegenbauer_all,
    kernels,
    multiplicity,
    scale,
    shape,
)
from flint import acb, arb, arb_series, ctx


def vanishes(name, index):
    """Odd Taylor coefficients and eigenvalues of rf and two are zero from 3 on."""
    return name in ("rf", "two") and index > 1 and index % 2 == 1


def taylor(p, family=None):
    """Power-series composition against Cauchy's formula on a circle (a DFT)."""
    yield "kernel", "d", "b", "k", "value"
    ctx.prec, ctx.cap = 280, max(p["k"]) + 1
    size = 1 << ctx.cap.bit_length()
    radius = (-arb(80) / size).exp()
    circle = [radius * (acb(2 * j) / size).exp_pi_i() for j in range(size)]
    for name, b in family or kernels(p["b"]):
        series = shape(name, b, arb_series([0, 1]))
        spectrum = acb.dft([shape(name, b, z) for z in circle])
        c = scale(name, p["d"])
        for k in p["k"]:
            cauchy = spectrum[k].real / size / radius**k
            zero = vanishes(name, k) or (name == "two" and k == 0)
            key = (name, p["d"], b, k)
            yield *key, agreed(key, c * series[k], c * cauchy, zero=zero)


def whole_rule(frequency, digits):
    return angle_rule(int(0.45 * frequency + 0.4 * digits) + 50)


def graded_rule(finest, margin, frequency, digits):
    """As angle_rule, in panels that shrink towards the pole down to `finest`."""
    rule, upper = [], arb.pi() / 2
    while upper > 0:
        lower = upper / 4 if upper > finest else arb(0)
        half = (upper - lower) / 2
        count = int(margin * (0.9 * frequency * float(half) + 0.4 * digits + 35))
        for i in range((count + 1) // 2):
            x, w = arb.legendre_p_root(count + count % 2, i, weight=True)
            for side in (x, -x):
                sine, cosine = (lower + half * (1 + side)).sin_cos()
                rule.append((cosine.mid(), sine.mid(), w * half))
        upper = lower
    return rule


def spectrum_direct(d, degrees, family, rule=whole_rule):
    """Funk-Hecke quadrature, with enough digits to absorb the cancellation."""
    top = max(degrees)
    digits = 60 + int(math.log10(multiplicity(d, top)) / 2)
    ctx.prec = int(3.4 * digits)
    total = {(kernel, l): arb(0) for kernel in family for l in degrees}
    for t, sine, weight in rule(top + d, digits):
        poly = gegenbauer_all(d, top, t)
        weight *= sine ** (d - 2)
        for kernel in family:
            right, left = shape(*kernel, t), shape(*kernel, -t)
            parts = weight * (right + left), weight * (right - left)
            for l in degrees:
                total[kernel, l] += parts[l % 2] * poly[l].mid()
    return {key: density_constant(d) * value for key, value in total.items()}


def spectrum_rodrigues(dimensions, degrees, kernel, rule):
    """Rodrigues' formula: a weighted mean of the l-th derivative."""
    ctx.cap = max(degrees) + 1
    total = {key: arb(0) for key in product(dimensions, degrees)}
    for t, sine, weight in rule:
        step = (1 - t).mid()
        ctx.prec = 156 - int(2 * math.log2(float(step)))  # 1 - t^2 cancels near the poles
        right = shape(*kernel, arb_series([t, step]))
        left = shape(*kernel, arb_series([-t, step]))
        for l in degrees:
            term = weight * (right[l] + left[l]).mid() * ((1 + t) / 2) ** l
            for d in dimensions:
                total[d, l] += term * sine ** (d - 2)
    return {
        (d, l): value * density_constant(d) * arb.fac_ui(l) / (arb(d - 1) / 2).rising(l)
        for (d, l), value in total.items()
    }


def spectrum_closed(name, d, l):
    """Closed forms for rf and two at the degrees where they do not vanish."""
    if l == 1:
        return 1 / arb(4 * d * d if name == "rf" else 4 * d)
    mu = (density_constant(d) / (d - 1)) ** 2
    if name == "rf":
        for j in range(0, l, 2):
            mu *= (arb(j - 1) / (j + d + 1)) ** 2
    elif l > 0:
        for j in range(1, l - 1, 2):
            mu *= (arb(j) / (j + d)) ** 2
        mu *= (l + (l + d - 2) * (arb(l - 1) / (l + d - 1)) ** 2) / (2 * l + d - 2)
    return mu


def eigenvalues(p):
    yield "kernel", "d", "b", "l", "mu", "mu_times_multiplicity", "ln_mu"
    family = kernels(p["b"])
    direct = {d: spectrum_direct(d, p["l"], family) for d in p["d"]}
    ctx.prec = 160
    rule = angle_rule(p["rodrigues_nodes"] // 2)
    for name, b in family:
        closed = name in ("rf", "two")
        if not closed:
            other = spectrum_rodrigues(p["d"], p["l"], (name, b), rule)
        for d, l in product(p["d"], p["l"]):
            key, count = (name, d, b, l), multiplicity(d, l)
            first = scale(name, d) * direct[d][(name, b), l].mid()
            if vanishes(name, l):
                yield *key, "0", agreed(key, first * count, zero=True), "-inf"
                continue
            second = spectrum_closed(name, d, l) if closed else scale(name, d) * other[d, l]
            mu = agreed(key, first, second)
            yield *key, mu, agreed(key, first * count), agreed(key, first.log())


def biased(biases):
    return list(product(("rf_biased", "two_biased", "three_biased"), biases))


def taylor_extremes(p):
    return taylor(p, biased(p["b"]))


def eigenvalues_extremes(cases):
    """Funk-Hecke quadrature by two graded rules, which resolve a small bias."""
    yield "kernel", "d", "b", "l", "mu_times_multiplicity", "ln_mu"
    for p in cases:
        d, family = p["d"], biased(p["b"])
        finest = min(p["b"]) if d < 100 else 2
        first, second = (
            spectrum_direct(d, p["l"], family, partial(graded_rule, finest, margin))
            for margin in (1.0, 1.1)
        )
        for (name, b), l in product(family, p["l"]):
            key = (name, d, b, l)
            pair = [scale(name, d) * table[(name, b), l].mid() for table in (first, second)]
            masses = (mu * multiplicity(d, l) for mu in pair)
            yield *key, agreed(key, *masses), agreed(key, pair[0].log())
