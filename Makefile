PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
SCRIPT = bot/venues/userscript/source

.PHONY: install demo script lint quick test wheels bench

install: $(VENV)/installed

demo: install
	$(BIN)/desirelines demo

script: $(SCRIPT)/node_modules/installed
	cd $(SCRIPT) && npm run --silent build

lint: $(VENV)/installed-test $(SCRIPT)/node_modules/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	cd $(SCRIPT) && npm run --silent lint

quick: $(VENV)/installed-test
	QUICK=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist worksteal -q -r fE

test: lint
	$(BIN)/pytest -n 2 --dist worksteal

wheels: $(VENV)/installed-test
	$(BIN)/python -m tests.systems

bench: $(VENV)/installed-bench
	$(BIN)/python -m benchmarks $(SUITES)

$(VENV)/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint requirements.txt --editable .
	touch $@

$(VENV)/installed-test: $(VENV)/installed requirements-test.txt
	$(BIN)/pip install --quiet --constraint requirements.txt --requirement requirements-test.txt
	touch $@

$(SCRIPT)/node_modules/installed: $(SCRIPT)/package-lock.json
	cd $(SCRIPT) && npm ci --silent
	touch $@

$(VENV)/installed-bench: $(VENV)/installed-test benchmarks/requirements.txt
	$(BIN)/pip install --quiet --constraint requirements.txt --requirement benchmarks/requirements.txt
	touch $@
