PYTHON ?= python3
BIN := .venv/bin
EVERY_EXTRA := browser,ocr,postgres,dev
# Python compiles the few modules that are used on first import, which is quicker than compiling all of them.
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile -c constraints.txt --editable
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run demo test lint model constraints

run: .venv/installed  ## Serve the dashboard and the daily schedule. The server takes up each model as it arrives
	@$(BIN)/seepage model fetch & trap "kill $$! 2>/dev/null" EXIT INT TERM; $(BIN)/seepage serve

demo: .venv/installed  ## Scan a small web on this machine, and show what was found
	$(BIN)/seepage demo

test: lint  ## Every check. Those that need a missing program are skipped, and listed at the end
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses=auto --dist=worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

model: .venv/installed
	$(BIN)/seepage model fetch

constraints:  ## Renew constraints.txt with the newest versions that pyproject.toml allows. Then run every test
	$(PYTHON) -m venv --clear .venv/newest
	.venv/newest/bin/pip install --quiet --no-compile --editable '.[$(EVERY_EXTRA)]'
	.venv/newest/bin/pip freeze --exclude-editable > constraints.txt
	rm -r .venv/newest

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Seepage needs Python 3.11 or later. Name one with: make PYTHON=python3.11")'
	$(PYTHON) -m venv --upgrade-deps .venv  # the pip that Python 3.11 comes with takes twice as long

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Seepage into .venv, which takes a minute or two."
	$(INSTALL) '.[browser,ocr]'
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[$(EVERY_EXTRA)]'
	@touch $@ .venv/installed
