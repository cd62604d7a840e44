PYTHON ?= python3
BUS = wishbone
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses 2 --dist worksteal

.PHONY: demo setup lint test test-all soc formal formal-quick coverage mutants bench clean

demo: setup
	$(BIN)/isocore run p434 sidh-exchange

setup: .venv/.installed
	@$(BIN)/isocore tools install

.venv/.installed: pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "isocore needs Python 3.11 or later; try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.lock --editable '.[dev]'
	touch $@

.venv/.formal: .venv/.installed formal/requirements.txt
	$(BIN)/pip install --quiet --constraint requirements.lock --requirement formal/requirements.txt
	touch $@

.venv/.soc: .venv/.installed
	$(BIN)/pip install --quiet --constraint requirements.lock --editable '.[litex,soc]'
	touch $@

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy formal --exclude test_
	$(BIN)/lint-imports
	$(BIN)/python scripts/lint_rtl.py

test: setup
	$(PYTEST) -m 'not long'

test-all: setup .venv/.soc
	$(PYTEST)

soc: setup .venv/.soc
	$(BIN)/python examples/litex/check.py --bus $(BUS)

formal: setup .venv/.formal
	$(PYTEST) formal

formal-quick: setup .venv/.formal
	$(PYTEST) formal -m 'not long'

coverage: setup
	$(BIN)/python formal/rtl_coverage.py

mutants: setup .venv/.formal
	$(BIN)/python formal/rtl_mutants.py

bench: setup .venv/.soc
	$(BIN)/python scripts/bench_strategies.py
	$(BIN)/python scripts/bench.py

clean:
	rm -rf .venv build dist
