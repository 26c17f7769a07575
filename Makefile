# Each target builds .venv from uv.lock when needed. Options:
#   make run EXTRAS="postgres apprise voice"
#   make test ARGS="-k snooze"
#   make histories COUNT=5000 SEED=1000
#   make eval INTERPRETER=claude
#   make catalogue CODE=it
PYTHON ?= python3
INTERPRETER ?= offline
COUNT ?= 10000
SEED ?= 1

BIN := .venv/bin
LOCKED := pyproject.toml uv.lock
RUNTIME := .venv/.runtime $(EXTRAS:%=.venv/.extra-%)
DEV := .venv/.dev
# Set-up keeps off stdin and stdout: they belong to the command that follows it.
ASIDE := </dev/null >&2
SYNC := UV_PROJECT_ENVIRONMENT=.venv $(BIN)/uv sync --quiet --frozen --inexact --compile-bytecode
PYTEST := $(BIN)/pytest -n 2 --dist worksteal --ignore=tests/voice

.PHONY: chat run test test-batches test-slow test-voice lint eval bench chaos histories catalogue
.NOTPARALLEL:

chat run: $(RUNTIME)
	@exec $(BIN)/reminderd $@

test: $(DEV)
	$(PYTEST) -m "not slow" $(ARGS)

test-batches: $(DEV)
	$(PYTEST) -m "not slow" --batches-of-one --ignore=tests/when --ignore=tests/core $(ARGS)

test-slow: $(DEV)
	$(PYTEST) -m slow $(ARGS)

test-voice: $(DEV) .venv/.extra-voice
	$(BIN)/pytest tests/voice $(ARGS)

lint: $(DEV)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

eval: $(DEV)
	@$(BIN)/python -m benchmarks.evaluate --interpreter $(INTERPRETER) $(ARGS)

bench: $(DEV)
	@$(BIN)/python -m benchmarks.run $(ARGS)

chaos: $(DEV)
	@$(BIN)/python -m benchmarks.chaos $(ARGS)

histories: $(DEV)
	@$(BIN)/python -m tests.patient.histories $(COUNT) $(SEED)

catalogue: $(RUNTIME)
	@$(BIN)/python -m reminderd.text.check $(CODE)

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' $(ASIDE) || \
		{ echo "reminderd needs Python 3.11 or later. Name one: make PYTHON=python3.12 $(MAKECMDGOALS)" >&2; exit 1; }
	@echo "Creating .venv" >&2
	@$(PYTHON) -m venv .venv $(ASIDE)
	@$(BIN)/pip install --quiet --disable-pip-version-check uv $(ASIDE)

.venv/.runtime: $(LOCKED) | $(BIN)/uv
	@echo "Installing reminderd" >&2
	@$(SYNC) --no-dev $(ASIDE)
	@touch $@

.venv/.extra-%: $(LOCKED) | $(BIN)/uv
	@echo "Installing the $* extra" >&2
	@$(SYNC) --no-dev --extra $* $(ASIDE)
	@touch $@

$(DEV): $(LOCKED) | $(BIN)/uv
	@echo "Installing reminderd and its development tools" >&2
	@$(SYNC) $(ASIDE)
	@touch $@ .venv/.runtime
