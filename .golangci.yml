version: "2"
run:
  timeout: 15m
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, gocritic, misspell, nolintlint, revive, unconvert, unparam, usestdlibvars]
  settings:
    misspell:
      mode: restricted
    depguard:
      rules:
        # Each layer is denied the whole project, and then allowed itself and what stands below it.
        base:
          list-mode: lax
          files: ["**/internal/base/**", "!$test"]
          deny: &project [{pkg: github.com/ingeotec/acervo/, desc: "a folder imports only what stands below it; see docs/contributing/architecture.md"}]
          allow:
            - github.com/ingeotec/acervo/internal/base
        release:
          list-mode: lax
          files: ["**/internal/release/**", "!$test"]
          deny: *project
          allow:
            - github.com/ingeotec/acervo/internal/base
            - github.com/ingeotec/acervo/internal/release
            - github.com/ingeotec/acervo/configs
        storage:
          list-mode: lax
          files: ["**/internal/storage/**", "!$test"]
          deny: *project
          allow:
            - github.com/ingeotec/acervo/internal/base
            - github.com/ingeotec/acervo/internal/release
            - github.com/ingeotec/acervo/internal/storage
        check:
          list-mode: lax
          files: ["**/internal/check/**", "!$test"]
          deny: *project
          allow:
            - github.com/ingeotec/acervo/internal/base
            - github.com/ingeotec/acervo/internal/release
            - github.com/ingeotec/acervo/internal/storage
            - github.com/ingeotec/acervo/internal/check
        format:
          list-mode: lax
          files: ["**/internal/format/**", "!$test"]
          deny: *project
          allow:
            - github.com/ingeotec/acervo/internal/base
            - github.com/ingeotec/acervo/internal/release
            - github.com/ingeotec/acervo/internal/storage
            - github.com/ingeotec/acervo/internal/check
            - github.com/ingeotec/acervo/internal/format
        render:
          list-mode: lax
          files: ["**/internal/render/**", "!$test"]
          deny: *project
          allow:
            - github.com/ingeotec/acervo/internal/base
            - github.com/ingeotec/acervo/internal/release
            - github.com/ingeotec/acervo/internal/storage
            - github.com/ingeotec/acervo/internal/check
            - github.com/ingeotec/acervo/internal/format
            - github.com/ingeotec/acervo/internal/render
        research:
          list-mode: lax
          files: ["**/internal/research/**", "!$test"]
          deny: *project
          allow:
            - github.com/ingeotec/acervo/internal/base
            - github.com/ingeotec/acervo/internal/release
            - github.com/ingeotec/acervo/internal/storage
            - github.com/ingeotec/acervo/internal/check
            - github.com/ingeotec/acervo/internal/format
            - github.com/ingeotec/acervo/internal/render
            - github.com/ingeotec/acervo/internal/research
        client:
          list-mode: lax
          files: ["**/internal/client/**", "!$test"]
          deny: *project
          allow:
            - github.com/ingeotec/acervo/internal/base
            - github.com/ingeotec/acervo/internal/release
            - github.com/ingeotec/acervo/internal/storage
            - github.com/ingeotec/acervo/internal/check
            - github.com/ingeotec/acervo/internal/format
            - github.com/ingeotec/acervo/internal/render
            - github.com/ingeotec/acervo/internal/research
            - github.com/ingeotec/acervo/internal/client
        # The core knows no format, and neither does the JSON in which it answers.
        api:
          list-mode: lax
          files: ["**/internal/client/api/**", "!$test"]
          deny: *project
          allow:
            - github.com/ingeotec/acervo/internal/base
            - github.com/ingeotec/acervo/internal/release
            - github.com/ingeotec/acervo/internal/storage
            - github.com/ingeotec/acervo/internal/check
        catalog:
          list-mode: lax
          files: ["**/catalog/*.go", "!$test"]
          deny: *project
          allow:
            - github.com/ingeotec/acervo/internal/base
            - github.com/ingeotec/acervo/internal/release
            - github.com/ingeotec/acervo/internal/storage
            - github.com/ingeotec/acervo/migrations
        publisher:
          list-mode: lax
          files: ["**/publisher/**", "!$test"]
          deny: *project
          allow:
            - github.com/ingeotec/acervo/internal/base
            - github.com/ingeotec/acervo/internal/release
            - github.com/ingeotec/acervo/internal/storage
            - github.com/ingeotec/acervo/internal/check
            - github.com/ingeotec/acervo/internal/client/api
            - github.com/ingeotec/acervo/catalog
        sync:
          list-mode: lax
          files: ["**/sync/**", "!**/sync/huggingface/**", "!$test"]
          deny: *project
          allow:
            - github.com/ingeotec/acervo/internal/base
            - github.com/ingeotec/acervo/internal/release
            - github.com/ingeotec/acervo/internal/storage
            - github.com/ingeotec/acervo/internal/check
            - github.com/ingeotec/acervo/internal/client/api
            - github.com/ingeotec/acervo/catalog
            - github.com/ingeotec/acervo/sync
        hub-mirror:
          list-mode: lax
          files: ["**/sync/huggingface/**", "!$test"]
          deny: *project
          allow:
            - github.com/ingeotec/acervo/internal/base
            - github.com/ingeotec/acervo/internal/release
            - github.com/ingeotec/acervo/internal/storage
            - github.com/ingeotec/acervo/internal/check
            - github.com/ingeotec/acervo/internal/client/api
            - github.com/ingeotec/acervo/catalog
            - github.com/ingeotec/acervo/sync
            - github.com/ingeotec/acervo/internal/render
        registry:
          files: ["**/registry/**", "!$test"]
          deny:
            - {pkg: github.com/ingeotec/acervo/internal/cli$, desc: the daemon knows no command}
            - {pkg: github.com/ingeotec/acervo/internal/testbed, desc: the testbed is for tests alone}
        sql:
          files: ["$all", "!**/catalog/**", "!**/internal/testbed/**", "!**/bench/**", "!$test"]
          deny:
            - {pkg: github.com/jackc/pgx, desc: the catalog is the only package with SQL}
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/ingeotec/acervo]
