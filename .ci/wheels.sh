#!/usr/bin/env bash
# Checks that a plain install needs no compiler: on each system, it resolves from wheels alone.
set -euo pipefail
cd "$(dirname "$0")/.."

# ONNX Runtime has no wheels for Python 3.14 on an older macOS.
export MACOSX_DEPLOYMENT_TARGET=14.0
for version in 3.11 3.12 3.13 3.14; do
  for system in {x86_64,aarch64}-manylinux_2_28 x86_64-pc-windows-msvc aarch64-apple-darwin; do
    echo "Python $version on $system"
    uv pip compile --quiet --only-binary :all: --python "$(command -v python3)" \
      --python-version "$version" --python-platform "$system" pyproject.toml > /dev/null
  done
done
