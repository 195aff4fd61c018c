version: "2"

run:
  tests: true
  build-tags: [release]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - exhaustive
    - forbidigo
    - gocognit
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - predeclared
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign

  settings:
    # Each library has one owner, and imports point toward recon.
    depguard:
      rules:
        viper:
          files: ["$all", "!**/internal/config/**"]
          deny:
            - { pkg: github.com/spf13/viper, desc: only internal/config reads configuration }
        squirrel:
          files: ["$all", "!**/internal/planner/**"]
          deny:
            - { pkg: github.com/Masterminds/squirrel, desc: only internal/planner builds SQL }
        clickhouse:
          # The engine's tests cannot use testenv, which is built on the engine.
          files: ["$all", "!**/internal/exec/**", "!**/internal/testenv/**", "!**/internal/source/engine/*_test.go"]
          deny:
            - { pkg: github.com/ClickHouse, desc: only internal/exec talks to ClickHouse }
        databases:
          files: ["$all", "!**/internal/source/database/**", "!**/internal/testenv/**"]
          deny:
            - { pkg: github.com/jackc, desc: only internal/source/database talks to PostgreSQL }
            - { pkg: github.com/go-sql-driver, desc: only internal/source/database talks to MySQL }
        purego:
          files: ["$all", "!**/internal/source/engine/**"]
          deny:
            - { pkg: github.com/ebitengine/purego, desc: only internal/source/engine loads native code }
        storage:
          files: ["$all", "!**/internal/store/**", "!**/internal/testenv/**"]
          deny:
            - { pkg: github.com/aws, desc: only internal/store talks to S3 }
        prometheus:
          files: ["$all", "!**/internal/monitor/metrics/**"]
          deny:
            - { pkg: github.com/prometheus, desc: only internal/monitor/metrics knows the metrics' format }
        testenv:
          files: ["!$test", "!**/internal/testenv/**"]
          deny:
            - { pkg: whrecon/internal/testenv, desc: it is for tests only }
            - { pkg: github.com/ory/dockertest, desc: only internal/testenv starts containers }
        recon:
          files: ["**/internal/recon/**", "!$test"]
          deny:
            - { pkg: whrecon/, desc: recon is the vocabulary and imports no other part }
        report:
          files: ["**/internal/report/**", "**/internal/classify/**", "!$test"]
          list-mode: lax
          allow: [whrecon/internal/recon]
          deny:
            - { pkg: whrecon/, desc: report and classify build on the model alone }
        ladder:
          files: ["**/internal/ladder/**", "!$test"]
          deny:
            - { pkg: whrecon/internal/digest, desc: the drill knows none of the features that use it }
            - { pkg: whrecon/internal/export, desc: the drill knows none of the features that use it }
            - { pkg: whrecon/internal/monitor, desc: the drill knows none of the features that use it }
            - { pkg: whrecon/internal/redeliver, desc: the drill knows none of the features that use it }
            - { pkg: whrecon/internal/setup, desc: the drill knows none of the features that use it }
            - { pkg: whrecon/internal/trace, desc: the drill knows none of the features that use it }
        drill:
          files: ["**/internal/**", "!**/internal/digest/**", "!**/internal/monitor/*.go", "!$test"]
          deny:
            - { pkg: whrecon/internal/ladder, desc: only a digest and the scheduled job build on the drill }
        exec:
          files: ["**/internal/exec/**", "!$test"]
          deny:
            - { pkg: whrecon/internal/digest, desc: exec knows no file format }
            - { pkg: whrecon/internal/source, desc: exec knows no file format }
        rules:
          files: ["**/internal/monitor/alert/**", "**/internal/diagnose/**", "!$test"]
          list-mode: lax
          allow: [whrecon/internal/classify, whrecon/internal/output/format, whrecon/internal/recon, whrecon/internal/report, whrecon/internal/spelling]
          deny:
            - { pkg: whrecon/, desc: the rules are pure }
        setup:
          files: ["**/internal/setup/guess/**", "**/internal/setup/advise/**"]
          deny:
            - { pkg: whrecon/internal/exec, desc: the rules are pure }
            - { pkg: whrecon/internal/ladder, desc: the rules are pure }
        planner:
          files: ["**/internal/planner/**", "!$test"]
          deny:
            - { pkg: whrecon/internal/exec, desc: the planner runs nothing }
            - { pkg: database/sql, desc: the planner runs nothing }
            - { pkg: net, desc: the planner does no I/O }
            - { pkg: os, desc: the planner does no I/O }
    exhaustive:
      default-signifies-exhaustive: true
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^time\.(Now|Since|Until)$
          msg: only cmd reads the clock; take the time as an argument
    nolintlint:
      require-explanation: true
      require-specific: true

  exclusions:
    presets: [comments, std-error-handling]
    rules:
      # Outside cmd, these read the clock only to measure how long something takes.
      - path: ^(cmd|bench|internal/(exec|source/engine|testenv))/|_test\.go$
        linters: [forbidigo]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [whrecon]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
