"""wasm-smith's modules, against wasmtime."""

import os
import struct
import subprocess
from functools import cached_property, lru_cache
from pathlib import Path

import commands
import wasmtime
from cases import Cases, remembered
from liven import INDENT, liven
from settings import ROOT, Setting

# As in probe.c.
PROBES, FIRST_BYTES = 24, 512
HARNESS = ROOT / "checks" / "campaign" / "probe.c"
# wasmtime's name for each `enum bootlift_status`.
STATUSES = {
    "RETURNED": 0,
    "UNREACHABLE": 1,
    "MEMORY_OUT_OF_BOUNDS": 2,
    "TABLE_OUT_OF_BOUNDS": 3,
    "INDIRECT_CALL_TO_NULL": 4,
    "BAD_SIGNATURE": 5,
    "INTEGER_DIVISION_BY_ZERO": 6,
    "INTEGER_OVERFLOW": 7,
    "BAD_CONVERSION_TO_INTEGER": 8,
    "NULL_REFERENCE": 16,
    "HEAP_MISALIGNED": 17,
    "ATOMIC_WAIT_NON_SHARED_MEMORY": 18,
    "UNCAUGHT_EXCEPTION": 19,
}
NAMES = {status: name.lower().replace("_", " ") for name, status in STATUSES.items()}


@lru_cache(maxsize=1)
def binary(text: str) -> bytes:
    return bytes(wasmtime.wat2wasm(text))


def words(output: bytes) -> list[int]:
    return [word for (word,) in struct.iter_unpack("<Q", output)]


def status(error: wasmtime.Trap | wasmtime.WasmtimeError) -> int:
    if isinstance(error, wasmtime.Trap) and error.trap_code:
        return STATUSES[error.trap_code.name]
    if "thrown Wasm exception" in str(error):
        return STATUSES["UNCAUGHT_EXCEPTION"]
    raise error


class Modules(Cases):
    extension = "wat"
    removable = INDENT
    fillers: tuple[str, ...] = ("", f"{INDENT}br $out\n")

    def __init__(self) -> None:
        config = wasmtime.Config()
        config.wasm_exceptions = config.wasm_function_references = config.wasm_gc = True
        config.wasm_threads = config.shared_memory = config.wasm_relaxed_simd_deterministic = True
        config.parallel_compilation = config.native_unwind_info = False
        config.cranelift_opt_level = "none"
        self.engine = wasmtime.Engine(config)
        self.scripts: dict[str, commands.Script] = {}

    @cached_property
    def smith(self) -> subprocess.Popen[str]:
        pipe = subprocess.PIPE
        return subprocess.Popen([os.environ["SMITH"]], stdin=pipe, stdout=pipe, text=True)

    def generate(self, seed: int) -> str:
        assert self.smith.stdin and self.smith.stdout
        print(seed, file=self.smith.stdin, flush=True)
        lines = []
        while (line := self.smith.stdout.readline()) != ")\n":
            assert line, f"wasm-smith fails on seed {seed}"
            lines.append(line)
        return liven(lines, seed)

    def is_valid(self, text: str) -> bool:
        try:
            wasmtime.Module.validate(self.engine, binary(text))
        except wasmtime.WasmtimeError:
            return False
        return True

    def script(self, text: str) -> commands.Script:
        if text not in self.scripts:
            self.scripts = {text: commands.script_for(self.engine, binary(text), PROBES)}
        return self.scripts[text]

    def expect(self, text: str, setting: Setting) -> bytes:
        if setting.is_command:
            return commands.expected_ending(self.script(text)) if self.script(text).steps else b""
        try:
            return remembered(text, lambda: b"".join(struct.pack("<q", it) for it in self.ask_wasmtime(text)))
        except wasmtime.WasmtimeError as error:
            # wasmtime's own exception cannot be sent to the main process.
            raise RuntimeError(str(error)) from None

    def ask_wasmtime(self, text: str) -> list[int]:
        store, module = wasmtime.Store(self.engine), wasmtime.Module(self.engine, binary(text))
        try:
            exports = wasmtime.Instance(store, module, []).exports(store)
        except wasmtime.Trap as trap:
            return [status(trap)]
        probe, state = exports["probe"], exports["state"]
        assert isinstance(probe, wasmtime.Func) and isinstance(state, wasmtime.Func)
        answers = [0]
        for nth in range(PROBES):
            try:
                probe(store, nth)
                answers.append(0)
            except (wasmtime.Trap, wasmtime.WasmtimeError) as error:
                answers.append(status(error))
            answers.append(state(store, FIRST_BYTES))
        return [*answers, state(store, -1)]

    def execute(self, text: str, setting: Setting) -> bytes:
        if setting.is_command:
            return commands.ending(text, self.script(text), setting)
        Path("case.wasm").write_bytes(binary(text))
        return setting.execute(["case.wasm", setting.harness(HARNESS)])

    def describe(self, expected: bytes, actual: bytes) -> str:
        if expected in commands.ENDINGS:
            return f"the command ends with {actual!r}, not {expected!r}"
        pairs = enumerate(zip(words(expected), words(actual)))
        differences = [(nth, right, got) for nth, (right, got) in pairs if right != got]
        if not differences:
            return f"it writes {len(actual)} bytes for {len(expected)}"
        nth, right, got = differences[0]
        if nth > 2 * PROBES:
            return "the memories differ at the end"
        if nth > 0 and nth % 2 == 0:
            return f"the state differs after probe {nth // 2 - 1} ({NAMES[words(expected)[nth - 1]]})"
        step = f"probe {nth // 2}" if nth else "instantiation"
        return f"{step} gives '{NAMES.get(got, got)}' for '{NAMES[right]}'"

    def outcomes(self, expected: bytes) -> list[str]:
        if expected in commands.ENDINGS:
            return [commands.ENDINGS[expected]]
        return [NAMES[word] for word in words(expected)[1:-1:2]] or ["not instantiated"]
