VENV ?= .venv
PYTHON ?= python3
export PATH := $(abspath $(VENV))/bin:$(PATH)

INSTALL = $(VENV)/bin/uv pip install --quiet --python $(VENV)/bin/python --constraint constraints.txt

.PHONY: demo flink-demo test test-servers lint install install-dev pins

demo: install
	$(VENV)/bin/dastur annotate examples/texts -o out --overwrite
	$(VENV)/bin/dastur tag 'بچه ها كتاب هاي تازه را مي خوانند.'

flink-demo: install
	deploy/flink/demo.sh

# Two processes share the test files. With more threads each, they would only wait for one another.
test: install-dev
	OMP_NUM_THREADS=1 $(VENV)/bin/pytest -m 'not servers' --numprocesses 2 --dist loadfile

test-servers: install-dev
	$(VENV)/bin/pytest -m servers

lint: install-dev
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy

install: $(VENV)/bin/uv
	$(INSTALL) --editable .

install-dev: $(VENV)/bin/uv
	$(INSTALL) --editable '.[dev]'

# Keeps the pins that still fit pyproject.toml. `make pins UPGRADE=--upgrade` takes the newest.
pins: $(VENV)/bin/uv
	$< pip compile --quiet --universal --python-version 3.11 --extra dev --no-annotate \
		--custom-compile-command 'make pins' --output-file constraints.txt $(UPGRADE) pyproject.toml

$(VENV)/bin/uv:
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet uv
