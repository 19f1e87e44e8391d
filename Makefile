BIN := .venv/bin
# Later commands keep to the Python that the first one chose.
PYTHON ?= $(shell test -x $(BIN)/python && echo $(BIN)/python || echo python3)
SOURCES := pyproject.toml CMakeLists.txt $(shell find cmake cpp -type f)
CPP := $(shell find cpp examples tests benchmarks -name '*.cpp' -o -name '*.hpp')
export VIDEO

.PHONY: demo test bench docs lint format clean FORCE
# Dependencies come first, so that a missing one is told before the long compile.
.NOTPARALLEL:

demo: .venv/.video .venv/.core
	@if [ -n "$$VIDEO" ]; then $(BIN)/limbwise analyze -o out -- "$$VIDEO"; else $(BIN)/limbwise demo; fi

test: .venv/.test .venv/.core
	$(BIN)/cmake --build build/core --target native_tests
	$(BIN)/ctest --test-dir build/core --output-on-failure
	$(BIN)/pytest --numprocesses auto --dist loadfile

bench: .venv/.bench .venv/.core
	$(BIN)/cmake --build build/core --target core_sweep
	$(BIN)/pytest -c benchmarks/pytest.ini benchmarks --benchmark-quiet --write $(ARGS)

docs: .venv/.docs
	$(BIN)/sphinx-build --quiet --fresh-env --fail-on-warning --doctree-dir build/doctrees docs site
	@echo "Open site/index.html"

lint: .venv/.lint .venv/.core
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/clang-format --dry-run --Werror $(CPP)
	$(BIN)/mypy

format: .venv/.lint
	$(BIN)/ruff format
	$(BIN)/clang-format -i $(CPP)

# Results stay, and so does an environment that was not created here.
clean:
	rm -rf build/core build/doctrees
	@rmdir build 2> /dev/null || true
	@if [ -e .venv/.created-by-make ]; then echo rm -rf .venv; rm -rf .venv; \
	elif [ -d .venv ]; then rm -f .venv/.core; echo "Kept .venv, which make did not create."; fi

# The first line must run on any Python.
.venv/.python: FORCE
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Limbwise needs Python 3.11 or later, not %d.%d. Name another, as in `make demo PYTHON=python3.13`." % sys.version_info[:2])'
	@$(PYTHON) tools/environment.py create

# The build tools live in the environment, so that a rebuild compiles only what changed.
.venv/.build .venv/.docs: .venv/.python
.venv/.video: .venv/.build
.venv/.test: .venv/.video
.venv/.bench .venv/.lint: .venv/.test
.venv/.build .venv/.video .venv/.test .venv/.bench .venv/.lint .venv/.docs: .venv/.%: pyproject.toml
	$(BIN)/python tools/environment.py install $*
	@touch $@

.venv/.core: .venv/.build $(SOURCES)
	@echo "Compiling Limbwise; the first time takes a few minutes."
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/python -m pip install --quiet --no-deps --no-build-isolation -Cbuild-dir=build/core --editable .
	@touch $@
