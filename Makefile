BUF_VERSION := 1.76.0
BUF := .tools/buf-$(BUF_VERSION)/node_modules/.bin/buf
VALIDATE_PROTO := .tools/proto/buf/validate/validate.proto

.PHONY: build test e2e lint breaking generate migration

build:
	go build -o dakik ./cmd/dakik

test:
	go test ./...

# Drives the real binary, and runs the README's commands as they are written.
e2e: $(BUF)
	PATH="$(abspath $(dir $(BUF))):$$PATH" go test -tags e2e -count=1 ./e2e

lint: $(BUF) $(VALIDATE_PROTO)
	go vet -tags e2e ./...
	golangci-lint run
	$(BUF) lint
	$(BUF) format --diff --exit-code proto

# Fails if the protos would break a program written against the commit AGAINST.
AGAINST ?= HEAD
breaking: $(BUF) $(VALIDATE_PROTO)
	rm -rf .tools/against && mkdir -p .tools/against/.tools
	git archive $(AGAINST) buf.yaml proto | tar -x -C .tools/against
	cp -R .tools/proto .tools/against/.tools/
	$(BUF) build .tools/against -o .tools/against.binpb
	$(BUF) breaking proto --against .tools/against.binpb

generate: $(BUF) $(VALIDATE_PROTO)
	$(BUF) format --write proto
	$(BUF) generate
	cp proto/dakik/command/v1/commands.proto internal/command/commands.proto
	go run ./internal/tools/entgen

# Writes ent/migrations/*_$(NAME).sql from what has changed in ent/schema.
migration: generate
	go run ./internal/tools/migration $(NAME)

$(BUF):
	npm install --silent --no-save --ignore-scripts --prefix .tools/buf-$(BUF_VERSION) @bufbuild/buf@$(BUF_VERSION)

$(VALIDATE_PROTO): go.mod
	mkdir -p $(@D)
	go run ./internal/tools/protodeps > $@

.DELETE_ON_ERROR:
