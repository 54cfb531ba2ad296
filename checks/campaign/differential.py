"""Compares what bootlift makes of random modules and programs with what a reference does."""

import argparse
import itertools
import multiprocessing
import os
import resource
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial

from cases import Cases
from loops.cases import LANGUAGES, language_of, settings_of
from modules import Modules
from programs import Programs
from settings import KEPT, SETTINGS, Failed, Setting
from shrink import shrink

# By the kind of case, and then by its language.
KINDS: dict[str, dict[str, Callable[[], Cases]]] = {
    "wasm": {"wasm": Modules},
    "c": {"c": Programs},
    "loops": LANGUAGES,
}
VERDICTS = ("passed", "failed", "skipped")


@dataclass
class Tally:
    # By the setting's name and the verdict.
    verdicts: Counter[tuple[str, str]] = field(default_factory=Counter)
    outcomes: Counter[str] = field(default_factory=Counter)

    def total(self, verdict: str) -> int:
        return sum(self.verdicts[name, verdict] for name in SETTINGS)


@cache
def cases_of(kind: str, language: str) -> Cases:
    return KINDS[kind][language]()


def difference(cases: Cases, text: str, setting: Setting) -> str | None:
    if not (expected := cases.expect(text, setting)):
        return None if cases.may_skip else "reference fails"
    try:
        actual = cases.execute(text, setting)
    except Failed as failure:
        return str(failure)
    if actual != expected:
        expected = cases.confirm(text, expected)
    return None if actual == expected else cases.describe(expected, actual)


def keep(cases: Cases, text: str, stem: str, name: str, fault: str, seconds: float) -> None:
    def still_fails(shorter: str) -> bool:
        # The first word tells a failure to build from a crash and from a wrong answer.
        return (difference(cases, shorter, SETTINGS[name]) or "").partition(" ")[0] == fault.partition(" ")[0]

    path = KEPT / f"{stem}.{cases.extension}"
    path.write_text(text)
    print(f"FAILED {path} in {name}: {fault}", flush=True)
    if seconds:
        path = KEPT / f"{stem}-{name}.{cases.extension}"
        path.write_text(text := shrink(cases, text, still_fails, seconds))
        print(f"shrunk to {path}: {difference(cases, text, SETTINGS[name])}", flush=True)


def names_for(options: argparse.Namespace, seed: int, language: str) -> list[str]:
    if options.kind == "loops":
        return [
            name for name in options.settings or settings_of(seed) if SETTINGS[name].only in ("", language)
        ]
    if options.settings:
        return list(options.settings)
    # The shares overlap, so that the settings of one target use the same answers of its reference.
    return [
        name
        for name, it in SETTINGS.items()
        if it.only in ("", language) and it.stride and seed % it.stride == 0
    ]


def check(options: argparse.Namespace, seed: int) -> Tally:
    language, stem = (
        (language_of(seed), f"loops-{seed}") if options.kind == "loops" else (options.kind, str(seed))
    )
    cases, tally = cases_of(options.kind, language), Tally()
    text, expected = cases.generate(seed), b""
    for name in names_for(options, seed, language):
        expected = cases.expect(text, SETTINGS[name])
        if fault := difference(cases, text, SETTINGS[name]):
            keep(cases, text, stem, name, fault, 0 if tally.total("failed") else options.shrink)
        tally.verdicts[name, "failed" if fault else "passed" if expected else "skipped"] += 1
    tally.outcomes.update(cases.outcomes(expected))
    return tally


def enter_own_folder(parent: str) -> None:
    os.chdir(tempfile.mkdtemp(dir=parent))


def tallies(options: argparse.Namespace) -> Iterator[Tally]:
    first, _, end = options.seeds.partition("..")
    seeds = iter(range(int(first), int(end or sys.maxsize)))
    deadline = time.monotonic() + options.seconds
    with (
        tempfile.TemporaryDirectory() as work,
        multiprocessing.Pool(options.jobs, enter_own_folder, [work]) as pool,
    ):
        while time.monotonic() < deadline and (batch := list(itertools.islice(seeds, 40 * options.jobs))):
            yield from pool.imap_unordered(partial(check, options), batch)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/differential", description=__doc__)
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("seeds", metavar="FIRST..[END]")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="start no seeds after this time")
    parser.add_argument(
        "--settings",
        nargs="+",
        choices=SETTINGS,
        metavar="NAME",
        help=f"give every seed to these, in place of some to each: {', '.join(SETTINGS)}",
    )
    parser.add_argument("--shrink", type=float, default=60, metavar="SECONDS", help="for each failure")
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count())
    return parser.parse_args()


def main() -> int:
    options, sums, seeds = parse_options(), Tally(), 0
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    KEPT.mkdir(parents=True, exist_ok=True)
    for tally in tallies(options):
        seeds += 1
        sums.verdicts += tally.verdicts
        sums.outcomes += tally.outcomes
    print(f"{f'{seeds} seeds':20}", *(f"{verdict:>8}" for verdict in VERDICTS))
    for name in SETTINGS:
        if any(counts := [sums.verdicts[name, verdict] for verdict in VERDICTS]):
            print(f"{name:20}", *(f"{count:8}" for count in counts))
    if sums.outcomes:
        print("calls:", ", ".join(f"{count} {outcome}" for outcome, count in sums.outcomes.most_common()))
    return 0 if sums.total("passed") and not sums.total("failed") else 1


if __name__ == "__main__":
    sys.exit(main())
