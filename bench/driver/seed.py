"""The tasks on bootlift.c, which is the whole toolchain as one file of C."""

from dataclasses import replace
from functools import cache

from contenders import BOOTLIFT, ROOT, command_task, compiler
from measure import Task, sha256_of_file

BOOTSTRAP = ROOT / "target/bootstrap"
MODULE, SOURCE = BOOTSTRAP / "bootlift.wasm", BOOTSTRAP / "bootlift.c"


@cache
def toolchain_through_llvm() -> Task:
    task = command_task("lift bootlift.wasm through LLVM", [BOOTLIFT, "--backend=llvm", str(MODULE)])
    return replace(task, cached_by=[MODULE])


@cache
def compile_seed(contender: str) -> Task:
    """Here `bootlift` is the toolchain that was built through LLVM, with its own back end."""
    command = [*compiler(contender), "-w", str(SOURCE), "-lm"]
    task = command_task(f"compile bootlift.c, {contender}", command)
    if contender.startswith("bootlift"):
        task.needs = toolchain_through_llvm()
        task.command[0] = str(task.needs.product)
    return replace(task, cached_by=[SOURCE]) if contender == "clang -O2" else task


@cache
def self_compile_from_seed(contender: str) -> Task:
    """The toolchain that the contender built must write stage1."""
    built = compile_seed(contender)
    command = [str(built.product), str(MODULE), "-o", "-"]
    title = f"compile bootlift.wasm, bootlift.c built by {contender}"
    return Task(title, command, built, sha256_of_file(BOOTSTRAP / "stage1"))
