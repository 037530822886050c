version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - misspell
    - nolintlint
    - revive
    - unconvert
  settings:
    errcheck:
      exclude-functions: # documented never to fail
        - (*github.com/hotpath/hotpath/md5.Digest).Write
        - (*github.com/hotpath/hotpath/sha1.Digest).Write
        - (*github.com/hotpath/hotpath/sha256.Digest).Write
        - (*github.com/hotpath/hotpath/sha512.Digest).Write
        - (*github.com/hotpath/hotpath/blake2b.Digest).Write
        - (*github.com/hotpath/hotpath/blake2b.Parallel).Write
        - (*github.com/hotpath/hotpath/blake2b.Extendable).Write
        - (*github.com/hotpath/hotpath/blake2s.Digest).Write
        - (*github.com/hotpath/hotpath/blake2s.Parallel).Write
        - (*github.com/hotpath/hotpath/blake2s.Extendable).Write
        - (*github.com/hotpath/hotpath/bytebuf.Buffer).Write
        - (*github.com/hotpath/hotpath/bytebuf.Buffer).WriteString
        - (*github.com/hotpath/hotpath/bytebuf.Buffer).WriteByte
        - (*github.com/hotpath/hotpath/bytebuf.Buffer).WriteRune
    revive:
      rules:
        - name: exported
        - name: package-comments
  exclusions:
    presets:
      - std-error-handling
    rules:
      - path: ^blake2b/ # blake2s is generated from it, and its words are narrower
        linters: [unconvert]
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
