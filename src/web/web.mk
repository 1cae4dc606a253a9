# Builds the one-file verifier, and embeds it with the templates and assets.

WEB_TEMPLATES := $(sort $(wildcard src/web/templates/*))
WEB_ASSETS := $(sort $(wildcard src/web/assets/*))
GENERATED += $(BUILD)/gen/web-files.c

$(BUILD)/verify.html: src/web/inline.sh src/web/verify.html $(WEB_ASSETS)
	$(call say,GEN) sh src/web/inline.sh src/web/verify.html >$@

$(BUILD)/gen/web-files.c: src/web/embed.sh $(WEB_TEMPLATES) $(WEB_ASSETS) $(BUILD)/verify.html
	$(call say,GEN) sh src/web/embed.sh '$(WEB_TEMPLATES)' '$(WEB_ASSETS) $(BUILD)/verify.html' >$@
