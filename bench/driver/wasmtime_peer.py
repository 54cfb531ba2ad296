"""Compiles or runs a module with wasmtime on one thread, and reports the cost without Python's own.

wasmtime_peer.py cranelift|winch compile MODULE -o OUTPUT
wasmtime_peer.py cranelift|winch run COMPILED [ARG...]
"""

import json
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path

import wasmtime
from wasmtime import _ffi

WINCH_STRATEGY = 2


def peak_mib() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def report(work: Callable[[], object]) -> None:
    memory, cpu, wall = peak_mib(), time.process_time(), time.perf_counter()
    work()
    cost = {"cpu": time.process_time() - cpu, "wall": time.perf_counter() - wall}
    print(json.dumps(cost | {"peak_mib": max(peak_mib() - memory, 1.0)}), file=sys.stderr)


def compile_module(engine: wasmtime.Engine, source: str, output: str) -> None:
    modules: list[wasmtime.Module] = []
    report(lambda: modules.append(wasmtime.Module(engine, Path(source).read_bytes())))
    Path(output).write_bytes(modules[0].serialize())


def run_module(engine: wasmtime.Engine, arguments: list[str]) -> None:
    module = wasmtime.Module.deserialize_file(engine, arguments[0])
    wasi = wasmtime.WasiConfig()
    wasi.argv = arguments
    wasi.inherit_stdout()
    wasi.preopen_dir(".", "/")
    store = wasmtime.Store(engine)
    store.set_wasi(wasi)
    linker = wasmtime.Linker(engine)
    linker.define_wasi()

    def start() -> None:
        entry = linker.instantiate(store, module).exports(store)["_start"]
        assert isinstance(entry, wasmtime.Func)
        try:
            entry(store)
        except wasmtime.ExitTrap as stop:
            if stop.code != 0:
                raise

    report(start)


def main() -> None:
    strategy, action, *arguments = sys.argv[1:]
    config = wasmtime.Config()
    config.parallel_compilation = False
    if strategy == "winch":
        _ffi.wasmtime_config_strategy_set(config.ptr(), WINCH_STRATEGY)
    engine = wasmtime.Engine(config)
    if action == "compile":
        compile_module(engine, arguments[0], arguments[-1])
    else:
        run_module(engine, arguments)


if __name__ == "__main__":
    main()
