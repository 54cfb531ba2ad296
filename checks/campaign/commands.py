"""A module's probes as a WASI command. A trap ends a command, so LLVM may do more to its accesses to memory.

The command has no imports, since those would renumber the functions. It checks its state against wasmtime's by itself.
"""

import subprocess
import zlib
from dataclasses import dataclass
from pathlib import Path

import wasmtime
from settings import LAUNCHERS, RUN_SECONDS, Setting

FIRST_BYTES = 4096
ENDED = b"0"
OUT_OF_BOUNDS = b"134 wasm trap: out of bounds memory access"
ENDINGS = {ENDED: "commands that end", OUT_OF_BOUNDS: "commands that trap"}


@dataclass
class Script:
    """The probes that return, each with the state after it, and one that then reaches out of bounds, if any."""

    steps: list[tuple[int, int]]
    last: int | None = None


def replay(engine: wasmtime.Engine, module: wasmtime.Module, probes: list[int]) -> int:
    """Gives the state after the probes, in a new instance."""
    store = wasmtime.Store(engine)
    exports = wasmtime.Instance(store, module, []).exports(store)
    probe, state = exports["probe"], exports["state"]
    assert isinstance(probe, wasmtime.Func) and isinstance(state, wasmtime.Func)
    for nth in probes:
        probe(store, nth)
        hashed = state(store, FIRST_BYTES)
    return int(hashed)


def script_for(engine: wasmtime.Engine, binary: bytes, probes: int) -> Script:
    module, script, trapping = wasmtime.Module(engine, binary), Script([]), []

    def attempt(nth: int) -> int | wasmtime.TrapCode | None:
        try:
            return replay(engine, module, [*(step for step, _ in script.steps), nth])
        except wasmtime.Trap as trap:
            return trap.trap_code
        except wasmtime.WasmtimeError:
            return None

    for nth in range(probes):
        outcome = attempt(nth)
        if isinstance(outcome, int):
            script.steps.append((nth, outcome))
        else:
            trapping.append(nth)
    # A trap that came too early would pass for the last, so half of the commands have none.
    if zlib.crc32(binary) % 2:
        script.last = next(
            (it for it in trapping if attempt(it) == wasmtime.TrapCode.MEMORY_OUT_OF_BOUNDS), None
        )
    return script


def as_command(text: str, script: Script) -> str:
    for name in ["probe", "state"]:
        text = text.replace(f'(func (export "{name}")', f'(func $the_{name} (export "{name}")')
    steps = [
        f"(call $the_probe (i32.const {nth}))"
        f"(if (i64.ne (call $the_state (i32.const {FIRST_BYTES})) (i64.const {state})) (then unreachable))"
        for nth, state in script.steps
    ]
    steps += [] if script.last is None else [f"(call $the_probe (i32.const {script.last}))"]
    return text.rstrip().removesuffix(")") + '(func (export "_start")\n' + "\n".join(steps) + "))\n"


def expected_ending(script: Script) -> bytes:
    return ENDED if script.last is None else OUT_OF_BOUNDS


def ending(text: str, script: Script, setting: Setting) -> bytes:
    Path("case.wasm").write_bytes(wasmtime.wat2wasm(as_command(text, script)))
    setting.build(["case.wasm"])
    command = [*LAUNCHERS[setting.target], "./program"]
    ran = subprocess.run(["prlimit", f"--cpu={RUN_SECONDS}", *command], capture_output=True, check=False)
    return b" ".join([str(ran.returncode).encode(), *ran.stderr.splitlines()[:1]])
