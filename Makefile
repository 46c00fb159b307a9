PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-all lint bench chaos

demo: .venv/installed
	$(BIN)/handsoff demo

# Needs only Python, make and git. A server is installed under .tools if there is none on PATH.
test: .venv/installed
	$(BIN)/pytest -n auto -m "not full"

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --upgrade pip
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
