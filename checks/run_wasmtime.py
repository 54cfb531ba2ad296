"""Runs a WASI command under wasmtime, with the working folder as its root: run_wasmtime.py MODULE [ARG...]

The environment is passed on, but for PWD, which names a folder that the module cannot see.
"""

import os
import sys

import wasmtime

# What wasmtime's own command line exits with.
TRAP_STATUS = 134


def run(arguments: list[str]) -> int:
    config = wasmtime.Config()
    config.wasm_exceptions = True
    config.parallel_compilation = False
    engine = wasmtime.Engine(config)
    wasi = wasmtime.WasiConfig()
    wasi.argv = arguments
    wasi.env = [(name, value) for name, value in os.environ.items() if name != "PWD"]
    wasi.inherit_stdin()
    wasi.inherit_stdout()
    wasi.inherit_stderr()
    wasi.preopen_dir(".", "/")
    store = wasmtime.Store(engine)
    store.set_wasi(wasi)
    linker = wasmtime.Linker(engine)
    linker.define_wasi()
    entry = linker.instantiate(store, wasmtime.Module.from_file(engine, arguments[0])).exports(store)["_start"]
    assert isinstance(entry, wasmtime.Func)
    try:
        entry(store)
    except wasmtime.ExitTrap as stop:
        return int(stop.code)
    except wasmtime.Trap as trap:
        print(trap, file=sys.stderr)
        return TRAP_STATUS
    return 0


if __name__ == "__main__":
    sys.exit(run(sys.argv[1:]))
