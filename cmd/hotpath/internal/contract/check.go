// Package contract verifies the //hotpath: directives in Go source against
// what the compiler made of it.
package contract

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/directive"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// A Status says what is wrong.
type Status string

// The kinds of problem.
const (
	Broken    Status = "broken"    // the contract does not hold
	Unproven  Status = "unproven"  // it depends on code that cannot be seen
	Invalid   Status = "invalid"   // the directive is wrong, or there is no code to judge
	Unchecked Status = "unchecked" // build constraints exclude the file
)

// A Problem is one line of the report. Its JSON form is public.
type Problem struct {
	Status   Status `json:"status"`
	Contract string `json:"contract,omitempty"`
	Func     string `json:"func,omitempty"`
	File     string `json:"file"`
	Line     int    `json:"line"`
	Column   int    `json:"column"`
	Message  string `json:"message"`
}

func newProblem(status Status, pos source.Pos, message string) Problem {
	return Problem{Status: status, File: pos.File, Line: pos.Line, Column: pos.Col, Message: message}
}

func (p Problem) pos() source.Pos { return source.Pos{File: p.File, Line: p.Line, Col: p.Column} }

// String formats p as go vet would.
func (p Problem) String() string {
	if p.Contract == "" {
		return fmt.Sprintf("%s: %s", p.pos(), p.Message)
	}
	return fmt.Sprintf("%s: %s: %s", p.pos(), p.Contract, p.Message)
}

// A Report is the result of a check. Its JSON form is public.
type Report struct {
	Go        string    `json:"go"`
	GOOS      string    `json:"goos"`
	GOARCH    string    `json:"goarch"`
	PGO       string    `json:"pgo,omitempty"` // the profile, or "off"
	Contracts int       `json:"contracts"`     // how many were checked
	Problems  []Problem `json:"problems"`
}

// Has reports whether any problem has this status.
func (r *Report) Has(status Status) bool {
	return slices.ContainsFunc(r.Problems, func(p Problem) bool { return p.Status == status })
}

type checker struct {
	prog   *facts.Program
	report *Report

	byFile  map[string][]*facts.Func
	callers map[*facts.Func][]callSite
	waivers map[string][]span // what mayalloc covers, by file
}

// Check verifies the contracts in the packages that cfg names, tests included.
func Check(ctx context.Context, cfg typed.Config) (*Report, error) {
	cfg.Tests = true
	prog, lines, overlay, err := loadWithTrueLines(ctx, cfg)
	defer overlay.Close()
	if err != nil {
		return nil, err
	}
	report := &Report{Go: prog.GoVersion, GOOS: prog.GOOS, GOARCH: prog.GOARCH, Problems: []Problem{}}
	if err := report.checkExpanded(ctx, cfg, prog); err != nil {
		return nil, err
	}
	if err := prog.Build(ctx); err != nil && report.Has(Broken) && ctx.Err() == nil {
		return report, nil // a stale file need not compile
	} else if err != nil {
		return nil, err
	}
	if err := prog.Canary(ctx); err != nil {
		return nil, err
	}
	report.PGO = prog.PGO
	k := &checker{prog: prog, report: report}
	k.waivers = map[string][]span{}
	contracts := k.readPackages()
	if err := k.noteExcluded(cfg); err != nil {
		return nil, err
	}
	k.index()
	if err := k.followCalls(ctx, contracts); err != nil {
		return nil, err
	}
	if len(prog.Unrecognised) > 0 {
		return nil, fmt.Errorf("%s printed what this hotpath does not recognise, so no contract can be trusted:\n%s",
			prog.GoVersion, strings.Join(prog.Unrecognised, "\n"))
	}
	for _, c := range contracts {
		k.verify(c)
	}

	r := k.report
	r.Contracts += len(contracts)
	for i := range r.Problems {
		lines.restore(&r.Problems[i])
	}
	slices.SortFunc(r.Problems, func(a, b Problem) int {
		return cmp.Or(a.pos().Compare(b.pos()), cmp.Compare(a.Contract, b.Contract), cmp.Compare(a.Message, b.Message))
	})
	// The shapes of a generic function, and contracts that overlap, repeat each other.
	r.Problems = slices.CompactFunc(r.Problems, func(a, b Problem) bool { return a.String() == b.String() })
	return r, nil
}

func (k *checker) readPackages() (all []*contract) {
	for _, pkg := range k.prog.Packages {
		if !pkg.Named {
			continue
		}
		for _, file := range pkg.GoFiles {
			contracts, problems, _ := readContracts(file, k.prog.Source.Lines(file))
			all, k.report.Problems = append(all, contracts...), append(k.report.Problems, problems...)
		}
	}
	return slices.DeleteFunc(all, func(c *contract) bool { return c.name == directive.MayAlloc })
}

func (k *checker) index() {
	k.byFile, k.callers = map[string][]*facts.Func{}, map[*facts.Func][]callSite{}
	for _, f := range k.prog.Funcs {
		// Of the wrappers, only those of go and defer hold the user's code.
		if f.Wrapper && !delays(f) {
			continue
		}
		k.byFile[f.Pos.File] = append(k.byFile[f.Pos.File], f)
		for _, call := range f.Calls {
			if callee := k.prog.Callee(call.Callee, f); callee != nil {
				k.callers[callee] = append(k.callers[callee], callSite{f, call})
			}
		}
	}
}

// delays reports whether f is the wrapper of a call in a go or defer statement.
func delays(f *facts.Func) bool {
	name := facts.BaseName(f.Name)
	return f.Wrapper && (strings.HasPrefix(name, "deferwrap") || strings.HasPrefix(name, "gowrap"))
}

// add records a problem with c.
func (k *checker) add(c *contract, status Status, pos source.Pos, format string, args ...any) {
	if pos.File == "" {
		pos = c.directive
	}
	p := newProblem(status, k.prog.Source.WithCol(pos), fmt.Sprintf(format, args...))
	p.Contract, p.Func = c.name, c.funcName()
	k.report.Problems = append(k.report.Problems, p)
}
