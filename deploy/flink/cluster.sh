#!/usr/bin/env bash
# A Flink cluster on loopback, for trying and testing dastur. It needs Java 17 and Maven, and the
# python3 on PATH must have dastur.
#
#   cluster.sh install   fetches Flink and builds Beam's job server, once
#   cluster.sh start     installs if need be, and starts a JobManager and its TaskManagers
#   cluster.sh add       starts one more TaskManager
#   cluster.sh options   prints the options that send a dastur command to the cluster
#   cluster.sh stop
#
# Flink is kept in FLINK_CACHE, and a cluster's logs and temporary files in FLINK_WORK.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
version=1.20.3
port=${FLINK_PORT:-8081}
task_managers=${TASK_MANAGERS:-2}
cache=${FLINK_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/dastur}
job_server=$cache/flink-job-server-$(cksum <"$here/pom.xml" | cut -d' ' -f1).jar
run=${FLINK_WORK:-$cache}/flink-cluster-$port
export FLINK_HOME=$cache/flink-$version FLINK_CONF_DIR=$run FLINK_LOG_DIR=$run FLINK_PID_DIR=$run

install() {
  for program in java mvn; do
    command -v $program >/dev/null || fail "Flink needs Java 17 and Maven, and $program is missing."
  done
  mkdir -p "$cache"
  local work
  work=$(mktemp -d "$cache/flink-partial-XXXXXX")
  if [[ ! -d $FLINK_HOME ]]; then
    # Between them, Flink's two Python packages hold its whole distribution. Their Python is unused.
    echo "Fetching Flink $version..." >&2
    local pip=(python3 -m pip install --quiet --disable-pip-version-check --no-deps --no-compile)
    "${pip[@]}" --target "$work/scripts" --only-binary :all: --python-version 3.11 \
      "apache-flink==$version"
    "${pip[@]}" --target "$work/jars" "apache-flink-libraries==$version"
    mv "$work"/jars/pyflink/{lib,plugins} "$work/scripts/pyflink"
    mv "$work"/jars/pyflink/bin/*.jar "$work/scripts/pyflink/bin"
    chmod +x "$work"/scripts/pyflink/bin/*.sh
    mv "$work/scripts/pyflink" "$FLINK_HOME"
  fi
  if [[ ! -f $job_server ]]; then
    echo "Building Beam's job server..." >&2
    cp "$here/pom.xml" "$work"
    mvn --batch-mode --quiet --file "$work/pom.xml" package >&2
    mv "$work/target/job-server.jar" "$job_server"
  fi
  rm -r "$work"
}

# Flink's own configuration binds every port to localhost, and gives a TaskManager one slot.
configure() {
  rm -rf "$run"
  mkdir -p "$run/tmp"
  cp "$FLINK_HOME"/conf/{config.yaml,log4j.properties} "$run"
  local rpc_port
  rpc_port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
  cat >>"$run/config.yaml" <<END
rest.port: $port
jobmanager.rpc.port: $rpc_port
io.tmp.dirs: $run/tmp
web.tmpdir: $run/tmp
web.refresh-interval: 1 s
# Java only passes descriptions of work on, so it needs little memory and no optimising compiler.
taskmanager.memory.process.size: 1200m
taskmanager.memory.managed.size: 64m
env.java.opts.jobmanager: -XX:TieredStopAtLevel=1 -XX:+UseSerialGC
env.java.opts.taskmanager: -XX:TieredStopAtLevel=1 -XX:+UseSerialGC
heartbeat.interval: 2 s
END
  # The same restart strategy as on Kubernetes.
  grep --only-matching 'restart-strategy\..*' "$here/cluster.yaml" >>"$run/config.yaml"
}

registered() {
  curl --silent "http://127.0.0.1:$port/overview" | grep --quiet "\"taskmanagers\":$task_managers,"
}

start() {
  if curl --silent --output /dev/null "http://127.0.0.1:$port"; then
    fail "Port $port is in use. Stop that cluster, or set FLINK_PORT."
  fi
  (cd / && python3 -c 'import dastur' 2>/dev/null) || fail "Activate the environment that has dastur."
  install
  configure
  "$FLINK_HOME/bin/jobmanager.sh" start >/dev/null
  for ((n = 0; n < task_managers; n++)); do
    add
  done
  for _ in {1..180}; do
    if registered; then
      echo "Flink $version is ready at http://127.0.0.1:$port. Its logs are in $run."
      return
    fi
    sleep 1
  done
  stop
  fail "Flink did not start. Its logs are in $run."
}

add() {
  "$FLINK_HOME/bin/taskmanager.sh" start >/dev/null
}

options() {
  cat <<END
--runner=FlinkRunner
--flink_master=127.0.0.1:$port
--flink_job_server_jar=$job_server
--parallelism=$task_managers
--environment_type=PROCESS
--environment_options=process_command=$here/worker.py
--sdk_location=container
END
}

stop() {
  if [[ -d $run ]]; then
    "$FLINK_HOME/bin/taskmanager.sh" stop-all >/dev/null
    "$FLINK_HOME/bin/jobmanager.sh" stop-all >/dev/null
    rm -rf "$run/tmp"
  fi
}

fail() {
  echo "$1" >&2
  exit 1
}

case ${1:-} in
  install | start | add | options | stop) "$1" ;;
  *)
    echo "usage: $0 install|start|add|options|stop" >&2
    exit 2
    ;;
esac
