PYTHON ?= python3
BIN := .venv/bin
PEERS := .venv-peers/bin/python

.PHONY: demo test lint verify bench

demo: .venv/.base
	$(BIN)/grader demo --out demo

test: .venv/.dev lint
	$(BIN)/pytest -q -n auto --dist loadfile

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

verify: .venv/.dev
	$(BIN)/grader verify

bench: .venv/.dev $(PEERS)
	PEERS_PYTHON=$(abspath $(PEERS)) $(BIN)/python -m benchmarks.peers

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e ".[course]"
	$(BIN)/python -m compileall -q grader
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e ".[dev]"
	$(BIN)/python -m compileall -q grader
	touch $@ .venv/.base

$(PEERS): benchmarks/requirements.txt
	$(PYTHON) -m venv .venv-peers
	$@ -m pip install -q -r $<
