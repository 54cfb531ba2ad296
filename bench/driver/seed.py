"""The tasks on what the bootstrap leaves: bootlift.c, the whole toolchain as one file of C, and stage1."""

from dataclasses import replace
from functools import cache

from contenders import build_task, compiler
from corpus import FETCHED
from measure import ROOT, WORK, Task, sha256_of_file

BOOTSTRAP = ROOT / "target/bootstrap"
MODULE, SOURCE, STAGE1 = BOOTSTRAP / "bootlift.wasm", BOOTSTRAP / "bootlift.c", BOOTSTRAP / "stage1"


@cache
def self_compile(stage: str, build: str) -> Task:
    tool = [str(STAGE1)] if stage == "stage1" else compiler("bootlift")
    return build_task(build, stage, [*tool, str(MODULE)], [MODULE])


@cache
def toolchain_through_llvm() -> Task:
    command = [*compiler("bootlift --backend=llvm"), str(MODULE)]
    return build_task("bootlift.wasm", "through LLVM", command, [MODULE])


@cache
def toolchain_with_profile() -> Task:
    """It is trained on lifting SQLite."""
    command = [*compiler("bootlift -O0 --profile"), str(MODULE)]
    counting, folder = (
        build_task("bootlift.wasm", "counting", command, [MODULE]),
        WORK / "bootlift.wasm/counts",
    )
    command = [str(counting.product), str(FETCHED / "sqlite.wasm"), "-o", "lifted"]
    training = Task("train bootlift.wasm", command, [counting], product=folder, fills_folder=True)
    command = [
        *compiler("bootlift --backend=llvm"),
        "--use-profile",
        str(folder / "bootlift.profile"),
        str(MODULE),
    ]
    return build_task("bootlift.wasm", "through LLVM with a profile", command, [MODULE], training)


@cache
def compile_seed(contender: str, build: str) -> Task:
    """Here `bootlift` is the toolchain that was built through LLVM, with its own back end."""
    tool, *options = compiler(contender)
    lifted = toolchain_through_llvm() if contender.startswith("bootlift") else None
    command = [str(lifted.product) if lifted else tool, *options, "-w", str(SOURCE), "-lm"]
    task = build_task(build, contender, command, [SOURCE], lifted)
    return replace(task, is_measured_once=contender == "clang -O2")


@cache
def self_compile_from_seed(contender: str, build: str) -> Task:
    """The toolchain that the contender built must write stage1."""
    built = compile_seed(contender, build)
    command = [str(built.product), str(MODULE), "-o", "-"]
    title = f"compile bootlift.wasm, bootlift.c built by {contender}"
    return Task(title, command, [built], stdout_sha256=sha256_of_file(STAGE1))
