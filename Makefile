# make        builds build/orrery
# make run    installs what is missing, builds, and serves with a demo graph
# make test   installs what it needs and runs every test: plain, then under ASan with UBSan, then under TSan
# make lint   runs the formatters and linters

VERSION := 0.1.0
VARIANT ?= release
PKG_CONFIG ?= pkg-config
MAKEFLAGS += --no-print-directory
JOBS := -j$(shell nproc)

OUT := $(if $(filter release,$(VARIANT)),build,build/$(VARIANT))
FLAGS_release := -O3 -D_FORTIFY_SOURCE=2 -fstack-protector-strong
FLAGS_asan := -O1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
FLAGS_tsan := -O2 -fsanitize=thread

CORE_LIBRARIES := openblas lapacke jansson zlib libarchive expat libutf8proc libxxhash
SERVER_LIBRARIES := $(CORE_LIBRARIES) libmicrohttpd sqlite3
TEST_LIBRARIES := $(CORE_LIBRARIES) cmocka libcurl sqlite3
libraries = $(shell $(PKG_CONFIG) --libs $(1)) -lm

SOURCE_FLAGS := -std=c17 -D_GNU_SOURCE -DORRERY_VERSION='"$(VERSION)"' -I. -pthread -fopenmp-simd \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(SERVER_LIBRARIES) 2>/dev/null))
COMPILE_FLAGS := $(SOURCE_FLAGS) -g -Wall -Wextra -Werror -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	-ffp-contract=fast -fno-math-errno -fno-trapping-math $(FLAGS_$(VARIANT)) $(CFLAGS)
LINK_FLAGS := -pthread -Wl,--as-needed,-z,relro,-z,now $(FLAGS_$(VARIANT)) $(LDFLAGS)

sources = $(sort $(shell find $(1) -name '*.c' 2>/dev/null))
objects = $(patsubst %.c,$(OUT)/%.o,$(call sources,$(1)))
CORE := $(OUT)/libcore.a
SUPPORT := $(OUT)/libsupport.a
CORE_TESTS := $(patsubst %.c,$(OUT)/%,$(wildcard tests/core/test_*.c))
API_TESTS := $(patsubst %.c,$(OUT)/%,$(wildcard tests/api/test_*.c))

.PHONY: all run test check check-core lint lint-c format clean
.SECONDARY:
.DELETE_ON_ERROR:

all: $(CORE)

$(OUT)/%.o: %.c
	@mkdir -p $(@D)
	@echo "cc $<"
	@$(CC) $(COMPILE_FLAGS) -MMD -MP -c $< -o $@

$(CORE): $(call objects,core)
$(SUPPORT): $(call objects,tests/support)
$(CORE) $(SUPPORT):
	@rm -f $@
	@$(AR) rcsT $@ $^

$(OUT)/tests/%: $(OUT)/tests/%.o $(SUPPORT) $(CORE)
	@$(CC) $(LINK_FLAGS) $^ $(call libraries,$(TEST_LIBRARIES)) -o $@

$(OUT)/bench/%: $(OUT)/bench/%.o $(CORE)
	@$(CC) $(LINK_FLAGS) $^ $(call libraries,$(CORE_LIBRARIES)) -o $@

check-core: $(CORE_TESTS)
	@set -e; for test in $^; do echo "== $$test"; $$test; done

FILES ?= $(sort $(shell find core server tests bench -name '*.[ch]' 2>/dev/null))

lint-c:
	@clang-format --dry-run --Werror $(FILES)
	@printf '%s\n' $(filter %.c,$(FILES)) | xargs -r -P $$(nproc) -I{} clang-tidy --quiet {} -- $(SOURCE_FLAGS) -fno-caret-diagnostics

format:
	@clang-format -i $(FILES)

clean:
	rm -rf build

-include tests/fuzz/fuzz.mk
-include $(shell find $(OUT)/core $(OUT)/server $(OUT)/tests $(OUT)/bench -name '*.d' 2>/dev/null)
