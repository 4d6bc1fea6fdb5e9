# shellcheck shell=bash
# Sourced by .ci/run. Installs OpenSearch with a Java of its own, which no other server then uses.

: "${tools:?the folder to install into}"

opensearch=$tools/opensearch
# OpenSearch does not run as root. Root's tests start it as nobody, who cannot enter root's home.
if ((EUID == 0)); then
  opensearch=/opt/dastur/opensearch
fi
if [[ ! -x $opensearch/bin/opensearch ]]; then
  micromamba create --quiet --yes --prefix "$opensearch" --channel conda-forge opensearch=3.5.0
fi
mkdir -p "$opensearch/libexec/opensearch/plugins"

export OPENSEARCH_JAVA_HOME=$opensearch/lib/jvm
export PATH=$PATH:$opensearch/libexec/opensearch/bin
