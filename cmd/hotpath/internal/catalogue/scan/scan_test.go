package scan_test

import (
	"flag"
	"fmt"
	"go/format"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/catalogue/scan"
)

var (
	seed  = flag.Uint64("seed", 1, "of the random patterns")
	scans = flag.Int("scans", 400, "how many random scans to test")
)

var methods = scan.Methods()

// usual has patterns of the kinds that programs have, all of which are simple.
var usual = []string{
	`^[a-z0-9_]+$`, `^[-+]?[0-9]+(?:\.[0-9]+)?$`, `^[a-zA-Z_:][a-zA-Z0-9_:]*$`, `[^a-zA-Z0-9-_]`, `[^\w.]+`, `-+`, `\s+`, `\s*,\s*`, `\s+$`, `^\s*,`,
	`<[^>]*>`, `<.*?>`, `([a-z0-9])([A-Z])`, `\r\n?|\n`, `^(true|false)$`, `\.go$`, `0x[0-9a-f]+`, `::|\.`, `(\d+)\.(\d+)`, `(?i)^ask`, `^.{2,3}$`,
	`^[0-9a-f]{2}-[0-9a-f]{1}-[0-9a-f]{3}$`, `^v?(\d+)(\.\d+)?(?:-([a-z]+))?$`, `^\w+(\.\w+)*$`, `^(\d{1,3}\.){3}\d{1,3}$`, `[a-z]+@[a-z]+\.k`, `[é-ü]+`,
}

func pick(r *rand.Rand, from ...string) string { return from[r.IntN(len(from))] }

func randomSequence(r *rand.Rand, depth int) string {
	var text strings.Builder
	for range 1 + r.IntN(3) {
		if depth > 0 && r.IntN(4) == 0 {
			text.WriteString(pick(r, "(", "(", "(?:", "(?i:", "(?P<n>") + randomSequence(r, depth-1))
			for r.IntN(3) == 0 {
				text.WriteString("|" + pick(r, "", randomSequence(r, depth-1), randomSequence(r, 0)))
			}
			text.WriteString(")")
		} else {
			text.WriteString(pick(r, "a", "b", "k", "s", "0", "-", "ab", "é", "世", `\n`, `\.`, ".", `\d`, `\s`, `\w`, `\W`, `\S`,
				"[ab]", "[a-k]", "[^a]", "[^-0]", `[^\n ]`, "[aé]", "[^é]", `[é-\x{FFFF}]`, `[\x00-a]`, `[^\x00-\x7f]`, `[\x{FFFD}b]`))
		}
		text.WriteString(pick(r, "", "", "", "", "", "+", "+", "*", "*", "?", "{2}", "{1,2}", "{0,2}", "{2,}", "{0}", "*?", "+?", "??"))
	}
	return text.String()
}

func randomFunc(r *rand.Rand) scan.Func {
	return scan.Func{
		Pattern:  pick(r, "", "", "", "", "(?i)", "(?s)", "(?U)", "(?m)") + pick(r, "", "", "^", `\A`) + randomSequence(r, 2) + pick(r, "", "", "$", `\z`),
		Method:   pick(r, methods...),
		Template: pick(r, "", "_", "$0$0", "${1}_$2", "$1x", "$$", "$", "<$n>", "${", "$9", "s[start:$1"),
	}
}

func TestScansAgreeWithRegexp(t *testing.T) {
	var code, table strings.Builder
	count := 0
	add := func(f scan.Func) error {
		f.Name, f.Import = fmt.Sprint("scan", count), path.Base
		text, err := f.Source()
		if err == nil {
			count++
			fmt.Fprintf(&code, "\n%s\n", text)
			fmt.Fprintf(&table, "{%q, %q, %q, %s},\n", f.Pattern, f.Method, f.Template, f.Name)
		}
		return err
	}
	for i, pattern := range usual {
		for _, method := range []string{"MatchString", "ReplaceAllString", methods[i%len(methods)]} {
			if err := add(scan.Func{Pattern: pattern, Method: method, Template: "${1}_$2"}); err != nil {
				t.Errorf("%s of %s: %v", method, pattern, err)
			}
		}
	}
	r := rand.New(rand.NewPCG(*seed, 0))
	for want := count + *scans; count < want; {
		_ = add(randomFunc(r)) // most are not simple
	}
	source, err := format.Source(fmt.Appendf(nil, "package main\nimport (\"bytes\"; \"strings\"; \"unicode/utf8\")\nvar scans = []scan{\n%s}\n%s", &table, &code))
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string][]byte{"go.mod": []byte("module m\n\ngo 1.12\n"), "scans.go": source} {
		if err := os.WriteFile(filepath.Join(dir, name), text, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.CommandContext(t.Context(), "go", "run", ".")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOWORK=off", "GOFLAGS=")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestRefusals(t *testing.T) {
	for pattern, want := range map[string]string{
		`(`:                       "missing closing",
		`\bword`:                  `\b`,
		`(?m)^a`:                  "(?m)",
		`^a|b$`:                   "elsewhere",
		`^\pL+$`:                  "Unicode",
		`(?i)é`:                   "Unicode",
		`\x{FFFD}`:                "U+FFFD",
		`a*`:                      "match nothing",
		`^(a*)*$`:                 "match nothing",
		`^(ab){1,3}$`:             "two counts",
		`^[a-z]+a$`:               "second try",
		`\d+(\.\d+)?`:             "second try",
		`a+?`:                     "second try",
		`[ab][ac]*d`:              "square",
		`(ab)+c`:                  "square",
		`(?s)a.`:                  "every character",
		strings.Repeat(`a\d`, 10): "too long",
	} {
		_, err := scan.Func{Name: "f", Pattern: pattern, Method: "FindString", Import: path.Base}.Source()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", pattern, err, want)
		}
	}
}
