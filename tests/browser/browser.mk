# make lint-browser     type-checks the pages' scripts, and lints every script

NODE_TOOLS := tests/browser/node_modules

$(NODE_TOOLS)/.package-lock.json: tests/browser/package-lock.json
	cd tests/browser && npm ci --ignore-scripts --no-audit --no-fund

# The sanitizers' runs leave the browser out.
test-programs: $(if $(SANITIZE),,$(NODE_TOOLS)/.package-lock.json $(BUILD)/verify.html)

.PHONY: lint-browser
lint-browser: $(NODE_TOOLS)/.package-lock.json
	$(NODE_TOOLS)/.bin/tsc --project tests/browser
	$(NODE_TOOLS)/.bin/eslint --config tests/browser/eslint.config.js src tests
