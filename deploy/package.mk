# make install, uninstall   under $(DESTDIR)$(PREFIX)
# make deb                  builds a package in build/
# docs/deploy.md describes the check-* targets.

PREFIX ?= /usr/local
DEB_MAINTAINER ?= Orrery <root@localhost>
TARGET = $(DESTDIR)$(PREFIX)
NOTICES := THIRD_PARTY.md $(wildcard server/web/vendor/*-license.txt)
UNITS := orrery.service orrery-worker.service
DEPLOY_CHECKS := $(addprefix check-,arm64 debian13 fresh gcc11 graphs image manifests proxy warnings)

.PHONY: install install-program uninstall deb image-root check-examples check-deb $(DEPLOY_CHECKS)

# `sudo make install` may have left the old one to root.
$(OUT)/orrery.1: $(OUT)/orrery deploy/manual.sh
	@rm -f $@
	deploy/manual.sh $< >$@

install-program: $(OUT)/orrery
	install -D $< "$(TARGET)/bin/orrery"
	install -D -m 644 -t "$(TARGET)/share/doc/orrery" $(NOTICES)

install: install-program $(OUT)/orrery.1
	install -D -m 644 -t "$(TARGET)/share/man/man1" $(OUT)/orrery.1
	for unit in $(UNITS); do \
		cat deploy/systemd/$$unit deploy/systemd/common.conf | sed 's|@PROGRAM@|$(PREFIX)/bin/orrery|' | \
			install -D -m 644 /dev/stdin "$(TARGET)/lib/systemd/system/$$unit" || exit 1; done

uninstall:
	rm -f "$(TARGET)/bin/orrery" "$(TARGET)/share/man/man1/orrery.1" $(UNITS:%="$(TARGET)/lib/systemd/system/%")
	rm -rf "$(TARGET)/share/doc/orrery"

deb:
	@deploy/install-dependencies.sh build deb
	@rm -rf $(OUT)/deb
	@$(MAKE) $(JOBS) install PREFIX=/usr DESTDIR=$(OUT)/deb/debian/tmp
	deploy/debian/build.sh $(OUT) $(VERSION) '$(DEB_MAINTAINER)'

# The Dockerfile's last stage.
image-root: override PREFIX := /usr
image-root: override DESTDIR := $(OUT)/image
image-root: install-program
	strip "$(TARGET)/bin/orrery"
	deploy/image-root.sh "$(DESTDIR)" $(OUT)/orrery

check-examples: $(OUT)/orrery
	ORRERY_PROGRAM=$< tests/deploy/examples.sh

check-deb: deb
	tests/deploy/deb.sh $(OUT)/orrery_$(VERSION)_amd64.deb

check-graphs check-proxy: $(OUT)/orrery
$(DEPLOY_CHECKS): check-%:
	ORRERY_PROGRAM=$(OUT)/orrery tests/deploy/$*.sh
