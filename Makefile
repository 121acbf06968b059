# The first Python that is new enough. To choose another: make PYTHON=/path/to/python
PYTHON ?= $(shell for name in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$name -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$name && break; done)
BIN := .venv/bin

# Installs the Debian package $(1) or the Homebrew package $(2), or else asks for $(3).
define system-install
if command -v apt-get >/dev/null; then \
	sudo=$$([ "$$(id -u)" = 0 ] || echo sudo); \
	$$sudo apt-get update -qq; \
	$$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $(1); \
elif command -v brew >/dev/null; then brew install $(2); \
else false; fi || { echo "Please install $(3), then run make again." >&2; exit 1; }
endef

PYTEST := $(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile --no-loadscope-reorder
NODE := tests/support/node

.PHONY: run test test-long check install lock postgresql chromium peers

run: install postgresql
	@exec $(BIN)/action-tracker up --demo $(ARGS)

test: install postgresql chromium peers
	$(PYTEST) -m "not long" $(ARGS)

test-long: install postgresql chromium peers $(NODE)/node_modules/.package-lock.json
	@command -v redis-server >/dev/null || { $(call system-install,redis-server,redis,Redis); }
	$(PYTEST) -m long $(ARGS)

check: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/action-tracker makemigrations --check --dry-run

install: .venv/installed

.venv/installed: requirements.lock pyproject.toml
	@test -n "$(PYTHON)" || { echo "Please install Python 3.11 or newer." >&2; exit 1; }
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || \
		{ $(call system-install,$(notdir $(PYTHON))-venv,python,Python's venv module); }
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --no-deps --requirement requirements.lock
	$(BIN)/pip install --quiet --disable-pip-version-check --no-deps --no-build-isolation --editable .
	$(BIN)/python -m compileall -q config tracker limits dcr extracts
	@touch $@

# Needs uv. Keeps the versions that are pinned; ARGS=--upgrade moves them.
lock:
	uv pip compile pyproject.toml --quiet --extra dev --universal --python-version 3.11 --no-annotate \
		--custom-compile-command "make lock" --output-file requirements.lock $(ARGS)

postgresql: install
	@$(BIN)/python -P config/embedded/programs.py || \
		{ $(call system-install,postgresql,postgresql@17,PostgreSQL 15 or newer); }

chromium: install
	@$(BIN)/python -P tests/support/chromium.py || \
		{ $(call system-install,chromium,--cask google-chrome,Chromium or Google Chrome); }

# The real programs that the tests of the virus scan and of the Alertmanager webhook talk to.
peers: install
	@$(BIN)/python -P tests/support/clamd.py || \
		{ $(call system-install,clamav-daemon,clamav,ClamAV's daemon); }
	@$(BIN)/python -P tests/support/alertmanager.py || \
		{ $(call system-install,prometheus-alertmanager,alertmanager,Prometheus Alertmanager); }

$(NODE)/node_modules/.package-lock.json: $(NODE)/package-lock.json
	@command -v npm >/dev/null || { $(call system-install,npm,node,Node.js and npm); }
	npm ci --prefix $(NODE) --ignore-scripts --no-audit --no-fund
