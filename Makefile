PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/installed

.PHONY: demo test test-all lint bench chaos

demo: $(INSTALLED)
	$(BIN)/handsoff demo

# With no server on PATH, one is installed under .tools. Commands run cold here.
test: $(INSTALLED)
	$(BIN)/pytest -n auto --maxprocesses 8 -m "not full"

# Every test, with commands going through the warm start. .ci/run lists the packages it needs.
test-all: $(INSTALLED)
	tests/clients/install.sh
	$(BIN)/python -m tests.support.conda compose docker-compose
	HANDSOFF_WARM=1 $(BIN)/pytest -n auto --maxprocesses 8

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(INSTALLED)
	$(BIN)/python -m tests.bench

chaos: $(INSTALLED)
	$(BIN)/python -m tests.chaos --operations 100000 --faults 200

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --upgrade pip
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
