"""High-precision definitions that the tables share."""

import math
from itertools import product

import mpmath
from flint import arb

DIGITS = 22
TOLERANCE = 1e-24


def to_mpf(x):
    if not isinstance(x, arb):
        return mpmath.mpf(x)
    mantissa, exponent = x.mid().man_exp()
    return mpmath.mpf((int(mantissa), int(exponent)))


def agreed(where, *values, zero=False):
    """Format the first value after checking that all the others match it.

    `zero` marks an entry that vanishes exactly; it is checked absolutely.
    """
    with mpmath.workprec(200):
        first, *others = map(to_mpf, values)
        if zero:
            assert all(abs(v) < 1e-30 for v in [first, *others]), where
            return "0"
        for other in others:
            assert abs(first - other) <= TOLERANCE * abs(first), (where, first, other)
        if first == 0:
            return "0"
        return mpmath.nstr(first, DIGITS, strip_zeros=False, min_fixed=0, max_fixed=0)


def kernels(biases):
    """(name, b) pairs; the unbiased kernels carry b = 0."""
    plain = [(name, 0.0) for name in ("rf", "two", "three")]
    return plain + list(product(("two_biased", "three_biased"), biases))


def scale(name, d):
    """The constant c in K = c * shape, where the shape does not depend on d."""
    denominator = {
        "rf": 2 * d,
        "three": 2 * d,
        "rf_biased": 2 * (d + 1),
        "three_biased": 2 * (d + 1),
    }
    return 1 / arb(denominator.get(name, 1))


def shape(name, b, t):
    """Equations (4)-(6) and (9), for a real, a complex or a power series t."""
    pi = arb.pi()
    if b:
        t = t * (1 - arb(b) ** 2) + arb(b) ** 2
    if not name.startswith("two"):
        t = ((1 - t * t).sqrt() + t * (-t.acos() + pi)) / pi
    return t if name.startswith("rf") else t * (-t.acos() + pi) / (2 * pi)


def shape_by_angle(name, b, theta):
    """The same function in mpmath, through half-angle formulas only."""
    mp = mpmath
    if b:
        theta = 2 * mp.asin(mp.sqrt(1 - mp.mpf(b) ** 2) * mp.sin(theta / 2))
    if not name.startswith("two"):
        tail = (mp.sin(theta) - theta * mp.cos(theta)) / mp.pi
        gap = 2 * mp.sin(theta / 2) ** 2 - tail
        if name == "rf":
            return 1 - gap
        theta = 2 * mp.asin(mp.sqrt(gap / 2))
    return mp.cos(theta) * (mp.pi - theta) / (2 * mp.pi)


def shape_at_one(name):
    return 1.0 if name == "rf" else 0.5


def multiplicity(d, l):
    return 1 if l == 0 else (2 * l + d - 2) * math.comb(l + d - 3, l - 1) // l


def ln_area(d):
    return arb(2).log() + arb.pi().log() * d / 2 - (arb(d) / 2).lgamma()


def gegenbauer_all(d, top, t):
    """P_{0,d}(t) .. P_{top,d}(t) by the three-term recurrence (midpoints only)."""
    p = [arb(1), t]
    for l in range(1, top):
        p.append((t * p[l] * (2 * l + d - 2) - p[l - 1] * l) / (l + d - 2))
    return p


def gegenbauer_hypergeometric(d, l, t):
    """P_{l,d}(t) as a terminating 2F1; needs about 3 l extra bits."""
    return ((1 - t) / 2).hypgeom_2f1(-l, l + d - 2, arb(d - 1) / 2)


def angle_rule(count):
    """Gauss-Legendre (cos theta, sin theta, weight) for theta in (0, pi/2).

    With its mirror image this is the rule of 2 * count nodes on (0, pi).
    """
    half_pi = arb.pi() / 2
    rule = []
    for i in range(count):
        x, w = arb.legendre_p_root(2 * count, i, weight=True)
        sine, cosine = (half_pi * (1 - x)).sin_cos()
        rule.append((cosine.mid(), sine.mid(), w * half_pi))
    return rule


def density_constant(d):
    return (ln_area(d - 1) - ln_area(d)).exp()
