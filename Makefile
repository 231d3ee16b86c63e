BUF_VERSION := 1.76.0
LINT_VERSION := 2.12.2
MAILPIT_VERSION := 1.30.1
ACTIONLINT_VERSION := 1.7.12

BUF := .tools/buf-$(BUF_VERSION)/node_modules/.bin/buf
LINT := .tools/golangci-lint-$(LINT_VERSION)/bin/golangci-lint
MAILPIT := .tools/mailpit-$(MAILPIT_VERSION)/bin/mailpit
# Root's tests run PostgreSQL as another user, to whom the checkout may be closed.
POSTGRES_HOME := $(if $(filter 0,$(shell id -u)),/var/cache/dakik-tests,$(abspath .tools))
export POSTGRES_15_BIN ?= $(or $(wildcard /usr/lib/postgresql/15/bin),$(POSTGRES_HOME)/postgresql-15/bin)
export POSTGRES_18_BIN ?= $(or $(wildcard /usr/lib/postgresql/18/bin),$(POSTGRES_HOME)/postgresql-18/bin)
POSTGRES := $(POSTGRES_15_BIN)/postgres $(POSTGRES_18_BIN)/postgres
POSTFIX := .tools/postfix/usr/lib/postfix/sbin/master
PROMTOOL := .tools/promtool/promtool
ACTIONLINT := .tools/actionlint-$(ACTIONLINT_VERSION)/bin/actionlint
VALIDATE_PROTO := .tools/proto/buf/validate/validate.proto
BASELINE := .ci/contract.binpb
NODE_MODULES := web/node_modules/.package-lock.json

VERSION = $(shell git describe --tags --always --dirty)
PLATFORMS := linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64

# The race detector slows tests several times. So it gets only the packages whose goroutines share memory, and not the
# tests that push much data down one path, or play out long plans on the injected clock.
RACE_INTERNAL := app automation broker broker/kafka broker/mqtt coalesce eventlog notification postgres subscription workflow
RACE_SKIP := Decompresses|BillingFlows|MemoryIsBounded|LargeTasks|LargePayloads|ItemsAreCounted|MiB|LongestReport|ABadOutput
RACE_SKIP := $(RACE_SKIP)|AcrossBatches|ManyOverdue|NotTheTables|LongQueues|NoSleepingExecutions|Clock|Jump
RACE_SKIP := $(RACE_SKIP)|TooLarge|RandomWaterings|WhatTheForecastSaid|AnswersAreSlow|Valve|Zones|Window
# Without inlining, the generated client compiles in half the time.
RACE := -race -gcflags=./ent=-l ./scheduler ./client ./server/... $(addprefix ./internal/,$(RACE_INTERNAL))

.PHONY: build test race e2e upgrade-test chaos sabotage bench lint baseline generate migration panel web-lint web-test web-e2e
.PHONY: race-compile lint-deploy dist fixture release-check

build:
	go build -o dakik ./cmd/dakik

test:
	go test ./...

race:
	go test -timeout 20m -skip '$(RACE_SKIP)' $(RACE)

# Fills the build cache for make race.
race-compile:
	go list -export -test -deps $(RACE) >/dev/null

# Drives the real binary. One test runs the README's `buf curl` line as it is written.
e2e: $(BUF) $(MAILPIT) $(POSTFIX) $(POSTGRES)
	PATH="$(abspath $(dir $(BUF))):$(abspath $(dir $(MAILPIT))):$$PATH" go test -tags e2e -count=1 -timeout 20m -parallel 3 ./e2e

# Has today's binary take over from the released one, which it builds from the git history into .tools/upgrade.
upgrade-test:
	go test -tags upgrade -count=1 ./e2e/upgrade $(ARGS)

# The fault test, for longer than make e2e runs it. With no SEED it picks one: make chaos SEED=7 FOR=10m
chaos: $(POSTGRES)
	go test -tags e2e -count=1 -timeout 0 -v ./e2e -run '^TestChaos$$' -chaos-seed $(or $(SEED),0) -chaos-for $(or $(FOR),2m) -chaos-only "$(ONLY)" $(ARGS)

# Shows that each of its checks can fail, on builds with a bug put in. For one of them: make sabotage ONLY=deposed
sabotage: $(POSTGRES)
	go test -tags e2e,sabotage -count=1 -timeout 0 -v ./e2e -run '^TestSabotage$$/$(ONLY)' -chaos-seed $(or $(SEED),1) -chaos-for $(or $(FOR),20s)

# Measures the real binary beside its peers. For a quick look: make bench ARGS='-short -runs 1 -measure workflow-latency'
bench: build
	go run -C bench . $(ARGS)

lint: $(BUF) $(LINT) $(VALIDATE_PROTO)
	go vet -tags e2e,release,sabotage,upgrade ./...
	go vet -C bench ./...
	$(LINT) run
	cd bench && $(abspath $(LINT)) run
	$(BUF) lint
	$(BUF) breaking proto --against $(BASELINE) --exclude-imports

lint-deploy: $(PROMTOOL) $(ACTIONLINT)
	$(PROMTOOL) test rules deploy/alerts_test.yml
	$(ACTIONLINT)

dist:
	rm -rf dist
	for platform in $(PLATFORMS); do \
	  export CGO_ENABLED=0 GOOS=$${platform%-*} GOARCH=$${platform#*-}; \
	  go build -trimpath -ldflags '-s -w -X main.release=$(VERSION)' \
	    -o "dist/dakik-$(VERSION)-$$platform$$(go env GOEXE)" ./cmd/dakik || exit; \
	done
	cd dist && shasum --algorithm 256 dakik-* > SHA256SUMS

release-check: dist
	go test -tags e2e,release -count=1 -timeout 30m -run '^TestRelease' ./e2e

# Writes the backup that every later release must be able to read.
fixture:
	@test '$(origin VERSION)' = 'command line' || { echo 'Name the release, as in: make fixture VERSION=v1.2.3' >&2; exit 1; }
	@test ! -e 'internal/backup/testdata/$(VERSION).zip' || { echo '$(VERSION) has its fixture. Delete that first, unless it is released.' >&2; exit 1; }
	go test -count=1 -run TheDataOfEveryRelease ./internal/backup -write-fixture '$(VERSION)'

# Makes today's contract the one that later changes must not break.
baseline: $(BUF) $(VALIDATE_PROTO)
	$(BUF) breaking proto --against $(BASELINE) --exclude-imports || test "$(BREAK)" = yes
	$(BUF) build proto --exclude-source-info --output $(BASELINE)

generate: $(BUF) $(VALIDATE_PROTO) $(NODE_MODULES)
	$(BUF) format --write proto
	$(BUF) generate
	cp proto/dakik/command/v1/commands.proto internal/automation/command/commands.proto
	go run ./internal/tools/entgen

# Writes ent/migrations/*_$(NAME).sql from what has changed in ent/schema.
migration: generate
	go run ./internal/tools/migration $(NAME)

# Rebuilds web/panel/dist, which is committed and embedded.
panel: $(NODE_MODULES)
	npm --prefix web run build

web-lint: $(NODE_MODULES)
	npm --prefix web run lint

web-test: $(NODE_MODULES)
	npm --prefix web test

# Drives the embedded panel in the Chromium on PATH. For one file: make panel web-e2e ARGS=keys
web-e2e: build $(NODE_MODULES) $(BUF)
	PATH="$(abspath $(dir $(BUF))):$$PATH" npm --prefix web run e2e -- $(ARGS)

$(NODE_MODULES): web/package-lock.json
	cd web && npm ci --ignore-scripts

$(BUF):
	npm install --silent --no-save --ignore-scripts --prefix .tools/buf-$(BUF_VERSION) @bufbuild/buf@$(BUF_VERSION)

# conda-forge's build installs in seconds; compiling takes minutes.
$(LINT):
ifneq ($(shell command -v micromamba),)
	micromamba create --yes --quiet --prefix $(abspath $(@D)/..) --override-channels --channel conda-forge golangci-lint=$(LINT_VERSION)
else
	GOBIN=$(abspath $(@D)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINT_VERSION)
endif

$(MAILPIT):
ifneq ($(shell command -v micromamba),)
	micromamba create --yes --quiet --prefix $(abspath $(@D)/..) --override-channels --channel conda-forge mailpit=$(MAILPIT_VERSION)
else
	@command -v mailpit >/dev/null || { echo 'make e2e needs Mailpit: put mailpit on PATH, or micromamba to have it installed.' >&2; exit 1; }
endif

$(POSTGRES_HOME)/postgresql-%/bin/postgres:
	@command -v micromamba >/dev/null || { echo 'Name the folder of PostgreSQL $* in POSTGRES_$*_BIN, or install micromamba.' >&2; exit 1; }
	micromamba create --yes --quiet --prefix $(abspath $(@D)/..) --override-channels --channel conda-forge postgresql=$*

# These packages are only unpacked: that needs no root and starts no server. apt keeps its lists in the current folder.
APT = apt-get -qq -o Dir::State::lists="$$PWD" -o Dir::Cache="$$PWD" -o APT::Sandbox::User="$$(id -un)"

# It comes with those of its libraries that this machine lacks.
$(POSTFIX): FOLDER = .tools/postfix/apt
$(POSTFIX):
	@command -v apt-get >/dev/null || { echo 'make e2e needs Debian or Ubuntu, whose Postfix it unpacks.' >&2; exit 1; }
	mkdir -p $(FOLDER)/partial
	cd $(FOLDER) && $(APT) update
	cd $(FOLDER) && $(APT) download postfix $$($(APT) install --simulate --no-install-recommends postfix | awk '/^Inst lib/ { print $$2 }')
	cd $(FOLDER) && for package in *.deb; do dpkg-deb --extract "$$package" .. || exit; done
	rm -r $(FOLDER)

# conda-forge's Prometheus has no promtool. Debian's has, and later releases split it off.
$(PROMTOOL):
	mkdir -p $(@D)/apt/partial
ifneq ($(shell command -v promtool),)
	ln -sf "$$(command -v promtool)" $@
else
	@command -v apt-get >/dev/null || { echo 'make lint-deploy needs promtool on PATH.' >&2; exit 1; }
	cd $(@D)/apt && $(APT) update && { $(APT) download promtool 2>/dev/null || $(APT) download prometheus; }
	cd $(@D)/apt && dpkg-deb --extract *.deb . && mv usr/bin/promtool ..
endif
	rm -r $(@D)/apt

$(ACTIONLINT):
ifneq ($(shell command -v micromamba),)
	micromamba create --yes --quiet --prefix $(abspath $(@D)/..) --override-channels --channel conda-forge actionlint=$(ACTIONLINT_VERSION)
else
	GOBIN=$(abspath $(@D)) go install github.com/rhysd/actionlint/cmd/actionlint@v$(ACTIONLINT_VERSION)
endif

$(VALIDATE_PROTO): go.mod
	mkdir -p $(@D)
	go run ./internal/tools/protodeps > $@

.DELETE_ON_ERROR:
