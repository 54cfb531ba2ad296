"""Rewrites wasm-smith's instructions so that they seldom trap or leave, and give the same bits everywhere."""

import re

from statements import Statements
from wat import SCALARS, Module, Signature

ACCESS = re.compile(r"\w+\.(load|store|atomic\.(?!fence))")
DIVISION = re.compile(r"i\d\d\.(div|rem)_")
TRUNCATION = re.compile(r"i\d\d\.trunc_f")
# Loops go on for this long after calls have stopped, so that a function still reaches its end.
LOOP_RESERVE = 150

# An operand's type, and what is done to it.
Operand = tuple[str, str]


def burn_fuel(least: int) -> str:
    """Each loop and function starts with this, so every call ends, on little stack."""
    step = "global.get $fuel i32.const 1 i32.sub global.set $fuel"
    return f"{step} global.get $fuel i32.const {least} i32.lt_s br_if $out"


class Instructions(Statements):
    # For each open block: the types that a branch to it takes, and whether it can be repeated from its end.
    frames: list[tuple[tuple[str, ...], bool]]

    def rewrite(self, line: str) -> str:
        operator, *words = line.split()
        if ACCESS.match(operator):
            return self.tame_access(operator, words)
        if operator.startswith(("memory.", "table.")):
            return self.tame_bulk(line, operator, [int(word) for word in words])
        if "." in operator:
            return self.tame_arithmetic(line, operator)
        return self.tame_control(line, operator, words)

    def adjust(self, *operands: Operand) -> str:
        """Changes the values at the top of the stack, which are listed from the deepest."""
        (_, first), *rest = operands
        held = [(self.named(f"held{nth}", ty), change) for nth, (ty, change) in enumerate(rest)]
        words = [f"local.set {name}" for name, _ in reversed(held)]
        return " ".join([*words, first, *(f"local.get {name} {change}" for name, change in held)])

    def small(self, ty: str, mask: int) -> Operand:
        if self.is_wild():
            return ty, ""
        if self.chance(0.4):
            return ty, f"drop {ty}.const {self.random.randint(0, mask)}"
        return ty, f"{ty}.const {mask} {ty}.and"

    def address(self, memory: int, alignment: int = 1) -> Operand:
        return self.module.memories[memory].index_type, self.confine(memory, alignment)

    def tame_access(self, operator: str, words: list[str]) -> str:
        prefix, _, name = operator.partition(".")
        lane = words.pop() if name.endswith("_lane") else ""
        memory = int(words[0]) if words and words[0].isdigit() else 0
        alignment = 8 if name.startswith("atomic") else 1
        operands: list[Operand] = []
        if "wait" in name:
            operands = [(f"i{name[-2:]}", ""), ("i64", "drop i64.const 0")]
            if not self.module.memories[memory].kind and not self.is_wild():
                return "drop drop drop i32.const 1"
        elif "notify" in name:
            operands = [("i32", "")]
        elif lane or "load" not in name:
            operands = [(prefix, "")] * (2 if "cmpxchg" in name else 1)
        offset = f"offset={self.random.choice([0, 0, 0, 1, 4, 8, 17, 130, 4096]) & -alignment}"
        if self.is_wild():
            offset = " ".join(word for word in words if "=" in word)
        return (
            f"{self.adjust(self.address(memory, alignment), *operands)} {operator} {memory} {offset} {lane}"
        )

    def tame_bulk(self, line: str, operator: str, indices: list[int]) -> str:
        storages = self.module.memories if operator.startswith("memory") else self.module.tables
        first, second = (
            ([0, 0] + indices)[-2:] if operator.endswith(("copy", "init")) else (indices or [0]) * 2
        )
        ty, half = storages[first].index_type, Module.TABLE_SIZE // 2 - 1
        shorter = min(ty, storages[second].index_type) if operator.endswith("copy") else ty
        element = (storages[first].kind, "")
        match operator:
            case "memory.grow":
                operands = [self.small(ty, 1)]
            case "memory.fill":
                operands = [self.address(first), ("i32", ""), self.small(ty, self.random.choice([15, 255]))]
            case "memory.copy":
                length = self.small(shorter, self.random.choice([15, 255]))
                operands = [self.address(first), self.address(second), length]
            case "memory.init":
                operands = [self.address(first), self.small("i32", 15), self.small("i32", 15)]
                line = line if self.is_wild() else f"{operator} {first} $bytes"
            case "table.get" | "table.grow":
                operands = [self.small(ty, half)]
            case "table.set":
                operands = [self.small(ty, half), element]
            case "table.fill":
                operands = [self.small(ty, half), element, self.small(ty, half)]
            case "table.copy":
                types = [ty, storages[second].index_type, shorter]
                operands = [self.small(each, half) for each in types]
            case "table.init":
                operands = [self.small(each, half) for each in (ty, "i32", "i32")]
                line = line if self.is_wild() else f"{operator} {first} ${storages[first].kind}s"
            case _:
                return line
        return f"{self.adjust(*operands)} {line}"

    def tame_arithmetic(self, line: str, operator: str) -> str:
        prefix, _, name = operator.partition(".")
        if name == "const":
            return self.value(prefix, 1) if self.chance(0.8) else line
        if name == "shuffle" and self.chance(0.7):
            return self.shuffle()
        if DIVISION.match(operator) and not self.is_wild():
            return f"{prefix}.const 1 {prefix}.or {line}"
        if TRUNCATION.match(operator) and not self.is_wild():
            return line.replace("trunc", "trunc_sat")
        if name.endswith("madd"):
            # A product of small integers is exact, so it does not matter how often the result is rounded.
            convert = "f32x4.convert_i32x4_s" if SCALARS[prefix] == "f32" else "f64x2.convert_low_i32x4_s"
            factor = ("v128", f"i32.const 21 i32x4.shr_s {convert}")
            return f"{self.adjust(factor, factor, ('v128', ''))} {self.settled(line)}"
        if name.startswith("relaxed_dot"):
            seven_bits = ("v128", "i32.const 1 i8x16.shr_u")
            return f"{self.adjust(seven_bits, *[('v128', '')] * name.endswith('add_s'))} {line}"
        return self.settled(line)

    def tame_control(self, line: str, operator: str, words: list[str]) -> str:
        match operator:
            case "block" | "try_table" | "if" | "loop":
                return self.open(line, operator)
            case "end":
                repeats = self.frames.pop()[1] and self.chance(0.7)
                return "global.get $fuel i32.const 3 i32.and br_if 0 end" if repeats else line
            case "br_if":
                return f"{self.fair()} {line}" if self.chance(0.2) else f"{self.rarely()} i32.and {line}"
            case "unreachable":
                return f"{self.rarely()} if {line} end" if self.is_wild() else "nop"
            case "br":
                return self.seldom(f"br {int(words[0]) + 1}", self.label(words[0]))
            case "br_table":
                labels = " ".join(str(int(word) + 1) for word in words)
                return self.seldom(f"i32.const 3 i32.and br_table {labels}", (*self.label(words[-1]), "i32"))
            case "return":
                return self.seldom(line, self.results)
            case "throw":
                return self.seldom(line, self.module.tags[int(words[0])])
            case "return_call":
                return self.seldom_tail(line, self.module.functions[int(words[0])].signature)
            case "call_indirect" | "return_call_indirect":
                return self.tame_indirect(line, words)
        return line

    def open(self, line: str, operator: str) -> str:
        signature = Signature.parse(line)
        if operator == "loop":
            self.frames.append((signature.params, not signature.params))
            return f"{line} {burn_fuel(-LOOP_RESERVE)}"
        self.frames.append((signature.results, False))
        return f"{self.fair()} {line}" if operator == "if" else line

    def label(self, depth: str) -> tuple[str, ...]:
        return self.frames[-1 - int(depth)][0]

    def fair(self) -> str:
        """A random number is nearly always true."""
        return self.random.choice(["i32.eqz", "i32.const 1 i32.and", f"{self.value('i32', 0)} i32.lt_s"])

    def seldom(self, leave: str, operands: tuple[str, ...]) -> str:
        """wasm-smith goes on after a jump as though that had only taken its operands, so it can be optional."""
        return f"{self.rarely()} if (param {' '.join(operands)}) {leave} else {self.sink(operands)} end"

    def seldom_tail(self, call: str, signature: Signature) -> str:
        return f"{self.rarely()} if {signature} {call} else {self.call(signature)} end"

    def tame_indirect(self, line: str, words: list[str]) -> str:
        table = int(words[0]) if words[0].isdigit() else 0
        ty = self.module.tables[table].index_type
        signature = self.module.types[int(words[words.index("(type") + 1].rstrip(")"))]
        if not self.is_wild():
            callee = [function.signature for function in self.module.functions].index(signature)
            index = self.named("index", ty)
            fill = f"local.tee {index} ref.func {callee} table.set {table} local.get {index}"
            line = f"{ty}.const {Module.TABLE_SIZE - 1} {ty}.and {fill} {line}"
        elif self.chance(0.8):
            line = f"{ty}.const {Module.TABLE_SIZE * 2 - 1} {ty}.and {line}"
        if "return_call" not in line:
            return line
        with_index = Signature((*signature.params, ty), signature.results)
        return f"{self.rarely()} if {with_index} {line} else drop {self.call(signature)} end"
