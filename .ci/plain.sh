#!/usr/bin/env bash
# Runs the main job as a new user would: from a built package with no extras, outside the checkout.
# The argument is the Python to use.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
python=${1:-python3}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset PYTHONPATH

# A copy keeps the build's leavings out of the checkout.
mkdir source
cp -r "$root"/{dastur,pyproject.toml,setup.py,README.md,LICENSE} source
uv venv --quiet --python "$python" venv
uv build --quiet --python venv --wheel --out-dir dist source
# Only transformers holds tokenizers below 1.0, so a plain install gets the newer one.
grep -v '^tokenizers==' "$root/constraints.txt" > constraints.txt
uv pip install --quiet --python venv --compile-bytecode --only-binary :all: \
  --constraint constraints.txt dist/*.whl

bytes=$(du --summarize --block-size=1 venv | cut -f1)
echo "A plain install takes $((bytes / 1000000)) MB."
test "$bytes" -le 1100000000

export PATH=$work/venv/bin:$PATH
dastur annotate "$root/examples/texts" -o out
dastur annotate "$root/examples/texts" -o cluster --runner DirectRunner
for dataset in out cluster; do
  dastur export "$dataset" --format conllu -o "$dataset.conllu"
done
grep -q Role=subject out.conllu
cmp out.conllu cluster.conllu
dastur query out "select count(*) from words"
dastur search out '[upos=NOUN ezafe=true] [upos=ADJ]' > /dev/null
dastur report out -o report.html
# gensim has no wheel for Python 3.14, so a plain install leaves it out there.
if python -c 'import sys; sys.exit(sys.version_info >= (3, 14))'; then
  dastur embed out -o vectors --min-count 1
fi
dastur tag --html 'کتاب تازهٔ او را خواندم. This sentence is in English.' > page.html
