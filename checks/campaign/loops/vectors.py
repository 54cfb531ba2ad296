"""Loops in wasm that have SIMD operators already, mostly on neighbouring vectors that could be joined in pairs.

Floats keep to their lanes and meet no operator on bits, so the bits of a NaN never show.
"""

from .counters import Index, N, fixed
from .expressions import F32, V128, Type, Value, unknown
from .kernel import Kernel, Variable
from .operands import invariant_index, near, some_constant, update

SATURATING = "add_sat_s add_sat_u sub_sat_s sub_sat_u avgr_u"
ORDERED = "min_s min_u max_s max_u"
FLOAT_BINARY, FLOAT_UNARY = (
    "add sub mul add mul div min max pmin pmax",
    "abs neg sqrt ceil floor trunc nearest",
)
FLOAT_TESTS, SIGNED_TESTS = "eq ne lt le gt ge", "eq ne lt_s le_s gt_s ge_s"
INTEGER_TESTS = f"{SIGNED_TESTS} lt_u le_u gt_u ge_u"


def widening(name: str, narrow: str) -> str:
    return " ".join(f"{name}_{half}_{narrow}_{sign}" for half in ("low", "high") for sign in "su")


BINARY = {
    "i8x16": f"add sub add sub {SATURATING} {ORDERED} narrow_i16x8_s narrow_i16x8_u swizzle",
    "i16x8": f"add sub mul add {SATURATING} {ORDERED} q15mulr_sat_s narrow_i32x4_s narrow_i32x4_u "
    + widening("extmul", "i8x16"),
    "i32x4": f"add sub mul add {ORDERED} dot_i16x8_s {widening('extmul', 'i16x8')}",
    "i64x2": f"add sub mul add {widening('extmul', 'i32x4')}",
    "f32x4": FLOAT_BINARY,
    "f64x2": FLOAT_BINARY,
}
UNARY = {
    "i8x16": "abs neg popcnt",
    "i16x8": f"abs neg extadd_pairwise_i8x16_s extadd_pairwise_i8x16_u {widening('extend', 'i8x16')}",
    "i32x4": f"abs neg extadd_pairwise_i16x8_s extadd_pairwise_i16x8_u {widening('extend', 'i16x8')}",
    "i64x2": f"abs neg {widening('extend', 'i32x4')}",
    "f32x4": FLOAT_UNARY,
    "f64x2": FLOAT_UNARY,
}
TESTS = {"f32x4": FLOAT_TESTS, "f64x2": FLOAT_TESTS, "i64x2": SIGNED_TESTS}


def vector(wat: str) -> Value:
    return unknown(V128, "", wat)


class Vectors:
    def __init__(self, k: Kernel) -> None:
        self.k = k
        self.type: Type = k.types["a"]
        self.lanes = 16 // self.type.size
        self.shape = f"{'f' if self.type.is_float else 'i'}{self.type.bits}x{self.lanes}"

    def operator(self, names: str) -> str:
        return f"{self.shape}.{self.k.pick(names.split())}"

    def load(self, array: str, index: Index) -> str:
        return f"(v128.load {self.k.element(array, index, self.lanes)})"

    def store(self, array: str, index: Index, value: str) -> None:
        self.k.emit("", f"(v128.store {self.k.element(array, index, self.lanes)} {value})")

    def leaf(self, index: Index) -> str:
        k, roll = self.k, self.k.random.random()
        if roll < 0.15:
            return f"({self.shape}.splat {k.pick([k.x, some_constant(k, self.type)]).wat})"
        if roll < 0.2:
            return f"(v128.load{self.type.bits}_splat {k.element('c', k.pick([index, invariant_index(k)]))})"
        if roll < 0.24:
            return self.load("d", invariant_index(k))
        if roll < 0.3 and not self.type.is_float:
            name = k.pick(["8x8_s", "8x8_u", "16x4_s", "16x4_u", "32x2_s", "32x2_u", "64_zero"])
            return f"(v128.load{name} {k.element('b', index, self.lanes // 2)})"
        if roll < 0.34 and not self.type.is_float:
            return f"(v128.const i64x2 {k.random.getrandbits(64)} {k.random.getrandbits(64)})"
        return self.load(k.pick("bbbcca"), near(k, index))

    def shuffle(self, left: str, right: str) -> str:
        k, count, size = self.k, self.lanes, self.type.size
        start, half = k.random.randrange(count), k.pick([0, count // 2])
        patterns = [
            [half + nth // 2 + nth % 2 * count for nth in range(count)],
            [2 * nth + start % 2 for nth in range(count)],
            [start + nth for nth in range(count)],
            [nth ^ start for nth in range(count)],
            k.random.choices(range(2 * count), k=count),
        ]
        places = " ".join(str(lane * size + byte) for lane in k.pick(patterns) for byte in range(size))
        return f"(i8x16.shuffle {places} {left} {right})"

    def on_bits(self, left: str, index: Index) -> str:
        k = self.k
        if self.type.bits == 32 and k.chance(0.25):
            scaled = f"(f32x4.mul (f32x4.convert_i32x4_{k.pick('su')} {left}) (f32x4.splat {some_constant(k, F32).wat}))"
            return f"(i32x4.trunc_sat_f32x4_{k.pick('su')} {scaled})"
        if k.chance(0.5):
            count = k.m.wat if k.chance(0.3) else f"(i32.const {k.random.randrange(self.type.bits + 2)})"
            return f"({self.operator('shl shr_s shr_u')} {left} {count})"
        return f"(v128.{k.pick(['and', 'or', 'xor', 'andnot'])} {left} {self.leaf(index)})"

    def expression(self, index: Index, operations: int) -> str:
        if operations == 0:
            return self.leaf(index)
        left, roll = self.expression(index, operations - 1), self.k.random.random()
        if roll < 0.12:
            return f"({self.operator(UNARY[self.shape])} {left})"
        if roll < 0.22:
            test = f"({self.operator(TESTS.get(self.shape, INTEGER_TESTS))} {self.leaf(index)} {self.leaf(index)})"
            return f"(v128.bitselect {left} {self.leaf(index)} {test})"
        if roll < 0.32:
            return self.shuffle(left, self.leaf(index))
        if roll < 0.5 and not self.type.is_float:
            return self.on_bits(left, index)
        return f"({self.operator(BINARY[self.shape])} {left} {self.leaf(index)})"

    def body(self, base: Index, copies: int, totals: list[Variable]) -> None:
        k, loads_first, waiting = self.k, self.k.chance(0.5), []
        places = [base + nth * self.lanes for nth in range(copies)][:: k.pick([1, 1, 1, -1])]
        for nth in k.alike(copies):
            value = self.expression(places[nth], k.pick([0, 1, 1, 1, 2, 2, 3]))
            if totals:
                total = totals[nth % len(totals)]
                name = self.operator("add add add sub" if k.chance(0.7) else BINARY[self.shape])
                k.assign(total, vector(f"({name} {total.value.wat} {value})"))
            elif loads_first:
                waiting.append(k.let(vector(value)))
            else:
                self.store("a", places[nth], value)
        for place, held in zip(places, waiting):
            self.store("a", place, held.wat)


def with_vectors(k: Kernel) -> None:
    k.retype(k.types["a"])
    vectors, copies = Vectors(k), k.pick([1, 1, 2, 2, 2, 3, 4])
    totals = [k.variable(V128) for _ in range(k.pick([1, copies]) if k.chance(0.3) else 0)]
    if k.chance(0.15):
        vectors.body(fixed(0), copies, totals)
    else:
        with k.loop(copies * vectors.lanes, N * max(vectors.lanes // 4, 1)) as i:
            vectors.body(i, copies, totals)
            if k.chance(0.1):
                update(k, k.pick("ab"), i, 1)
    for nth, total in enumerate(totals):
        vectors.store("d", fixed(nth * vectors.lanes), total.value.wat)
