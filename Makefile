PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: demo install test lint bench soak

demo: install
	$(BIN)/gbs-dist run jobs/quickstart.toml --out out/quickstart

install: .venv/with-all

test: .venv/with-dev
	$(BIN)/pytest -q -n 2 --dist worksteal --durations 5

lint: .venv/with-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

soak: .venv/with-dev
	SOAK=100 $(BIN)/pytest -qs tests/test_cluster.py -k soak

bench: .venv/with-bench
	$(BIN)/python -m benchmarks $(ONLY)

$(BIN)/python:
	$(PYTHON) -m venv .venv

# One stamp for each extra of pyproject.toml.
.venv/with-%: pyproject.toml | $(BIN)/python
	$(PIP) --editable '.[$*]'
	touch $@
