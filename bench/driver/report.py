"""Writes the measured rows as text for a terminal, as Markdown tables and as JSON."""

import json
from dataclasses import asdict
from itertools import groupby

from row import Row

COLUMNS = ["Work", "Against", "Ratio", "Worst", "At most", "Ours", "Theirs", "Spread", "By program"]

# The text of a table's line, by column.
Cells = dict[str, str]
# The lines of all tables, by section, title and peer.
Lines = dict[tuple[str, str, str], Cells]


def amount(row: Row, value: float) -> str:
    if row.metric == "instructions":
        return f"{value / 1e6:.0f} M"
    if row.metric in ("peak_mib", "size", "code"):
        return f"{value:.0f} {'MiB' if row.metric == 'peak_mib' else 'KiB'}"
    return f"{value:.2f} s" if value >= 1 else f"{value * 1000:.3g} ms"


def target(row: Row) -> str:
    verdict = "met" if row.holds() else "**missed**"
    if row.margin is not None:
        return f"{row.margin * 1000:.0f} ms more: {verdict}"
    if row.at_most is None:
        return ""
    has_cap = row.each_at_most not in (None, row.at_most)
    limits = f"{row.at_most:.3g}" + (f", each {row.each_at_most:.3g}" if has_cap else "")
    return f"{limits}: {verdict}"


def as_text(row: Row) -> str:
    def line(name: str, ours: float, theirs: float) -> str:
        return f"  {name:<18}{amount(row, ours):>10}{amount(row, theirs):>10}{ours / theirs:>8.2f}"

    lines = [f"{row.name}: {row.title}, against {row.peer}"]
    lines += [line(name, *pair) for name, pair in row.figures().items()]
    lines += [f"  {name:<18}{'FAILED':>10}" for name in row.failures()]
    if row.figures():
        notes = ["worst {} {:.2f}".format(*row.worst()), f"spread {row.spread():.0%}"]
        notes += [f"at most {target(row).replace('*', '')}"] if target(row) else []
        lines.append(f"{line('MEAN', *row.means())}   {', '.join(notes)}")
    return "\n".join(lines)


def cells(row: Row) -> Cells:
    named = {"Work": row.title, "Against": row.peer}
    if row.failures():
        return named | {"Ratio": f"**failed**: {', '.join(row.failures())}"}
    ours, theirs = row.means()
    each = ", ".join(f"{name} {ratio:.2f}" for name, ratio in row.ratios().items())
    return named | {
        "Ratio": f"**{row.ratio():.2f}**",
        "Worst": f"{row.worst()[1]:.2f}" if len(row.programs) > 1 else "",
        "At most": target(row),
        "Ours": amount(row, ours),
        "Theirs": amount(row, theirs),
        "Spread": f"{row.spread():.0%}",
        "By program": each if len(row.programs) > 1 else "",
    }


def place(row: Row) -> tuple[str, str, str]:
    return row.section, row.title, row.peer


def lines_of(rows: list[Row]) -> Lines:
    return {place(row): cells(row) for row in rows}


def table(body: list[Cells]) -> str:
    columns = [column for column in COLUMNS if any(line.get(column) for line in body)]
    lines = [columns, ["---"] * len(columns)] + [
        [line.get(column, "") for column in columns] for line in body
    ]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def markdown(lines: Lines) -> str:
    sections = groupby(lines, lambda place: place[0])
    return "\n".join(f"### {name}\n\n{table([lines[at] for at in places])}" for name, places in sections)


def parse(tables: str) -> Lines:
    """The reverse of `markdown`."""
    lines = {}
    for part in tables.split("### ")[1:]:
        section, *rest = part.splitlines()
        columns, _, *body = [line[2:-2].split(" | ") for line in rest if line.startswith("|")]
        for texts in body:
            lines[section, texts[0], texts[1]] = dict(zip(columns, texts))
    return lines


def as_json(rows: list[Row]) -> str:
    def describe(row: Row) -> dict[str, object]:
        named = {"name": row.name, "section": row.section, "title": row.title, "peer": row.peer}
        results = {"metric": row.metric, "ratios": row.ratios(), "failures": row.failures()}
        summary = {"ratio": row.ratio(), "spread": row.spread()} if row.figures() else {}
        return {**named, **results, **summary, "holds": row.holds()}

    samples = {task.name: [asdict(sample) for sample in task.samples] for row in rows for task in row.tasks()}
    return json.dumps({"rows": [describe(row) for row in rows], "samples": samples}, indent=1) + "\n"
