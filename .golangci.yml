version: "2"
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, revive, unconvert]
  exclusions:
    rules:
      - {path: _test\.go, linters: [depguard]}
  settings:
    # Imports point one way: cmd, web, the services, the parts, corpus.
    depguard:
      rules:
        vocabulary:
          files: ["**/internal/corpus/*.go"]
          deny: [{pkg: tercet/, desc: corpus imports no other part of Tercet}]
        parts:
          list-mode: lax
          files:
            - "**/internal/{route,stats,align,classify,encoder,finetune,llm,names,ingest,store,jobs,events,cores}/**"
          deny:
            - {pkg: tercet/, desc: a part does not import a service}
          allow: [tercet/internal/corpus, tercet/internal/cores, tercet/internal/route, tercet/internal/stats, tercet/internal/align,
                  tercet/internal/classify, tercet/internal/encoder, tercet/internal/llm, tercet/internal/names,
                  tercet/internal/ingest, tercet/internal/store, tercet/internal/events, tercet/internal/testenv]
        services:
          files: ["**/internal/**"]
          deny:
            - {pkg: tercet/web, desc: services know nothing of the pages}
            - {pkg: tercet/templates, desc: services know nothing of the pages}
        suggest:
          files: ["**/internal/suggest/**"]
          deny: [{pkg: tercet/internal/review, desc: suggest and review hand work on through jobs}]
        review:
          files: ["**/internal/review/**"]
          deny: [{pkg: tercet/internal/suggest, desc: suggest and review hand work on through jobs}]
        sql:
          files: ["$all", "!**/internal/store/**"]
          deny: [{pkg: database/sql, desc: all the SQL is in store}]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
