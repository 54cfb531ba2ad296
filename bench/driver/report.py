"""Writes the measured rows as Markdown tables and as JSON."""

import json
from dataclasses import asdict
from itertools import groupby

from rows import Row


def amount(row: Row, side: int) -> str:
    value = row.figure(side)
    if row.metric in ("peak_mib", "size", "code"):
        return f"{value:.0f} {'MiB' if row.metric == 'peak_mib' else 'KiB'}"
    return f"{value:.2f} s" if value >= 1 else f"{value * 1000:.3g} ms"


def target(row: Row) -> str:
    has_cap = row.each_at_most not in (None, row.at_most)
    limits = f"{row.at_most:.3g}" + (f", each {row.each_at_most}" if has_cap else "")
    return f"{limits}: {'met' if row.holds() else '**missed**'}"


def cells(row: Row) -> dict[str, str]:
    each = ", ".join(f"{name} {ratio:.2f}" for name, ratio in row.ratios().items())
    return {
        "Work": row.title,
        "Against": row.peer,
        "Ratio": f"**{row.ratio():.2f}**",
        "At most": target(row) if row.at_most else "",
        "Ours": amount(row, 0),
        "Theirs": amount(row, 1),
        "Spread": f"{row.spread():.0%}",
        "By program": each if len(row.pairs) > 1 else "",
    }


def table(rows: list[Row]) -> str:
    body = [cells(row) for row in rows]
    columns = [column for column in body[0] if any(line[column] for line in body)]
    lines = [columns, ["---"] * len(columns)] + [[line[column] for column in columns] for line in body]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def markdown(rows: list[Row]) -> str:
    sections = groupby(rows, lambda row: row.section)
    return "\n".join(f"### {section}\n\n{table(list(members))}" for section, members in sections)


def as_json(rows: list[Row]) -> str:
    def describe(row: Row) -> dict[str, object]:
        named = {"section": row.section, "title": row.title, "peer": row.peer, "metric": row.metric}
        return named | {
            "ratio": row.ratio(),
            "ratios": row.ratios(),
            "spread": row.spread(),
            "holds": row.holds(),
        }

    tasks = [task for row in rows for pair in row.pairs.values() for task in pair]
    samples = {task.name: [asdict(sample) for sample in task.samples] for task in tasks}
    return json.dumps({"rows": [describe(row) for row in rows], "samples": samples}, indent=1) + "\n"
