PREFIX ?= $(if $(filter 0,$(shell id -u)),/usr/local,$(HOME)/.local)

# A source archive has no commit: pass COMMIT and VERSION to make.
COMMIT ?= $(shell git describe --always --dirty --abbrev=40 --exclude '*' 2>/dev/null)
VERSION ?= $(or $(patsubst v%,%,$(shell git describe --tags --match 'v[0-9]*' 2>/dev/null)),0.0.$(or $(shell git rev-list --count HEAD 2>/dev/null),0))
STAMP = -X github.com/ingeotec/acervo/internal/cli.version=$(VERSION) -X github.com/ingeotec/acervo/internal/cli.commit=$(COMMIT)
# This leaves out a codec that gin would link and acervo never calls.
TAGS = -tags nomsgpack
TARGETS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

.PHONY: build run test cover soak fuzz lint install dist bench

build: ## Build bin/acervo
	go build $(TAGS) -ldflags '$(STAMP)' -o bin/acervo ./cmd/acervo

run: build ## Serve a made-up release from a scratch folder
	@scripts/tools postgres
	@scripts/run

test: ## Install what the tests need, and run them all
	@scripts/tools test
	go build $(TAGS) -o bin/acervo ./cmd/acervo
	go test -count=1 -timeout 40m -skip '^TestSoak$$' ./...
	go test -count=1 -timeout 40m -race -run '^TestSoak$$' ./soak

cover: ## Run the tests but the soak, and list the functions that neither they nor the programs that they start reach
	@scripts/tools test
	rm -rf bin/cover && mkdir -p bin/cover
	GOFLAGS="$$GOFLAGS -cover -coverpkg=./..." go test -count=1 -timeout 40m -skip '^TestSoak$$' \
		-exec 'env GOCOVERDIR=$(CURDIR)/bin/cover' ./... -args -test.gocoverdir=$(CURDIR)/bin/cover
	go tool covdata textfmt -i bin/cover -o bin/cover/all.txt
	grep -Ev '/(bench|testbed|[a-z]+test)/' bin/cover/all.txt >bin/cover/product.txt
	go tool cover -func bin/cover/product.txt | awk '$$NF == "0.0%" || $$1 == "total:"'

soak: ## Run daemons under faults until KILLS processes were killed; SEED repeats a run
	@scripts/tools test
	go test -count=1 -timeout 0 -v ./soak -kills $(or $(KILLS),500) -seed $(or $(SEED),$$(date +%s))

fuzz: ## Run each fuzz target for FUZZTIME; FUZZ picks some by package or name
	@scripts/fuzz $(or $(FUZZTIME),5m) '$(FUZZ)'

lint: ## Run gofmt, go vet and golangci-lint
	@unformatted=$$(gofmt -l .); [ -z "$$unformatted" ] || { echo "gofmt would change: $$unformatted"; exit 1; }
	go vet ./...
	go tool -modfile=tools/go.mod golangci-lint run

install: build ## Put acervo in PREFIX/bin
	@scripts/tools postgres
	install -d $(PREFIX)/bin
	install bin/acervo $(PREFIX)/bin/acervo
	@case ":$$PATH:" in *:$(PREFIX)/bin:*) ;; *) echo "add $(PREFIX)/bin to your PATH" ;; esac

dist: ## Put static binaries for TARGETS, and Debian packages, in dist/
	@scripts/dist '$(VERSION)' '$(STAMP)' $(TARGETS)

bench: ## Time acervo beside its peers; SUITES picks some, ROUNDS sets the timings of each side
	@scripts/tools bench
	go run ./bench -rounds $(or $(ROUNDS),3) $(SUITES)
