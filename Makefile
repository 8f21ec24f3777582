PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
BUILT_FROM := $(wildcard src/engine/*/*) $(wildcard build_tools/* vendor/*.toml)

.PHONY: setup solvers demo test lint

setup: $(VENV)/installed

$(VENV)/installed: pyproject.toml $(BUILT_FROM)
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable '.[test,lint]'
	touch $@

solvers: setup
	$(BIN)/harness solvers build all

demo: setup
	$(BIN)/harness grid svmlin --l 90

test: setup
	HARNESS_OFFLINE=1 $(BIN)/pytest -n 2

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
