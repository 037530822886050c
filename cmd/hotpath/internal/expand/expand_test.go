package expand_test

import (
	"flag"
	"fmt"
	"go/format"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

var update = flag.Bool("update", false, "write the golden files")

func TestCorners(t *testing.T) {
	t.Parallel()
	dir, pairs := t.TempDir(), ""
	functions := regexp.MustCompile(`(?m)^func (\w+)` + regexp.QuoteMeta(signature))
	corners := read(t, "testdata/corners.go")
	for _, more := range []string{"order", "fused"} {
		corners += strings.TrimPrefix(read(t, "testdata/"+more+".go"), "package main")
	}
	for _, m := range functions.FindAllStringSubmatch(corners, -1) {
		pairs += fmt.Sprintf("{%q, %[1]s, %[1]sFast},\n", m[1])
	}
	writeProgram(t, dir, functions.ReplaceAllString(corners, "//hotpath:expand ${1}Fast\n$0"), pairs)
	for _, o := range expandAll(t, dir) {
		if o.Name == "byteOrdersFast" && strings.Contains(string(o.Text), "Endian") {
			t.Error("the calls of encoding/binary remain in a big function")
		}
		if o.Name == "dotProductFast" && strings.Contains(string(o.Text), "range") {
			t.Error("arrays that are declared together keep their loops")
		}
		if formatted, err := format.Source(o.Text); err != nil || string(formatted) != string(o.Text) {
			t.Errorf("%s is not formatted: %v", o.Name, err)
		}
	}
	runEverywhere(t, dir)
	goCommand(t, dir, nil, "vet", ".")
}

// TestGolden expands the module in each archive. Its files "notes" and "want/..."
// have what that gives; only the generated files that are listed are compared.
func TestGolden(t *testing.T) {
	archives, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(archives) == 0 {
		t.Fatal("no archives", err)
	}
	for _, path := range archives {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			archive, dir := txtar.Parse([]byte(read(t, path))), t.TempDir()
			write(t, filepath.Join(dir, "go.mod"), "module m\n\ngo 1.26\n")
			for _, f := range archive.Files {
				if !strings.HasPrefix(f.Name, "want/") {
					write(t, filepath.Join(dir, f.Name), string(f.Data))
				}
			}
			got := map[string]string{"notes": ""}
			for _, o := range expandAll(t, dir) {
				got["want/"+filepath.Base(o.Path)], _, _ = strings.Cut(string(o.Text), "\n// When one of these changes")
				for _, note := range o.Notes {
					got["notes"] += fmt.Sprintf("%s:%d: %s\n", filepath.Base(note.Pos.File), note.Pos.Line, note.Text)
				}
			}
			for i, f := range archive.Files {
				if f.Name != "notes" && !strings.HasPrefix(f.Name, "want/") || got[f.Name] == string(f.Data) {
					continue
				}
				if archive.Files[i].Data = []byte(got[f.Name]); *update {
					write(t, path, string(txtar.Format(archive)))
				} else {
					t.Errorf("%s is now:\n%s", f.Name, got[f.Name])
				}
			}
		})
	}
}
