# make install, uninstall, dist and deb.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
SHARE = $(PREFIX)/share
PROGRAM_NAMES := $(notdir $(PROGRAMS))
# The manual, and the files that its commands and links name.
DOCUMENTS = LICENSE README.md \
    $(shell find spec tests/examples tools/workflows -type f ! -name '*.mk' ! -name demo)

# What goes where: $(call each_file,f) calls f with a mode, a source and a destination.
each_file = \
    $(foreach name,$(PROGRAM_NAMES), \
        $(call $(1),755,$(BUILD)/$(name),$(PREFIX)/bin/$(name)) \
        $(call $(1),644,$(MANUAL)/$(name).man,$(SHARE)/man/man1/$(name).1) \
        $(call $(1),644,$(MANUAL)/$(name).bash,$(SHARE)/bash-completion/completions/$(name)) \
        $(call $(1),644,$(MANUAL)/$(name).zsh,$(ZSHDIR)/_$(name)) \
        $(call $(1),644,$(MANUAL)/$(name).fish,$(SHARE)/fish/vendor_completions.d/$(name).fish)) \
    $(call $(1),644,$(LIBRARY),$(LIBDIR)/libbenchlog.a) \
    $(call $(1),644,$(BUILD)/libbenchlog.so,$(LIBDIR)/$(SONAME)) \
    $(call $(1),644,$(BUILD)/include/benchlog.h,$(PREFIX)/include/benchlog.h) \
    $(call $(1),644,$(BUILD)/verify.html,$(SHARE)/benchlog/verify.html) \
    $(foreach file,$(DOCUMENTS),$(call $(1),644,$(file),$(SHARE)/doc/benchlog/$(file)))
ZSHDIR ?= $(SHARE)/zsh/site-functions
PC_FILE = $(DESTDIR)$(LIBDIR)/pkgconfig/benchlog.pc

define install_file
@install -D -m $(1) $(2) '$(DESTDIR)$(3)'

endef
uninstall_file = '$(DESTDIR)$(3)'

# The loader finds a new library only through its cache, which only root can refresh.
refresh_loader = $(if $(DESTDIR),,@[ "$$(id -u)" != 0 ] || ! command -v ldconfig >/dev/null || ldconfig)

# The installed header is one file.
$(BUILD)/include/benchlog.h: src/benchlog.h src/base/status.h
	$(call say,GEN) sed -e '\|^#include "base/status.h"|{r src/base/status.h' -e 'd;}' $< >$@

.PHONY: install uninstall dist deb
install: all $(MANUALS) $(BUILD)/verify.html $(BUILD)/include/benchlog.h
	$(call each_file,install_file)
	@ln -sf $(SONAME) '$(DESTDIR)$(LIBDIR)/libbenchlog.so'
	@sed -e 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@VERSION@|$(VERSION)|; s|@LIBS@|$(LIBS)|' \
	    tools/packaging/benchlog.pc.in | install -D -m 644 /dev/stdin '$(PC_FILE)'
	$(refresh_loader)
	@echo 'Installed in $(DESTDIR)$(PREFIX)'

uninstall:
	@rm -f $(call each_file,uninstall_file) '$(DESTDIR)$(LIBDIR)/libbenchlog.so' '$(PC_FILE)'
	@for folder in '$(DESTDIR)$(SHARE)/benchlog' '$(DESTDIR)$(SHARE)/doc/benchlog'; do \
	    [ ! -d "$$folder" ] || find "$$folder" -type d -empty -delete; done
	$(refresh_loader)

# Equal sources give equal bytes.
dist:
	@mkdir -p $(BUILD)
	@tar -c --sort=name --owner=0 --group=0 --numeric-owner --mode=u+w,go-w,a+rX \
	    --mtime=@$(or $(SOURCE_DATE_EPOCH),$(shell git log -1 --format=%ct 2>/dev/null),0) \
	    --exclude=node_modules --exclude=__pycache__ --transform='s|^|benchlog-$(VERSION)/|S' \
	    -I 'gzip -n' -f $(BUILD)/benchlog-$(VERSION).tar.gz \
	    Makefile README.md LICENSE .clang-format .clang-tidy .flake8 .ci src tools tests spec
	@echo $(BUILD)/benchlog-$(VERSION).tar.gz

deb: all $(MANUALS)
	@rm -rf $(BUILD)/deb
	@$(MAKE) -s install DESTDIR=$(abspath $(BUILD))/deb/root PREFIX=/usr \
	    LIBDIR=/usr/lib/$$($(CC) -print-multiarch) ZSHDIR=/usr/share/zsh/vendor-completions >/dev/null
	@tools/packaging/deb $(BUILD) $(VERSION)
