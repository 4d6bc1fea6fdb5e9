VENV ?= .venv
PYTHON ?= python3
export PATH := $(abspath $(VENV))/bin:$(PATH)

INSTALL = $(VENV)/bin/uv pip install --quiet --python $(VENV)/bin/python --constraint constraints.txt

.PHONY: demo flink-demo test test-servers lint install install-dev pins

demo: install
	$(VENV)/bin/dastur annotate examples/texts -o out --overwrite
	$(VENV)/bin/dastur tag 'کتاب تازهٔ او را خواندم.'

flink-demo: install
	deploy/flink/demo.sh

test: install-dev
	$(VENV)/bin/pytest -m 'not servers'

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
