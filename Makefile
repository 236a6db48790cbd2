PYTHON ?= python3
BIN := .venv/bin

.PHONY: run install test assets benchmark

run: install
	$(BIN)/dubio app $(ARGS)

install: .venv/installed

test: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy
	$(BIN)/python -m scripts.browser
	$(BIN)/pytest

# DATA is a folder with MVSA_Single, MVSA_Multiple, splits and public.
assets: .venv/installed-dev
	$(BIN)/python -m scripts.build_assets $(DATA) $(STEPS)

benchmark: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "dubio needs Python 3.11 or newer. Name one, as in: make run PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -e .
	touch $@

.venv/installed-dev: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -e ".[dev]"
	touch $@ .venv/installed
