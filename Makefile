PYTHON ?= python$(shell cat .python-version)
DATA ?= data
GLOVE ?= $(DATA)/glove.txt
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint requirements.lock

.PHONY: demo test test-full bench lint format lock

demo: .venv/.installed  ## Prepare, train, evaluate, export and query, on the bundled sample
	$(BIN)/keras-qa run

test: lint  ## Everything that needs no download
	$(BIN)/pytest -n 2 --dist loadfile -m "not full"

test-full: .venv/.installed-dev  ## The tests that download models, drive Chromium, build a wheel or start a cluster
	$(BIN)/pytest -m full

bench: .venv/.installed-dev .venv-peers/.installed  ## Speed beside PyTorch and transformers; docs/performance.md explains
	$(BIN)/python -m benchmarks.speed $(addprefix $(DATA)/,train-v2.0.json.gz dev-v2.0.json covid-qa.json.gz) $(GLOVE) $(STAGES)
	$(BIN)/python -m benchmarks.tables

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/.installed-dev
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

lock: .venv/.installed-dev  ## Pin the dependencies again after changing pyproject.toml
	$(BIN)/uv pip compile pyproject.toml --extra gcp --extra dev --universal \
		--no-header --no-annotate --quiet --output-file requirements.lock

.venv/pyvenv.cfg: .python-version
	$(PYTHON) -m venv --clear .venv

.venv/.installed: pyproject.toml requirements.lock .venv/pyvenv.cfg
	$(INSTALL) --editable .
	touch $@

.venv/.installed-dev: pyproject.toml requirements.lock .venv/pyvenv.cfg
	$(INSTALL) --editable ".[gcp,dev]"
	touch $@ .venv/.installed

.venv-peers/.installed: benchmarks/peers/requirements.txt .python-version
	$(PYTHON) -m venv --clear .venv-peers
	.venv-peers/bin/python -m pip install --quiet --disable-pip-version-check --requirement $<
	touch $@
