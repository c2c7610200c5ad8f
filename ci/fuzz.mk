# libFuzzer on the parsers, under ASan and UBSan. It is also what builds everything with clang.

FUZZ_SECONDS ?= 600
FUZZERS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/fuzz/fuzz_*.c))

.PHONY: fuzzers build-fuzzers fuzz test-fuzz

$(FUZZERS): %: %.o $(BUILD)/libbenchreg.a
	$(CC) $(CFLAGS) $(SANITIZE) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(LIBRARIES)

fuzzers: $(FUZZERS)

build-fuzzers:
	$(MAKE) fuzzers BUILD=$(BUILD)/fuzz CC=clang CFLAGS='-O1 -g' WERROR=1 \
	  SANITIZE='-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'

fuzz: FUZZ_FLAGS = -max_total_time=$(FUZZ_SECONDS)
test-fuzz: FUZZ_FLAGS = -seed=1 -runs=20000 -max_total_time=4
fuzz test-fuzz: build-fuzzers
	BENCHREG_BUILD=$(abspath $(BUILD)) BENCHREG_FUZZ_FLAGS='$(FUZZ_FLAGS)' \
	  $(PYTHON) -m pytest tests/fuzz
