# shellcheck shell=bash
# Sourced by .ci/run. Installs the servers, linters and browser that the tests need, outside the
# checkout, and puts them on PATH. The tests start and stop the servers themselves.

: "${tools:?the folder to install into}"

if [[ ! -x $tools/conda/bin/minio || ! -x $tools/conda/bin/shellcheck ]]; then
  micromamba create --quiet --yes --prefix "$tools/conda" --channel conda-forge \
    minio-server shellcheck jq
fi
if [[ ! -x $tools/node_modules/.bin/dockerfile-utils ]]; then
  npm install --silent --prefix "$tools" dockerfile-utils@0.16
fi
if ! command -v chromium >/dev/null; then
  apt-get update --quiet && apt-get install --quiet --yes chromium
fi

export PATH=$PATH:$tools/conda/bin:$tools/node_modules/.bin
