# docs/development.md describes the targets and their variables.

SHELL := bash
.SHELLFLAGS := -o pipefail -c

PENNANT_TOOLS ?= $(CURDIR)/.tools
CARGO_TARGET_DIR ?= $(CURDIR)/target
PROFILE ?= release
# Recipes read paths from the environment, so spaces and quotes in them are harmless.
export PENNANT_TOOLS CARGO_TARGET_DIR DIR

BIN := "$$CARGO_TARGET_DIR"/$(patsubst dev,debug,$(PROFILE))
E2E := $(BIN)/pennant-e2e
FLEET := "$${DIR:-.fleet}"
TEST_LOG := "$$CARGO_TARGET_DIR"/test.log
INSTALL := python3 e2e/tools/install.py
# Apart from the other tools, since mypy brings a Python that should not reach anyone's PATH.
LINTERS := "$$PENNANT_TOOLS"/lint
# Lists in e2e/tools that the tests need.
TEST_TOOLS := fleet monitoring

.PHONY: build tools up down conformance bench bench-ctl test-build test e2e e2e-pods alerts lint crds

build:
	cargo build --locked --workspace --profile $(PROFILE)

tools:
	@$(INSTALL) "$$PENNANT_TOOLS" fleet

up: tools build
	@$(E2E) up $(FLEET) --pennant $(BIN)/pennant $(if $(filter-out 0,$(BARE)),--bare) $(if $(MEMBERS),--members $(MEMBERS))

# The newest build of any profile will do: today's source may not even compile.
down:
	@e2e=$$(ls -t "$$CARGO_TARGET_DIR"/*/pennant-e2e 2>/dev/null | head -n 1); \
	if [ -n "$$e2e" ]; then "$$e2e" down $(FLEET); else cargo run --locked --package pennant-e2e -- down $(FLEET); fi

conformance: tools build
	@$(E2E) conformance $(FLEET) $(ONLY) --ctl $(BIN)/pennantctl

bench: tools build
	@$(E2E) bench $${DIR:+"$$DIR"} --pennant $(BIN)/pennant $(if $(COUNT),--count $(COUNT)) $(if $(SCENARIO),--scenario $(SCENARIO)) $(if $(VERBOSE),--verbose) $(if $(RETAIN),--retain)

bench-ctl: tools build
	@$(E2E) bench-ctl $${DIR:+"$$DIR"} --pennant $(BIN)/pennant $(if $(COUNT),--count $(COUNT))

# With the tests' features, so that the binaries under test and the tests share one build of each dependency.
test-build:
	@$(INSTALL) "$$PENNANT_TOOLS" $(TEST_TOOLS)
	cargo build --locked --workspace --all-targets

# Cargo gives a result for each test program; the last line adds them up.
test: test-build
	@PENNANT_FLEET="$$DIR" cargo test --locked --workspace --no-fail-fast -- $(ONLY) | tee $(TEST_LOG); status=$$?; \
	awk '/^test result: / { passed += $$4; failed += $$6 } END { print passed + 0 " passed, " failed + 0 " failed" }' $(TEST_LOG); \
	exit $$status

e2e: test-build
	@PENNANT_FLEET="$$DIR" cargo test --locked --workspace --test e2e -- $(ONLY)

e2e-pods: test-build
	@$(INSTALL) "$$PENNANT_TOOLS" pods
	@e2e/pods/run "$$CARGO_TARGET_DIR"/debug

alerts:
	e2e/tools/promtool check rules operator/install/alerts.yaml
	e2e/tools/promtool test rules operator/install/alerts.test.yaml

lint:
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- --deny warnings
	@$(INSTALL) $(LINTERS) lint
	$(LINTERS)/bin/ruff check --no-cache e2e/tools
	$(LINTERS)/bin/ruff format --no-cache --check e2e/tools
	$(LINTERS)/bin/mypy --strict --cache-dir "$$CARGO_TARGET_DIR"/mypy e2e/tools
	git grep -lzE '^#!.*\b(ba)?sh$$' -- ':!*.md' | xargs -0 $(LINTERS)/bin/shellcheck

crds:
	cargo run --locked --package pennant-crds --example generate
