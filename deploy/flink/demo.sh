#!/usr/bin/env bash
# Starts Flink, annotates the examples on it, shows some rows, and stops it.
set -euo pipefail
cd "$(dirname "$0")/../.."

output=${1:-out-flink}
deploy/flink/cluster.sh start
trap 'deploy/flink/cluster.sh stop' EXIT
flink=()
while read -r option; do flink+=("$option"); done < <(deploy/flink/cluster.sh options)
dastur annotate examples/texts -o "$output" --overwrite "${flink[@]}"
dastur query "$output" 'SELECT norm, lemma, upos, ezafe, role FROM words LIMIT 8'
