PYTHON ?= python3
BIN := .venv/bin
SOURCES := pyproject.toml CMakeLists.txt $(shell find cmake cpp -type f)
CPP := $(shell find cpp examples tests benchmarks -name '*.cpp' -o -name '*.hpp')
export VIDEO

.PHONY: demo test bench lint format clean

demo: .venv/.core
	@if [ -n "$$VIDEO" ]; then $(BIN)/limbwise analyze -o out -- "$$VIDEO"; else $(BIN)/limbwise demo; fi

test: .venv/.core
	$(BIN)/cmake --build build/core --target native_tests
	$(BIN)/ctest --test-dir build/core --output-on-failure
	$(BIN)/pytest --numprocesses auto --dist loadfile

bench: .venv/.bench
	$(BIN)/cmake --build build/core --target core_sweep
	$(BIN)/python -m benchmarks.sweep --core build/core/core_sweep --write $(ARGS)

lint: .venv/.lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/clang-format --dry-run --Werror $(CPP)
	$(BIN)/mypy

format: .venv/.lint
	$(BIN)/ruff format
	$(BIN)/clang-format -i $(CPP)

clean:
	rm -rf .venv build out

# The build tools live in the environment, so that a rebuild compiles only what changed.
.venv/.tools: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['build-system']['requires'], 'cmake', 'ninja', sep='\n')" > .venv/tools.txt
	$(BIN)/pip install --quiet --requirement .venv/tools.txt
	touch $@

INSTALL = PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/pip install --quiet --no-build-isolation -Cbuild-dir=build/core --editable

.venv/.core: .venv/.tools $(SOURCES)
	@echo "Compiling Limbwise; the first time takes a few minutes."
	$(INSTALL) '.[test]'
	touch $@

.venv/.bench .venv/.lint: .venv/.%: .venv/.core
	$(INSTALL) '.[$*]'
	touch $@
