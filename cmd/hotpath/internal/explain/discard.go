package explain

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/heat"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// A discard is a call whose caller makes no use of what it returns.
type discard struct {
	call   typed.Node
	err    bool // its error is dropped, or only compared with nil
	result bool // all else that can be costly to make is dropped
}

// findDiscards reports the calls that spend time on making an error or a result which is thrown away.
func (e *explainer) findDiscards() {
	var all []discard
	dropsError := map[source.Pos]bool{}
	for _, p := range e.types {
		for _, pkg := range p.Packages {
			for call := range pkg.Root().All((*ast.CallExpr)(nil)) {
				if len(e.heat.Through(call.Pos())) == 0 || !sound(call).OK() || call.InBenchmark() {
					continue
				}
				if d := discardOf(call); d.err || d.result {
					all = append(all, d)
					dropsError[call.Pos().WholeLine()] = dropsError[call.Pos().WholeLine()] || d.err
				}
			}
		}
	}
	e.discards = map[*facts.Func][]*Finding{}
	for _, d := range all {
		var forError, forResult []heat.Trace
		for _, t := range e.heat.Through(d.call.Pos()) {
			if len(t.Below) == 0 || facts.BaseName(t.Below[0].Func) != d.call.Callee().Name() {
				continue
			}
			// An error that is dropped further down never gets here.
			i := slices.IndexFunc(t.Below, func(f facts.Frame) bool { return e.makesError(f) || dropsError[f.Pos.WholeLine()] })
			if i >= 0 && e.makesError(t.Below[i]) {
				forError = append(forError, t)
			} else if i < 0 && slices.ContainsFunc(t.Hits, allocating) {
				forResult = append(forResult, t)
			}
		}
		name := d.call.Sub(d.call.Syntax().(*ast.CallExpr).Fun).String()
		if d.err {
			e.addDiscard(d.call, forError, "the error of %s takes this time to make, and is never read: test for the failure first, or return one that is made once", name)
		}
		if d.result {
			e.addDiscard(d.call, forResult, "the result of %s is thrown away, yet the call spends this time allocating: call a variant that builds none", name)
		}
	}
}

func (e *explainer) addDiscard(call typed.Node, traces []heat.Trace, format, name string) {
	if len(traces) == 0 {
		return
	}
	f := traces[0].Func
	site := f.SiteAt(traces[0].Instr)
	finding := e.newFinding(Discard, f, site)
	for _, frame := range frames(f, site) {
		if frame.Pos.WholeLine() == call.Pos().WholeLine() {
			e.place(finding, facts.Frame{Func: frame.Func, Pos: call.Pos()}, nil)
		}
	}
	finding.Message, finding.Callee, finding.origin = fmt.Sprintf(format, facts.Shorten(name)), traces[0].Below[0].Func, call.Pos()
	for _, t := range traces {
		finding.hits = append(finding.hits, t.Hits...)
	}
	e.discards[f] = append(e.discards[f], finding)
}

var errorType = types.Universe.Lookup("error").Type()

// discardOf says what the statement around a call leaves unused.
func discardOf(call typed.Node) discard {
	d := discard{call: call}
	callee, ok := call.Callee().(*types.Func)
	if !ok {
		return d
	}
	results := callee.Signature().Results()
	targets := make([]typed.Node, results.Len()) // zero for those that are dropped
	switch s := call.Outer().Syntax().(type) {
	case *ast.ExprStmt:
	case *ast.AssignStmt:
		if len(s.Rhs) != 1 {
			return d
		}
		for i, left := range s.Lhs {
			if id, ok := left.(*ast.Ident); !ok || id.Name != "_" {
				targets[i] = call.Outer().Sub(left)
			}
		}
	default:
		d.err = results.Len() == 1 && types.Identical(results.At(0).Type(), errorType) && comparedWithNil(call)
		return d
	}
	used := false
	for i, target := range targets {
		switch t := results.At(i).Type(); {
		case types.Identical(t, errorType):
			d.err = !target.OK() || onlyTested(target)
		case !typed.Has(t, types.IsBoolean|types.IsNumeric):
			d.result, used = true, used || target.OK()
		}
	}
	d.result = d.result && !used
	return d
}

// onlyTested reports whether target is a local whose value is only ever compared with nil.
func onlyTested(target typed.Node) bool {
	v := target.Local()
	if !typed.Is[*ast.Ident](target) || v == nil || v.Kind() != types.LocalVar {
		return false
	}
	return !target.Pkg.Decl(v).Func().Any(func(use typed.Node) bool {
		if !typed.Is[*ast.Ident](use) || use.Var() != v {
			return false
		}
		assign, ok := use.Outer().Syntax().(*ast.AssignStmt)
		written := ok && use.Syntax().Pos() < assign.TokPos || use.Syntax().Pos() == v.Pos()
		return !written && !comparedWithNil(use)
	})
}

func comparedWithNil(n typed.Node) bool {
	x, op, y := n.Outer().Binary()
	return (op == token.EQL || op == token.NEQ) && (x.String() == "nil" || y.String() == "nil")
}

// errorMaker matches the names that Go code gives to the functions that make an error.
var errorMaker = regexp.MustCompile(`(^|/)errors\.(New|Join|Wrapf?)$|[eE]rrorf$|\.\w*[a-z]Error$`)

// makesError reports whether a frame is that of such a function, or is at the literal of an error.
func (e *explainer) makesError(frame facts.Frame) bool {
	return errorMaker.MatchString(frame.Func) || e.find(frame.Pos, func(n typed.Node) bool {
		return typed.Is[*ast.CompositeLit](n) && types.AssignableTo(types.NewPointer(n.Type()), errorType)
	}).OK()
}
