# The Python client's tests and linters.
# Debian's packages are the oldest that it supports. conda-forge has the newest, a Parquet engine and the type stubs.

CLIENT := clients/python
CLIENT_TOOLS ?= build/client-tools
# Debian's packages belong to its own Python, which may not be the first on PATH.
DEBIAN_PYTHON ?= /usr/bin/python3
CLIENT_TESTS = ORRERY_PROGRAM=$(OUT)/orrery $(1) -B -m pytest -q -p no:cacheprovider $(CLIENT)

.PHONY: check-python check-python-oldest check-python-newest lint-client

check-python: check-python-oldest $(if $(shell command -v micromamba),check-python-newest)

check-python-oldest: $(OUT)/orrery
	$(call CLIENT_TESTS,$(DEBIAN_PYTHON))

check-python-newest: $(OUT)/orrery $(CLIENT_TOOLS)/bin/pytest
	$(call CLIENT_TESTS,$(CLIENT_TOOLS)/bin/python) --ignore $(CLIENT)/tests/test_packaging.py

$(CLIENT_TOOLS)/bin/pytest:
	micromamba create -y -q -p $(abspath $(CLIENT_TOOLS)) -c conda-forge python=3.11 pandas=3.0 fastparquet requests tqdm \
		networkx python-igraph scipy pytest mypy=2.3.0 pandas-stubs=3.0.0.260204 types-requests types-tqdm

lint-client: $(PYTHON_TOOLS)/bin/ruff $(CLIENT_TOOLS)/bin/pytest
	$(PYTHON_TOOLS)/bin/ruff check $(CLIENT)
	$(PYTHON_TOOLS)/bin/ruff format --check $(CLIENT)
	$(CLIENT_TOOLS)/bin/mypy --config-file $(CLIENT)/pyproject.toml $(CLIENT)/src $(CLIENT)/tests
