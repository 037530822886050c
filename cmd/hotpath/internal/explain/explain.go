// Package explain says why hot code is slow. It turns the compiler's facts into
// findings, with a remedy where one fits, and ranks them by a profile if there is one.
package explain

import (
	"cmp"
	"context"
	"fmt"
	"go/types"
	"runtime"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/catalogue"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/gocmd"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/heat"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// Options says what to explain. At most one of Bench and Profile is set.
type Options struct {
	Build     typed.Config
	Bench     string // a pattern as for go test
	Benchtime string // as for go test; "" runs until there are enough samples
	Profile   string // a file

	Top        int  // how many Groups to choose; 0 is all, noise included
	SkipAllocs bool // do not run benchmarks again to count their allocations
}

// A Report is the result. Its JSON form is public.
type Report struct {
	Go         string      `json:"go"`
	GOOS       string      `json:"goos"`
	GOARCH     string      `json:"goarch"`
	Profile    string      `json:"profile,omitempty"` // "cpu" or "heap"
	Samples    int64       `json:"samples,omitempty"`
	Unit       string      `json:"unit,omitempty"` // of Samples
	Untimed    int64       `json:"untimedSamples,omitempty"`
	Collector  int64       `json:"collectorSamples,omitempty"`
	Benchmarks []Benchmark `json:"benchmarks,omitempty"`
	Functions  []Function  `json:"functions,omitempty"`
	Findings   []*Finding  `json:"findings"`
	Coverage   *Coverage   `json:"coverage,omitempty"`
	HotLines   []HotLines  `json:"hotLines,omitempty"`
	Warnings   []string    `json:"warnings,omitempty"`

	Groups  []*Group `json:"-"` // those to show
	Unshown int      `json:"-"` // the number of others

	Program *facts.Program `json:"-"`
	Types   *typed.Program `json:"-"` // of the packages named
	Heat    *heat.Map      `json:"-"` // nil without a profile
}

// A Benchmark is the result of one, for each operation.
type Benchmark struct {
	Package string  `json:"package"`
	Name    string  `json:"name"`
	Nanos   float64 `json:"nsPerOp"`
	Bytes   int64   `json:"bytesPerOp"`
	Allocs  int64   `json:"allocsPerOp"`
}

// A Function is one in which samples were taken.
type Function struct {
	Func    string `json:"func"`
	Samples int64  `json:"samples"`
}

// A Kind is a kind of finding.
type Kind string

// The kinds of finding.
const (
	Inline   Kind = "inline"
	Bounds   Kind = "bounds"
	Alloc    Kind = "alloc"
	Spill    Kind = "spill"
	Indirect Kind = "indirect"
	Callee   Kind = "callee"
	Op       Kind = "op"
	Loop     Kind = "loop"
	Discard  Kind = "discard"
)

// A Finding is one thing that takes time, or that the compiler could not optimise away.
type Finding struct {
	Kind      Kind             `json:"kind"`
	Func      string           `json:"func"` // that holds it, or else the callee that was too costly to inline
	File      string           `json:"file"`
	Line      int              `json:"line"`
	Column    int              `json:"column"`
	Source    string           `json:"source"`
	Message   string           `json:"message"`
	Remedy    catalogue.Remedy `json:"remedy"`
	RemedyID  catalogue.ID     `json:"remedyId,omitempty"`
	LoopDepth int              `json:"loopDepth"`
	Samples   *int64           `json:"samples,omitempty"`
	Via       []Via            `json:"via,omitempty"`

	Caller string `json:"caller,omitempty"`
	Callee string `json:"callee,omitempty"`
	Cost   int    `json:"cost,omitempty"`
	Budget int    `json:"budget,omitempty"`
	Work   string `json:"work,omitempty"`

	Cause   Cause    `json:"cause,omitempty"`
	Path    []string `json:"path,omitempty"`
	Objects float64  `json:"objects,omitempty"`
	Bytes   float64  `json:"bytes,omitempty"`

	SharedObjects float64 `json:"sharedObjects,omitempty"`

	Vars []string `json:"vars,omitempty"`

	In     *facts.Func `json:"-"` // whose code it is in
	LineIn int         `json:"-"` // its line in that function

	instr  int
	instrs map[int]bool // of a Loop
	origin source.Pos   // the innermost position that is the user's

	hits    []*heat.Hit
	heat    float64 // Samples before rounding
	gain    float64 // a guess at the share of those that can be saved
	context float64 // the samples of the call or the function that it is part of
	weight  float64 // a guess at its cost, for want of samples
	panics  bool
	major   bool // it makes a tenth of what some benchmark allocates
	noise   bool // true, but nothing to act on

	variety string     // of a Spill or an Op: those of one function are grouped by it
	subject *types.Var // of a Callee: the map, channel or lock that it works on
}

func (f *Finding) measured() bool { return f.Objects > 0 || f.SharedObjects > 0 }

// Via is an inlined function on the way to a finding, and the line in it.
type Via struct {
	Func string `json:"func"`
	File string `json:"file"`
	Line int    `json:"line"`
}

// Pos returns the position of f.
func (f *Finding) Pos() source.Pos { return source.Pos{File: f.File, Line: f.Line, Col: f.Column} }

// Run builds the packages, takes or reads the profiles, and reports.
func Run(ctx context.Context, opts Options) (*Report, error) {
	e := &explainer{opts: opts, report: &Report{Findings: []*Finding{}}, allocs: map[heat.Site]tally{}, libraryFiles: map[string]bool{}}
	measure := e.static
	if opts.Bench != "" {
		measure, e.report.Profile = e.benchmark, "cpu"
	} else if opts.Profile != "" {
		measure, e.report.Profile = e.readProfile, "cpu"
	}
	if err := measure(ctx); err != nil {
		return nil, err
	}
	r, prog := e.report, e.prog
	r.Program, r.Heat = prog, e.heat
	r.Go, r.GOOS, r.GOARCH = prog.GoVersion, prog.GOOS, prog.GOARCH
	if len(prog.Unrecognised) > 0 {
		e.warn("findings may be missing: %s printed what this hotpath does not recognise, such as %q", prog.GoVersion, prog.Unrecognised[0])
	}
	for _, p := range e.types {
		if i := slices.IndexFunc(p.Packages, func(pkg *typed.Package) bool { return len(pkg.Errors) > 0 }); i >= 0 {
			e.warn("there is no advice for %s, whose types could not be checked: %v", p.Packages[i].PkgPath, p.Packages[i].Errors[0])
			if advice := (gocmd.Tool{Dir: opts.Build.Dir, Env: opts.Build.Env}).Outdated(ctx, runtime.Version()); advice != "" {
				e.warn("%s", advice)
			}
		}
	}
	opts.Build.Progress.Set("ranking")
	for _, pkg := range prog.Packages {
		for _, file := range pkg.GoFiles {
			e.libraryFiles[file] = !mine(pkg)
		}
	}
	e.findDiscards()
	for _, f := range prog.Funcs {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if e.report.Covers(f) {
			r.Findings = append(r.Findings, e.findings(f)...)
		}
	}
	slices.SortStableFunc(r.Findings, rank)
	if e.heat != nil {
		r.Samples, r.Untimed, r.Collector = e.heat.Total, e.heat.Untimed, e.heat.Collector
		for _, name := range heat.Hottest(e.heat.Flat) {
			r.Functions = append(r.Functions, Function{name, e.heat.Flat[name]})
		}
	}
	e.choose(opts.Top)
	return r, nil
}

type explainer struct {
	advisor catalogue.Advisor

	opts   Options
	prog   *facts.Program
	report *Report

	types        []*typed.Program
	libraryFiles map[string]bool
	untimed      map[source.Pos]bool

	heat   *heat.Map // what ranks the findings
	allocs map[heat.Site]tally

	discards map[*facts.Func][]*Finding
}

func (e *explainer) warn(format string, args ...any) {
	e.report.Warnings = append(e.report.Warnings, fmt.Sprintf(format, args...))
}

// mine reports whether the user can be expected to change pkg.
func mine(pkg *facts.Package) bool { return pkg != nil && (pkg.Named || pkg.Local) }

// Covers reports whether the findings in f are wanted. A profile leads into the
// whole module, whereas a listing keeps to the packages named.
func (r *Report) Covers(f *facts.Func) bool {
	return !f.Wrapper && mine(f.Package) && (r.Profile != "" || f.Package.Named)
}

func (e *explainer) static(ctx context.Context) (err error) {
	if e.prog, err = facts.Compile(ctx, e.opts.Build); err != nil {
		return err
	}
	if err := e.loadTypes(ctx); err != nil {
		return err
	}
	return e.followCallees(ctx)
}

// followCallees gets the facts of the other packages whose inlining costs
// matter: the user's own, and any that a very large caller uses.
func (e *explainer) followCallees(ctx context.Context) error {
	var wanted []*facts.Package
	for _, f := range e.prog.Funcs {
		for _, call := range f.Calls {
			pkg := e.prog.PackageOf(call.Callee, f)
			if !e.report.Covers(f) || pkg == nil || pkg.Diagnosed() || pkg.Path == "runtime" || e.prog.Callee(call.Callee, f) != nil {
				continue
			}
			if pkg.Local || f.Big {
				wanted = append(wanted, pkg)
			}
		}
	}
	return e.prog.Follow(ctx, wanted)
}

// rank puts the likeliest gain first, then those in loops, then those that are likely to cost most.
func rank(a, b *Finding) int {
	first := func(yes bool) int {
		if yes {
			return 0
		}
		return 1
	}
	return cmp.Or(
		cmp.Compare(b.heat*b.gain, a.heat*a.gain),
		cmp.Compare(b.Bytes, a.Bytes),
		cmp.Compare(b.context, a.context),
		first(!a.panics)-first(!b.panics),
		first(a.LoopDepth > 0)-first(b.LoopDepth > 0),
		cmp.Compare(b.weight*b.gain, a.weight*a.gain),
		a.Pos().Compare(b.Pos()),
		cmp.Compare(a.In.Name, b.In.Name),
	)
}
