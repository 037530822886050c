package explain

import (
	"context"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/catalogue"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// loadTypes loads the syntax of the packages whose findings are wanted.
func (e *explainer) loadTypes(ctx context.Context) (err error) {
	cfg := e.opts.Build
	cfg.Progress.Set("checking types")
	// The compiler has the last word on errors, and may be newer than our type checker.
	cfg.AllowErrors = true
	if e.report.Types, err = typed.Load(ctx, cfg); err != nil {
		return err
	}
	e.types = []*typed.Program{e.report.Types}
	cfg.Patterns, cfg.Tests = nil, false
	for _, pkg := range e.prog.Packages {
		if pkg.Local && !pkg.Named {
			cfg.Patterns = append(cfg.Patterns, pkg.Path)
		}
	}
	if len(cfg.Patterns) > 0 {
		dependencies, err := typed.Load(ctx, cfg)
		e.types = append(e.types, dependencies)
		return err
	}
	return nil
}

// sound returns n, unless its package has errors, which leave its types incomplete.
func sound(n typed.Node) typed.Node {
	if n.OK() && len(n.Pkg.Errors) > 0 {
		return typed.Node{}
	}
	return n
}

// at returns the syntax at pos, as typed.Program.At does.
func (e *explainer) at(pos source.Pos) typed.Node {
	for _, p := range e.types {
		if n := p.At(pos); n.OK() {
			return sound(n)
		}
	}
	return typed.Node{}
}

// find returns the node that fits and is at pos or, failing that, is the only
// one on its line to fit.
func (e *explainer) find(pos source.Pos, fits func(typed.Node) bool) typed.Node {
	var found []typed.Node
	for _, p := range e.types {
		for _, n := range p.OnLine(pos) {
			if sound(n).OK() && fits(n) {
				found = append(found, n)
			}
		}
	}
	if i := slices.IndexFunc(found, func(n typed.Node) bool { return n.Pos() == pos }); i >= 0 {
		return found[i]
	} else if len(found) == 1 {
		return found[0]
	}
	return typed.Node{}
}

func (e *explainer) advise(kind catalogue.Kind, n typed.Node) catalogue.Remedy {
	return e.advisor.Advise(catalogue.Symptom{Kind: kind, Node: n})
}

// frames returns the functions at site, outermost first: f, and those inlined there.
func frames(f *facts.Func, site facts.Site) []facts.Frame {
	return append([]facts.Frame{{Func: f.Name, Pos: site.Pos}}, site.Via...)
}

// usersFrame returns the innermost frame at site that the user can change, and
// those of the library code that is inlined into it.
func (e *explainer) usersFrame(f *facts.Func, site facts.Site) (facts.Frame, []facts.Frame) {
	all := frames(f, site)
	i := len(all) - 1
	for i > 0 && e.libraryFiles[all[i].Pos.File] {
		i--
	}
	if all[i].Pos.File == "" { // an instruction without a position
		all[i].Pos = f.Pos
	}
	return all[i], all[i+1:]
}

// byBenchmark reports whether the code at site is that of a benchmark itself.
func (e *explainer) byBenchmark(f *facts.Func, site facts.Site) bool {
	frame, _ := e.usersFrame(f, site)
	return e.opts.Build.Tests && e.at(frame.Pos).InBenchmark()
}
