# The code that runs outside benchreg's own process: as a command's parent, or inside the command.

LAUNCHER := $(filter adapters/os/launcher/%,$(SOURCES))
HOOKS := $(filter adapters/sampler/hooks/%,$(SOURCES))
HOOK_LIBRARIES := $(BUILD)/libbenchreg-calls.so $(BUILD)/libbenchreg-calls.a
TIMER_PRELOAD := $(filter adapters/sampler/timer_preload/%,$(SOURCES))
HEAP_PRELOAD := $(filter adapters/sampler/heap_preload/%,$(SOURCES))
CLOCK_PRELOAD := $(filter adapters/harness/clock_preload/%,$(SOURCES))
SCRIPT_PRELOAD := $(filter adapters/sampler/script_preload/%,$(SOURCES))

# benchreg carries these inside itself.
PAYLOADS := $(BUILD)/launcher.bin $(BUILD)/libbenchreg-calls.so $(BUILD)/timer_preload.so
PAYLOADS += $(BUILD)/heap_preload.so $(BUILD)/clock_preload.so
# The rest of the launcher is linked into benchreg too, for where the payload cannot be executed.
PAYLOAD_ONLY := adapters/os/launcher/main.c $(HOOKS) $(HEAP_PRELOAD) $(CLOCK_PRELOAD) $(TIMER_PRELOAD)
PAYLOADS += $(BUILD)/script_preload.so
PAYLOAD_ONLY += $(SCRIPT_PRELOAD)

all: $(HOOK_LIBRARIES)

# A child's peak memory starts at its parent's, so children are forked by this tiny program, which
# benchreg carries inside itself. It is never sanitized, for the same reason.
$(BUILD)/launcher.bin: $(LAUNCHER) $(wildcard adapters/os/launcher/*.h) | $(BUILD)/dependencies.ok
	$(COMPILE) $(LDFLAGS) -s -Wl,-z,now -o $@ $(LAUNCHER)

# The hooks run inside users' programs, so they are neither sanitized nor instrumented themselves.
COMPILE_HOOKS = $(filter-out -finstrument-functions% -flto%,$(COMPILE)) -fPIC -fvisibility=hidden
$(HOOK_LIBRARIES): $(HOOKS) $(wildcard adapters/sampler/hooks/*.h) | $(BUILD)/dependencies.ok
$(BUILD)/libbenchreg-calls.so:
	$(COMPILE_HOOKS) -DHOOKS_SHARED $(LDFLAGS) -shared -s -Wl,-z,now,-z,nodelete,-soname,$(@F) \
	  -o $@ $(HOOKS) -pthread -ldl
$(BUILD)/libbenchreg-calls.a:
	$(COMPILE_HOOKS) -r -nostdlib -o $(BUILD)/hooks.o $(HOOKS)
	@rm -f $@
	@$(AR) qcs $@ $(BUILD)/hooks.o

# What counts allocations. It unwinds its own frames too, and has its own copy of libgcc's unwinder,
# as the program's allocates while it holds a lock.
$(BUILD)/heap_preload.so: $(HEAP_PRELOAD) adapters/sampler/hooks/cells.c adapters/symbols/registers.h \
		$(wildcard adapters/sampler/heap_preload/*.h adapters/sampler/hooks/*.h) | $(BUILD)/dependencies.ok
	$(COMPILE_HOOKS) -O2 -fasynchronous-unwind-tables $(LDFLAGS) -shared -static-libgcc -Wl,-S,-z,now \
	  -o $@ $(filter %.c,$^) -pthread -ldl

# What makes a microbenchmark harness run a chosen number of iterations.
$(BUILD)/clock_preload.so: $(CLOCK_PRELOAD) adapters/harness/clock_preload/protocol.h \
		| $(BUILD)/dependencies.ok
	$(COMPILE_HOOKS) -O2 $(LDFLAGS) -shared -Wl,-S,-z,now -o $@ $(CLOCK_PRELOAD) -ldl

# What the timer sampler preloads. It needs -O2 for its tail calls, and -z now for its handler.
$(BUILD)/timer_preload.so: $(TIMER_PRELOAD) $(wildcard adapters/sampler/timer_preload/*.h) adapters/symbols/registers.h \
		| $(BUILD)/dependencies.ok
	$(COMPILE) -O2 -fPIC -fvisibility=hidden $(LDFLAGS) -shared -Wl,-S,-z,now \
	  -o $@ $(TIMER_PRELOAD) -pthread -ldl -lrt

# What makes Python, Node and Java name their functions. Every profiled process loads it, so it asks
# for no version of the C library, which in that process may be an older one, or absent.
$(BUILD)/script_preload.so: $(SCRIPT_PRELOAD) $(wildcard adapters/sampler/script_preload/*.h) \
		| $(BUILD)/dependencies.ok
	$(COMPILE_HOOKS) -O2 -U_FORTIFY_SOURCE $(LDFLAGS) -shared -nodefaultlibs -Wl,-S,-z,lazy \
	  -o $@ $(SCRIPT_PRELOAD) -lc_nonshared -lgcc
