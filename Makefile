PYTHON ?= python3
BIN := .venv/bin
ORACLE := .venv-oracle/bin

.PHONY: demo test lint oracle fuzz generate pictures benchmarks

demo: .venv/.base  ## Set up, show a cluster, and diagnose a job
	$(BIN)/tfpbtool cluster show examples/cluster.pb
	$(BIN)/tfpbtool diagnose examples/job --pretty || test $$? = 1  # this job diverged

test: .venv/.test  ## Set up, and run the tests
	$(BIN)/pytest -n auto --durations=20

lint: .venv/.lint .venv/.test  ## Style, types, import rules, and drift of generated files
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python scripts/generate_schema.py --check
	$(BIN)/python scripts/generate_docs.py --check

oracle: .venv-oracle/.ready  ## The tests in which real TensorFlow, xprof and Perfetto are the judges
	$(ORACLE)/pytest -n 2 --durations=20 tests/oracle --ignore tests/oracle/test_slow_steps.py
	@# Alone, since they depend on timing.
	$(ORACLE)/pytest tests/oracle/test_slow_steps.py

fuzz: .venv/.test  ## The fuzz and property tests, with many more rounds
	TFPBTOOL_FUZZ_ROUNDS=$${ROUNDS:-3000} $(BIN)/pytest -n auto -m fuzz

generate: .venv/.lint  ## Classes, completions and generated docs
	$(BIN)/python scripts/generate_schema.py
	$(BIN)/python scripts/generate_docs.py

pictures: .venv/.base  ## The pictures in the README
	$(BIN)/python scripts/generate_pictures.py

benchmarks: .venv/.lint .venv-oracle/.ready  ## Speed and memory beside the peers
	$(BIN)/python benchmarks/run.py --peer-python $(ORACLE)/python $(ONLY)

.venv/.base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	touch $@

.venv/.test .venv/.lint: .venv/.%: .venv/.base
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[$*]'
	touch $@

.venv-oracle/.ready: pyproject.toml
	$(PYTHON) -m venv .venv-oracle
	$(ORACLE)/pip install --quiet --disable-pip-version-check --editable '.[oracle]'
	@# Keras 2. Its one requirement is TensorFlow's GPU build, for which the CPU build stands in.
	$(ORACLE)/pip install --quiet --disable-pip-version-check --no-deps tf-keras
	touch $@
