"""Checks of the NaNs that arithmetic makes. Engines differ in their bits, but each must agree with itself."""

from random import Random

# Far from what other accesses use, and zero again after each check.
SCRATCH = 12288
LANES = {"f32x4": "i32x4", "f64x2": "i64x2"}


def scalar_tests(prefix: str, number: str, seen: str) -> list[str]:
    """Each leaves an i32, which is zero if all is well."""
    width = int(prefix[1:])
    ty, sign, quiet = f"i{width}", 1 << width - 1, 1 << (22 if width == 32 else 51)
    bits = f"{ty}.reinterpret_{prefix}"
    unsigned, top = f"{ty}.const {sign - 1} {ty}.and", f"{ty}.const {width - 1} {ty}.shr_u"
    return [
        f"{number} {bits} {seen} {ty}.ne",
        f"{number} {bits} {unsigned} {seen} {unsigned} {ty}.ne",
        f"{number} {bits} {top} {seen} {top} {ty}.ne",
        f"{number} {prefix}.abs {bits} {seen} {unsigned} {ty}.ne",
        f"{number} {prefix}.neg {bits} {seen} {ty}.const {sign} {ty}.xor {ty}.ne",
        f"{prefix}.const 1 {number} {prefix}.copysign {bits} {top} {seen} {top} {ty}.ne",
        f"{number} {number} {prefix}.ne {seen} {ty}.const {quiet} {ty}.and {ty}.eqz i32.and",
    ]


def vector_tests(prefix: str, number: str, seen: str) -> list[str]:
    shape, width = LANES[prefix], int(prefix[1:3])
    sign = f"i{width}.const {1 << width - 1} {shape}.splat"
    quiet = f"i{width}.const {1 << (22 if width == 32 else 51)} {shape}.splat"
    differences = [
        f"{number} {seen} v128.xor",
        f"{number} {sign} v128.andnot {seen} {sign} v128.andnot v128.xor",
        f"{number} {prefix}.abs {seen} {sign} v128.andnot v128.xor",
        f"{number} {prefix}.neg {seen} {sign} v128.xor v128.xor",
        f"{number} {number} {prefix}.ne {quiet} {seen} v128.andnot v128.and",
    ]
    masks = f"{number} {shape}.bitmask {seen} {shape}.bitmask i32.ne"
    return [masks, *(f"{difference} v128.any_true" for difference in differences)]


def check(random: Random, prefix: str, local: str, index_type: str) -> str:
    """Traps if what operators make of a result's bits differs from those that a store of it has written."""
    ty, raw = ("v128", "v128") if prefix in LANES else (prefix, f"i{prefix[1:]}")
    number, address = f"local.get {local}", f"{index_type}.const {SCRATCH}"
    # No compiler can tell that this global is zero, and so that the load reads what was stored.
    seen = f"global.get $zero {'i64.extend_i32_u' * (index_type == 'i64')} {raw}.load offset={SCRATCH}"
    tests = (vector_tests if prefix in LANES else scalar_tests)(prefix, number, seen)
    zero = "v128.const i64x2 0 0" if raw == "v128" else f"{raw}.const 0"
    store, clear = f"{address} {number} {ty}.store", f"{address} {zero} {raw}.store"
    return f"{store} {random.choice(tests)} {clear} if unreachable end"


def likely_nan(random: Random, prefix: str, integers: str) -> tuple[str, str]:
    """Operands of which a compiler knows much, and an operator that often makes a NaN of them."""
    scalar = prefix[:3]
    splat = f"{prefix}.splat" * (prefix in LANES)

    def operand() -> str:
        if random.random() < 0.5:
            return f"{scalar}.const {random.choice(['0', '-0', 'inf', '-inf', 'inf', '-1', 'nan:0x1'])} {splat}"
        small = f"{integers} i32.const {random.choice([3, 1 << 30 | 1])} i32.and {scalar}.convert_i32_{random.choice('su')} {splat}"
        return f"{small} {random.choice(['', '', f'{prefix}.neg', f'{prefix}.abs'])}"

    name = random.choice(["mul", "mul", "mul", "div", "add", "sub", "min", "max", "sqrt", "ceil", "nearest"])
    count = 1 if name in ("sqrt", "ceil", "nearest") else 2
    return " ".join(operand() for _ in range(count)), f"{prefix}.{name}"
