# $(call need,TOOL,HOW TO GET IT) stops with advice when a tool is missing.
need = @command -v $(1) >/dev/null || { echo "make $@ needs $(1) on PATH: $(2)" >&2; exit 1; }
need_go = $(call need,go,install Go 1.26 or later)

# What --version prints in an archive or an image.
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
DIST ?= dist
CA_BUNDLE ?= /etc/ssl/certs/ca-certificates.crt
release_build = CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=$(VERSION)"

# Every target compiles as a release does, so the linter, the tests and the archive share one compilation,
# and so do two checkouts. -race needs CGO_ENABLED=1.
export CGO_ENABLED ?= 0
export GOFLAGS := $(shell go env GOFLAGS 2>/dev/null) -trimpath

.PHONY: build engine demo test test-short test-faults test-seeds test-truth test-release fuzz lint install dist rootfs-base rootfs rootfs-engine image image-engine bench bench-quick bench-drills bench-job picture

build:
	$(need_go)
	go build -o bin/whrecon ./cmd/whrecon

# Fetches the local ClickHouse into the user's cache folder, once, with npm.
engine: build
	bin/whrecon engine fetch

demo: engine
	bin/whrecon demo

# The compiler, the linker and the tests then spend less time on collecting garbage.
lint test test-release: export GOGC ?= 400

# The tests start a real ClickHouse and a real S3 server, and build the latter once.
# Outside CI, those that need Chromium or ZooKeeper skip without it.
# Fetching the engine first saves each package from downloading its own copy.
# No cached results: e2e builds the binary itself, so Go cannot see that it has changed.
# More at once than there are cores, since many tests wait.
test: engine
	go test -count=1 -p 4 -parallel 6 -timeout 30m $(TESTFLAGS) ./...

# The tests that need no server.
test-short:
	$(need_go)
	go test -short $(TESTFLAGS) ./cmd/... ./internal/...

# Every network fault at every stage, and an answer cut at every byte. make test takes a sample.
test-faults: engine
	WHRECON_TEST_FAULTS=all go test -count=1 -timeout 0 -run 'TestFaultsAtEveryStage|CutAtAnyByte' $(TESTFLAGS) ./e2e ./internal/exec

# The tests that compare with the oracle, on more seeded days than make test has time for.
SEEDS ?= 200
test-seeds: engine
	WHRECON_TEST_SEEDS=$(SEEDS) go test -count=1 -timeout 0 -run 'AgreesWith' $(TESTFLAGS) ./e2e

# The simulated trackers of docs/testing.md, on more seeds than make test has time for.
WHRECON_TEST_SEEDS ?= 1000
test-truth: engine
	WHRECON_TEST_SEEDS=$(WHRECON_TEST_SEEDS) go test -count=1 -timeout 0 -run '^TestAgainstTheTruth$$' $(TESTFLAGS) ./e2e

# Builds this machine's archive and the images' files, and tries each away from
# the checkout. It needs Linux with user namespaces.
test-release: engine
	go test -count=1 $(TESTFLAGS) -tags release ./deploy
	go test -count=1 $(TESTFLAGS) -tags noengine -run '^TestBuildWithoutAnEngine' ./internal/source/engine

# Each target in turn. A failing input is saved under testdata/fuzz, where make test replays it.
FUZZTIME ?= 15s
fuzz:
	$(need_go)
	@status=0; for found in $$(grep -roE --include='*_test.go' '^func Fuzz[A-Za-z0-9]+' internal cmd | sed 's|/[^/]*:func |:|'); do \
		echo "== $$found"; \
		go test "./$${found%:*}" -run '^$$' -fuzz "^$${found#*:}$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 2s $(TESTFLAGS) || status=1; \
	done; exit $$status

lint:
	$(need_go)
	$(call need,golangci-lint,install version 2.12 or later)
	golangci-lint run ./...

# Into GOBIN, or GOPATH/bin.
install:
	$(need_go)
	go install ./cmd/whrecon

# An archive for each of PLATFORMS, and SHA256SUMS.
dist:
	$(need_go)
	rm -rf "$(DIST)"/whrecon_* "$(DIST)/SHA256SUMS"
	@set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*} arch=$${platform#*/}; name=whrecon_$(VERSION)_$${os}_$$arch; \
		echo "$(DIST)/$$name.tar.gz"; \
		GOOS=$$os GOARCH=$$arch $(release_build) -o "$(DIST)/$$name/whrecon" ./cmd/whrecon; \
		cp -R README.md config.example.yaml config.schema.json docs deploy "$(DIST)/$$name"; \
		rm "$(DIST)/$$name"/deploy/*.go; \
		tar -C "$(DIST)" -czf "$(DIST)/$$name.tar.gz" $$name; \
		rm -r "$(DIST)/$$name"; \
	done
	cd "$(DIST)" && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) whrecon_*.tar.gz >SHA256SUMS

# The files that both images have. The binary holds the time zones.
rootfs-base:
	$(need_go)
	rm -rf "$(DIST)/rootfs"
	umask 022 && mkdir -p "$(DIST)/rootfs/usr/local/bin" "$(DIST)/rootfs/etc/ssl/certs"
	mkdir -m 1777 "$(DIST)/rootfs/tmp"
	install -m 644 "$(CA_BUNDLE)" "$(DIST)/rootfs/etc/ssl/certs/ca-certificates.crt"

# Every file of the image.
rootfs: rootfs-base
	umask 022 && GOOS=linux $(release_build) -tags noengine -o "$(DIST)/rootfs/usr/local/bin/whrecon" ./cmd/whrecon

# Every file of the image with the engine, for this Linux machine's architecture.
# ENGINE_LIB is the file that make engine installs. The C libraries that it loads come along.
rootfs-engine: rootfs-base
	$(if $(ENGINE_LIB),,$(error set ENGINE_LIB to the file that make engine installs))
	umask 022 && $(release_build) -o "$(DIST)/rootfs/usr/local/bin/whrecon" ./cmd/whrecon
	install -D -m 644 -t "$(DIST)/rootfs/usr/local/lib/whrecon" "$(ENGINE_LIB)"
	for library in $$(ldd "$(ENGINE_LIB)" | grep -o '/[^ ]*'); do install -D "$$library" "$(DIST)/rootfs$$library" || exit 1; done

image:
	$(call need,docker,install Docker)
	docker build --file deploy/Dockerfile --build-arg VERSION=$(VERSION) --tag whrecon:local .

image-engine:
	$(call need,docker,install Docker)
	docker build --file deploy/Dockerfile --build-arg VERSION=$(VERSION) --target engine --tag whrecon:local-engine .

# See docs/figures.md. BESIDE is the path of another build, to measure in the same run.
bench: bench-drills bench-job

# Every case, at sizes that take under five minutes.
bench-quick:
	$(MAKE) bench BENCHFLAGS="-rows 1200000 -small 500000 -runs 1 $(BENCHFLAGS)" JOBFLAGS="-days 4 -runs 3 $(JOBFLAGS)"

# BENCHFLAGS=-h lists the sizes that can be set.
bench-drills: engine
	go run ./bench -beside "$(BESIDE)" $(BENCHFLAGS)

bench-job: engine
	go run ./bench/job -beside "$(BESIDE)" $(JOBFLAGS)

# Redraws docs/report.png from the demo day. CI=true makes a missing Chromium an error.
picture: engine
	CI=true go test ./cmd/whrecon -count=1 -run '^TestKeptDemo$$/Chromium' -picture "$(CURDIR)/docs/report.png"
