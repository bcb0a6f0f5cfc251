# Each target sets up what it needs in .venv, and compiles again after an edit.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: all demo test lint bench validate docs

all: .venv/installed
	@$(BIN)/python -c 'import sys, tickwire; sys.exit(not tickwire.compiled)' \
		|| $(BIN)/python setup.py --quiet build_ext --inplace
	@$(BIN)/python -m compileall -q src

demo: all
	$(BIN)/tickwire run examples/echo/omnetpp.ini -c Echo --overwrite

test: all .venv/with-dev
	$(BIN)/pytest -n auto

lint: .venv/with-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict src
	$(BIN)/lint-imports

bench: all .venv/with-bench
	$(BIN)/python benchmarks/run.py $(ONLY)

validate: all
	for name in $(or $(ONLY),queues tcp wireless); do \
		PYTHONPATH=benchmarks $(BIN)/python validation/$$name.py || exit; \
	done

docs: .venv/installed
	$(BIN)/python scripts/parameter_reference.py > docs/parameters.md
	$(BIN)/python validation/inet_types.py --page > docs/inet-types.md

# pip only installs here: `all` compiles, once, with the mypy of this environment.
.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	TICKWIRE_PURE=1 $(BIN)/pip install --quiet --editable '.[compile]'
	@touch $@

.venv/with-%: .venv/installed
	TICKWIRE_PURE=1 $(BIN)/pip install --quiet --editable '.[$*]'
	@touch $@
