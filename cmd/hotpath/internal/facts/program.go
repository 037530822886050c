package facts

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/gocmd"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// A Package is a package named by the patterns, or a dependency. An external
// test package is one of its own.
type Package struct {
	Path, Name, Dir string
	Named           bool
	Local           bool // in the main module or the workspace
	Standard        bool
	HasTests        bool

	// Absolute paths. GoFiles has the test files too, if Config.Tests is set.
	GoFiles, IgnoredGoFiles, AsmFiles []string
	TestFiles                         []string // whatever Config.Tests is; external ones too

	external  bool // a package x_test
	cgo       bool
	diagnosed bool // its facts are in the Program
	assembly  map[string]bool
}

// A Program is a set of packages, and the facts gathered about them so far.
type Program struct {
	GoVersion, GOOS, GOARCH string

	// PGO is the profile that Build uses, "off" if one is passed over, or "".
	PGO string

	// WithLocal, if set before a build, also gathers the facts of those
	// dependencies that belong to the main module or the workspace.
	WithLocal bool

	Packages []*Package // dependencies first
	Funcs    []*Func
	Source   source.Cache

	// Unrecognised has the first few lines of compiler output that meant
	// nothing. If there are any, facts may be missing.
	Unrecognised []string

	cfg         typed.Config
	goflags     string
	userGcflags []gcflagsRule
	packages    map[string]*Package
	funcs       map[string][]*Func // several only for the symbols of main packages
	escapes     map[source.Pos][]*Escape
	strings     map[string]string
}

// Compile loads the packages and gathers their facts, in one build.
func Compile(ctx context.Context, cfg typed.Config) (*Program, error) {
	p, err := Load(ctx, cfg)
	if err != nil {
		return nil, err
	}
	return p, p.Build(ctx)
}

// Load finds the packages and their dependencies. It compiles nothing.
func Load(ctx context.Context, cfg typed.Config) (*Program, error) {
	var err error
	if cfg.Dir, err = filepath.Abs(cfg.Dir); err != nil {
		return nil, err
	}
	if len(cfg.Patterns) == 0 {
		cfg.Patterns = []string{"."}
	}
	p := newProgram(cfg)
	cfg.Progress.Set("loading packages")
	if err := p.readEnv(ctx); err != nil {
		return nil, err
	}
	if err := p.list(ctx); err != nil {
		return nil, err
	}
	if err := p.refuseOverlay(); err != nil {
		return nil, err
	}
	p.choosePGO()
	return p, nil
}

func newProgram(cfg typed.Config) *Program {
	return &Program{
		Source:   source.Cache{Overlay: cfg.Overlay},
		cfg:      cfg,
		packages: map[string]*Package{},
		funcs:    map[string][]*Func{},
		escapes:  map[source.Pos][]*Escape{},
		strings:  map[string]string{},
	}
}

// goCommand returns a go command with the flags that every build shares.
// Trimmed paths would hide the source, and the code is the same without them.
func (p *Program) goCommand(ctx context.Context, verb string, args ...string) *exec.Cmd {
	return p.tool().Command(ctx, verb, slices.Concat([]string{"-trimpath=false"}, p.cfg.Overlay.Flags(), args)...)
}

func (p *Program) tool() gocmd.Tool {
	return gocmd.Tool{Dir: p.cfg.Dir, Env: p.cfg.Env, Tags: p.cfg.Tags}
}

func (p *Program) readEnv(ctx context.Context) error {
	env, err := p.tool().Getenv(ctx, "GOVERSION", "GOOS", "GOARCH", "GOFLAGS")
	if err != nil {
		return err
	}
	p.GoVersion, p.GOOS, p.GOARCH, p.goflags = env["GOVERSION"], env["GOOS"], env["GOARCH"], env["GOFLAGS"]
	if p.GOARCH != "amd64" && p.GOARCH != "arm64" {
		return fmt.Errorf("cannot read %s code: set GOARCH to amd64 or arm64", p.GOARCH)
	}
	return p.readGcflags(ctx)
}

func (p *Program) list(ctx context.Context) error {
	args := []string{"-deps", fmt.Sprint("-test=", p.cfg.Tests), gocmd.ListFlag, "--"}
	listed, err := gocmd.List(p.goCommand(ctx, "list", append(args, p.cfg.Patterns...)...))
	if err != nil {
		return err
	}
	for i := range listed {
		p.addPackage(&listed[i])
	}
	if len(p.Named()) == 0 {
		return errors.New("no packages match " + strings.Join(p.cfg.Patterns, " "))
	}
	return nil
}

func (p *Program) addPackage(l *gocmd.Package) {
	path, _, _ := strings.Cut(l.ImportPath, " [")
	if tested := p.packages[strings.TrimSuffix(path, ".test")]; tested != nil && tested.Path != path && tested.Dir == l.Dir {
		return // the generated main package of a test
	}
	pkg := p.packages[path]
	if pkg == nil {
		pkg = &Package{Path: path, Name: l.Name, Dir: l.Dir, Standard: l.Standard}
		p.packages[path] = pkg
		p.Packages = append(p.Packages, pkg)
	} else if l.ForTest != path {
		pkg.Named = pkg.Named || !l.DepOnly
		return
	}
	pkg.Named = pkg.Named || !l.DepOnly
	pkg.Local = l.Module != nil && l.Module.Main
	if pkg.TestFiles == nil {
		pkg.TestFiles = l.TestFiles()
	}
	pkg.HasTests = pkg.HasTests || len(l.TestGoFiles)+len(l.XTestGoFiles) > 0
	pkg.GoFiles = l.Paths(l.GoFiles, l.CgoFiles)
	pkg.IgnoredGoFiles, pkg.AsmFiles = l.Paths(l.IgnoredGoFiles), l.Paths(l.SFiles)
	pkg.external, pkg.cgo = path == l.ForTest+"_test", len(l.CgoFiles) > 0
}

// Named returns the packages that the patterns name, without their external tests.
func (p *Program) Named() []*Package {
	return slices.DeleteFunc(slices.Clone(p.Packages), func(pkg *Package) bool { return !pkg.Named || pkg.external })
}

// Diagnosed reports whether the facts of pkg have been gathered.
func (pkg *Package) Diagnosed() bool { return pkg.diagnosed }

// PackageOf returns the package that declares a symbol that caller refers to, or nil.
func (p *Program) PackageOf(symbol string, caller *Func) *Package {
	path, _ := SplitSymbol(symbol)
	if path == "main" && caller != nil {
		return caller.Package
	}
	return p.packages[path]
}

// Lookup returns the functions with this symbol. Only main packages share symbols.
func (p *Program) Lookup(symbol string) []*Func { return p.funcs[symbol] }

// Callee returns the function that caller calls by this symbol, or nil if its
// facts are not known.
func (p *Program) Callee(symbol string, caller *Func) *Func {
	for _, f := range p.funcs[symbol] {
		if !strings.HasPrefix(symbol, "main.") || f.Package == caller.Package {
			return f
		}
	}
	return nil
}

// EscapesOn returns the verdicts of the escape analysis on the line at pos.
func (p *Program) EscapesOn(pos source.Pos) []*Escape { return p.escapes[pos.WholeLine()] }

var asmText = regexp.MustCompile(`^\s*TEXT\s+[^·\s]*·([\pL\pN_]+)`)

// IsAssembly reports whether a symbol that caller refers to is written in assembly.
func (p *Program) IsAssembly(symbol string, caller *Func) bool {
	pkg := p.PackageOf(symbol, caller)
	_, name := SplitSymbol(symbol)
	// The runtime's assembly calls back into Go, and reflect's calls anything.
	return pkg != nil && pkg.Path != "runtime" && pkg.Path != "reflect" && p.HasAssembly(pkg, name)
}

// HasAssembly reports whether an assembly file of pkg defines the function name.
func (p *Program) HasAssembly(pkg *Package, name string) bool {
	if pkg.assembly == nil {
		pkg.assembly = map[string]bool{}
		for _, file := range pkg.AsmFiles {
			for _, line := range p.Source.Lines(file) {
				if m := asmText.FindStringSubmatch(line); m != nil {
					pkg.assembly[m[1]] = true
				}
			}
		}
	}
	return pkg.assembly[name]
}

// bigCallerBudget is the most that a callee may cost in a Big function. The
// compiler does not print it.
const bigCallerBudget = 20

// WhyNotInlined explains a direct call that caller still makes. It reports
// false if the facts needed for that are not known.
func (p *Program) WhyNotInlined(caller *Func, call Call) (Inlining, bool) {
	callee := p.Callee(call.Callee, caller)
	switch {
	case call.Delayed:
		return Inlining{Reason: "called by go or defer"}, true
	case callee == nil:
		return Inlining{}, false
	case callee.Inlining.Reason != "":
		return callee.Inlining, true
	case !callee.Inlining.Possible:
		return Inlining{Reason: "the compiler did not consider it"}, true
	case caller.Big && callee.Inlining.Cost > bigCallerBudget:
		return Inlining{Cost: callee.Inlining.Cost, Budget: bigCallerBudget, Reason: "the caller is very large"}, true
	case callee == caller || slices.ContainsFunc(call.Via, func(f Frame) bool { return f.Func == call.Callee }):
		return Inlining{Reason: "recursive"}, true
	}
	return Inlining{Reason: "refused at this call site"}, true
}
