"""Indices and the heads of loops. Both can be worked out for a call, which tells exactly what it may access."""

from __future__ import annotations

from dataclasses import dataclass, field
from math import prod
from random import Random

from .expressions import I32, U32, comparison_name

# The arguments `n` and `m`, and the counters.
Numbers = dict[str, int]
COUNTS = [0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 24, 31, 32, 33, 47, 48, 63, 64, 65, 96, 127, 128, 129]
MOST_TURNS = 150


def some_count(random: Random, most: int) -> int:
    return random.choice(COUNTS) % (most + 1) if random.random() < 0.4 else random.randint(0, most)


@dataclass(frozen=True, slots=True)
class Index:
    """A sum of terms and an offset. A term is a factor and the names that it multiplies."""

    terms: tuple[tuple[int, tuple[str, ...]], ...] = ()
    offset: int = 0

    def __add__(self, other: Index | int) -> Index:
        if isinstance(other, int):
            return Index(self.terms, self.offset + other)
        return Index(self.terms + other.terms, self.offset + other.offset)

    def __mul__(self, scale: int) -> Index:
        return Index(tuple((factor * scale, names) for factor, names in self.terms), self.offset * scale)

    def at(self, numbers: Numbers) -> int:
        return self.offset + sum(
            factor * prod(map(numbers.__getitem__, names)) for factor, names in self.terms
        )

    @property
    def c(self) -> str:
        parts = [" * ".join([str(factor)] * (factor != 1) + list(names)) for factor, names in self.terms]
        if self.offset or not parts:
            parts.append(str(self.offset))
        return " + ".join(parts).replace("+ -1 * ", "- ").replace("+ -", "- ")

    @property
    def wat(self) -> str:
        parts = [product_wat(factor, names) for factor, names in self.terms]
        if self.offset or not parts:
            parts.append(f"(i32.const {self.offset})")
        return "(i32.add " * (len(parts) - 1) + parts[0] + "".join(f" {part})" for part in parts[1:])


def product_wat(factor: int, names: tuple[str, ...]) -> str:
    wat = f"(local.get ${names[0]})"
    for name in names[1:]:
        wat = f"(i32.mul {wat} (local.get ${name}))"
    if factor > 1 and factor.bit_count() == 1:
        return f"(i32.shl {wat} (i32.const {factor.bit_length() - 1}))"
    return wat if factor == 1 else f"(i32.mul {wat} (i32.const {factor}))"


def product(*names: str) -> Index:
    return Index(((1, names),))


def fixed(number: int) -> Index:
    return Index((), number)


N, M = product("n"), product("m")


@dataclass(frozen=True)
class Walker:
    """A pointer that moves with a counter, `scale` elements of `size` bytes for each unit."""

    name: str
    array: str
    scale: int
    size: int

    def c_at(self, index: Index) -> str:
        return f"{self.array} + ({(index * self.scale).c})"

    def wat_at(self, index: Index) -> str:
        return (product(self.array) + index * (self.scale * self.size)).wat


@dataclass(eq=False)
class Loop:
    name: str
    is_signed: bool
    first: Index
    comparison: str
    bound: Index
    step: int
    # "for", "do" (which runs at least once) or "decrement" (`i-- > 0`).
    form: str = "for"
    has_walkers: bool = False
    walkers: dict[tuple[str, int], Walker] = field(default_factory=dict)

    @property
    def index(self) -> Index:
        return product(self.name)

    def turns(self, numbers: Numbers) -> range:
        first, beyond = self.first.at(numbers), {"<=": 1, ">=": -1}.get(self.comparison, 0)
        turns = range(first, self.bound.at(numbers) + beyond, self.step)
        return range(first, first + 1) if self.form == "do" and not turns else turns

    def c(self, ends_by_pointer: bool) -> tuple[str, str]:
        """What goes before the body, and what goes after it."""
        walkers, test = self.walkers.values(), f"{self.name} {self.comparison} {self.bound.c}"
        if self.form == "decrement":
            return f"for ({self.name} = {(self.first + 1).c}; {self.name}-- > 0;) {{", "}"
        if ends_by_pointer and (walker := next(iter(walkers), None)):
            test = f"{walker.name} {self.comparison} {walker.c_at(self.bound)}"
        starts = ", ".join(
            [f"{self.name} = {self.first.c}", *(f"{it.name} = {it.c_at(self.first)}" for it in walkers)]
        )
        steps = ", ".join(
            [f"{self.name} += {self.step}", *(f"{it.name} += {it.scale * self.step}" for it in walkers)]
        )
        if self.form == "do":
            return f"{starts}; do {{", f"}} while ({steps}, {test});"
        return f"for ({starts}; {test}; {steps}) {{", "}"

    def wat(self, ends_by_pointer: bool, is_rotated: bool) -> tuple[str, str]:
        name, walkers = self.name, self.walkers.values()
        compare = comparison_name(self.comparison, I32 if self.is_signed else U32)
        test = f"({compare} (local.get ${name}) {self.bound.wat})"
        starts = [(name, self.first.wat), *((it.name, it.wat_at(self.first)) for it in walkers)]
        steps = [(name, self.step), *((it.name, self.step * it.scale * it.size) for it in walkers)]
        start = (
            " ".join(f"(local.set ${local} {value})" for local, value in starts) + f" (block $after_{name}"
        )
        step = " ".join(f"(local.set ${local} {(product(local) + by).wat})" for local, by in steps)
        guard = "" if self.form == "do" else f"(br_if $after_{name} (i32.eqz {test}))"
        if guard and not is_rotated:
            return f"{start} (loop ${name} {guard} (block $next_{name}", f") {step} (br ${name})))"
        # An address may wrap, so only a pointer that is sure to meet its end can end the loop.
        meets_end = self.comparison == "!=" or (self.comparison in ("<", ">") and abs(self.step) == 1)
        if guard and ends_by_pointer and meets_end and (walker := next(iter(walkers), None)):
            compare = "i32.lt_u" if self.comparison == "<" and self.first.offset % 2 else "i32.ne"
            test = f"({compare} (local.get ${walker.name}) {walker.wat_at(self.bound)})"
        return f"{start} {guard} (loop ${name} (block $next_{name}", f") {step} (br_if ${name} {test})))"


def upward(random: Random, name: str, is_signed: bool, high: Index, step: int) -> Loop:
    low = M if random.random() < 0.08 else fixed(random.choice([0, 0, 0, 0, 1, 1, 2, 3, 5]))
    if random.random() < 0.2 and (step == 1 or not high.terms):
        return Loop(name, is_signed, fixed(0), "!=", high + -high.offset % step, step)
    if is_signed and random.random() < 0.2:
        high += -step
    form = "do" if random.random() < 0.15 else "for"
    return Loop(name, is_signed, low, random.choice(["<", "<", "<", "<="]), high, step, form)


def downward(random: Random, name: str, is_signed: bool, high: Index, step: int) -> Loop:
    if step == 1 and random.random() < 0.3:
        return Loop(name, is_signed, high + -1, "!=", fixed(-1), -1, "decrement")
    if step == 1 and random.random() < 0.3:
        return Loop(name, is_signed, high, "!=", fixed(0), -1)
    if is_signed and random.random() < 0.6:
        return Loop(name, is_signed, high + -step, ">=", fixed(random.choice([0, 0, 1])), -step)
    # The last step must not take an unsigned counter below zero.
    return Loop(name, is_signed, high, ">", fixed(step - 1 + random.choice([0, 0, 2])), -step)
