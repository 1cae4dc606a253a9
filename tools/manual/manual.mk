# Man pages, completions and spec/commands.md, all made from the programs' own --help --json.

MANUAL := $(BUILD)/manual
MANUALS := $(foreach form,man bash zsh fish,$(PROGRAMS:$(BUILD)/%=$(MANUAL)/%.$(form)))

$(MANUAL)/make: $(call objects,tools/manual/*.c) $(CLI_OBJECTS) $(LIBRARY)
	$(call say,LD) $(LINK) $^ $(LIBS) -o $@

$(MANUALS) $(PROGRAMS:$(BUILD)/%=$(MANUAL)/%.markdown): $(MANUAL)/%: $(PROGRAMS) $(MANUAL)/make
	$(call say,GEN) $(BUILD)/$(basename $*) --help --json | $(MANUAL)/make $(subst .,,$(suffix $*)) >$@

$(MANUAL)/commands.md: $(MANUAL)/benchlog.markdown $(MANUAL)/benchlog-verify.markdown
	$(call say,GEN) echo '<!-- Made from the tables in tools/ by `make reference`. -->' | cat - $^ >$@

.PHONY: reference
reference: $(MANUAL)/commands.md
	cp $< spec/commands.md

test-programs: $(MANUALS) $(MANUAL)/commands.md
