version: "2"

run:
  build-tags: [e2e, release, sabotage, upgrade]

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
        # These need no database. They import only each other, so none reaches one through another.
        pure:
          list-mode: lax
          files:
            - "**/internal/{attempt,clock,column,list,schedule,sleep,spreadsheet}/**"
            - "**/internal/alert/cause/**"
            - "**/internal/subscription/{message,pace}/**"
            - "**/internal/continuity/review/**"
            - "**/internal/api/{apierror,convert,fieldmask,page,scope,storable}/**"
            - "**/internal/automation/{command,devicedef,devicefile,forecast,holdfile,importfile,jobdef,jobfile,rawevent,run,usage}/**"
            - "**/internal/workflow/{definition,machine,quota,simulate,stats}/**"
            - "**/internal/notification/{calendar,exclusion,person,privacy,render,report,retry,rosterfile,stage,volume}/**"
            - "**/internal/mail/*.go"
            - "!$test"
          allow:
            - github.com/dakik-dev/dakik/gen/dakik/admin/v1$
            - github.com/dakik-dev/dakik/gen/dakik/api/v1$
            - github.com/dakik-dev/dakik/gen/dakik/automation/v1$
            - github.com/dakik-dev/dakik/gen/dakik/command/v1$
            - github.com/dakik-dev/dakik/gen/dakik/notification/v1$
            - github.com/dakik-dev/dakik/gen/dakik/workflow/v1$
            - github.com/dakik-dev/dakik/internal/alert/cause
            - github.com/dakik-dev/dakik/internal/api/apierror
            - github.com/dakik-dev/dakik/internal/api/convert
            - github.com/dakik-dev/dakik/internal/api/fieldmask
            - github.com/dakik-dev/dakik/internal/api/decoded
            - github.com/dakik-dev/dakik/internal/api/page
            - github.com/dakik-dev/dakik/internal/api/scope
            - github.com/dakik-dev/dakik/internal/api/storable
            - github.com/dakik-dev/dakik/internal/attempt
            - github.com/dakik-dev/dakik/internal/clock
            - github.com/dakik-dev/dakik/internal/column
            - github.com/dakik-dev/dakik/internal/list
            - github.com/dakik-dev/dakik/internal/schedule
            - github.com/dakik-dev/dakik/internal/sleep
            - github.com/dakik-dev/dakik/internal/spreadsheet
            - github.com/dakik-dev/dakik/internal/automation/command
            - github.com/dakik-dev/dakik/internal/automation/devicedef
            - github.com/dakik-dev/dakik/internal/automation/forecast
            - github.com/dakik-dev/dakik/internal/automation/importfile
            - github.com/dakik-dev/dakik/internal/automation/jobdef
            - github.com/dakik-dev/dakik/internal/automation/jobfile
            - github.com/dakik-dev/dakik/internal/automation/run
            - github.com/dakik-dev/dakik/internal/automation/usage
            - github.com/dakik-dev/dakik/internal/workflow/definition
            - github.com/dakik-dev/dakik/internal/workflow/machine
            - github.com/dakik-dev/dakik/internal/workflow/quota
            - github.com/dakik-dev/dakik/internal/workflow/stats
            - github.com/dakik-dev/dakik/internal/notification/calendar
            - github.com/dakik-dev/dakik/internal/notification/exclusion
            - github.com/dakik-dev/dakik/internal/notification/person
            - github.com/dakik-dev/dakik/internal/notification/render
            - github.com/dakik-dev/dakik/internal/notification/stage
            - github.com/dakik-dev/dakik/internal/mail$
          deny:
            - { pkg: github.com/dakik-dev/dakik/, desc: a pure package imports only pure packages }
            - { pkg: entgo.io, desc: a pure package has no database }
            - { pkg: github.com/jackc, desc: a pure package has no database }
            - { pkg: database/sql, desc: a pure package has no database }
            - { pkg: connectrpc.com, desc: only the server and the client know the transport }
        # cli -> app -> server -> the domains and brokers -> what they share.
        below-the-server:
          files:
            - "**/scheduler/**"
            - "**/internal/**"
            - "!**/internal/{app,cli,dakiktest,demo,tools}/**"
            - "!**/server/internal/**"
            - "!$test"
          deny:
            - { pkg: connectrpc.com, desc: only the server and the client know the transport }
            - { pkg: github.com/dakik-dev/dakik/client, desc: imports run from the command line downwards }
            - { pkg: github.com/dakik-dev/dakik/server, desc: imports run from the command line downwards }
            - { pkg: github.com/dakik-dev/dakik/scheduler, desc: app hands the loops and duties to the scheduler }
            - { pkg: github.com/dakik-dev/dakik/internal/app, desc: imports run from the command line downwards }
            - { pkg: github.com/dakik-dev/dakik/internal/cli, desc: imports run from the command line downwards }
            - { pkg: github.com/dakik-dev/dakik/internal/broker/, desc: only app and the serve command know an adapter }
            - { pkg: github.com/dakik-dev/dakik/internal/mail/smtp, desc: only app and the serve command know an adapter }
            - { pkg: github.com/dakik-dev/dakik/internal/notification/staff, desc: only app and the serve command know an adapter }
        # A domain declares an interface for what it needs of another.
        automation:
          files:
            - "**/internal/automation/**"
            - "!$test"
          deny:
            - { pkg: github.com/dakik-dev/dakik/internal/notification, desc: a domain imports no other }
            - { pkg: github.com/dakik-dev/dakik/internal/workflow, desc: a domain imports no other }
            - { pkg: github.com/dakik-dev/dakik/internal/broker, desc: a domain knows no broker }
        notification:
          files:
            - "**/internal/notification/**"
            - "!$test"
          deny:
            - { pkg: github.com/dakik-dev/dakik/internal/automation, desc: a domain imports no other }
            - { pkg: github.com/dakik-dev/dakik/internal/workflow, desc: a domain imports no other }
            - { pkg: github.com/dakik-dev/dakik/internal/broker, desc: a domain knows no broker }
        workflow:
          files:
            - "**/internal/workflow/**"
            - "!$test"
          deny:
            - { pkg: github.com/dakik-dev/dakik/internal/automation, desc: a domain imports no other }
            - { pkg: github.com/dakik-dev/dakik/internal/notification, desc: a domain imports no other }
            - { pkg: github.com/dakik-dev/dakik/internal/broker, desc: a domain knows no broker }
        broker:
          list-mode: lax
          files:
            - "**/internal/broker/**"
            - "!$test"
          allow:
            - github.com/dakik-dev/dakik/internal/automation/rawevent
            - github.com/dakik-dev/dakik/internal/automation/run
          deny:
            - { pkg: github.com/dakik-dev/dakik/internal/automation, desc: a broker calls a domain through its own interface }
            - { pkg: github.com/dakik-dev/dakik/internal/notification, desc: a broker calls a domain through its own interface }
            - { pkg: github.com/dakik-dev/dakik/internal/workflow, desc: a broker calls a domain through its own interface }
        shared:
          files:
            - "**/ent/**"
            - "**/scheduler/**"
            - "**/internal/**"
            - "!**/internal/{app,automation,broker,cli,dakiktest,notification,workflow}/**"
            - "!**/server/internal/**"
            - "!$test"
          deny:
            - { pkg: github.com/dakik-dev/dakik/internal/automation, desc: what the domains share knows none of them }
            - { pkg: github.com/dakik-dev/dakik/internal/notification, desc: what the domains share knows none of them }
            - { pkg: github.com/dakik-dev/dakik/internal/workflow, desc: what the domains share knows none of them }
            - { pkg: github.com/dakik-dev/dakik/internal/broker, desc: what the domains share knows none of them }
        app:
          files:
            - "**/internal/app/**"
            - "!$test"
          deny:
            - { pkg: github.com/dakik-dev/dakik/internal/cli, desc: imports run from the command line downwards }
            - { pkg: github.com/dakik-dev/dakik/client, desc: imports run from the command line downwards }
        server:
          files:
            - "**/server/**"
            - "!$test"
          deny:
            - { pkg: github.com/dakik-dev/dakik/client, desc: imports run from the command line downwards }
            - { pkg: github.com/dakik-dev/dakik/internal/app, desc: imports run from the command line downwards }
            - { pkg: github.com/dakik-dev/dakik/internal/cli, desc: imports run from the command line downwards }
            - { pkg: github.com/dakik-dev/dakik/internal/automation/, desc: the server calls a service and nothing beneath it }
            - { pkg: github.com/dakik-dev/dakik/internal/broker/, desc: the server calls a service and nothing beneath it }
            - { pkg: github.com/dakik-dev/dakik/internal/mail/, desc: the server calls a service and nothing beneath it }
            - { pkg: github.com/dakik-dev/dakik/internal/notification/, desc: the server calls a service and nothing beneath it }
            - { pkg: github.com/dakik-dev/dakik/internal/workflow/, desc: the server calls a service and nothing beneath it }
        # Only servercmd touches a database. The other commands are clients of the API.
        remote-commands:
          list-mode: lax
          files:
            - "**/internal/cli/*/**"
            - "!**/internal/cli/servercmd/**"
            - "!$test"
          allow:
            - github.com/dakik-dev/dakik/client
            - github.com/dakik-dev/dakik/gen
            - github.com/dakik-dev/dakik/internal/api/apierror
            - github.com/dakik-dev/dakik/internal/api/convert
            - github.com/dakik-dev/dakik/internal/automation/command
            - github.com/dakik-dev/dakik/internal/automation/jobdef
            - github.com/dakik-dev/dakik/internal/cli/
            - github.com/dakik-dev/dakik/internal/list
            - github.com/dakik-dev/dakik/internal/schedule
            - github.com/dakik-dev/dakik/internal/sleep
            - github.com/dakik-dev/dakik/internal/spreadsheet
            - github.com/dakik-dev/dakik/internal/workflow/definition
            - github.com/dakik-dev/dakik/internal/workflow/simulate
          deny:
            - { pkg: github.com/dakik-dev/dakik/, desc: this command only calls a server }
            - { pkg: github.com/dakik-dev/dakik/internal/cli/servercmd, desc: this command only calls a server }
            - { pkg: entgo.io, desc: this command only calls a server }
            - { pkg: github.com/jackc, desc: this command only calls a server }
        # These use what any program could.
        outsiders:
          files:
            - "**/client/**"
            - "**/examples/**"
            - "**/internal/demo/**"
            - "!$test"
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
      ignore-rules: [adres, mosquitto, personel]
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
