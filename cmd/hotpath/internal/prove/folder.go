package prove

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"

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
}

// sourceExtensions are those of the files that can name a Go variable.
var sourceExtensions = []string{".go", ".s", ".S", ".h"}

// Scan reads the source files of pkg, in this build or in any other.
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
	for _, path := range slices.Compact(paths) {
		f := &File{Path: path, Syntax: checked[path], parsed: checked[path]}
		if f.Syntax == nil && !slices.Contains(sourceExtensions, filepath.Ext(path)) {
			continue
		}
		if f.Text, err = pkg.Program.ReadFile(path); err != nil {
			return nil, err
		}
		switch {
		case f.Syntax == nil && filepath.Ext(path) == ".go":
			f.parsed, err = parser.ParseFile(token.NewFileSet(), path, f.Text, parser.SkipObjectResolution)
			if err == nil && f.parsed.Name.Name != pkg.Name { // one that is never built need not parse
				continue
			}
		case f.Syntax == nil:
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
