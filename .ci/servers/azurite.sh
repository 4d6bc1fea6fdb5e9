# shellcheck shell=bash
# Sourced by .ci/run. Installs Azurite, Microsoft's emulator of Azure Blob Storage, outside the
# checkout, and puts it on PATH. The tests start and stop it themselves.

: "${tools:?the folder to install into}"

if [[ ! -x $tools/azurite/node_modules/.bin/azurite-blob ]]; then
  npm install --silent --prefix "$tools/azurite" azurite@3
fi

export PATH=$PATH:$tools/azurite/node_modules/.bin
