PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint speed

demo: $(VENV)/.run
	$(BIN)/ascendsim run add --out out/add
	$(BIN)/ascendsim run examples/launch_file/scale.yaml --out out/scale

test: $(VENV)/.test
	$(BIN)/pytest -q -n auto

lint: $(VENV)/.lint
	PATH="$(abspath $(BIN)):$$PATH" .ci/lint

speed: $(VENV)/.run
	$(BIN)/python benchmarks/speed.py

$(VENV)/.run: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q -e .
	touch $@

$(VENV)/.test $(VENV)/.lint: $(VENV)/.%: $(VENV)/.run
	$(BIN)/pip install -q -e '.[$*]'
	touch $@
