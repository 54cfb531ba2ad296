"""The rows on `bootlift run`, which time whole processes on all cores."""

from dataclasses import replace
from functools import cache

from contenders import BOOTLIFT, NODE_PACKAGE, NODE_PREFIX, compile_wasm, from_conda, run_task
from corpus import FETCHED, VERSIONS, program
from measure import ROOT, WORK, Task, slug
from row import Row

CACHED_MARGIN = 0.020


def as_module(name: str, what: str, engine: list[str]) -> Task:
    wanted = program(name)
    module = FETCHED / f"{wanted.build}.wasm"
    return Task(
        f"run {name}, {what}",
        [*engine, str(module), *wanted.arguments],
        inputs=[module],
        stdout_sha256=wanted.stdout_sha256,
        result_file=wanted.result_file,
    )


def under_bootlift(name: str, what: str) -> Task:
    task = as_module(name, what, [str(BOOTLIFT), "run", "--dir", ".::/"])
    return replace(task, environment={"BOOTLIFT_CACHE": str(WORK / slug(f"cache {name} {what}"))})


def first_run(name: str) -> Task:
    """It includes writing the cache."""
    task = under_bootlift(name, "first")
    return replace(task, starts_without=WORK / task.environment["BOOTLIFT_CACHE"])


def cached_run(name: str) -> Task:
    """Of many samples only the first can find the cache empty, which does not move the median."""
    return under_bootlift(name, "cached")


def under_node(name: str) -> Task:
    node = NODE_PREFIX / "bin/node"
    task = as_module(name, "node", [str(node), "--no-warnings", str(ROOT / "scripts/run-wasi.mjs")])
    return replace(task, needs=from_conda(NODE_PREFIX, NODE_PACKAGE))


@cache
def built(name: str) -> Task:
    return run_task(name, "built", compile_wasm("bootlift -O2", program(name).build))


def first_and_built(name: str) -> tuple[Task, Task]:
    return first_run(name), built(name)


def starting_rows() -> list[Row]:
    versions, ours = list(VERSIONS), "its executable"
    cached = Row("run-cached", "Cached run", ours, lambda name: (cached_run(name), built(name)), versions)
    rows = [
        Row("run-first", "First run", "node", lambda it: (first_run(it), under_node(it)), versions, 1, 1),
        Row("run-job", "First run of a job that takes seconds", ours, first_and_built, ["yosys-wide"], 1.1),
        Row("run-short", "First run of a short job", ours, first_and_built, ["yosys", "esbuild"]),
        replace(cached, margin=CACHED_MARGIN),
    ]
    return [replace(row, metric="wall") for row in rows]
