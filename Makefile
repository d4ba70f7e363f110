# make        builds build/orrery
# make run    installs what is missing, builds, and serves with a demo graph
# make test   installs what it needs and runs every test: plain, under ASan with UBSan, and under TSan
# make lint   runs the formatters and linters

VERSION := 0.1.0
VARIANT ?= release
PKG_CONFIG ?= pkg-config
MAKEFLAGS += --no-print-directory
JOBS := -j$(shell nproc)

OUT := $(if $(filter release,$(VARIANT)),build,build/$(VARIANT))
FLAGS_release := -O3 -D_FORTIFY_SOURCE=2 -fstack-protector-strong
FLAGS_asan := -O1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
FLAGS_tsan := -O2 -fsanitize=thread -D__SANITIZE_THREAD__

# clang 14's ThreadSanitizer runs the tests in a third of the time that gcc 12's takes.
TSAN_CC ?= clang
ifeq ($(VARIANT),tsan)
override CC := $(TSAN_CC)
endif

CORE_LIBRARIES := openblas lapacke jansson zlib liblzma libzstd libarchive expat libutf8proc libxxhash
SERVER_LIBRARIES := $(CORE_LIBRARIES) libmicrohttpd sqlite3 libnats libcurl
TEST_LIBRARIES := $(CORE_LIBRARIES) cmocka libcurl sqlite3
OLDEST_LIBRARIES := 'jansson >= 2.14' 'libnats >= 3.3'
libraries = $(shell $(PKG_CONFIG) --libs $(1)) -lbz2 -lm

# A newer compiler or library may warn of anything, and must not stop a user's build.
WERROR ?= $(if $(filter check% %.run,$(MAKECMDGOALS)),-Werror)

SOURCE_FLAGS := -std=c17 -D_GNU_SOURCE -DORRERY_VERSION='"$(VERSION)"' -I. -pthread -fopenmp-simd \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(SERVER_LIBRARIES) 2>/dev/null))
COMPILE_FLAGS := $(SOURCE_FLAGS) -g -Wall -Wextra $(WERROR) -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	-ffp-contract=fast -fno-math-errno -fno-trapping-math $(FLAGS_$(VARIANT)) $(CFLAGS)
LINK_FLAGS := -pthread -Wl,--as-needed,-z,relro,-z,now $(FLAGS_$(VARIANT)) $(LDFLAGS)

sources = $(sort $(shell find $(1) -name '*.c' 2>/dev/null))
objects = $(patsubst %.c,$(OUT)/%.o,$(call sources,$(1)))
CORE := $(OUT)/libcore.a
SERVER := $(OUT)/libserver.a
SUPPORT := $(OUT)/libsupport.a
ASSETS := $(sort $(wildcard migrations/*.sql) schema/openapi.json $(shell find server/web -type f 2>/dev/null))
CORE_TESTS := $(patsubst %.c,$(OUT)/%,$(wildcard tests/core/test_*.c))
API_TESTS := $(patsubst %.c,$(OUT)/%,$(wildcard tests/api/test_*.c))

.PHONY: all library-versions again run test check check-asan check-tsan check-core check-schema check-soak soak bench paper
.PHONY: schema lint lint-c lint-python lint-shell format clean
.SECONDARY:
.DELETE_ON_ERROR:

all: $(OUT)/orrery

library-versions:
	@$(PKG_CONFIG) --print-errors --short-errors --exists $(OLDEST_LIBRARIES) $(SERVER_LIBRARIES) || \
		{ echo "Orrery needs $(OLDEST_LIBRARIES), and what deploy/install-dependencies.sh --list build names." >&2; exit 1; }

# An object whose warnings were let through is marked, and a strict build compiles it again.
$(if $(WERROR),$(basename $(shell find $(addprefix $(OUT)/,core server schema tests bench) -name '*.o.lenient' 2>/dev/null))): again

$(OUT)/%.o: %.c | library-versions
	@mkdir -p $(@D)
	@echo "cc $<"
	@touch $@.lenient
	@$(CC) $(COMPILE_FLAGS) -MMD -MP -c $< -o $@ $(if $(WERROR),&& rm $@.lenient)

$(OUT)/assets.o: server/base/embed.sh $(ASSETS)
	@mkdir -p $(@D)
	@echo "embed $(words $(ASSETS)) files"
	@sh server/base/embed.sh $(ASSETS) | $(CC) $(COMPILE_FLAGS) -x c -c - -o $@

THIRD_TYPE := $(OUT)/orrery-third-type $(OUT)/orrery-third-type-describe
$(OUT)/orrery $(OUT)/orrery-third-type: $(OUT)/server/main.o
$(OUT)/describe $(OUT)/orrery-third-type-describe: $(call objects,schema)
$(THIRD_TYPE): $(call objects,tests/third_type)
$(OUT)/tests/api/test_third_type.run: $(THIRD_TYPE)
$(OUT)/orrery $(OUT)/describe $(THIRD_TYPE): $(SERVER) $(CORE)
	@echo "link $@"
	@$(CC) $(LINK_FLAGS) $(filter %.o,$^) $(SERVER) $(CORE) $(call libraries,$(SERVER_LIBRARIES)) -o $@

$(CORE): $(call objects,core)
$(SERVER): $(filter-out %/server/main.o,$(call objects,server)) $(OUT)/assets.o
$(SUPPORT): $(call objects,tests/support)
$(CORE) $(SERVER) $(SUPPORT):
	@rm -f $@
	@$(AR) rcsT $@ $^

$(OUT)/tests/api/%: $(OUT)/tests/api/%.o $(SUPPORT) $(SERVER) $(CORE) | $(OUT)/orrery
	@$(CC) $(LINK_FLAGS) $^ $(call libraries,$(TEST_LIBRARIES) $(SERVER_LIBRARIES)) -o $@

$(OUT)/tests/%: $(OUT)/tests/%.o $(SUPPORT) $(CORE)
	@$(CC) $(LINK_FLAGS) $^ $(call libraries,$(TEST_LIBRARIES)) -o $@

$(OUT)/bench/%: $(OUT)/bench/%.o $(CORE)
	@$(CC) $(LINK_FLAGS) $^ $(call libraries,$(CORE_LIBRARIES)) -o $@

# Each is a make of its own, since pkg-config can answer only once the libraries are installed.
run:
	@deploy/install-dependencies.sh build
	@$(MAKE) $(JOBS)
	build/orrery serve --demo

# One job more than there are cores, since many tests spend their time waiting for a daemon.
test:
	@deploy/install-dependencies.sh build test
	@$(MAKE) -j$$(($$(nproc) + 1)) -O check check-examples check-warnings check-soak check-browser check-python check-tsan check-asan

check-asan check-tsan: check-%:
	@$(MAKE) check VARIANT=$*

check-soak: all
	python3 -B bench/soak.py --kills 10 --seconds 10 --hardship 2 --vertices 0

# ThreadSanitizer's fixed address ranges clash with the wider randomisation of newer kernels.
LAUNCH_tsan := setarch -R

# The longest start first, so that no core is idle at the end.
LONG_TESTS := $(addprefix $(OUT)/tests/api/test_,workers pitfalls estimates worker_network)

check: all check-schema $(LONG_TESTS:%=%.run) $(API_TESTS:%=%.run) check-core
check-core: $(CORE_TESTS:%=%.run)

$(OUT)/tests/%.run: $(OUT)/tests/%
	@echo "== $<"
	@$(LAUNCH_$(VARIANT)) $< 2>&1

soak: all
	python3 -B bench/soak.py

# The benchmarks need Python with the peers; docs/benchmarks.md says how to get it. GRAPHS is a folder of graphs.
PYTHON ?= python3

bench: all $(patsubst %.c,$(OUT)/%,$(wildcard bench/*.c))
	$(PYTHON) -B bench/compare.py $(if $(GRAPHS),--graphs $(GRAPHS)) $(BENCH)

paper: all
	$(PYTHON) -B bench/paper_gne.py $(GRAPHS)
	$(PYTHON) -B bench/paper_roles.py $(GRAPHS)

schema: $(OUT)/describe
	$< >$(OUT)/openapi.json
	cp $(OUT)/openapi.json schema/

check-schema: $(OUT)/describe
	@$< | cmp - schema/openapi.json || { echo "schema/openapi.json is stale; run make schema" >&2; exit 1; }

FILES ?= $(sort $(shell find core server schema tests bench -name '*.[ch]' -not -path '*/node_modules/*'))
PYTHON_FOLDERS := $(sort $(dir $(shell find bench tests docs -name '*.py' -not -path '*/node_modules/*' 2>/dev/null)))
PYTHON_TOOLS ?= build/python-tools

lint:
	@deploy/install-dependencies.sh build test lint
	@$(MAKE) lint-c lint-python lint-shell lint-web lint-client

lint-c:
	@clang-format --dry-run --Werror $(FILES)
	@printf '%s\n' $(filter %.c,$(FILES)) | \
		xargs -r -P $$(nproc) -I{} clang-tidy --quiet {} -- $(SOURCE_FLAGS) -fno-caret-diagnostics

# Debian 12 has no ruff, so the Python tools come from conda-forge.
$(PYTHON_TOOLS)/bin/ruff:
	micromamba create -y -q -p $(abspath $(PYTHON_TOOLS)) -c conda-forge python=3.11 numpy=1.26 ruff=0.16.9 mypy=2.3.0

lint-python: $(PYTHON_TOOLS)/bin/ruff
	$(PYTHON_TOOLS)/bin/ruff check $(PYTHON_FOLDERS)
	$(PYTHON_TOOLS)/bin/ruff format --check $(PYTHON_FOLDERS)
	$(PYTHON_TOOLS)/bin/mypy --strict $(filter-out tests/%,$(PYTHON_FOLDERS))

lint-shell:
	shellcheck .ci/run $(wildcard deploy/debian/p*) $(shell find bench deploy docs server tests -name '*.sh' -not -path '*/node_modules/*')

format:
	@clang-format -i $(FILES)

clean:
	rm -rf build

-include tests/browser/browser.mk
-include tests/fuzz/fuzz.mk
-include clients/python/client.mk
include deploy/package.mk
-include $(shell find $(OUT)/core $(OUT)/server $(OUT)/schema $(OUT)/tests $(OUT)/bench -name '*.d' 2>/dev/null)
