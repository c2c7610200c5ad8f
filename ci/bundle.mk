# The relocatable bundles. See docs/install.md.

BUNDLES ?= $(abspath $(BUILD))/bundles
BUNDLE_TREE = $(abspath $(BUILD))/bundle

.PHONY: install-relocatable bundle bundle-arm64 bundle-armhf bundles

# The path is the program's alone: no child inherits it, and no payload is linked with it. As the
# old RPATH, it also holds for the libraries' libraries, and comes before a job's LD_LIBRARY_PATH.
$(BUILD)/benchreg-relocatable: $(BUILD)/$(MAIN:.c=.o) $(BUILD)/libbenchreg.a
	$(CC) $(CFLAGS) $(SANITIZE) $(LDFLAGS) -o $@ $^ $(LIBRARIES) \
	  -Wl,-S,--disable-new-dtags,-rpath,'$$ORIGIN/../lib/benchreg'

install-relocatable: install $(BUILD)/benchreg-relocatable
	install -m 755 $(BUILD)/benchreg-relocatable "$(DESTDIR)$(PREFIX)/bin/benchreg"

bundle: all
	rm -rf $(BUNDLE_TREE)
	$(MAKE) install-relocatable PREFIX= DESTDIR=$(BUNDLE_TREE)
	ci/bundle $(BUNDLE_TREE) $(BUNDLES) $(VERSION) $(CC)

bundle-arm64 bundle-armhf: bundle-%: all
	$(MAKE) $* $*_EXTRAS=bundle GENERATOR=$(BUILD)/benchreg BUNDLES=$(BUNDLES)

bundles: bundle bundle-arm64 bundle-armhf
