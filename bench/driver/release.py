"""The rows on builds through LLVM: how fast their code is, and how long they take."""

import shlex
from dataclasses import replace
from functools import cache

from contenders import (
    BOOTLIFT,
    HERE,
    build_task,
    compile_module,
    compile_whole,
    compiler,
    from_conda,
    run_task,
    run_wasm,
    run_whole,
    run_with_profile,
)
from corpus import EXACT, LIBRARIES, source
from measure import ROOT, WORK, Task
from row import Row, versus
from seed import MODULE, toolchain_through_llvm, toolchain_with_profile

MACHINE = "-march=x86-64-v3"
LLVM, OWN = "bootlift -O2 --backend=llvm", f"bootlift -O2 {MACHINE}"
LLVM_V3 = f"{OWN} --backend=llvm"
WABT = ROOT / "target/bench/wabt"
# The function that a rebuild finds changed, as its definition starts.
CHANGED = {"lua": "void luaH_resize (", "sqlite": "SQLITE_PRIVATE int sqlite3BtreeInsert("}


@cache
def run_translated(name: str) -> Task:
    module, folder = compile_module(name, "wasm"), WORK / name / "wasm2c"
    words = [str(WABT / "bin/wasm2c"), str(module.product), "-n", "m", "-o", "m.c"]
    needs = [module, *from_conda(WABT, "wabt=1.0.40")]
    # The tool may not be there until those have run.
    translated = Task(f"translate {name}", ["env", *words], needs, product=folder, fills_folder=True)
    host, runtime = HERE / "wasm2c_host.c", WABT / "share/wabt/wasm2c"
    command = [*compiler(f"clang -O2 {MACHINE}"), "-w", EXACT, f"-I{WABT / 'include'}", f"-I{folder}", "-lm"]
    command += map(str, [folder / "m.c", host, runtime / "wasm-rt-impl.c", runtime / "wasm-rt-mem-impl.c"])
    return run_task(name, "wasm2c", build_task(name, "by wasm2c", command, [host], translated))


def with_and_without_profile(name: str) -> tuple[Task, Task]:
    if name != MODULE.name:
        return run_with_profile(LLVM, name), run_whole(LLVM, name)

    def lifting(what: str, built: Task) -> Task:
        return build_task(name, f"lifted {what}", [str(built.product), str(MODULE)], [MODULE], built)

    return lifting("with a profile", toolchain_with_profile()), lifting("without", toolchain_through_llvm())


@cache
def first_build(threads: str, name: str) -> Task:
    if name != MODULE.name:
        return compile_whole(f"{LLVM} {threads}", name)
    return build_task(
        name, f"through LLVM {threads}", [*compiler(f"{LLVM} {threads}"), str(MODULE)], [MODULE]
    )


def rebuild(name: str) -> Task:
    """Each run starts from the cache that one first build has filled."""
    original = next(path for path in source(name).files if CHANGED[name] in path.read_text(errors="replace"))
    text, changed = original.read_text(), WORK / name / f"changed-{original.name}"
    body = text.index("{", text.rindex(CHANGED[name])) + 1
    changed.parent.mkdir(parents=True, exist_ok=True)
    changed.write_text(f"{text[:body]} volatile int changed = 1; {text[body:]}")
    command = [str(BOOTLIFT), "-j1", *LLVM.split()[1:], *source(name).arguments(), "-lm"]
    filled, used = WORK / name / "filled-cache", WORK / name / "used-cache"
    filling = Task(f"fill {name}'s cache", [*command, "-o", "/dev/null"], product=filled, fills_folder=True)
    filling.environment = {"BOOTLIFT_CACHE": str(filled)}
    again = shlex.join(str(changed) if word == str(original) else word for word in command)
    script = f'cp -r {shlex.quote(str(filled))} "$BOOTLIFT_CACHE" && exec {again} "$@"'
    task = build_task(name, "again", ["sh", "-c", script, "sh"], [BOOTLIFT], filling)
    return replace(task, environment={"BOOTLIFT_CACHE": str(used)}, starts_without=used)


def release_rows() -> list[Row]:
    def against_wasm2c(name: str) -> tuple[Task, Task]:
        return run_wasm(LLVM_V3, name), run_translated(name)

    def rebuilding(name: str) -> tuple[Task, Task]:
        return rebuild(name), first_build("-j1", name)

    lifted, c = f"Libraries as wasm, {MACHINE}", versus(run_whole, LLVM, "clang -O2 -flto -fuse-ld=lld")
    own, threads = versus(run_wasm, LLVM_V3, OWN), versus(first_build, "-j2", "-j1")
    trained, large = ["lua", "sqlite", MODULE.name], ["sqlite", MODULE.name]
    return [
        Row("llvm-wasm2c", lifted, "wasm2c, clang -O2", against_wasm2c, LIBRARIES, 0.9),
        Row("llvm-own", lifted, "our own back end", own, LIBRARIES, 1, 1.1),
        Row("llvm-c", "Libraries as C", "clang -O2 -flto", c, LIBRARIES, 1),
        Row("llvm-profile", "With a profile", "without", with_and_without_profile, trained, 0.9),
        Row("llvm-threads", "A build at -j2: wall time", "-j1", threads, large, 0.6, 0.6, "wall"),
        Row(
            "llvm-rebuild", "A rebuild, one function changed", "the first", rebuilding, [*CHANGED], 0.25, 0.25
        ),
    ]
