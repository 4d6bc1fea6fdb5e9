"""Run the benchmarks of speed and memory, and write docs/performance.md and its plot.

    python benchmarks/performance.py DATA WORK [--only TABLE...]

A table that is already in WORK is not measured again, so the command resumes after a stop.
"""

import json
import os
import shutil
import time
import traceback
from pathlib import Path
from pkgutil import resolve_name

from common import ROOT, Rows, apart, data_parser, write_page
from tabulate import tabulate

# Each is imported in a process of its own, as some limit its threads and cores.
TABLES = {
    "peers": "speed:beside_peers",
    "stages": "speed:stages",
    "interfaces": "interfaces:table",
    "job": "job:local",
    "readers": "readers:table",
    "rounds": "rounds:table",
    "commands": "commands:table",
    "flink": "job:on_flink",
}


def measured(name: str, data: Path, work: Path) -> Rows:
    return resolve_name(TABLES[name])(data, work)


def shown(cell: float | str | None) -> str:
    """A measurement has three digits, or its whole number."""
    if isinstance(cell, float) and cell < 100:
        return f"{cell:.{2 if cell < 10 else 1}f}"
    return f"{cell:,.0f}" if isinstance(cell, int | float) else cell or ""


def markdown(rows: Rows, title: str = "") -> str:
    headings = [*dict.fromkeys(heading for row in rows.values() for heading in row)]
    cells = [[name, *(shown(row.get(x)) for x in headings)] for name, row in rows.items()]
    alignment = ["left", *["right"] * len(headings)]
    return tabulate(cells, [title, *headings], "pipe", disable_numparse=True, colalign=alignment)


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("work", type=Path, help="a folder for the peers, datasets and tables")
    parser.add_argument("--only", nargs="+", choices=TABLES, help="measure anew, and write no page")
    options = parser.parse_args()
    data, work = options.data.resolve(), options.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    tables, failed = {}, []
    for name in options.only or TABLES:
        saved, started = work / f"{name}.json", time.monotonic()
        if options.only or not saved.exists():
            try:
                saved.write_text(json.dumps(apart(measured, name, data, work)))
            except Exception:  # The run is long, so the other tables go on.
                traceback.print_exc()
                failed.append(name)
                continue
        tables[name] = json.loads(saved.read_text())
        title = f"{name}, in {time.monotonic() - started:.0f} seconds"
        print(markdown(tables[name], title), "\n", flush=True)
    if failed:
        raise SystemExit(f"These tables failed: {', '.join(failed)}. Run again to resume.")
    if not options.only:
        write_page("performance.md", tables | {"table": markdown})
        shutil.copy(work / "speed.png", ROOT / "docs")


if __name__ == "__main__":
    main()
