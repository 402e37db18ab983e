PYTHON ?= python3
VENV ?= .venv
CONSTRAINTS ?= constraints.txt
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet $(addprefix --constraint ,$(CONSTRAINTS)) --editable

.PHONY: demo test test-newest

demo: $(VENV)/.installed
	$(BIN)/motifind demo

test: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -q

# Tests the newest versions that pyproject.toml allows. If they pass, it lists them for copying to constraints.txt.
test-newest:
	rm -rf .venv-newest
	$(MAKE) test VENV=.venv-newest CONSTRAINTS=
	.venv-newest/bin/python -m pip list --format freeze --exclude motifind --exclude pip | sed 's/+.*//' > .venv-newest/constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml $(CONSTRAINTS) | $(BIN)/python
	$(INSTALL) .
	$(BIN)/python -m compileall -q src
	touch $@

$(VENV)/.installed-dev: pyproject.toml $(CONSTRAINTS) | $(BIN)/python
	$(INSTALL) ".[dev]"
	$(BIN)/python -m compileall -q src
	touch $@ $(VENV)/.installed
