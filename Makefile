# Plain `make` builds build/benchreg and installs nothing. ci/bootstrap installs what it needs.

VERSION := 0.1.0
BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
PYTHON ?= /usr/bin/python3

# header:Debian package:library
DEPENDENCIES := yaml.h:libyaml-dev:yaml sqlite3.h:libsqlite3-dev:sqlite3 \
	curl/curl.h:libcurl4-openssl-dev:curl perfmon/pfmlib.h:libpfm4-dev:pfm \
	jansson.h:libjansson-dev:jansson nettle/sha2.h:nettle-dev:nettle \
	seccomp.h:libseccomp-dev:seccomp pcre2.h:libpcre2-dev:pcre2-8 \
	unistr.h:libunistring-dev:unistring elfutils/libdwfl.h:libdw-dev:dw libelf.h:libelf-dev:elf \
	libiberty/demangle.h:libiberty-dev:iberty zlib.h:zlib1g-dev:z csv.h:libcsv-dev:csv \
	Zydis/Decoder.h:libzydis-dev:Zydis
field = $(foreach dependency,$(DEPENDENCIES),$(word $(1),$(subst :, ,$(dependency))))
LIBRARIES := $(addprefix -l,$(call field,3)) -lm -pthread
# The report's chart library is embedded. It is the same for every target, so it is the host's.
# Its versions before 2 have the second name.
DYGRAPHS_NAMES := $(addprefix /usr/share/javascript/dygraphs/,dygraph.min.js dygraph-combined.js)
DYGRAPHS ?= $(firstword $(wildcard $(DYGRAPHS_NAMES)) $(DYGRAPHS_NAMES))

WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wmissing-prototypes \
	$(if $(WERROR),-Werror)
DIALECT := -std=c11 -I. -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DPCRE2_CODE_UNIT_WIDTH=8 \
	-DBENCHREG_VERSION='"$(VERSION)"'
COMPILE = $(CC) $(DIALECT) $(WARNINGS) $(CPPFLAGS) $(CFLAGS)

SOURCES := $(sort $(shell find core stats adapters harness -name '*.c'))
MAIN := harness/cmd/main.c
EMBEDDED := $(foreach kind,sql yaml sh py css js html json roff, \
	$(shell find adapters harness -name '*.$(kind)')) configs/ci/github.yml configs/ci/gitlab-ci.yml
OBJECTS = $(patsubst %.c,$(BUILD)/%.o,$(filter-out $(MAIN) $(PAYLOAD_ONLY),$(SOURCES))) \
	$(EMBEDDED:%=$(BUILD)/%.o) $(PAYLOADS:%=%.o) $(BUILD)/dygraph.js.o
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*/test_*.c))
TEST_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/unit/support/*.c))

.PHONY: all packages missing-packages unit-tests test test-all test-toolchains test-sanitized \
	bench coverage lint format clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/benchreg

include adapters/payloads.mk

$(BUILD)/benchreg: $(BUILD)/$(MAIN:.c=.o) $(BUILD)/libbenchreg.a
	$(CC) $(CFLAGS) $(SANITIZE) $(LDFLAGS) -o $@ $^ $(LIBRARIES)

$(BUILD)/libbenchreg.a: $(OBJECTS)
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/%.o: %.c | $(BUILD)/dependencies.ok
	@mkdir -p $(@D)
	$(COMPILE) $(SANITIZE) -MMD -MP -c -o $@ $<

# A file a/b.sql becomes `const char embedded_b_sql[]`, ended by a NUL, and `embedded_b_sql_size`.
embedded_name = embedded_$(subst -,_,$(subst .,_,$(<F)))
define embed
	@mkdir -p $(@D)
	@{ echo '#include <stddef.h>'; echo 'const char $(embedded_name)[] ='; \
	  od -An -v -to1 $< | sed 's/ /\\/g; s/.*/"&"/'; \
	  echo '; const size_t $(embedded_name)_size = sizeof $(embedded_name) - 1;'; } | \
	  $(CC) $(CFLAGS) -x c -c -o $@ -
endef
$(PAYLOADS:%=%.o) $(BUILD)/dygraph.js.o: %.o: %
	$(embed)
$(EMBEDDED:%=$(BUILD)/%.o): $(BUILD)/%.o: %
	$(embed)

# Its licence notice stays. The name of its source map would make a debugger ask for that.
$(BUILD)/dygraph.js: $(wildcard $(DYGRAPHS)) | $(BUILD)/dependencies.ok
	sed '/^\/\/# sourceMappingURL=/d' $(DYGRAPHS) >$@

print_missing_packages = { for dependency in $(DEPENDENCIES); do \
	  $(COMPILE) -E -include $${dependency%%:*} -x c /dev/null >/dev/null 2>&1 || \
	    echo $$dependency | cut -d: -f2; \
	done; [ -r '$(DYGRAPHS)' ] || echo libjs-dygraphs; } | xargs

$(BUILD)/dependencies.ok:
	@command -v $(firstword $(CC)) >/dev/null || \
	  { echo "No C compiler ($(CC)). Install build-essential, or run: ci/bootstrap build" >&2; exit 1; }
	@missing=$$($(print_missing_packages)); \
	[ -z "$$missing" ] || \
	  { echo "Missing packages: $$missing. Install them, or run: ci/bootstrap build" >&2; exit 1; }
	@mkdir -p $(@D) && touch $@

packages:
	@echo $(call field,2) libjs-dygraphs

missing-packages:
	@$(print_missing_packages)

$(UNIT_TESTS): %: %.o $(TEST_SUPPORT) $(BUILD)/libbenchreg.a
	$(CC) $(CFLAGS) $(SANITIZE) $(LDFLAGS) -o $@ $^ -lcmocka $(LIBRARIES)

unit-tests: $(UNIT_TESTS)

TESTS ?= tests/unit tests/cli
test: MARKS = not slow
test test-all: all unit-tests
	BENCHREG_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -m '$(MARKS)' $(TESTS)

test-toolchains:
	$(MAKE) test-all TESTS=tests/full

# Without PIE, the sanitizers' tables need no relocating, and each start is a sixth quicker.
test-sanitized:
	$(MAKE) test-all BUILD=$(BUILD)/sanitized WERROR= CFLAGS='-O1 -g1' \
	  SANITIZE='-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer -no-pie'

coverage:
	find $(BUILD)/coverage -name '*.gcda' -delete 2>/dev/null || true
	$(MAKE) test-all BUILD=$(BUILD)/coverage CFLAGS='-O0 -g' TESTS='$(TESTS) tests/full' \
	  SANITIZE='--coverage -fprofile-update=atomic'
	gcovr --exclude tests/ --gcov-ignore-parse-errors --print-summary --fail-under-line 85 \
	  --txt $(BUILD)/coverage/lines.txt $(BUILD)/coverage

bench: all
	$(PYTHON) -m bench --benchreg $(BUILD)/benchreg $(if $(TRIALS),--trials $(TRIALS)) $(ROWS)

lint:
	$(MAKE) all unit-tests $(if $(WERROR),,BUILD=$(BUILD)/strict WERROR=1)
	PYTHON=$(PYTHON) ci/lint $(DIALECT)

format:
	clang-format -i $$(find $(wildcard core stats adapters harness tests bench) -name '*.[ch]')

clean:
	rm -rf $(BUILD)

-include ci/arm.mk ci/install.mk ci/fuzz.mk
-include $(patsubst %.c,$(BUILD)/%.d,$(SOURCES) $(wildcard tests/unit/*/*.c))
