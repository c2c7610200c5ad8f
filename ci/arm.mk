# Cross builds from Debian's packages, and the tests that run them under QEMU. See docs/arm.md.

ARM_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/benchreg-arm
ARM_TESTS ?= tests/arm
ARM_ARCHITECTURES := arm64 armhf armel
arm64_TRIPLET := aarch64-linux-gnu
arm64_PACKAGES := git
armhf_TRIPLET := arm-linux-gnueabihf
armel_TRIPLET := arm-linux-gnueabi
armel_PACKAGES := libgoogle-perftools4

arm_triplet = $($@_TRIPLET)
arm_root = $(abspath $(ARM_CACHE))/$@/root

.PHONY: $(ARM_ARCHITECTURES) arm-packages test-arm

$(ARM_ARCHITECTURES):
	@command -v $(arm_triplet)-gcc >/dev/null || \
	  { echo "No cross compiler. Install: gcc-$(arm_triplet) libc6-dev-$@-cross" >&2; exit 1; }
	@ci/arm-sysroot $@ $(ARM_CACHE)/$@ libc6-dev libcmocka-dev busybox-static \
	  $($@_PACKAGES) $(call field,2)
	$(MAKE) all $($@_EXTRAS) BUILD=$(BUILD)/$@ WERROR=$(WERROR) AR=$(arm_triplet)-ar \
	  CC='$(arm_triplet)-gcc --sysroot=$(arm_root)'

arm-packages:
	@echo qemu-system-arm qemu-user cpio $(foreach architecture,$(ARM_ARCHITECTURES), \
	  gcc-$($(architecture)_TRIPLET) libc6-dev-$(architecture)-cross)

# -Wconversion finds what a 32-bit long or size_t would cut short.
test-arm: WERROR = 1
test-arm: export CFLAGS = -O2
# The armhf build already tries optimised 32-bit code.
test-arm: armel_EXTRAS = CFLAGS=-O0 $(addprefix $(BUILD)/armel/tests/unit/perf/test_, \
	counter_plan counter_reports event_names topdown)
test-arm: all $(ARM_ARCHITECTURES)
	BENCHREG_BUILD=$(abspath $(BUILD)) BENCHREG_ARM_CACHE=$(abspath $(ARM_CACHE)) \
	  $(PYTHON) -m pytest --dist=loadfile $(ARM_TESTS)
