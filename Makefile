PYTHON ?= python3
BIN := .venv/bin
# Libraries are compiled when they are first imported. Without that cache every start takes seconds longer,
# so installing ends by importing those that a run needs.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install run test test-quick lint bench soak

install: .venv/installed

# uv is many times faster than pip, but does not read a mirror from pip's settings.
.venv/installed: requirements.txt requirements-ocr.txt requirements-export.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python -r requirements.txt \
	|| $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile -r requirements.txt
	for extra in ocr export; do \
	$(BIN)/uv pip install --quiet --python $(BIN)/python --only-binary :all: -r requirements-$$extra.txt \
	|| $(BIN)/python -m pip install --quiet --disable-pip-version-check --only-binary :all: -r requirements-$$extra.txt \
	|| echo "The extra '$$extra' has no wheels for this computer, and was left out. All else works."; done
	$(BIN)/python -c "import autoagents_studio.cli.commands, autoagents_studio.core.llm.protocols.chat, genai_prices.data"
	touch $@

# What only tests, linters and benchmarks need.
.venv/dev-installed: .venv/installed requirements-dev.txt
	$(BIN)/uv pip install --quiet --python $(BIN)/python -r requirements-dev.txt \
	|| $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile -r requirements-dev.txt
	touch $@

run: install
	$(BIN)/autoagents

# The sign-in test's OpenID provider needs an older authlib than the app does.
.venv/oidc/installed:
	$(PYTHON) -m venv .venv/oidc
	.venv/oidc/bin/python -m pip install --quiet --disable-pip-version-check oidc-provider-mock==0.3.4 'authlib<1.7'
	touch $@

# The real model needs every core, so it has the machine to itself.
test: .venv/dev-installed .venv/oidc/installed
	$(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder -m "not real_model"
	$(BIN)/pytest tests/core/llm/builtin -m real_model

# The method, the model calls and the stored releases, without a browser or PostgreSQL.
QUICK := design drafting execution llm reports spending text actions/runs actions/results
test-quick: .venv/dev-installed
	$(BIN)/pytest -n 2 -m "not real_model" -k "not postgres" $(addprefix tests/core/,$(QUICK)) tests/release/test_stored*.py

# mypy finds a package by its folder's name, which here is the checkout's.
lint: .venv/dev-installed
	mkdir -p .mypy_root && ln -sfn .. .mypy_root/autoagents_studio
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx --yes @biomejs/biome@2.6.12 ci --error-on-warnings --colors=off

bench: .venv/dev-installed
	@$(BIN)/python -m benchmarks.tokens
	@$(BIN)/python -m benchmarks.speed
	@$(BIN)/python -m benchmarks.items
	@$(BIN)/python -m benchmarks.growth
	@$(BIN)/python -m benchmarks.workers
	@$(BIN)/python -m benchmarks.pages
	@$(BIN)/python -m benchmarks.grid
	@$(BIN)/python -m benchmarks.reading
	@$(BIN)/python -m benchmarks.rate_limits

soak: .venv/dev-installed
	@$(BIN)/python -m benchmarks.soak
