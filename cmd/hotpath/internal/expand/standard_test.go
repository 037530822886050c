package expand_test

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand/eval"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/prove"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// TestStandardPackages puts its expansion in the place of every function, and runs the packages' own tests.
func TestStandardPackages(t *testing.T) {
	if os.Getenv("HOTPATH_PROOFS") == "" {
		t.Skip("set HOTPATH_PROOFS=1")
	}
	packages := strings.Fields(`archive/tar compress/bzip2 compress/lzw container/list crypto/des encoding/ascii85 encoding/base32
		encoding/csv hash/crc64 image/gif image/jpeg index/suffixarray math/cmplx text/scanner text/tabwriter`)
	prog, err := typed.Load(t.Context(), typed.Config{Env: alone, Patterns: packages, Tests: true})
	if err != nil {
		t.Fatal(err)
	}
	files := map[string][]byte{}
	for _, pkg := range prog.Packages {
		p, err := expand.Open(pkg)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range pkg.Syntax {
			if !strings.HasSuffix(pkg.Fset.File(file.Pos()).Name(), "_test.go") {
				replaceFunctions(t, p, file, files)
			}
		}
	}
	overlay, err := source.NewOverlay(files)
	if err != nil {
		t.Fatal(err)
	}
	defer overlay.Close()
	t.Log(len(files), "files\n", goCommand(t, ".", nil, slices.Concat([]string{"test", "-short", "-vet=off"}, overlay.Flags(), packages)...))
}

func replaceFunctions(t *testing.T, p *expand.Package, file *ast.File, files map[string][]byte) {
	lines := p.Fset.File(file.Pos())
	text := []byte(read(t, lines.Name()))
	for i, decl := range slices.Backward(file.Decls) {
		fn, ok := decl.(*ast.FuncDecl)
		if !ok || fn.Body == nil || fn.Name.Name == "init" || fn.Name.Name == "_" || prove.CompilerDirective(fn) != "" {
			continue
		}
		name := fmt.Sprintf("expanded%d_%d", lines.Base(), i)
		o, err := p.Expand(fn, name, "plain"+fn.Name.Name)
		if errors.Is(err, eval.ErrTooLarge) {
			continue
		} else if err != nil {
			t.Fatal(err)
		}
		checkNotes(t, o)
		for _, file := range append(o.Extra, o) {
			files[file.Path] = bytes.ReplaceAll(file.Text, []byte(name), []byte(fn.Name.Name))
		}
		text = slices.Insert(text, lines.Offset(fn.Name.Pos()), []byte("plain")...)
	}
	files[lines.Name()] = text
}
