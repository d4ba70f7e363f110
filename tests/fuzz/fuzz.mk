# make fuzz         runs each parser under libFuzzer, ASan and UBSan for FUZZ_SECONDS; needs clang
# make fuzz-json    runs one of them; the targets are the folders of tests/fuzz/seeds
# Findings and the grown corpus go to build/fuzz. tests/core/test_fuzz_seeds.c replays the seeds without clang.

FUZZ_SECONDS ?= 600
FUZZ_CC ?= clang
FUZZ_TARGETS := $(addprefix fuzz-,$(notdir $(wildcard tests/fuzz/seeds/*)))
FUZZ_FLAGS := -g -O1 -fno-omit-frame-pointer -fno-sanitize-recover=all -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION \
	-D__SANITIZE_ADDRESS__
FUZZ_OBJECTS := $(patsubst %.c,build/fuzz/%.o,$(call sources,core/base core/graph core/io) \
	tests/support/memory_file.c tests/support/read_anything.c tests/support/zip_parts.c tests/fuzz/target.c)

.PHONY: fuzz $(FUZZ_TARGETS)

build/fuzz/%.o: %.c
	@mkdir -p $(@D)
	@echo "cc $<"
	@$(FUZZ_CC) $(SOURCE_FLAGS) $(FUZZ_FLAGS) -fsanitize=fuzzer-no-link,address,undefined -MMD -MP -c $< -o $@

build/fuzz/fuzzer: $(FUZZ_OBJECTS)
	@$(FUZZ_CC) -fsanitize=fuzzer,address,undefined -Wl,--as-needed $^ $(call libraries,$(CORE_LIBRARIES)) -o $@

fuzz: $(FUZZ_TARGETS)

$(FUZZ_TARGETS): fuzz-%: build/fuzz/fuzzer
	@mkdir -p build/fuzz/corpus/$*
	ORRERY_FUZZ_TARGET=$* $< -max_total_time=$(FUZZ_SECONDS) -max_len=2048 -timeout=30 -print_final_stats=1 \
		-artifact_prefix=build/fuzz/$*- build/fuzz/corpus/$* tests/fuzz/seeds/$* 2>build/fuzz/$*.log || \
		{ tail -n 60 build/fuzz/$*.log; exit 1; }
	@echo "$*: $$(grep '^Done' build/fuzz/$*.log)"

-include $(wildcard $(FUZZ_OBJECTS:.o=.d))
