PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready
DEV_READY := .venv/dev-ready
# mypy, import-linter and editors need the code folders under one package folder.
LINKS := .venv/src
# The tests start hundreds of processes, and each would compile the source anew.
unexport PYTHONDONTWRITEBYTECODE
# Otherwise NumPy's idle threads would spin for a while in each of them.
export OPENBLAS_NUM_THREADS ?= 1

.PHONY: demo setup test lint test-python lint-and-test-python test-ros bench images clean

demo: $(READY)
	@$(BIN)/curiosity-bt run --speed 2 $(ARGS)

setup: $(READY)

# The ROS tests often wait, and the others use that time.
test:
	$(MAKE) --no-print-directory --output-sync -j2 lint-and-test-python test-ros

lint-and-test-python: lint
	nice $(MAKE) --no-print-directory test-python

lint: $(DEV_READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	MYPYPATH=$(LINKS) $(BIN)/mypy -p curiosity_bt
	PYTHONPATH=$(LINKS) $(BIN)/lint-imports --no-cache

test-python: $(DEV_READY)
	$(BIN)/pytest -q -n 2 tests/agent --cov=agent --cov-fail-under=80
	$(BIN)/pytest -q -n 3 --dist worksteal --ignore tests/nodes --ignore tests/agent

# These mostly wait, each in a ROS domain of its own, so there are more workers than cores.
test-ros:
	scripts/with-ros pytest -q -n 4 --dist loadgroup -ra tests/nodes

bench: $(DEV_READY)
	$(BIN)/python -m benchmarks

images: $(DEV_READY)
	$(BIN)/python scripts/make_images.py

clean:
	rm -rf .venv .ros build *.egg-info

$(READY): pyproject.toml setup.py constraints.txt
	@echo "Setting up .venv (only the first time) ..."
	@$(PYTHON) -m venv .venv
	@$(BIN)/pip install -q $(PIP_FLAGS) -c constraints.txt -e .
	@touch $@

# The tests import only a small part of the libraries.
$(DEV_READY): PIP_FLAGS := --no-compile
$(DEV_READY): $(READY)
	$(BIN)/pip install -q $(PIP_FLAGS) -c constraints.txt -e '.[dev]'
	@rm -rf $(LINKS) && mkdir -p $(LINKS)/curiosity_bt && touch $(LINKS)/curiosity_bt/__init__.py
	@for folder in $(filter-out tests/ benchmarks/,$(dir $(wildcard */__init__.py))); do \
		ln -s ../../../$${folder%/} $(LINKS)/curiosity_bt/; done
	@touch $@
