# shellcheck shell=bash
# Sourced by .ci/run. Fetches Flink and builds Beam's job server. The tests start the cluster.

if ! command -v java >/dev/null || ! command -v mvn >/dev/null; then
  apt-get update --quiet && apt-get install --quiet --yes openjdk-17-jre-headless maven
fi
deploy/flink/cluster.sh install
