"""Time each command from a cold start: on next to nothing, on a tenth of the text, and on all."""

import os
import shlex
import shutil
import sys
from datetime import UTC, datetime
from pathlib import Path

import job
from common import DASTUR, Cost, Rows, measure

import dastur

READ = "import dastur; sum(map(len, dastur.read('out').to_batches()))"
FACTORED = "export out --format factored --factors formal"
NAMING = "doc_id in (select doc_id from entities where name = 'تهران')"

# They run in this order in the folder of each size, and later ones read what earlier ones wrote.
COMMANDS = {
    "`query`, counting lemmas": "query out 'select lemma, count(*) from words group by 1'",
    "`search`, with repeats": "search out '[role=subject] []{0,3} [lexeme=\"اعلام کردن\"]'",
    "`report`": "report out",
    "`stats`": "stats out",
    "`export`, `text`": "export out --format text -o scratch/text",
    "With `--where` on names": f'export out --format text --where "{NAMING}"',
    "`export`, `conllu`": "export out --format conllu",
    "`export`, `bulk`": "export out --format bulk --ids place",
    "`export`, `factored`, formal": f"{FACTORED} -o scratch/tokens",
    "With `--reorder`": f"{FACTORED} --reorder",
    "`detokenize`": "detokenize < scratch/tokens",
    "`terms --lines`": "terms --lines < scratch/text",
    "`embed`": "embed texts -o scratch/vectors --epochs 1 --quiet",
    "`annotate`, one more line": "annotate scratch/new.txt -o scratch/copy --quiet",
    "`delete`, one document": "delete scratch/copy --where \"doc_id = '{doc_id}'\"",
    "`export --since`, those changes": (
        "export scratch/copy --format bulk --ids latest --since {began}"
    ),
    "`repair`, a lost manifest": "repair scratch/damaged",
    "`evaluate`": "evaluate scratch/corpus.conllu",
    "`train fast`": "train fast --train scratch/corpus.conllu --epochs 1 -o scratch/model",
}


def prepare(scratch: Path, size: str, data: Path) -> None:
    """The commands that change a dataset get a copy of it."""
    shutil.rmtree(scratch, ignore_errors=True)
    out = scratch.with_name("out")
    shutil.copytree(out, scratch / "copy")
    shutil.copytree(out, scratch / "damaged", ignore=shutil.ignore_patterns("_manifests"))
    (scratch / "new.txt").write_text("باران آمد.\n", "utf-8")
    blocks = (data / "seraji/train.conllu").read_text("utf-8").strip().split("\n\n")
    chosen = {"few": blocks[:10], "tenth": blocks[::10], "all": blocks}[size]
    (scratch / "corpus.conllu").write_text("".join(f"{x}\n\n" for x in chosen), "utf-8")


def costs(size: str, data: Path, work: Path) -> dict[str, Cost]:
    folder = job.annotated(size, data, work)
    prepare(folder / "scratch", size, data)
    [doc_id] = dastur.read(folder / "out").head(1)["doc_id"].to_pylist()
    began = datetime.now(UTC).isoformat()
    found = {"`dastur.read`, every column": measure(sys.executable, "-c", READ, cwd=folder)}
    for name, line in COMMANDS.items():
        filled = line.replace("{doc_id}", doc_id).replace("{began}", began)
        command, _, source = filled.partition(" < ")
        with (folder / (source or os.devnull)).open("rb") as stdin:
            found[name] = measure(*DASTUR, *shlex.split(command), cwd=folder, stdin=stdin)
    shutil.rmtree(folder / "scratch")
    return found


def table(data: Path, work: Path) -> Rows:
    few, tenth, whole = (costs(size, data, work) for size in ("few", "tenth", "all"))
    tag = measure(*DASTUR, "tag", "کتاب تازهٔ او را خواندم.")
    return {"`tag`, one sentence": {"Small": tag.cpu_seconds}} | {
        name: {
            "Small": few[name].cpu_seconds,
            "A tenth": tenth[name].cpu_seconds,
            "All": whole[name].cpu_seconds,
            "MB, a tenth": tenth[name].peak_megabytes,
            "MB, all": whole[name].peak_megabytes,
        }
        for name in few
    }
