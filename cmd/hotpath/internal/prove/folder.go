package prove

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// A File is a source file in the package's folder.
type File struct {
	Path       string
	Text       []byte
	Syntax     *ast.File // nil if it is not in this build, or not Go
	Constraint string    // the condition under which it is built; "" for always

	// parsed is Syntax or, for Go that is out of this build, as much as parses, without types.
	parsed *ast.File

	words, links func() map[string]bool // of all its text, and of its go:linkname directives
}

var (
	linkname = regexp.MustCompile(`(?m)^//go:linkname\b.*`)
	include  = regexp.MustCompile(`(?m)^\s*#\s*include\s*"(.+)"`)
)

func wordsIn(parts ...[]byte) map[string]bool {
	words := map[string]bool{}
	for _, w := range word.FindAll(bytes.Join(parts, []byte("\n")), -1) {
		words[string(w)] = true
	}
	return words
}

// sourceExtensions are those of the files that can name a Go variable.
var sourceExtensions = []string{".go", ".s", ".S", ".h"}

// Scan reads the source files of pkg, in this build or in any other, with the headers that they include.
func Scan(pkg *typed.Package) (files []*File, err error) {
	checked := map[string]*ast.File{}
	for _, syntax := range pkg.Syntax {
		if f := pkg.Fset.File(syntax.FileStart); f != nil {
			checked[f.Name()] = syntax
		}
	}
	entries, err := os.ReadDir(pkg.Dir)
	if err != nil {
		return nil, err
	}
	paths := slices.Concat(pkg.GoFiles, pkg.CompiledGoFiles, pkg.OtherFiles, pkg.IgnoredFiles) // some may be only in an overlay
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && name[0] != '.' && name[0] != '_' {
			paths = append(paths, filepath.Join(pkg.Dir, name))
		}
	}
	slices.Sort(paths)
	paths = slices.DeleteFunc(slices.Compact(paths), func(path string) bool {
		return checked[path] == nil && !slices.Contains(sourceExtensions, filepath.Ext(path))
	})
	for i, listed := 0, len(paths); i < len(paths); i++ {
		path := paths[i]
		f := &File{Path: path, Syntax: checked[path], parsed: checked[path]}
		if f.Text, err = pkg.Program.ReadFile(path); i >= listed && errors.Is(err, fs.ErrNotExist) {
			continue // a header of the assembler's own
		} else if err != nil {
			return nil, err
		}
		f.words = sync.OnceValue(func() map[string]bool { return wordsIn(f.Text) })
		f.links = sync.OnceValue(func() map[string]bool { return wordsIn(linkname.FindAll(f.Text, -1)...) })
		switch {
		case f.Syntax == nil && filepath.Ext(path) == ".go":
			f.parsed, err = parser.ParseFile(token.NewFileSet(), path, f.Text, parser.SkipObjectResolution)
			if err == nil && f.parsed.Name.Name != pkg.Name { // one that is never built need not parse
				continue
			}
		case f.Syntax == nil:
			for _, m := range include.FindAllSubmatch(f.Text, -1) {
				if header := filepath.Join(pkg.Dir, string(m[1])); !slices.Contains(paths, header) {
					paths = append(paths, header)
				}
			}
		case len(f.Text) != pkg.Fset.File(f.Syntax.FileStart).Size():
			return nil, fmt.Errorf("%s changed while it was being read", source.Short(path))
		case !slices.Contains(pkg.GoFiles, path):
			f.Constraint = Cgo
		default:
			f.Constraint = constraintOf(path, f.Syntax)
		}
		files = append(files, f)
	}
	return files, nil
}
