"""Run the benchmarks of speed and memory, and write docs/performance.md and its plot.

    python benchmarks/performance.py DATA WORK

A table that is already in WORK is not measured again, so the command resumes after a stop.
"""

import argparse
import platform
import re
import subprocess
import sys
from pathlib import Path

from jinja2 import StrictUndefined, Template
from loky import cpu_count

HERE = Path(__file__).parent
DOCS = HERE.parent / "docs"
EXTENSIONS = {"avx2": "AVX2", "avx512f": "AVX-512", "avx512_vnni": "VNNI"}


def hardware() -> str:
    about = Path("/proc/cpuinfo").read_text()
    fields = dict(re.findall(r"^(.+?)\s*: (.*)", about, re.M))
    flags = fields.get("flags", "").split()
    extensions = [("" if x in flags else "no ") + name for x, name in EXTENSIONS.items()]
    name = fields.get("model name", platform.machine())
    model = f"family {fields.get('cpu family')}, model {fields.get('model')}"
    return f"{cpu_count()} cores of an {name} ({model}), with {', '.join(extensions)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("work", type=Path, help="a folder for the peers, datasets and tables")
    parser.add_argument("--accurate", default="accurate", help="a model in place of `accurate`")
    options = parser.parse_args()
    data, work = options.data, options.work
    work.mkdir(parents=True, exist_ok=True)
    scripts = {
        "speed": [data, work, "--accurate", options.accurate, "--plot", DOCS / "speed.png"],
        "stages": [data],
        "interfaces": [data, work],
        "job": [data, work],
        "commands": [data, work],
    }
    for name, arguments in scripts.items():
        if not (table := work / f"{name}.md").exists():
            table.write_bytes(
                subprocess.check_output([sys.executable, HERE / f"{name}.py", *arguments])
            )
    tables = {name: (work / f"{name}.md").read_text().strip() for name in scripts}
    tables["gpu"] = (HERE / "gpu.md").read_text().strip()
    page = Template((HERE / "performance.md.jinja").read_text(), undefined=StrictUndefined)
    (DOCS / "performance.md").write_text(page.render(tables, hardware=hardware()) + "\n")


if __name__ == "__main__":
    main()
