"""Runs commands in interleaved rounds, checks their outputs, and keeps what each one cost.

A task that is only needed by another is skipped if its stamp shows that it has run with the same command and
inputs. A task that fails is reported, with all that need it, and the others go on.
"""

import hashlib
import json
import os
import resource
import shlex
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WORK = ROOT / "target/bench/work"

# A task is not repeated once it has taken this long, and a quick one is repeated until it has taken
# the second figure in each round.
MOST_SECONDS = 30.0
LEAST_SECONDS_A_ROUND = 0.1


@dataclass(frozen=True)
class Sample:
    cpu: float
    wall: float
    peak_mib: float
    instructions: int = 0


@dataclass(eq=False)
class Task:
    """One command. Its figures are the medians of its samples."""

    name: str
    command: list[str]
    needs: list["Task"] = field(default_factory=list)
    # The files that decide its product, beside its tool and what it needs.
    inputs: list[Path] = field(default_factory=list)
    product: Path | None = None
    # Whether the product is a folder, in which the command runs. It starts empty.
    fills_folder: bool = False
    stdout_sha256: str | None = None
    # The file that `stdout_sha256` is about instead, if any.
    result_file: str | None = None
    # Whether the command prints figures of its sample, as JSON in the last line of its standard error.
    reports_itself: bool = False
    # For an exact figure, or a build that takes minutes: the sample in a valid stamp is enough.
    is_measured_once: bool = False
    # Ends a program that was miscompiled into an endless loop.
    cpu_limit: int | None = None
    environment: dict[str, str] = field(default_factory=dict)
    # A folder that is removed before each run, such as a cache.
    starts_without: Path | None = None
    # How many seconds the machine rests before each run.
    pause: float = 0.0
    samples: list[Sample] = field(default_factory=list)
    has_failed: bool = False

    def figure(self, metric: str) -> float:
        if metric in ("size", "code"):
            assert self.product is not None
            return (self.product.stat().st_size if metric == "size" else code_bytes(self.product)) / 1024
        return float(statistics.median(getattr(sample, metric) for sample in self.samples))

    def spread(self, metric: str) -> float:
        """How far the median sample is above the best, as a fraction."""
        if metric in ("size", "code"):
            return 0.0
        return self.figure(metric) / float(min(getattr(sample, metric) for sample in self.samples)) - 1

    def seconds_spent(self) -> float:
        return sum(sample.wall for sample in self.samples)

    def record(self, suffix: str) -> Path:
        """Where its stamp, or its last command or output, is kept."""
        return WORK / "records" / f"{slug(self.name)}.{suffix}"


class Failure(Exception):
    pass


def slug(words: str) -> str:
    return "-".join(word.strip("-,").replace("=", "-") for word in words.split())


@cache
def code_bytes(folder: Path) -> int:
    """The size of the text sections of a folder's objects."""
    listing = subprocess.check_output(["size", "-A", *folder.glob("*.o")], text=True)
    return sum(int(line.split()[1]) for line in listing.splitlines() if line.startswith(".text"))


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def sha256_of_file(path: Path) -> str:
    """Reads it a piece at a time, since the driver's own peak memory is a floor under its children's."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


sha256_of_input = cache(sha256_of_file)


@cache
def key(task: Task) -> str:
    """Changes with all that decides the task's result, but not with the place of the repository."""
    tool = shutil.which(task.command[0])
    if tool is None:
        raise Failure(f"{task.command[0]} is not installed")
    parts = [word.replace(f"{ROOT}/", "") for word in task.command] + [task.stdout_sha256 or ""]
    parts += [sha256_of_input(path) for path in [Path(tool), *task.inputs]]
    return sha256(json.dumps(parts + [key(needed) for needed in task.needs]).encode())


def stamped_sample(task: Task) -> Sample | None:
    stamp = task.record("json")
    if not stamp.exists() or (task.product is not None and not task.product.exists()):
        return None
    content = json.loads(stamp.read_text())
    return Sample(**content["sample"]) if content["key"] == key(task) else None


def clear_product(task: Task) -> None:
    task.record("json").unlink(missing_ok=True)
    if task.product is None:
        return
    task.product.parent.mkdir(parents=True, exist_ok=True)
    if task.fills_folder:
        shutil.rmtree(task.product, ignore_errors=True)
        task.product.mkdir()


def run_command(task: Task) -> Sample:
    stdout, stderr = task.record("stdout"), task.record("stderr")
    result = WORK / task.result_file if task.result_file else stdout
    result.unlink(missing_ok=True)
    folder = task.product if task.fills_folder else WORK
    task.record("command").write_text(f"cd {shlex.quote(str(folder))} && {shlex.join(task.command)}\n")
    if task.starts_without:
        shutil.rmtree(task.starts_without, ignore_errors=True)
    environment = os.environ | task.environment
    time.sleep(task.pause)
    with stdout.open("wb") as out, stderr.open("wb") as err:
        start = time.perf_counter()
        child = subprocess.Popen(
            task.command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=out, stderr=err
        )
        if task.cpu_limit:
            resource.prlimit(child.pid, resource.RLIMIT_CPU, (task.cpu_limit, task.cpu_limit))
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
    errors = stderr.read_text(errors="replace").splitlines()
    if child.returncode != 0:
        ending = f"exit status {child.returncode}" if child.returncode > 0 else f"signal {-child.returncode}"
        raise Failure("\n    ".join([f"{ending}, from {task.record('command')}", *errors[:12]]))
    if task.stdout_sha256 not in (None, sha256_of_file(result)):
        raise Failure(f"wrong output, which is kept in {result}")
    sample = Sample(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 1024)
    return replace(sample, **json.loads(errors[-1])) if task.reports_itself else sample


def run(task: Task, may_reuse: bool) -> Sample | None:
    """Gives no sample if the task fails, or one that it needs."""
    task.has_failed = task.has_failed or not all(map(provide, task.needs))
    if task.has_failed:
        return None
    try:
        stamp = {"key": key(task)}
        if may_reuse and (sample := stamped_sample(task)):
            return sample
        if may_reuse:
            show_progress(task.name)
        clear_product(task)
        sample = run_command(task)
        task.record("json").write_text(json.dumps({**stamp, "sample": asdict(sample)}))
        return sample
    except (Failure, OSError) as failure:
        task.has_failed = True
        print(f"\nFAILED: {task.name}: {failure}", file=sys.stderr, flush=True)
        return None


@cache
def provide(task: Task) -> bool:
    return run(task, may_reuse=True) is not None


def show_progress(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\x1b[K{text}", end="", file=sys.stderr, flush=True)


def measure_for_a_round(task: Task) -> None:
    enough = min(task.seconds_spent() + LEAST_SECONDS_A_ROUND, MOST_SECONDS)
    while task.seconds_spent() < enough and not (task.is_measured_once and task.samples):
        sample = run(task, may_reuse=task.is_measured_once)
        if sample is None:
            return
        task.samples.append(sample)
        if task.pause:
            return


def run_rounds(tasks: list[Task], rounds: int) -> None:
    (WORK / "records").mkdir(exist_ok=True)
    # Builds come first, so that none parts two runs that are compared.
    for task in tasks:
        all(map(provide, task.needs))
    for round_number in range(1, rounds + 1):
        # The first of two like commands finds memory cold, so they take turns at being first.
        for position, task in enumerate(tasks if round_number % 2 else tasks[::-1], 1):
            show_progress(f"round {round_number}/{rounds}, {position}/{len(tasks)}: {task.name}")
            measure_for_a_round(task)
    show_progress("")
