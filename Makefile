PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
ENGINE_SOURCES := $(wildcard src/engine/*) build_tools/CMakeLists.txt

.PHONY: setup demo test lint

setup: $(VENV)/installed

$(VENV)/installed: pyproject.toml $(ENGINE_SOURCES)
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable '.[test,lint]'
	touch $@

demo: setup
	$(BIN)/harness grid svmlin --l 90

test: setup
	HARNESS_OFFLINE=1 $(BIN)/pytest -n 2

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
