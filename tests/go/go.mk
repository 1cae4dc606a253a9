# Each tests/go/NAME/main.go makes $(BUILD)/tests/go/NAME, offline, from Debian's Go sources.

GO_PROGRAMS := $(patsubst %/main.go,$(BUILD)/%,$(wildcard tests/go/*/main.go))

$(GO_PROGRAMS): $(BUILD)/%: %/main.go
	$(call say,GO) GO111MODULE=off GOPATH=/usr/share/gocode \
	    GOCACHE=$(abspath $(BUILD))/go-cache go build -o $@ $<

# The sanitizers' runs leave Go out.
test-programs: $(if $(SANITIZE),,$(GO_PROGRAMS))
