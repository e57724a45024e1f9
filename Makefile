PYTHON ?= python3
BIN := .venv/bin
HOST := -p controller -p hal -p simulator -p micromouse

.PHONY: demo test soak lint

demo: .venv/installed
	$(BIN)/micromouse find

test: .venv/installed-dev
	$(BIN)/pytest -n auto --dist worksteal -ra -m "not soak"

soak: .venv/installed-dev
	$(BIN)/pytest -n auto -ra -m soak

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 $(HOST)
	$(BIN)/mypy --platform darwin $(HOST)
	$(BIN)/lint-imports

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev,pi]'
	touch $@ .venv/installed
