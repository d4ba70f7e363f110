# The explorer's tests and linters. Only these need Node.

WEB_MODULES := tests/browser/node_modules
WEB_TOOLS := $(WEB_MODULES)/.package-lock.json
WEB_FILES = $(shell find server/web tests/browser docs/examples -type f \( -name '*.[jt]s' -o -name '*.css' -o -name '*.html' \) \
	-not -path '*/node_modules/*' -not -path '*/vendor/*')
PRETTIER := $(WEB_MODULES)/.bin/prettier --print-width 120 --log-level warn

# Each is a file of server/web/vendor, and its origin in the pinned package.
VENDORED := d3.min.js:d3/dist/d3.min.js d3-license.txt:d3/LICENSE \
	inter.woff2:@fontsource-variable/inter/files/inter-latin-wght-normal.woff2 \
	inter-license.txt:@fontsource-variable/inter/LICENSE
for_each_vendored = for pair in $(VENDORED); do \
	$(1) $(WEB_MODULES)/$${pair\#*:} server/web/vendor/$${pair%:*} || exit 1; done

FIREFOX_TESTS := first-minute reports

.PHONY: check-browser check-firefox bench-web lint-web format-web vendor-web screenshots

$(WEB_TOOLS): tests/browser/package-lock.json
	cd tests/browser && npm ci --ignore-scripts --no-audit --no-fund

check-browser: $(OUT)/orrery $(WEB_TOOLS)
	ORRERY_PROGRAM=$(OUT)/orrery node --test tests/browser/*.test.js

check-firefox: $(OUT)/orrery $(WEB_TOOLS)
	FIREFOX=$${FIREFOX:-$$(command -v firefox-esr || echo firefox-esr)} ORRERY_PROGRAM=$(OUT)/orrery \
		node --test $(FIREFOX_TESTS:%=tests/browser/%.test.js)

bench-web: $(OUT)/orrery $(WEB_TOOLS)
	ORRERY_PROGRAM=$(OUT)/orrery node tests/browser/speed.js

lint-web: $(WEB_TOOLS)
	@$(PRETTIER) --check $(WEB_FILES)
	$(WEB_MODULES)/.bin/eslint --config tests/browser/eslint.config.js server/web tests/browser docs/examples
	$(WEB_MODULES)/.bin/tsc --project tests/browser
	@$(call for_each_vendored,cmp)

format-web: $(WEB_TOOLS)
	@$(PRETTIER) --write $(WEB_FILES)

vendor-web: $(WEB_TOOLS)
	@$(call for_each_vendored,cp)

screenshots: $(OUT)/orrery $(WEB_TOOLS)
	ORRERY_PROGRAM=$(OUT)/orrery node tests/browser/screenshots.js docs/images
	pngquant --force --nofs --speed 1 --ext .png $(addprefix docs/images/,galaxy.png roles.png table.png)
