"""Runs commands in interleaved rounds, checks their outputs, and keeps what each one cost."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path

# A task is not repeated once it has taken this long, and a quick one is repeated until it has taken
# the second figure in each round.
MOST_SECONDS = 30.0
LEAST_SECONDS_A_ROUND = 0.25


@dataclass(frozen=True)
class Sample:
    cpu: float
    wall: float
    peak_mib: float


@dataclass(eq=False)
class Task:
    """One command. Its figures are the best of its samples."""

    name: str
    command: list[str]
    # Must have run once before this one does.
    needs: "Task | None" = None
    stdout_sha256: str | None = None
    product: Path | None = None
    # Whether the command times itself, and prints a sample as the last line of its standard error.
    reports_itself: bool = False
    # The file that `stdout_sha256` is about instead, if any.
    result_file: str | None = None
    # For a build that takes minutes: the files beside its tool that decide its product. While they stay the
    # same, the product and the first sample are taken from a cache.
    cached_by: list[Path] = field(default_factory=list)
    samples: list[Sample] = field(default_factory=list)

    def best(self, metric: str) -> float:
        if metric == "size":
            assert self.product is not None
            return self.product.stat().st_size / 1024
        if metric == "code":
            assert self.product is not None
            return code_bytes(self.product) / 1024
        return float(min(getattr(sample, metric) for sample in self.samples))

    def spread(self, metric: str) -> float:
        """How far the median sample is above the best, as a fraction."""
        if metric in ("size", "code"):
            return 0.0
        values: list[float] = sorted(getattr(sample, metric) for sample in self.samples)
        return values[len(values) // 2] / values[0] - 1

    def seconds_spent(self) -> float:
        return sum(sample.wall for sample in self.samples)


def code_bytes(path: Path) -> int:
    """The size of an ELF file's text sections."""
    listing = subprocess.run(["size", "-A", path], capture_output=True, check=True, text=True).stdout
    return sum(int(line.split()[1]) for line in listing.splitlines() if line.startswith(".text"))


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def sha256_of_file(path: Path) -> str:
    """Reads it a piece at a time, since the driver's own peak memory is a floor under its children's."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def run_once(task: Task, folder: Path) -> None:
    if task.needs is not None and not task.needs.samples:
        run_once(task.needs, folder)
    if task.cached_by:
        run_cached(task, folder)
    else:
        run_command(task, folder)


def run_cached(task: Task, folder: Path) -> None:
    assert task.product is not None
    files = [Path(shutil.which(task.command[0]) or task.command[0]), *task.cached_by]
    kept = folder.parent / "cache" / sha256(json.dumps([*task.command, *map(sha256_of_file, files)]).encode())
    record = kept.with_suffix(".json")
    if not record.exists():
        run_command(task, folder)
        kept.parent.mkdir(exist_ok=True)
        shutil.copy(task.product, kept)
        record.write_text(json.dumps(asdict(task.samples.pop())))
    shutil.copy(kept, task.product)
    task.samples.append(Sample(**json.loads(record.read_text())))


def run_command(task: Task, folder: Path) -> None:
    stdout, stderr = folder / "stdout", folder / "stderr"
    result = folder / (task.result_file or "stdout")
    result.unlink(missing_ok=True)
    with stdout.open("wb") as out, stderr.open("wb") as err:
        start = time.perf_counter()
        child = subprocess.Popen(task.command, cwd=folder, stdin=subprocess.DEVNULL, stdout=out, stderr=err)
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0:
        sys.exit(f"\n{task.name}: exit status {child.returncode}\n{stderr.read_text()}")
    if task.stdout_sha256 not in (None, sha256_of_file(result)):
        sys.exit(f"\n{task.name}: wrong output, which is kept in {result}")
    if task.reports_itself:
        task.samples.append(Sample(**json.loads(stderr.read_text().splitlines()[-1])))
    else:
        task.samples.append(Sample(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 1024))


def show_progress(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\x1b[K{text}", end="", file=sys.stderr, flush=True)
    else:
        print(text, file=sys.stderr, flush=True)


def run_rounds(tasks: list[Task], rounds: int, folder: Path) -> None:
    for round_number in range(1, rounds + 1):
        # The first of two like commands finds memory cold, so they take turns at being first.
        for position, task in enumerate(tasks if round_number % 2 else tasks[::-1], 1):
            show_progress(f"round {round_number}/{rounds}, {position}/{len(tasks)}: {task.name}")
            enough = task.seconds_spent() + LEAST_SECONDS_A_ROUND
            while task.seconds_spent() < min(enough, MOST_SECONDS):
                run_once(task, folder)
    show_progress("")
