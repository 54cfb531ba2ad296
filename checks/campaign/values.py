"""Writes random expressions over a function's locals. Each has the same bits in every correct engine."""

import re
from random import Random

import nans
from wat import SCALARS, Module, result_type

LANE_BITS = {"i8x16": 8, "i16x8": 16, "i32x4": 32, "i64x2": 64}
FLOATS = ["0", "-0", "1", "-1", "0.5", "-1.5", "2.5", "2", "3", "0.1", "1e9", "0x1p-140"]
FLOATS += ["inf", "-inf", "nan", "-nan:0x123", "0x1p31", "-0x1p31", "0x1p32", "0x1p63"]
FLOAT_ARITHMETIC = ["add", "sub", "mul", "div", "min", "max"]
FLOAT_COMPARISONS = ["eq", "ne", "lt", "gt", "le", "ge"]
INTEGER_ARITHMETIC = ["add", "add", "sub", "mul", "and", "or", "xor", "shl", "shr_s", "shr_u", "rotl", "rotr"]
INTEGER_COMPARISONS = ["eq", "ne", "lt_s", "lt_u", "gt_s", "gt_u", "le_s", "le_u", "ge_s", "ge_u"]
SATURATING = "add_sat_s add_sat_u sub_sat_s sub_sat_u avgr_u"
EXTREMES = "min_s min_u max_s max_u"


def widening(source: str) -> str:
    return " ".join(f"extmul_{half}_{source}_{sign}" for half in ("low", "high") for sign in "su")


VECTOR_ARITHMETIC = [
    f"{shape}.{name}"
    for shape, names in {
        "v128": "and or xor andnot xor xor",
        "i8x16": f"add sub {SATURATING} {EXTREMES} swizzle narrow_i16x8_s narrow_i16x8_u",
        "i16x8": f"add sub mul {SATURATING} {EXTREMES} {widening('i8x16')} q15mulr_sat_s narrow_i32x4_u",
        "i32x4": f"add sub mul {EXTREMES} {widening('i16x8')} dot_i16x8_s",
        "i64x2": f"add sub mul {widening('i32x4')}",
        "f32x4": "add sub mul div min max pmin pmax",
        "f64x2": "add sub mul div min max pmin pmax",
    }.items()
    for name in names.split()
]
LOADS = {
    "i32": ["load", "load", "load8_s", "load8_u", "load16_s", "load16_u"],
    "i64": ["load", "load", "load8_s", "load16_u", "load32_s", "load32_u"],
    "f32": ["load"],
    "f64": ["load"],
    "v128": [
        "load",
        "load",
        "load8x8_s",
        "load16x4_u",
        "load32x2_s",
        "load8_splat",
        "load32_splat",
        "load64_zero",
    ],
}
# The operators whose NaNs may have any sign and payload.
MAKES_NAN = re.compile(
    r"f\w+\.(add|sub|mul|div|min|max|sqrt|ceil|floor|trunc|nearest|demote.*|promote.*|relaxed.*)$"
)


class Values:
    checks_nans = False

    def __init__(self, random: Random, module: Module, types: list[str], wildness: float) -> None:
        self.random = random
        self.module = module
        self.types = types
        # How often an operand is left free to trap.
        self.wildness = wildness
        self.locals_per_type = random.choice([1, 2, 3, 5, 9])
        # The named locals in use, with their types.
        self.locals: dict[str, str] = {}
        # The counters of the counted loops around what is being written.
        self.counters: list[str] = []

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def is_wild(self) -> bool:
        return self.chance(self.wildness)

    def named(self, stem: str, ty: str) -> str:
        name = f"${stem}_{ty}"
        self.locals[name] = ty
        return name

    def local(self, ty: str) -> str:
        return self.named(f"v{self.random.randrange(self.locals_per_type)}", ty)

    def integer(self, bits: int) -> int:
        random = self.random
        near_power = (1 << random.choice([bits - 1, bits // 2, random.randrange(bits)])) - random.randrange(2)
        value = random.choice(
            [random.randrange(4), random.randrange(70), near_power, random.getrandbits(bits)]
        )
        return (-value if self.chance(0.2) else value) % (1 << bits)

    def number(self, ty: str) -> str:
        if ty.startswith("i"):
            return str(self.integer(LANE_BITS.get(ty) or int(ty[1:])))
        return self.random.choice(FLOATS) if self.chance(0.6) else f"{self.random.uniform(-300, 300):.3f}"

    def constant(self, ty: str) -> str:
        if ty == "v128":
            shape = self.random.choice(list(SCALARS))
            lanes = [self.number(shape) for _ in range(int(shape.partition("x")[2]))]
            return f"v128.const {shape} {' '.join(lanes[:1] * len(lanes) if self.chance(0.5) else lanes)}"
        if ty == "funcref" and self.chance(0.7):
            return f"ref.func {self.random.randrange(len(self.module.functions))}"
        return f"ref.null {ty[:-3]}" if ty.endswith("ref") else f"{ty}.const {self.number(ty)}"

    def value(self, ty: str, depth: int = 1) -> str:
        if depth == 0 or ty.endswith("ref") or self.chance(0.3):
            return self.constant(ty) if self.chance(0.35) else f"local.get {self.local(ty)}"
        if self.chance(0.3):
            return self.access(f"{ty}.{self.random.choice(LOADS[ty])}")
        if ty == "v128" and self.chance(0.2):
            shape, scalar = self.random.choice(list(SCALARS.items()))
            return f"{self.value(scalar, depth - 1)} {shape}.splat"
        return f"{self.value(ty, depth - 1)} {self.combine(ty, depth - 1)}"

    def values(self, types: tuple[str, ...]) -> str:
        return " ".join(self.value(ty, 0) for ty in types)

    def combine(self, ty: str, depth: int) -> str:
        """Replaces the top of the stack with something made from it and from new values."""
        random, other = self.random, self.value(ty, depth)
        if self.chance(0.12):
            return f"{other} {self.condition(depth)} select"
        if ty == "v128":
            return self.combine_vectors(other, depth)
        if ty.startswith("f"):
            return f"{other} {self.settled(f'{ty}.{random.choice(FLOAT_ARITHMETIC)}')}"
        if self.chance(0.08):
            divisor = f"{ty}.const {self.integer(int(ty[1:])) or 7}"
            return f"{divisor} {ty}.{random.choice(['div', 'rem'])}_{random.choice('su')}"
        return f"{other} {ty}.{random.choice(INTEGER_ARITHMETIC)}"

    def combine_vectors(self, other: str, depth: int) -> str:
        random = self.random
        shape = random.choice(list(SCALARS))
        match random.randrange(10):
            case 0 | 1:
                return f"{other} {self.shuffle()}"
            case 2:
                return f"{other} {self.comparison(shape, 0)} v128.bitselect"
            case 3 if shape in LANE_BITS:
                return f"{self.value('i32', 0)} {shape}.{random.choice(['shl', 'shr_s', 'shr_u'])}"
            case 4:
                lane = random.randrange(int(shape.partition("x")[2]))
                return f"{self.value(SCALARS[shape], depth)} {shape}.replace_lane {lane}"
        return f"{other} {self.settled(random.choice(VECTOR_ARITHMETIC))}"

    def shuffle(self) -> str:
        """One of the patterns that machines have an instruction for, or nearly."""
        random = self.random
        width = random.choice([1, 2, 4, 8])
        count = 16 // width
        start, half, span = (
            random.randrange(2 * count),
            random.randrange(2),
            random.choice([count, 2 * count]),
        )
        flip = random.randrange(count)
        patterns = [
            [start] * count,
            [(start + nth) % span for nth in range(count)],
            [half * count // 2 + nth // 2 + nth % 2 * count for nth in range(count)],
            [(2 * nth + half) % span for nth in range(count)],
            [nth // 2 * 2 + half + nth % 2 * count for nth in range(count)],
            [nth + random.randrange(2) * count for nth in range(count)],
            [nth ^ flip for nth in range(count)],
            [random.randrange(span) for _ in range(count)],
        ]
        lanes = random.choice(patterns)
        if self.chance(0.15):
            lanes[flip] = start
        swap = random.choice([0, 0, count])
        picks = (str((lane ^ swap) * width + byte) for lane in lanes for byte in range(width))
        return f"i8x16.shuffle {' '.join(picks)}"

    def comparison(self, prefix: str, depth: int) -> str:
        name = self.random.choice(FLOAT_COMPARISONS if prefix.startswith("f") else INTEGER_COMPARISONS)
        if prefix == "i64x2":
            name = name.replace("_u", "_s")
        ty = "v128" if prefix in SCALARS else prefix
        return f"{self.value(ty, depth)} {self.value(ty, 0)} {prefix}.{name}"

    def condition(self, depth: int = 0) -> str:
        ty = self.random.choice(self.types)
        if ty != "v128":
            return self.comparison(ty, depth)
        tests = ["v128.any_true", f"{self.random.choice(list(LANE_BITS))}.all_true", "i8x16.bitmask"]
        return f"{self.comparison(self.random.choice(list(SCALARS)), depth)} {self.random.choice(tests)}"

    def rarely(self) -> str:
        """A condition that holds one time in sixteen."""
        return f"global.get $hash i64.const {15 << self.random.randrange(40)} i64.and i64.eqz"

    def settled(self, instruction: str) -> str:
        """The instruction, and then whatever replaces a NaN that it may make."""
        if not MAKES_NAN.match(instruction):
            return instruction
        prefix, ty = instruction.partition(".")[0], result_type(instruction) or ""
        result = self.named("result", ty)
        choose = "v128.bitselect" if ty == "v128" else "select"
        test = f"local.get {result} local.get {result} {prefix}.eq"
        index_type = self.module.memories[0].index_type
        check = nans.check(self.random, prefix, result, index_type) if self.checks_nans else ""
        return f"{instruction} local.tee {result} {check} {self.constant(ty)} {test} {choose}"

    def access(self, operator: str, stored: str = "") -> str:
        memory = self.random.randrange(len(self.module.memories))
        ty = self.module.memories[memory].index_type
        if self.counters and self.chance(0.7):
            widen = "i64.extend_i32_u" if ty == "i64" else ""
            address = f"local.get {self.counters[-1]} i32.const {self.random.randrange(5)} i32.shl {widen}"
            if self.is_wild():
                address += f" {self.near_end(memory)}"
        else:
            address = f"{self.value(ty, 0)} {self.confine(memory, 1)}"
        return f"{address} {stored} {operator} {memory} offset={self.random.choice([0, 0, 1, 4, 16, 130])}"

    def confine(self, memory: int, alignment: int) -> str:
        """Brings the address on the stack close to the others, unless it may trap."""
        ty = self.module.memories[memory].index_type
        if self.is_wild():
            return "" if self.chance(0.3) else f"{ty}.const 31 {ty}.and {self.near_end(memory)}"
        return f"{ty}.const {self.random.choice([15, 48, 255]) & -alignment} {ty}.and"

    def near_end(self, memory: int) -> str:
        ty = self.module.memories[memory].index_type
        size = f"memory.size {memory} {ty}.const 16 {ty}.shl" if self.chance(0.5) else f"{ty}.const 65536"
        return f"{size} {ty}.add {ty}.const 32 {ty}.sub"

    def bits(self, ty: str) -> str:
        """Turns the top of the stack into an i64."""
        if ty == "v128":
            vector = self.named("result", ty)
            low = f"local.tee {vector} i64x2.extract_lane 0 i64.const 3 i64.mul"
            return f"{low} local.get {vector} i64x2.extract_lane 1 i64.add"
        conversions = {"i32": "", "f32": "i32.reinterpret_f32"}
        if ty in conversions or ty.endswith("ref"):
            return f"{conversions.get(ty, 'ref.is_null')} i64.extend_i32_u"
        return "i64.reinterpret_f64" if ty == "f64" else ""

    def mix(self, ty: str) -> str:
        """Takes the top of the stack into the hash."""
        scramble = "i64.const 0x2545f4914f6cdd1d i64.mul i64.const 29 i64.rotl"
        return f"{self.bits(ty)} global.get $hash i64.add {scramble} global.set $hash"

    def sink(self, types: tuple[str, ...]) -> str:
        """Takes values off the stack to where they can be seen."""
        return " ".join(
            self.mix(ty) if self.chance(0.2) else f"local.set {self.local(ty)}" for ty in types[::-1]
        )
