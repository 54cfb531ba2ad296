"""Compares bootlift with clang, tcc and wasmtime, and writes the results to target/bench."""

import argparse
import re
import shutil

import chart
import report
from against import rows_against_other
from contenders import BOOTLIFT, FETCHED, OTHER, ROOT, THIS, WORK
from measure import run_rounds
from rows import all_rows

START, END = "<!-- bench/run --publish writes from here -->\n", "<!-- to here -->\n"


def publish(tables: str, picture: str) -> None:
    page = ROOT / "docs/performance.md"
    before, rest = page.read_text().split(START)
    page.write_text(f"{before}{START}\n{tables}\n{END}{rest.split(END)[1]}")
    (ROOT / "docs/performance.svg").write_text(picture)


def provide_inputs() -> None:
    """Fills the folder that modules see as their root."""
    shutil.copy(FETCHED / "in.ts", WORK)
    shutil.copy(ROOT / "bench/programs/top.v", WORK)
    shutil.copytree(FETCHED / "yosys-share", WORK / "share", dirs_exist_ok=True)
    (WORK / "tmp").mkdir(exist_ok=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument(
        "filter", nargs="?", help="measure only the rows whose section or title matches this regex"
    )
    parser.add_argument("--rounds", type=int, default=3, help="how often to run each contender (default: 3)")
    parser.add_argument("--publish", action="store_true", help="put the tables and the chart into docs/")
    parser.add_argument("--against", metavar="BOOTLIFT", help="compare with this other build, and no peer")
    options = parser.parse_args()
    is_everything = not options.filter and not options.against
    if options.rounds < 1 or (options.publish and not is_everything):
        parser.error("--rounds must be positive, and --publish takes no filter and no other build")
    WORK.mkdir(parents=True, exist_ok=True)
    if options.against:
        shutil.copy(BOOTLIFT, THIS)
        shutil.copy(options.against, OTHER)
    known = rows_against_other() if options.against else all_rows()
    rows = [row for row in known if re.search(options.filter or "", f"{row.section}: {row.title}")]
    if not rows:
        parser.error("no row matches the filter")

    tasks = [task for row in rows for pair in row.pairs.values() for task in pair]
    if is_everything:
        tasks += [task for panel in chart.PANELS for task in panel.tasks()]
    provide_inputs()
    run_rounds(list(dict.fromkeys(tasks)), options.rounds, WORK)

    tables, results = report.markdown(rows), WORK.parent / "results"
    print(tables)
    results.with_suffix(".md").write_text(tables)
    results.with_suffix(".json").write_text(report.as_json(rows))
    if is_everything:
        results.with_suffix(".svg").write_text(chart.svg())
    if options.publish:
        publish(tables, chart.svg())


if __name__ == "__main__":
    main()
