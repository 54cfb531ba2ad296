"""Compares bootlift with clang, gcc, tcc, wasmtime and V8, and writes the results to target/bench."""

import argparse
import fcntl
import shutil
import sys
from fnmatch import fnmatchcase
from pathlib import Path

import chart
import report
from against import rows_against_other
from contenders import BOOTLIFT, OTHER
from corpus import DRIVERS, FETCHED, HELD_OUT
from measure import ROOT, WORK, run_rounds
from row import Row
from rows import SEED_SECTION, rows_against_peers

START, END = "<!-- bench/run --publish writes from here -->\n", "<!-- to here -->\n"


def argument_parser() -> argparse.ArgumentParser:
    def names(text: str) -> list[str]:
        return text.split(",")

    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("--list", action="store_true", help="name the rows and their programs, and measure nothing")
    add("--rows", type=names, metavar="A,B", help="measure only these rows; * stands for any text")
    add("--programs", type=names, metavar="A,B", help="measure only these programs; * stands for any text")
    add("--held-out", action="store_true", help="add the programs that are kept out of tuning")
    add("--rounds", type=int, default=5, help="how often to run each contender (default: 5)")
    add("--bootlift", type=Path, metavar="PATH", help="measure this build, and run no cargo and no bootstrap")
    add("--against", type=Path, metavar="PATH", help="compare with this other build, and no peer")
    add("--publish", action="store_true", help="put the rows that were measured into docs/performance.md")
    return parser


def matches(name: str, patterns: list[str] | None) -> bool:
    return patterns is None or any(fnmatchcase(name, pattern) for pattern in patterns)


def chosen_rows(options: argparse.Namespace) -> list[Row]:
    def is_wanted(name: str) -> bool:
        return matches(name, options.programs) and (options.held_out or name not in HELD_OUT)

    known = rows_against_other() if options.against else rows_against_peers()
    # What the bootstrap has left need not come from a build that was named.
    known = [row for row in known if not (options.bootlift and row.section == SEED_SECTION)]
    rows = [row.only(is_wanted) for row in known if matches(row.name, options.rows)]
    for kind, patterns, names in [
        ("row", options.rows, [row.name for row in rows]),
        ("program of these rows", options.programs, [name for row in rows for name in row.programs]),
    ]:
        for pattern in patterns or []:
            if not any(matches(name, [pattern]) for name in names):
                sys.exit(f"bench/run: no {kind} is named {pattern}; see --list and --held-out")
    return [row for row in rows if row.programs]


def provide_inputs(options: argparse.Namespace) -> None:
    """Copies the builds of bootlift, and fills the folder that modules see as their root."""
    shutil.copy(options.bootlift or ROOT / "target/release/bootlift", BOOTLIFT)
    if options.against:
        shutil.copy(options.against, OTHER)
    shutil.copy(FETCHED / "in.ts", WORK)
    for design in DRIVERS.glob("*.v"):
        shutil.copy(design, WORK)
    shutil.copytree(FETCHED / "yosys-share", WORK / "share", dirs_exist_ok=True)
    (WORK / "tmp").mkdir(exist_ok=True)


def publish(measured: report.Lines) -> None:
    """Rows that were not measured keep their lines, as long as they exist."""
    page = ROOT / "docs/performance.md"
    before, rest = page.read_text().split(START)
    tables, after = rest.split(END)
    lines = report.parse(tables) | measured
    places = map(report.place, rows_against_peers() + rows_against_other())
    tables = report.markdown({place: lines[place] for place in places if place in lines})
    page.write_text(f"{before}{START}\n{tables}\n{END}{after}")


def measure(rows: list[Row], options: argparse.Namespace) -> None:
    has_chart = not (options.rows or options.programs or options.against)
    tasks = [task for row in rows for task in row.tasks()]
    tasks += [task for panel in chart.PANELS for task in panel.tasks()] if has_chart else []
    provide_inputs(options)
    run_rounds(list(dict.fromkeys(tasks)), options.rounds)

    print("\n\n".join(map(report.as_text, rows)))
    lines, results = report.lines_of(rows), WORK.parent / "results"
    results.with_suffix(".md").write_text(report.markdown(lines))
    results.with_suffix(".json").write_text(report.as_json(rows))
    if any(task.has_failed for task in tasks):
        sys.exit("bench/run: some programs FAILED" + (", so nothing is published" if options.publish else ""))
    if has_chart:
        results.with_suffix(".svg").write_text(chart.svg())
    if options.publish:
        publish(lines)
    if options.publish and has_chart:
        shutil.copy(results.with_suffix(".svg"), ROOT / "docs/performance.svg")


def main() -> None:
    parser = argument_parser()
    options = parser.parse_args()
    if options.rounds < 1 or (options.publish and options.programs):
        parser.error("--rounds must be positive, and --publish takes whole rows")
    for build in (options.bootlift, options.against):
        if build and not build.is_file():
            parser.error(f"{build} is not a file")
    rows = chosen_rows(options)
    if options.list:
        for row in rows:
            print(f"{row.name}: {row.title}, against {row.peer}\n  {' '.join(row.programs)}")
        return
    WORK.mkdir(parents=True, exist_ok=True)
    # A second run waits, since it would replace this one's products.
    with (WORK / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        measure(rows, options)


if __name__ == "__main__":
    main()
