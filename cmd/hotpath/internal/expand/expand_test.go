package expand_test

import (
	"flag"
	"fmt"
	"go/format"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

var update = flag.Bool("update", false, "write the golden files")

func TestCorners(t *testing.T) {
	t.Parallel()
	dir, corners := t.TempDir(), read(t, "testdata/corners.go")
	for _, more := range []string{"order", "fused", "builds"} {
		corners += strings.TrimPrefix(read(t, "testdata/"+more+".go"), "package subject")
	}
	for i, place := range operandPlaces {
		corners += fmt.Sprintf("\nfunc boxed%d%s (uint64, int) {\n", i, signature)
		for _, operand := range operands {
			corners += fmt.Sprintf(place, operand, "st.turn()") + "\n"
		}
		corners += "return 0, 0\n}\n"
	}
	corners = compared.ReplaceAllString(corners, "//hotpath:expand $1\nfunc ${1}Plain"+signature)
	compareForms(t, dir, corners, map[string]form{"expanded": expanded})
	if strings.Contains(read(t, filepath.Join(dir, "expanded/functions_byteorders_expanded.go")), "Endian") {
		t.Error("the calls of encoding/binary remain in a big function")
	}
	dot := read(t, filepath.Join(dir, "expanded/functions_dotproduct_expanded.go"))
	if strings.Contains(dot, "range") {
		t.Error("arrays that are declared together keep their loops")
	}
	if formatted, err := format.Source([]byte(dot)); err != nil || string(formatted) != dot {
		t.Errorf("the output is not formatted: %v", err)
	}
	goCommand(t, dir, nil, "vet", "./expanded")
}

// Loops that are tried and kept must not take time, or count as size, by the power of their depth.
func TestDeepLoops(t *testing.T) {
	t.Parallel()
	const depth = 30
	dir := t.TempDir()
	write(t, filepath.Join(dir, "go.mod"), "module m\n\ngo 1.26\n")
	write(t, filepath.Join(dir, "p.go"), "package p\n\n//hotpath:expand g\nfunc f(s []int) {\n"+strings.Repeat("for range 5 {\n", depth)+"s[0]++\n"+strings.Repeat("}\n", depth+1))
	if n := strings.Count(string(expandAll(t, dir)[0].Text), "for range 5"); n != depth {
		t.Errorf("%d loops are left of %d", n, depth)
	}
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
