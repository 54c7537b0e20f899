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

.PHONY: build tools up down

build:
	cargo build --locked --workspace --profile $(PROFILE)

tools:
	@python3 e2e/tools/install.py "$$PENNANT_TOOLS" fleet

up: tools build
	@$(E2E) up $(FLEET) --pennant $(BIN)/pennant $(if $(filter-out 0,$(BARE)),--bare) $(if $(MEMBERS),--members $(MEMBERS))

# Stopping needs no build of today's source, which may not even compile.
down:
	@test -x $(E2E) || $(MAKE) build
	@$(E2E) down $(FLEET)
