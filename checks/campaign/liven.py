"""Turns a module from wasm-smith into one that runs most of its code, ends, and shows what it did.

Left alone, such a module traps or leaves within a few instructions, and computes mostly with zeros. The result
exports `probe(i32)`, which calls a function, and `state(i32) -> i64`, a hash of all results so far, the globals,
the tables, and so many bytes of each memory.

Each indented line of the result keeps the rules by itself, so a module without some of them does too, if it is valid.
"""

import re
from random import Random

from instructions import Instructions, burn_fuel
from wat import Function, Module, Signature, result_type

FUEL = 30
INITIAL_BYTES = 300
LONG_SIGNATURES = 2
INDENT = "    "
DATA_OFFSET = re.compile(r'(?<=\.const )-?\d+(?=\) ")')


class Writer(Instructions):
    def function(self, index: int, function: Function) -> list[str]:
        self.locals, self.results = {}, function.signature.results
        self.frames = [(self.results, False)]
        body = self.body(function.body) if function.body else [self.statement() for _ in range(3)]
        kept = [self.named(f"out{nth}", ty) for nth, ty in enumerate(self.results)]
        variables = [(name, ty) for name, ty in self.locals.items() if name.startswith("$v")]
        params = list(enumerate(function.signature.params))
        start = [f"{self.initial(ty)} local.set {name}" for name, ty in variables]
        start += [f"local.get {nth} {self.sink((ty,))}" for nth, ty in params]
        numbered = [(str(nth), ty) for nth, ty in enumerate([*function.signature.params, *function.locals])]
        end = [f"local.get {name} {self.mix(ty)}" for name, ty in variables + numbered if self.chance(0.6)]
        if not function.body:
            body.append(self.values(self.results))
        # This block takes the place of the function's own label.
        catches = self.module.tags and self.chance(0.3)
        block = f"(result {' '.join(self.results)})"
        block = f"try_table {block} (catch_all $out)" if catches else f"block {block}"
        ty = self.module.types.index(function.signature)
        return [
            f"(func (;{index};) (type {ty}) {function.signature} (local {' '.join(function.locals)})",
            f"{self.declarations()} block $out {burn_fuel(0)} {block}",
            *(INDENT + line for line in start + body),
            f"end {' '.join(f'local.set {name}' for name in reversed(kept))} end",
            *(INDENT + line for line in end),
            f"{' '.join(f'local.get {name}' for name in kept)})",
        ]

    def declarations(self) -> str:
        return " ".join(f"(local {name} {ty})" for name, ty in self.locals.items())

    def initial(self, ty: str) -> str:
        if ty.endswith("ref") or self.chance(0.3):
            return self.constant(ty)
        return f"{self.module.memories[0].index_type}.const {self.random.randrange(256)} {ty}.load"

    def body(self, lines: list[str]) -> list[str]:
        statements, changes = self.random.choice([0, 0.03, 0.1]), self.random.choice([0.05, 0.2, 0.4])
        body = []
        for line, following in zip(lines, [*lines[1:], "end"]):
            # This one may stand for a block's results.
            must_leave = line == "unreachable" and following in ("end", "else")
            body.append("br $out" if must_leave else self.rewrite(line))
            ty = result_type(line.partition(" ")[0])
            if ty and self.chance(changes):
                body.append(self.combine(ty, 1))
            if ty and self.chance(0.15):
                local = self.local(ty)
                body.append(f"local.tee {local}" + f" local.get {local} {self.mix(ty)}" * self.chance(0.5))
            if self.chance(statements):
                body.append(self.statement())
        return body

    def probe(self) -> list[str]:
        """Arguments are constants, or come from memory, which earlier probes change."""
        self.locals, calls, count = {}, [], len(self.module.functions)
        for index, function in enumerate(self.module.functions):
            arguments = " ".join(self.initial(ty) for ty in function.signature.params)
            results = " ".join(self.mix(ty) for ty in reversed(function.signature.results))
            is_chosen = f"local.get 0 i32.const {count} i32.rem_u i32.const {index} i32.eq"
            calls.append(f"{INDENT}{is_chosen} if {arguments} call {index} {results} end")
        header = f'(func (export "probe") (param i32) {self.declarations()} i32.const {FUEL} global.set $fuel'
        return [header, *calls, ")"]

    def state(self) -> list[str]:
        self.locals = {}
        lines = [f"global.get {index} {self.mix(ty)}" for index, ty in enumerate(self.module.globals)]
        for index, memory in enumerate(self.module.memories):
            size = f"memory.size {index} {self.bits(memory.index_type)} i64.const 16 i64.shl"
            length = f"{size} {size} local.get 0 i64.extend_i32_u local.tee $at i64.lt_u"
            lines.append(f"{size} {self.mix('i64')} {length} if (param i64) local.set $at else drop end")
            lines[-1] += " " + self.mix_down(memory.index_type, 8, f"i64.load {index}", "i64")
        for index, table in enumerate(self.module.tables):
            size = f"table.size {index} {self.bits(table.index_type)} local.set $at"
            lines.append(f"{size} {self.mix_down(table.index_type, 1, f'table.get {index}', table.kind)}")
        header = f'(func (export "state") (param i32) (result i64) (local $at i64) {self.declarations()}'
        return [header, *(INDENT + line for line in lines), "global.get $hash)"]

    def mix_down(self, index_type: str, step: int, read: str, ty: str) -> str:
        """Mixes all that lies below `$at`."""
        index = f"local.get $at i64.const {step} i64.sub local.tee $at" + " i32.wrap_i64" * (
            index_type == "i32"
        )
        return f"loop {index} {read} {self.mix(ty)} local.get $at i64.const 0 i64.ne br_if 0 end"

    def fields(self) -> list[str]:
        module = self.module
        everything = " ".join(str(index) for index in range(len(module.functions)))
        lines = [f"(type (func {signature}))" for signature in module.types]
        lines += [f"(memory {memory})" for memory in module.memories]
        lines += [f"(table {table})" for table in module.tables]
        lines += [DATA_OFFSET.sub(self.data_offset, field) for field in module.fields]
        lines.append("(global $fuel (mut i32) i32.const 0) (global $hash (mut i64) i64.const 1)")
        if self.checks_nans:
            lines.append('(global $zero (export "zero") (mut i32) i32.const 0)')
        if module.tags:
            lines.append("(global $exception (mut exnref) ref.null exn)")
        for ty in dict.fromkeys(["funcref", "externref", *(table.kind for table in module.tables)]):
            lines.append(f"(elem ${ty}s {ty} {' '.join(f'({self.constant(ty)})' for _ in range(8))})")
        lines += [f"(table $all funcref (elem {everything}))", f"(data $bytes {self.string(32)})"]
        for index, memory in enumerate(module.memories):
            lines.append(
                f"(data (memory {index}) ({memory.index_type}.const 0) {self.string(INITIAL_BYTES)})"
            )
        return lines

    def data_offset(self, offset: re.Match[str]) -> str:
        return offset[0] if self.chance(0.1) else str(int(offset[0]) % 1024)

    def string(self, length: int) -> str:
        return '"\\' + self.random.randbytes(length).hex("\\") + '"'


def add_functions(random: Random, module: Module, types: list[str]) -> None:
    """Adds signatures that overflow the registers, and gives each type a function."""
    for _ in range(LONG_SIGNATURES):
        params = random.choices(random.sample(types, 2), k=random.randrange(22))
        results = random.choice(module.functions).signature.results
        if random.random() < 0.3:
            results = tuple(random.choices(types, k=random.randrange(12)))
        module.types.append(Signature(tuple(params), results))
    for signature in module.types:
        if all(function.signature != signature for function in module.functions):
            module.functions.append(Function(signature))


def liven(lines: list[str], seed: int) -> str:
    random, module, text = Random(seed), Module(lines), "".join(lines)
    types = ["i32", "i64"] + ["f32", "f64"] * ("f32" in text) + ["v128", "v128"] * ("v128" in text)
    add_functions(random, module, types)
    writer = Writer(random, module, types, wildness=random.choice([0, 0.001, 0.005, 0.03]))
    writer.has_tail_calls = random.random() < 0.5
    writer.checks_nans = seed % 3 == 1
    parts = writer.fields()
    for index, function in enumerate(module.functions):
        parts += writer.function(index, function)
    return "\n".join(["(module", *parts, *writer.probe(), *writer.state(), ")\n"])
