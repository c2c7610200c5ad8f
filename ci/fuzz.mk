# libFuzzer on the parsers, under ASan and UBSan. It is also what builds everything with clang.

FUZZ_SECONDS ?= 600
FUZZ_LEVEL = -O1
FUZZ_FOLDER = fuzz
FUZZERS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/fuzz/fuzz_*.c))

.PHONY: fuzzers build-fuzzers fuzz test-fuzz

$(FUZZERS): %: %.o $(BUILD)/libbenchreg.a
	$(CC) $(CFLAGS) $(SANITIZE) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(LIBRARIES)

fuzzers: $(FUZZERS)

build-fuzzers:
	$(MAKE) fuzzers BUILD=$(BUILD)/$(FUZZ_FOLDER) CC=clang CFLAGS='$(FUZZ_LEVEL) -g1' WERROR=1 \
	  SANITIZE='-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'

fuzz: FUZZ_FLAGS = -max_total_time=$(FUZZ_SECONDS)
# Optimising would take longer than these runs.
test-fuzz: FUZZ_LEVEL = -O0
test-fuzz: FUZZ_FOLDER = brief-fuzz
test-fuzz: FUZZ_FLAGS = -seed=1 -runs=20000 -max_total_time=4
fuzz test-fuzz: build-fuzzers
	BENCHREG_BUILD=$(abspath $(BUILD)/$(FUZZ_FOLDER)) BENCHREG_FUZZ_FLAGS='$(FUZZ_FLAGS)' \
	  $(PYTHON) -m pytest tests/fuzz
