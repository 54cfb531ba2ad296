#!/usr/bin/env python3
"""Derive the constants, tables and polynomials of runtime/c/math/tables/.

Run it with no arguments; it needs mpmath. Each polynomial interpolates its function
at Chebyshev nodes, with the lowest degree that meets the tolerance given beside it.
"""

import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mpmath import mp  # type: ignore[import-untyped]

Real = Any
Function = Callable[[Real], Real]

TABLES = Path(__file__).resolve().parent.parent / "runtime/c/math/tables"
COLUMNS = 110
MAX_TERMS = 40
CHECK_POINTS = 40
# Polynomials are this many bits better than the format.
GUARD_BITS = 7
FORMATS = ("double", 53, 1024, ""), ("extended", 64, 16384, "L"), ("quad", 113, 16384, "L")


def two_to(exponent: int) -> Real:
    return mp.ldexp(1, exponent)


def to_bits(value: Real, bits: int) -> Real:
    """Round to `bits` significant bits."""
    with mp.workprec(bits):
        return +value


def to_grid(value: Real, exponent: int) -> Real:
    """Round to a multiple of 2^exponent."""
    return mp.nint(value / two_to(exponent)) * two_to(exponent)


def interpolate(function: Function, low: Real, high: Real, terms: int) -> list[Real]:
    """The coefficients, constant first, by Newton's divided differences."""
    # Off centre, so that no node is the removable singularity at zero.
    middle, radius = (low + high) / 2 + (high - low) * two_to(-20), (high - low) / 2
    nodes = [middle + radius * mp.cospi(mp.mpf(2 * i + 1) / (2 * terms)) for i in range(terms)]
    differences = [function(node) for node in nodes]
    for order in range(1, terms):
        for i in range(terms - 1, order - 1, -1):
            differences[i] = (differences[i] - differences[i - 1]) / (nodes[i] - nodes[i - order])
    coefficients: list[Real] = []
    for node, difference in zip(reversed(nodes), reversed(differences), strict=True):
        shifted, scaled = [difference, *coefficients], [*coefficients, 0]
        coefficients = [a - node * b for a, b in zip(shifted, scaled, strict=True)]
    return coefficients


def fit(function: Function, low: Real, high: Real, tolerance: Real, terms: int = 2) -> list[Real]:
    """The shortest polynomial of at least `terms` terms within `tolerance` of `function`."""
    points = [low + (high - low) * (i + two_to(-9)) / CHECK_POINTS for i in range(CHECK_POINTS + 1)]
    values = [function(x) for x in points]
    for count in range(terms, MAX_TERMS):
        coefficients = interpolate(function, low, high, count)
        results = [mp.polyval(coefficients[::-1], x) for x in points]
        if all(abs(a - b) < tolerance for a, b in zip(results, values, strict=True)):
            return coefficients
    raise ValueError("no polynomial is good enough")


@dataclass
class Header:
    """The header of one floating-point format."""

    name: str
    precision: int
    max_exponent: int
    suffix: str
    parts: list[str] = field(default_factory=list)

    @property
    def tolerance(self) -> Real:
        return two_to(-self.precision - GUARD_BITS)

    def literal(self, value: Real) -> str:
        if value == 0:
            return "0"
        fraction, exponent = mp.frexp(abs(to_bits(mp.mpf(value), self.precision)))
        digits = f"{int(mp.ldexp(fraction, 113)):x}"[1:].rstrip("0")
        sign, point = "-" if value < 0 else "", "." if digits else ""
        return f"{sign}0x1{point}{digits}p{exponent - 1}{self.suffix}"

    def row(self, values: Iterable[Real]) -> str:
        return "{" + ", ".join(self.literal(value) for value in values) + "}"

    def pair(self, value: Real) -> str:
        high = to_bits(value, self.precision)
        return self.row([high, value - high])

    def add(self, comment: str, code: str) -> None:
        self.parts.append(f"/* {comment} */\n{code}")

    def constants(self, comment: str, **values: Real) -> None:
        lines = [f"#define {name} ({self.literal(value)})" for name, value in values.items()]
        self.add(comment, "\n".join(lines))

    def pairs(self, comment: str, **values: Real) -> None:
        gap = " " if self.precision <= 64 else " \\\n    "
        lines = [f"#define {name}{gap}((struct pair){self.pair(value)})" for name, value in values.items()]
        self.add(comment, "\n".join(lines))

    def table(self, comment: str, declaration: str, rows: Sequence[str], per_line: int = 1) -> None:
        groups = [", ".join(rows[i : i + per_line]) + "," for i in range(0, len(rows), per_line)]
        body = [textwrap.fill(g, COLUMNS, initial_indent=" " * 4, subsequent_indent=" " * 5) for g in groups]
        self.add(comment, "\n".join([f"static const {declaration}[{len(rows)}] = {{", *body, "};"]))

    def polynomial(self, comment: str, name: str, coefficients: Sequence[Real]) -> None:
        """Two terms a step, which halves the chain of dependent operations."""
        literals = [self.literal(c) for c in coefficients]
        steps = [" + x * ".join(literals[i : i + 2]) for i in range(0, len(literals), 2)]
        lines = [f"INLINE real {name}(real x) {{", f"    real sum = {steps[-1]};"]
        lines += [f"    sum = ({step}) + (x * x) * sum;" for step in reversed(steps[:-1])]
        lines = [textwrap.fill(line, COLUMNS, subsequent_indent=" " * 10) for line in lines]
        self.add(comment, "\n".join([*lines, "    return sum;", "}"]))

    def write(self) -> None:
        start = "/* Generated by scripts/math_tables.py; do not edit. */\n#pragma once"
        (TABLES / f"{self.name}.h").write_text("\n\n".join([start, *self.parts]) + "\n")


def exp_tail(x: Real) -> Real:
    return (mp.expm1(x) - x) / x**2


def log_tail(x: Real) -> Real:
    return (mp.log1p(x) - x) / x**2


def sin_tail(square: Real) -> Real:
    return (mp.sinc(mp.sqrt(square)) - 1) / square


def cos_tail(square: Real) -> Real:
    return (mp.cos(mp.sqrt(square)) - 1) / square


with mp.workprec(640):
    EXP_STEP = mp.ln2 / 128
    LOG_RADIUS = mp.mpf(3) / 512
    ANGLE_STEP = mp.pi / 64


def exponentials(out: Header) -> None:
    # The step's multiples, up to those of the smallest subnormal number, must be exact.
    head = to_bits(EXP_STEP, out.precision - 8 - out.max_exponent.bit_length())
    out.constants(
        "log(2) / 128, as a short head and the rest.",
        EXP_STEP_HEAD=head,
        EXP_STEP_REST=EXP_STEP - head,
        EXP_STEPS_PER_UNIT=1 / EXP_STEP,
    )
    powers = [out.pair(mp.exp(i * EXP_STEP)) for i in range(128)]
    out.table("2^(i / 128).", "struct pair exp_table", powers, 2 if out.precision == 53 else 1)
    for name, radius, text in ("exp_tail", EXP_STEP / 2, "log(2) / 256"), ("expm1_tail", two_to(-3), "1/8"):
        relative = radius if name == "expm1_tail" else radius**2
        coefficients = fit(exp_tail, -radius, radius, out.tolerance / relative)
        out.polynomial(f"(exp(x) - 1 - x) / x^2 for |x| <= {text}.", name, coefficients)


def log_inverse(index: int) -> Real:
    """A number of 8 bits whose product with any in the interval is within 3/512 of 1."""
    start = mp.mpf(2 * index + 1) / 256 + mp.mpf(180) / 128
    low, high = (x / 2 if x < 2 else x - 1 for x in (start, start + two_to(-7)))
    if low < 1 < high:
        return mp.mpf(1)
    inverse = to_bits(2 / (low + high), 8)
    assert max(abs(low * inverse - 1), abs(high * inverse - 1)) <= LOG_RADIUS
    return inverse


def logarithms(out: Header) -> None:
    # Heads on one grid, coarse enough that exponent * LN2_HEAD + head is exact.
    grid = out.max_exponent.bit_length() - out.precision
    head = to_grid(mp.ln2, grid)
    out.constants("log(2), as a short head and the rest.", LN2_HEAD=head, LN2_REST=mp.ln2 - head)
    out.pairs("Factors between logarithms.", LN2=mp.ln2, LOG2_E=1 / mp.ln2, LOG10_E=1 / mp.ln10)
    rows = []
    for inverse in map(log_inverse, range(128)):
        head = to_grid(-mp.log(inverse), grid)
        rows.append(out.row([inverse, head, -mp.log(inverse) - head]))
    out.table(
        "For each interval from 361/512 to 361/256: a short inverse c, and -log(c) as a head and the rest.",
        "struct { real inverse, head, rest; } log_table",
        rows,
    )
    radius = LOG_RADIUS
    out.polynomial(
        "(log(1 + x) - x) / x^2 for |x| <= 3/512.",
        "log_tail",
        fit(log_tail, -radius, radius, out.tolerance / radius),
    )
    # pow multiplies the error by as much as the largest exponent.
    tolerance = out.tolerance / out.max_exponent / radius**3
    out.polynomial(
        "(log(1 + x) - x + x^2/2 - x^3/3) / x^4 for |x| <= 3/512.",
        "log_far_tail",
        fit(lambda x: (log_tail(x) + 0.5 - x / 3) / x**2, -radius, radius, tolerance),
    )
    out.pairs("1/3.", THIRD=mp.mpf(1) / 3)


def circle(out: Header) -> None:
    first = to_bits(ANGLE_STEP, out.precision - 24)
    second = to_bits(ANGLE_STEP - first, out.precision - 24)
    out.constants(
        "pi / 64 in three parts, of which two have exact multiples up to 2^24.",
        ANGLE_STEP_1=first,
        ANGLE_STEP_2=second,
        ANGLE_STEP_3=ANGLE_STEP - first - second,
        ANGLE_STEPS_PER_UNIT=1 / ANGLE_STEP,
    )
    out.pairs("Pi.", PI=+mp.pi)
    sines = [mp.sinpi(mp.mpf(i) / 64) for i in range(128)]
    heads = [to_bits(sine, out.precision // 2) for sine in sines]
    rows = [out.row([head, sine - head]) for head, sine in zip(heads, sines, strict=True)]
    comment = "sin(i pi / 64), as a head of half the precision and the rest."
    out.table(comment, "struct pair sine_table", rows, 2 if out.precision <= 64 else 1)
    top = (ANGLE_STEP / 2) ** 2
    tolerance = out.tolerance / top / 8
    out.polynomial(
        "(sin(r) / r - 1) / x for x = r^2, |r| <= pi / 128.", "sin_tail", fit(sin_tail, 0, top, tolerance)
    )
    out.polynomial("(cos(r) - 1) / x likewise.", "cos_tail", fit(cos_tail, 0, top, tolerance))

    words = out.max_exponent // 64 + (6 if out.precision <= 64 else 8)
    with mp.workprec(64 * words + 64):
        bits = int(mp.ldexp(1 / (2 * mp.pi), 64 * (words - 1)))
    rows = [f"0x{bits >> 64 * i & (1 << 64) - 1:016x}" for i in reversed(range(words))]
    out.table("1 / (2 pi) in base 2^64, from its integer part on.", "uint64_t turn_digits", rows, 5)


def arctangents(out: Header) -> None:
    rows = [out.pair(mp.atan(mp.mpf(i) / 64)) for i in range(65)]
    out.table("atan(i / 64).", "struct pair atan_table", rows, 2 if out.precision == 53 else 1)
    top = two_to(-14)
    out.polynomial(
        "(atan(r) / r - 1) / x for x = r^2, |r| <= 1/128.",
        "atan_tail",
        fit(lambda x: (mp.atan(mp.sqrt(x)) / mp.sqrt(x) - 1) / x, 0, top, out.tolerance / top),
    )


def cube_roots(out: Header) -> None:
    out.polynomial("cbrt(x) to 12 bits for 1 <= x <= 2.", "cbrt_guess", fit(mp.cbrt, 1, 2, two_to(-12)))
    out.table("cbrt(2^i).", "real cbrt_table", [out.literal(mp.cbrt(2**i)) for i in range(3)], 3)


def difference_quotient(function: Function, centre: Real) -> Function:
    value = function(centre)
    return lambda t: (function(centre + t) - value) / t


def fit_all(problems: Sequence[tuple[Function, Real, Real]]) -> list[list[Real]]:
    """Polynomials of one length for (function, radius, tolerance) triples."""
    terms = 2
    for function, radius, tolerance in problems:
        terms = len(fit(function, -radius, radius, tolerance, terms))
    return [interpolate(function, -radius, radius, terms) for function, radius, _ in problems]


def scaled_erfc(x: Real) -> Real:
    return mp.erfc(x) * mp.exp(x**2)


def error_functions(out: Header) -> None:
    root = mp.sqrt(mp.pi)
    out.pairs("1 / sqrt(pi).", INVERSE_ROOT_PI=1 / root)
    out.polynomial(
        "(erf(r) / r - 2 / sqrt(pi)) / x for x = r^2, |r| <= 1/2.",
        "erf_tail",
        fit(lambda x: (mp.erf(mp.sqrt(x)) / mp.sqrt(x) - 2 / root) / x, 0, two_to(-2), out.tolerance * 4),
    )
    pieces = [(two_to(e) * (9 + 2 * i) / 8, two_to(e - 3)) for e in range(-1, 3) for i in range(4)]
    slopes = fit_all(
        [(difference_quotient(scaled_erfc, c), r, out.tolerance * scaled_erfc(c) / r) for c, r in pieces]
    )
    out.table(
        "erfc(x) exp(x^2) = value + t slope(t) at x = centre + t, by quarter octaves from 1/2 to 8.",
        f"struct {{ real centre; struct pair value; real slope[{len(slopes[0])}]; }} erfc_table",
        [
            f"{{{out.literal(centre)}, {out.pair(scaled_erfc(centre))}, {out.row(slope)}}}"
            for (centre, _), slope in zip(pieces, slopes, strict=True)
        ],
    )
    out.polynomial(
        "(r erfc(r) exp(r^2) - 1 / sqrt(pi)) / x for x = 1 / r^2, r >= 8.",
        "erfc_far_tail",
        fit(lambda x: (scaled_erfc(x**-0.5) / mp.sqrt(x) - 1 / root) / x, 0, two_to(-6), out.tolerance * 32),
    )


def stirling_tail(x: Real) -> Real:
    r = 1 / mp.sqrt(x)
    return (mp.loggamma(r) - (r - 0.5) * mp.log(r) + r - mp.log(2 * mp.pi) / 2 - 1 / (12 * r)) * r**3


def lgamma_zero(index: int) -> Real:
    """Where |gamma| is 1 between -index/2 and -(index + 1)/2."""
    pole, side = -((index + 1) // 2), 1 if index % 2 else -1

    def excess(log_distance: Real) -> Real:
        return mp.log(abs(mp.gamma(pole + side * mp.exp(log_distance))))

    return pole + side * mp.exp(mp.findroot(excess, (-100, -mp.ln2), solver="anderson"))


def lgamma_zeros(out: Header) -> None:
    def inverse(x: Real) -> Real:
        return abs(mp.rgamma(x))

    zeros, problems = [mp.mpf(1), mp.mpf(2)], []
    # Later zeros are so near a pole that no number of the format comes close to them.
    while abs((zero := lgamma_zero(len(zeros) + 2)) - mp.nint(zero)) > two_to(3 - out.precision):
        zeros.append(zero)
    slopes = [mp.diff(inverse, zero) for zero in zeros]
    radius = mp.mpf(1) / 28
    for zero, slope in zip(zeros, slopes, strict=True):

        def curve(u: Real, zero: Real = zero, slope: Real = slope) -> Real:
            return (inverse(zero + u / slope) - 1 - u) / u**2

        problems.append((curve, radius, 8 * out.tolerance / radius))
    curves = fit_all(problems)
    rows = []
    for zero, slope, coefficients in zip(zeros, slopes, curves, strict=True):
        head = to_bits(zero, out.precision)
        fields = out.literal(head), out.pair(zero - head), out.pair(slope), out.row(coefficients)
        rows.append("{" + ", ".join(fields) + "}")
    out.table(
        "The zeros of lgamma, 1 and 2 and then downward from -2. Where u = (x - head - rest) slope is\n"
        " * at most 1/28 in size, 1 / |gamma(x)| = 1 + u + u^2 curve(u).",
        f"struct {{ real head; struct pair rest, slope; real curve[{len(curves[0])}]; }} lgamma_zeros",
        rows,
    )


def gamma_functions(out: Header) -> None:
    out.pairs("Terms of Stirling's series.", LOG_ROOT_TWO_PI=mp.log(2 * mp.pi) / 2, TWELFTH=mp.mpf(1) / 12)
    out.polynomial(
        "r^3 times what that series leaves of lgamma(r) after 1 / (12 r), for x = 1 / r^2, r >= 10.",
        "stirling_tail",
        fit(stirling_tail, 0, mp.mpf(1) / 100, out.tolerance * 8),
    )
    lgamma_zeros(out)


def single_precision(out: Header) -> None:
    """Short polynomials in double, for the float functions."""
    tolerance, radius, top = two_to(-32), EXP_STEP / 2, (ANGLE_STEP / 2) ** 2
    for name, function, low, high, allowed in (
        ("exp_tail", exp_tail, -radius, radius, tolerance / radius**2),
        ("log_tail", log_tail, -LOG_RADIUS, LOG_RADIUS, tolerance / 16 / LOG_RADIUS),
        ("sin_tail", sin_tail, 0, top, tolerance / top),
        ("cos_tail", cos_tail, 0, top, tolerance / top),
    ):
        out.polynomial(
            f"{name}, good enough for a float.", f"short_{name}", fit(function, low, high, allowed)
        )


def main() -> None:
    for name, precision, max_exponent, suffix in FORMATS:
        # Divided differences cancel most of these bits.
        mp.prec = 320 if precision <= 64 else 640
        elementary = Header(name, precision, max_exponent, suffix)
        for part in exponentials, logarithms, circle, arctangents, cube_roots:
            part(elementary)
        if name == "double":
            single_precision(elementary)
        elementary.write()

        for topic, part in ("erf", error_functions), ("gamma", gamma_functions):
            special = Header(f"{name}_{topic}", precision, max_exponent, suffix)
            part(special)
            special.write()


if __name__ == "__main__":
    main()
