// Package typed loads packages with their syntax and types, and finds the
// syntax at the positions that the compiler and profiles give.
package typed

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/packages"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/progress"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
)

// A Config says what to load, here and in package facts.
type Config struct {
	Dir      string   // where the go command runs; "" is the working directory
	Env      []string // added to its environment
	Tags     string
	Patterns []string // none means "."
	Tests    bool     // include test files, and external test packages
	Overlay  *source.Overlay
	Progress *progress.Line

	// AllowErrors makes Load accept packages that do not compile. Each then has its
	// Errors, and types for as much as could be checked.
	AllowErrors bool
}

// A Program is the packages that were named. Of their dependencies it has only
// the types. It is not safe for concurrent use.
type Program struct {
	Fset *token.FileSet

	// Packages has each once, sorted by path: with its test files in it, if those
	// were asked for. Objects are comparable only within one package.
	Packages []*Package

	overlay   *source.Overlay
	unindexed map[string]Node       // files by path
	lines     map[source.Pos][]Node // by the line of their anchor, parents first
}

// A Package has Syntax, Types, TypesInfo, TypesSizes and Module. The Syntax of
// a file that imports "C" is what cgo made of it.
type Package struct {
	*packages.Package
	Program *Program

	root  inspector.Cursor
	index *index // see indexed
}

// Rechecked returns the package that these of its files make, with the types given.
func (pkg *Package) Rechecked(syntax []*ast.File, checked *types.Package, info *types.Info) *Package {
	loaded := *pkg.Package
	loaded.Syntax, loaded.Types, loaded.TypesInfo = syntax, checked, info
	return &Package{Package: &loaded, Program: pkg.Program, root: inspector.New(syntax).Root()}
}

const mode = packages.LoadSyntax | packages.NeedModule | packages.NeedForTest

// Load parses and type-checks the packages.
func Load(ctx context.Context, cfg Config) (*Program, error) {
	if len(cfg.Patterns) == 0 {
		cfg.Patterns = []string{"."}
	}
	p := &Program{Fset: token.NewFileSet(), overlay: cfg.Overlay, unindexed: map[string]Node{}, lines: map[source.Pos][]Node{}}
	flags := []string{"-trimpath=false"}
	if cfg.Tags != "" {
		flags = append(flags, "-tags="+cfg.Tags)
	}
	loaded, err := packages.Load(&packages.Config{
		Context: ctx, Mode: mode, Fset: p.Fset, Dir: cfg.Dir, Tests: cfg.Tests, BuildFlags: flags, Overlay: cfg.Overlay.Files(),
		// The facts come from the go command, so the syntax must too.
		Env: slices.Concat(os.Environ(), cfg.Env, []string{"GOPACKAGESDRIVER=off"}),
	}, cfg.Patterns...)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, err
	} else if len(loaded) == 0 {
		return nil, errors.New("no packages match " + strings.Join(cfg.Patterns, " "))
	}
	for _, pkg := range withoutVariants(loaded) {
		if len(pkg.Errors) > 0 && !cfg.AllowErrors {
			return nil, fmt.Errorf("%s does not compile: %w", pkg.PkgPath, pkg.Errors[0])
		}
		p.add(pkg)
	}
	return p, nil
}

// withoutVariants drops the generated main packages of tests, and each package
// that is there a second time with its test files.
func withoutVariants(loaded []*packages.Package) []*packages.Package {
	redundant := map[string]bool{}
	for _, pkg := range loaded {
		if pkg.ForTest != "" {
			redundant[pkg.ForTest+".test"], redundant[pkg.PkgPath] = true, true
		}
	}
	loaded = slices.DeleteFunc(loaded, func(pkg *packages.Package) bool { return redundant[pkg.ID] })
	slices.SortFunc(loaded, func(a, b *packages.Package) int { return strings.Compare(a.PkgPath, b.PkgPath) })
	return loaded
}

func (p *Program) add(loaded *packages.Package) {
	pkg := &Package{Package: loaded, Program: p, root: inspector.New(loaded.Syntax).Root()}
	p.Packages = append(p.Packages, pkg)
	for c := range pkg.root.Children() {
		file := Node{c, pkg}
		if hasLineDirective(c.Node().(*ast.File)) { // which can name any file
			p.index(file)
		} else {
			p.unindexed[file.Filename()] = file
		}
	}
}

func hasLineDirective(file *ast.File) bool {
	return slices.ContainsFunc(file.Comments, func(group *ast.CommentGroup) bool {
		return slices.ContainsFunc(group.List, func(c *ast.Comment) bool { return strings.HasPrefix(c.Text[2:], "line ") })
	})
}

// Package returns the package with this import path, or nil.
func (p *Program) Package(path string) *Package {
	if i := slices.IndexFunc(p.Packages, func(pkg *Package) bool { return pkg.PkgPath == path }); i >= 0 {
		return p.Packages[i]
	}
	return nil
}

// ReadFile returns the contents of a file, from the overlay if it is there.
func (p *Program) ReadFile(path string) ([]byte, error) { return p.overlay.ReadFile(path) }
