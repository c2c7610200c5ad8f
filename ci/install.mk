# Installing and packaging. See docs/install.md.

SHARE := $(PREFIX)/share
INSTALLED_DOCS := README.md LICENSE $(wildcard docs/*)
INSTALLED_EXAMPLES = $(shell find configs -type f)
# What `benchreg generate` makes:where it goes
GENERATED := man:man/man1/benchreg.1 bash:bash-completion/completions/benchreg \
	zsh:zsh/site-functions/_benchreg fish:fish/vendor_completions.d/benchreg.fish \
	schema:benchreg/config.schema.json
# A cross build needs one that runs here.
GENERATOR ?= $(BUILD)/benchreg
ARCHIVE := benchreg-$(VERSION)

.PHONY: install install-program uninstall dist deb

# All that a cross build can install, since the rest is made by running the program.
install-program: all
	install -D -m 755 $(BUILD)/benchreg "$(DESTDIR)$(PREFIX)/bin/benchreg"
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/lib" $(HOOK_LIBRARIES)

install: install-program
	@set -e; for product in $(GENERATED); do \
	  $(GENERATOR) generate $${product%%:*} -o $(BUILD)/generated; \
	  install -D -m 644 $(BUILD)/generated "$(DESTDIR)$(SHARE)/$${product#*:}"; \
	done; rm $(BUILD)/generated
	@set -e; for file in $(INSTALLED_DOCS) $(INSTALLED_EXAMPLES); do \
	  install -D -m 644 $$file "$(DESTDIR)$(SHARE)/doc/benchreg/$$file"; \
	done

uninstall:
	rm -f "$(DESTDIR)$(PREFIX)/bin/benchreg" \
	  $(foreach library,$(notdir $(HOOK_LIBRARIES)),"$(DESTDIR)$(PREFIX)/lib/$(library)")
	@for product in $(GENERATED); do rm -f "$(DESTDIR)$(SHARE)/$${product#*:}"; done
	rm -rf "$(DESTDIR)$(SHARE)/benchreg" "$(DESTDIR)$(SHARE)/doc/benchreg"

# Of what is committed.
dist:
	@mkdir -p $(BUILD)
	git archive --prefix=$(ARCHIVE)/ -o $(BUILD)/$(ARCHIVE).tar.gz HEAD

deb: dist
	rm -rf $(BUILD)/deb && mkdir $(BUILD)/deb
	tar -xzf $(BUILD)/$(ARCHIVE).tar.gz -C $(BUILD)/deb
	cd $(BUILD)/deb/$(ARCHIVE) && env -u MAKEFLAGS -u BUILD dpkg-buildpackage --no-sign
	lintian --fail-on error $(BUILD)/deb/*.changes

include ci/bundle.mk
