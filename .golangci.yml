version: "2"
run:
  tests: true
  build-tags: [realmodel]
  allow-parallel-runners: true
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - forbidigo
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
  settings:
    errcheck:
      exclude-functions:
        # Closing what was only read cannot lose anything. Writers check it.
        - (*os.File).Close
        - (*os.Root).Close
        - (io.Closer).Close
        - (*github.com/kxray/kxray/source.Tree).Close
    forbidigo:
      forbid:
        - pattern: ^(fmt\.Print.*|print|println|os\.(Exit|Getenv|LookupEnv|Stdout|Stderr|Stdin))$
          msg: libraries do not print, exit or read the environment
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      - linters: [forbidigo]
        path: (_test\.go$|^cmd/|^internal/cli/|^internal/kerneltest/)
formatters:
  enable: [gofmt]
