version: "2"

run:
  build-tags: [e2e, release, sabotage]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - exhaustive
    - gocognit
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - protogetter
    - revive
    - sloglint
    - testifylint
    - thelper
    - unconvert
    - unparam
    - usetesting
  settings:
    depguard:
      rules:
        domains:
          files: ["**/internal/{automation,notification,workflow}/*.go", "!$test"]
          deny:
            - { pkg: connectrpc.com, desc: a domain knows no transport }
            - { pkg: github.com/dakik-dev/dakik/scheduler, desc: cmd hands a domain's passes to the scheduler }
            - { pkg: github.com/dakik-dev/dakik/server, desc: imports run from the server to the domains }
            - { pkg: github.com/dakik-dev/dakik/client, desc: imports run from the server to the domains }
            - { pkg: github.com/dakik-dev/dakik/internal/automation, desc: a domain imports no other }
            - { pkg: github.com/dakik-dev/dakik/internal/notification, desc: a domain imports no other }
            - { pkg: github.com/dakik-dev/dakik/internal/workflow, desc: a domain imports no other }
            - { pkg: github.com/dakik-dev/dakik/internal/broker, desc: a domain knows no broker }
            - { pkg: github.com/dakik-dev/dakik/internal/kafka, desc: a domain knows no broker }
            - { pkg: github.com/dakik-dev/dakik/internal/mqtt, desc: a domain knows no broker }
            - { pkg: github.com/dakik-dev/dakik/internal/smtp, desc: a domain declares the interfaces that it needs }
            - { pkg: github.com/dakik-dev/dakik/internal/staff, desc: a domain declares the interfaces that it needs }
        brokers:
          files: ["**/internal/{broker,kafka,mqtt}/*.go", "!$test"]
          deny:
            - { pkg: connectrpc.com, desc: only the server and the client know the transport }
            - { pkg: github.com/dakik-dev/dakik/scheduler, desc: the replica hands the brokers' loops to the scheduler }
            - { pkg: github.com/dakik-dev/dakik/server, desc: imports run from the server downwards }
            - { pkg: github.com/dakik-dev/dakik/internal/kafka, desc: an adapter is known only to cmd }
            - { pkg: github.com/dakik-dev/dakik/internal/mqtt, desc: an adapter is known only to cmd }
        foundations:
          files:
            - "**/ent/**"
            - "**/scheduler/*.go"
            - "**/internal/{access,audit,backup,calendar,coalesce,command,events,fault,idempotency,list,oidc,page,pause,postgres,table,tracing,wire}/**"
            - "!$test"
          deny:
            - { pkg: connectrpc.com, desc: only the server and the client know the transport }
            - { pkg: github.com/dakik-dev/dakik/internal/automation, desc: what the domains share knows none of them }
            - { pkg: github.com/dakik-dev/dakik/internal/notification, desc: what the domains share knows none of them }
            - { pkg: github.com/dakik-dev/dakik/internal/workflow, desc: what the domains share knows none of them }
            - { pkg: github.com/dakik-dev/dakik/server, desc: imports run from the server downwards }
        outsiders:
          files: ["**/client/*.go", "**/examples/**", "**/internal/demo/*.go", "!$test"]
          deny:
            - { pkg: github.com/dakik-dev/dakik/ent, desc: use only gen and client }
            - { pkg: github.com/dakik-dev/dakik/internal, desc: use only gen and client }
            - { pkg: github.com/dakik-dev/dakik/scheduler, desc: use only gen and client }
            - { pkg: github.com/dakik-dev/dakik/server, desc: use only gen and client }
    exhaustive:
      default-signifies-exhaustive: true
    gocognit:
      min-complexity: 25
    misspell:
      ignore-rules: [mosquitto, personel]
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    generated: strict
    presets: [std-error-handling]

formatters:
  enable: [gofumpt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/dakik-dev/dakik]
  exclusions:
    generated: strict

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
