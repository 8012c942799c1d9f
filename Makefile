PYTHON ?= python3
BIN := .venv/bin
# One more than the cores, since the Slurm tests mostly wait.
WORKERS ?= $(shell expr $$(getconf _NPROCESSORS_ONLN) + 1)
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: run setup test lint bench lock schema

run: setup
	$(BIN)/snakemake --cores 8

setup: .venv/installed

.venv/installed: requirements.lock pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint requirements.lock uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode -r requirements.lock -e .
	$(BIN)/python -m compileall -q workflow/foldwise
	$(BIN)/python -c 'from foldwise.families.forest.swept import warm_up; warm_up()'
	touch $@

test: setup
	$(BIN)/python -m compileall -q workflow/foldwise
	$(BIN)/pytest --numprocesses $(WORKERS) --dist worksteal

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

bench: setup
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --constraint requirements.lock --group bench
	$(BIN)/python -m benchmarks.peers

lock:
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-annotate --no-header \
		--all-extras --group dev pyproject.toml --output-file requirements.lock

schema: setup
	$(BIN)/python -m foldwise.config.json_schema > workflow/schemas/config.schema.json
