"""Builds one function, in C or in wasm, and notes which elements it may access.

Every kernel takes the arrays `a` to `d`, the counts `n` and `m`, and `x`, which has the type of `b`'s elements. It
returns a hash of the variables that it keeps.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from random import Random
from typing import TypeVar

from liven import INDENT

from .counters import (
    MOST_TURNS,
    Index,
    Loop,
    N,
    Numbers,
    Walker,
    downward,
    fixed,
    product,
    some_count,
    upward,
)
from .expressions import F32, F64, I32, I64, INTEGERS, U32, U64, V128, Type, Value, cast, constant, unknown

T = TypeVar("T")
# Of a loop's turns, those in which a statement can run.
Filter = Callable[[Sequence[int], Numbers], Sequence[int]]
ARRAYS = "abcd"
ELEMENTS = [*INTEGERS, I32, U32, F32, F32, F64]
COUNTERS = [
    "int",
    "int",
    "int",
    "int",
    "unsigned",
    "unsigned",
    "size_t",
    "size_t",
    "size_t",
    "i64",
    "u8",
    "i16",
]
# No float in a tame array is greater.
TAME = 30000


def every_turn(turns: Sequence[int], numbers: Numbers) -> Sequence[int]:
    return turns


@dataclass(frozen=True, slots=True)
class Access:
    array: str
    index: Index
    elements: int
    loops: tuple[Loop, ...]
    # For the innermost loop.
    filter: Filter


@dataclass(frozen=True)
class Variable:
    name: str
    type: Type
    scope: str = "local"

    @property
    def value(self) -> Value:
        return unknown(self.type, self.name, f"({self.scope}.get ${self.name})")


# `g` is static, and `h` is not.
GLOBALS = Variable("g", U32, "global"), Variable("h", U64, "global")


class Kernel:
    def __init__(self, random: Random, name: str, is_wasm: bool) -> None:
        self.random, self.name, self.is_wasm = random, name, is_wasm
        usual, is_mixed = self.pick(ELEMENTS), self.chance(0.3)
        self.types = {
            array: self.pick(ELEMENTS) if is_mixed and self.chance(0.5) else usual for array in ARRAYS
        }
        # Arrays that are never written, overlap no other, and hold only modest numbers.
        self.tame = ""
        self.restricted = (
            self.pick(["abcd", "abcd", "a", "ab", "b"]) if not is_wasm and self.chance(0.2) else ""
        )
        self.are_apart = False
        self.counter_type = self.pick(COUNTERS)
        self.count_type = (
            "int" if self.counter_type in ("u8", "i16") or self.chance(0.3) else self.counter_type
        )
        self.is_signed = self.counter_type[0] == "i"
        self.most_turns = MOST_TURNS
        self.uses_offsets = self.chance(0.6)
        # The functions that it calls, as text.
        self.helpers = ""
        # By name, the type in the kernel's language.
        self.locals: dict[str, str] = {}
        self.kept: list[Value] = []
        self.lines: list[str] = []
        self.accesses: list[Access] = []
        self.loops: tuple[Loop, ...] = ()
        self.filter: Filter = every_turn
        self.depth = 1

    def pick(self, choices: Sequence[T]) -> T:
        return choices[int(self.random.random() * len(choices))]

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def alike(self, count: int) -> Iterator[int]:
        """Counts, and makes the same choices each time. Now and then one time is the odd one out."""
        seed, odd = self.random.getrandbits(32), self.random.randrange(count * 8)
        for nth in range(count):
            self.random.seed(seed + (nth == odd))
            yield nth

    def retype(self, target: Type, sources: Type | None = None) -> None:
        """Gives `a` one type, and the other arrays the same or another. Nothing may have been written yet."""
        self.types = {array: target if array == "a" else sources or target for array in ARRAYS}

    @property
    def x(self) -> Value:
        return Variable("x", self.types["b"]).value

    @property
    def m(self) -> Value:
        return Value(I32, "(int)m", "(local.get $m)", 0, MOST_TURNS)

    @property
    def counter(self) -> Value:
        name = self.loops[-1].name
        narrow = Value(I32, f"(int){name}", f"(local.get ${name})", -1000, 1000)
        ty = {"unsigned": U32, "size_t": U64, "i64": I64}.get(self.counter_type, I32)
        return replace(cast(narrow, ty), c=f"({ty.name}){name}")

    def emit(self, c: str, wat: str) -> None:
        self.lines.append(INDENT + wat if self.is_wasm else "    " * self.depth + c)

    @contextmanager
    def block(self, ends: Callable[[], tuple[str, str]]) -> Iterator[None]:
        """Asks for the first and the last line once the body is known. In wasm they are safe from shrinking."""
        start, outer_filter = len(self.lines), self.filter
        self.depth += 1
        yield
        self.depth -= 1
        self.filter = outer_filter
        head, tail = ends()
        indent = "" if self.is_wasm else "    " * self.depth
        self.lines.insert(start, indent + head)
        self.lines.append(indent + tail)

    @contextmanager
    def when(self, condition: Value) -> Iterator[None]:
        ends = (f"(if {condition.wat} (then", "))") if self.is_wasm else (f"if ({condition.c}) {{", "}")
        with self.block(lambda: ends):
            yield

    def otherwise(self) -> None:
        self.lines.append(") (else" if self.is_wasm else "    " * (self.depth - 1) + "} else {")

    def leave(self, condition: Value, word: str = "break") -> None:
        label = f"${'after' if word == 'break' else 'next'}_{self.loops[-1].name}"
        self.emit(f"if ({condition.c}) {word};", f"(br_if {label} {condition.wat})")

    def declare(self, prefix: str, c_type: str, wat_type: str) -> str:
        name = f"{prefix}{len(self.locals)}"
        self.locals[name] = wat_type if self.is_wasm else c_type
        return name

    def new_counter(self) -> str:
        return self.declare("j", self.counter_type, "i32")

    def plain_loop(self, bound: Index, comparison: str = "<") -> Loop:
        return Loop(self.new_counter(), self.is_signed, fixed(0), comparison, bound, 1)

    def some_loop(self, step: int, high: Index) -> Loop:
        if self.chance(0.2):
            high = fixed(some_count(self.random, self.most_turns))
        direction = upward if self.chance(0.8) else downward
        loop = direction(self.random, self.new_counter(), self.is_signed, high, step)
        loop.has_walkers = loop.form != "decrement" and self.chance(0.5 if self.is_wasm else 0.2)
        return loop

    @contextmanager
    def run(self, loop: Loop) -> Iterator[Index]:
        by_pointer, is_rotated = self.chance(0.6), self.chance(0.85)
        self.loops += (loop,)
        with self.block(lambda: loop.wat(by_pointer, is_rotated) if self.is_wasm else loop.c(by_pointer)):
            yield loop.index
        self.loops = self.loops[:-1]
        if self.chance(0.1):
            self.kept.append(unknown(I32, f"(int){loop.name}", f"(local.get ${loop.name})"))

    @contextmanager
    def loop(self, step: int = 0, high: Index = N) -> Iterator[Index]:
        with self.run(
            self.some_loop(step or (1 if self.chance(0.88) else self.pick([2, 3, 4])), high)
        ) as index:
            yield index

    def variable(self, ty: Type, first: Value | None = None) -> Variable:
        variable = Variable(self.declare("v", ty.name, ty.wat), ty)
        if first:
            self.assign(variable, first)
        return variable

    def result(self, ty: Type, first: Value | None = None) -> Variable:
        """A variable whose last value is compared."""
        variable = self.variable(ty, first)
        self.kept.append(variable.value)
        return variable

    def assign(self, variable: Variable, value: Value) -> None:
        value = cast(value, variable.type)
        self.emit(f"{variable.name} = {value.c};", f"({variable.scope}.set ${variable.name} {value.wat})")

    def let(self, value: Value) -> Value:
        return replace(self.variable(value.type, value).value, low=value.low, high=value.high)

    def through_walker(self, array: str, index: Index) -> tuple[str, Index]:
        """The pointer to use for an element, and the index from there."""
        if not self.loops or not (loop := self.loops[-1]).has_walkers:
            return array, index
        moving = [term for term in index.terms if loop.name in term[1]]
        if len(moving) != 1 or moving[0][1] != (loop.name,) or (scale := moving[0][0]) < 0:
            return array, index
        if (array, scale) not in loop.walkers:
            name = self.declare(array, f"{self.types[array].name} *", "i32")
            loop.walkers[array, scale] = Walker(name, array, scale, self.types[array].size)
        rest = tuple(term for term in index.terms if term not in moving)
        return loop.walkers[array, scale].name, Index(rest, index.offset)

    def element(self, array: str, index: Index, elements: int = 1) -> str:
        """Notes an access. Gives C's lvalue, or what follows the name of wasm's instruction."""
        self.accesses.append(Access(array, index, elements, self.loops, self.filter))
        pointer, index = self.through_walker(array, index)
        if not self.is_wasm:
            return f"{pointer}[{index.c}]"
        address = product(pointer) + index * self.types[array].size
        if self.uses_offsets and address.offset > 0:
            return f"offset={address.offset} {Index(address.terms).wat}"
        return address.wat

    def load(self, array: str, index: Index) -> Value:
        ty, element = self.types[array], self.element(array, index)
        value = unknown(ty, element, f"({ty.wat}.load{f'{ty.bits}{ty.suffix}' * (ty.bits < 32)} {element})")
        return replace(value, low=-TAME, high=TAME) if array in self.tame else value

    def store(self, array: str, index: Index, value: Value) -> None:
        ty, element = self.types[array], self.element(array, index)
        value = cast(value, ty if value.type.is_float else ty.promoted)
        self.emit(
            f"{element} = {value.c};",
            f"({ty.wat}.store{str(ty.bits) * (ty.bits < 32)} {element} {value.wat})",
        )

    def hash_of_kept(self) -> Value:
        total = constant(U64, 0)
        for value in self.kept:
            assert value.type is not V128
            if value.type.is_float:
                value = unknown(U64, f"bits_of({value.c})", f"(call $bits_of {cast(value, F64).wat})")
            total = total * 31 + cast(value, U64) if total.high else cast(value, U64)
        return total

    def c(self, manner: str) -> str:
        arrays = [
            f"{ty.name} *{'restrict ' * (name in self.restricted)}{name}" for name, ty in self.types.items()
        ]
        counts = f"{self.count_type} n, {self.count_type} m, {self.types['b'].name} x"
        head = f"{self.helpers}{manner} u64 {self.name}({', '.join(arrays)}, {counts}) {{"
        declarations = [f"    {ty} {name} = 0;" for name, ty in self.locals.items()]
        # With less indentation, the return is safe from shrinking.
        return "\n".join([head, *declarations, *self.lines, f"  return {self.hash_of_kept().c};", "}\n"])

    def x_from(self, argument: Value) -> Value:
        """A call holds `x` as an integer."""
        ty = self.types["b"]
        return cast(argument, ty) * constant(ty, 0.125) if ty.is_float else cast(argument, ty)

    def wat(self) -> str:
        parameters = " ".join(f"(param ${name} i32)" for name in ARRAYS + "nm")
        head = f"(func ${self.name} {parameters} (param $argument i64) (result i64)"
        locals_ = " ".join(
            f"(local ${name} {ty})" for name, ty in {"x": self.x.type.wat, **self.locals}.items()
        )
        x = self.x_from(Variable("argument", I64).value)
        return "\n".join(
            [head, locals_, f"(local.set $x {x.wat})", *self.lines, f"{self.hash_of_kept().wat})\n"]
        )


# What can write a kernel's body, each with its weight.
Shapes = dict[Callable[[Kernel], None], int]
