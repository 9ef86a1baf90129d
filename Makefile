# A short front for CMake. `make` leaves the program at build/irlens.
BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
MAKEFLAGS += --no-print-directory

C_FILES := $(shell find src tests -name "*.[ch]" -o -name "*.cpp")
TOOLS = .venv/bin

.PHONY: all demo test lint format install clean

all:
	@scripts/install-packages build
	@cmake -S . -B $(BUILD) --log-level=WARNING $(CMAKE_FLAGS) >/dev/null
	@cmake --build $(BUILD) --parallel $(JOBS)

demo: all
	$(BUILD)/irlens examples/cache
	$(BUILD)/irlens report examples -o irlens-report.html

# The C and command-line tests run under AddressSanitizer and UndefinedBehaviorSanitizer.
test: all $(TOOLS)/pytest
	@scripts/install-packages test
	@$(MAKE) BUILD=build-asan CMAKE_FLAGS="-DIRLENS_TESTS=ON -DIRLENS_SANITIZE=address,undefined -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS=-O1\ -g1"
	ctest --test-dir build-asan --parallel $(JOBS) --output-on-failure
	IRLENS=build-asan/irlens $(TOOLS)/pytest -q -n $(JOBS) tests
	cd web && IRLENS=$(abspath $(BUILD))/irlens npm test --silent

lint: $(TOOLS)/pytest
	@scripts/install-packages lint test
	@$(MAKE) CMAKE_FLAGS=-DIRLENS_TESTS=ON
	clang-format --dry-run --Werror $(C_FILES)
	@echo clang-tidy; echo $(filter-out %.h,$(C_FILES)) | xargs -n 4 -P $(JOBS) clang-tidy -p $(BUILD) --quiet 2>/dev/null
	$(TOOLS)/ruff check
	$(TOOLS)/ruff format --check
	$(TOOLS)/mypy
	cd web && npm run --silent lint && npm run --silent typecheck

format: $(TOOLS)/pytest
	clang-format -i $(C_FILES)
	$(TOOLS)/ruff format
	cd web && npm run --silent format

$(TOOLS)/pytest: tests/requirements.txt
	@scripts/install-packages test
	python3 -m venv .venv
	$(TOOLS)/pip install --quiet -r $<
	@touch $@

install: all
	cmake --install $(BUILD) --prefix $(PREFIX)

clean:
	rm -rf build build-*
