PYTHON ?= python3
BIN := .venv/bin

.PHONY: experiments test check

experiments: .venv/installed
	$(BIN)/python run_experiments.py -M2

test: .venv/installed
	$(BIN)/python -m compileall -q cctree protocols experiments
	$(BIN)/pytest -n 2 --dist worksteal

check: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml requirements.txt .python-version
	$(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
