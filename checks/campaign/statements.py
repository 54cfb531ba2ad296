"""Writes random statements, which leave the stack as it was.

They are what wasm-smith makes seldom or never: calls, counted loops, handlers, `exnref`s and typed references.
"""

import nans
from values import Values
from wat import Signature

STORES = {"i32": ["store", "store8", "store16"], "i64": ["store", "store8", "store32"]}


class Statements(Values):
    # Of the function that is being written.
    results: tuple[str, ...] = ()
    has_tail_calls = False

    def statement(self, depth: int = 2) -> str:
        ty = self.random.choice(self.types)
        if self.checks_nans and self.chance(0.25):
            prefix = self.random.choice(["f32", "f64", *nans.LANES])
            operands, operator = nans.likely_nan(self.random, prefix, self.value("i32"))
            return f"{operands} {self.settled(operator)} drop"
        match self.random.randrange(16 if depth else 11):
            case 0 | 1:
                return self.access(f"{ty}.{self.random.choice(STORES.get(ty, ['store']))}", self.value(ty))
            case 2 | 3:
                return f"{self.condition()} if {self.call_any()} end"
            case 4 if self.has_tail_calls:
                return self.tail_call()
            case 5 if self.module.tags:
                return self.throw()
            case 6 if self.chance(0.3):
                return self.grow()
            case 7 if self.wildness:
                return self.risky(ty, depth)
            case 11 | 12:
                return self.counted_loop(depth - 1)
            case 13:
                return f"{self.condition(1)} if {self.statements(depth - 1)} else {self.statement(0)} end"
            case 14 | 15 if self.module.tags:
                return self.guarded(f"{self.statement(0)} {self.call_any()} {self.statements(depth - 1)}")
        return f"{self.value(ty, 3)} {self.sink((ty,))}"

    def statements(self, depth: int) -> str:
        return " ".join(self.statement(depth) for _ in range(self.random.randint(1, 3)))

    def risky(self, ty: str, depth: int) -> str:
        """Often traps, in the middle of a loop or for a value that nothing needs, but is seldom run."""
        wildness, self.wildness = self.wildness, 0.4
        body = self.counted_loop(0) if depth and self.chance(0.5) else f"{self.value(ty, 3)} drop"
        self.wildness = wildness
        return f"{self.rarely()} if {body} {self.statement(0)} end"

    def counted_loop(self, depth: int) -> str:
        counter = self.named(f"counter{len(self.counters)}", "i32")
        bound = f"i32.const {self.random.randint(1, 9)}"
        if self.chance(0.5):
            bound = f"local.get {self.local('i32')} i32.const 7 i32.and"
        self.counters.append(counter)
        body = self.statements(depth)
        self.counters.pop()
        step = f"local.get {counter} i32.const 1 i32.add local.tee {counter}"
        test = self.random.choice(["lt_u", "lt_s", "le_u"])
        return f"i32.const 0 local.set {counter} loop {body} {step} {bound} i32.{test} br_if 0 end"

    def grow(self) -> str:
        memory = self.random.randrange(len(self.module.memories))
        ty = self.module.memories[memory].index_type
        return f"{self.rarely()} if {ty}.const 1 memory.grow {memory} {self.mix(ty)} end"

    def call(self, signature: Signature, prefix: str = "") -> str:
        """Calls some function of this type, whose arguments are on the stack. `prefix` may be "return_"."""
        functions, ty = self.module.functions, self.module.types.index(signature)
        callees = [index for index, function in enumerate(functions) if function.signature == signature]
        first, second = self.random.choices(callees, k=2)
        match self.random.randrange(4):
            case 0:
                index = f"i32.const {first} i32.const {second} {self.condition()} select"
                return f"{index} {prefix}call_indirect $all (type {ty})"
            case 1:
                other = f"ref.null {ty}" if self.is_wild() else f"ref.func {second}"
                chosen = f"ref.func {first} {other} {self.condition()} select (result (ref null {ty}))"
                check = self.random.choice(["", "ref.as_non_null", "br_on_null $out"])
                return f"{chosen} {check} {prefix}call_ref {ty}"
        return f"{prefix}call {first}"

    def call_any(self) -> str:
        signature = self.random.choice(self.module.functions).signature
        return f"{self.values(signature.params)} {self.call(signature)} {self.sink(signature.results)}"

    def tail_call(self) -> str:
        fitting = [signature for signature in self.module.types if signature.results == self.results]
        signature = self.random.choice(fitting)
        return f"{self.rarely()} if {self.values(signature.params)} {self.call(signature, 'return_')} end"

    def throw(self) -> str:
        if self.chance(0.3):
            kept = self.random.choice(["global.get $exception", f"local.get {self.named('kept', 'exnref')}"])
            return f"block {self.rarely()} i32.eqz br_if 0 {kept} br_on_null 0 throw_ref end"
        tag = self.random.randrange(len(self.module.tags))
        return f"{self.rarely()} if {self.values(self.module.tags[tag])} throw {tag} end"

    def guarded(self, body: str) -> str:
        tag = self.random.randrange(len(self.module.tags))
        clause, types = self.random.choice([("catch_all{}", ()), (f"catch{{}} {tag}", self.module.tags[tag])])
        handler = f"{self.sink(types)} {self.statement(0)}"
        if keeps := self.chance(0.5):
            keep = self.random.choice(["global.set $exception", f"local.set {self.named('kept', 'exnref')}"])
            types, handler = (*types, "exnref"), f"{keep} {handler}"
        attempt = f"try_table ({clause.format('_ref' if keeps else '')} 0) {body} end"
        return f"block block (result {' '.join(types)}) {attempt} br 1 end {handler} end"
