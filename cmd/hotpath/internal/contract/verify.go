package contract

import (
	"cmp"
	"fmt"
	"go/ast"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/directive"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
)

type callSite struct {
	caller *facts.Func
	call   facts.Call
}

// locate returns where a site is within what c covers, and the inlined calls
// that lead on from there. It reports false for a site outside.
func (c *contract) locate(site facts.Site) (pos source.Pos, via []facts.Frame, ok bool) {
	if c.stmt == nil {
		return site.Pos, site.Via, true
	}
	// The statement may be in a closure that was inlined.
	stmt := c.spanOf(c.stmt)
	if stmt.has(site.Pos) {
		return site.Pos, site.Via, true
	}
	for i, frame := range site.Via {
		if stmt.has(frame.Pos) {
			return frame.Pos, site.Via[i+1:], true
		}
	}
	return pos, nil, false
}

func inlinedIn(via []facts.Frame) string {
	if len(via) == 0 {
		return ""
	}
	last := via[len(via)-1]
	return fmt.Sprintf(" in inlined %s (%s)", facts.ShortName(last.Func), last.Pos)
}

func (k *checker) verify(c *contract) {
	funcs := k.funcs(c)
	decl, isFunc := c.decl.(*ast.FuncDecl)
	switch {
	case isFunc && decl.Body == nil:
		k.verifyStub(c, decl)
	case c.redirected():
		k.add(c, Invalid, c.directive, "cannot tell which code belongs here: a //line directive cuts through the function")
	case len(funcs) == 0 && isFunc && isGeneric(decl):
		k.add(c, Invalid, c.directive, "%s is generic and never instantiated in these packages or their tests, so there is no code to check", c.funcName())
	case len(funcs) == 0:
		k.add(c, Invalid, c.directive, "the compiler produced no code to check")
	case c.dropped(funcs):
		k.add(c, Invalid, c.directive, "the statement cannot run in this build, so the compiler produced no code to check")
	case c.name == directive.Inline && c.stmt == nil:
		k.verifyInlineFunc(c, funcs)
	case c.name == directive.Inline:
		k.verifyInlineStmt(c, funcs)
	case c.name == directive.NoAlloc:
		k.verifyNoalloc(c, funcs)
	case c.name == directive.NoEscape:
		k.verifyNoescape(c)
		k.verifyInlinedEscapes(c, funcs)
	case c.name == directive.NoBounds:
		k.verifyNobounds(c, funcs)
	case c.name == directive.NoSpill:
		k.verifyNospill(c, funcs)
	}
}

func isGeneric(decl *ast.FuncDecl) bool {
	return decl.Type.TypeParams != nil || decl.Recv != nil && contains(decl.Recv, func(n ast.Node) bool {
		switch n.(type) {
		case *ast.IndexExpr, *ast.IndexListExpr:
			return true
		}
		return false
	})
}

func contains(root ast.Node, match func(ast.Node) bool) bool {
	for n := range ast.Preorder(root) {
		if match(n) {
			return true
		}
	}
	return false
}

// verifyStub handles a function without a body.
func (k *checker) verifyStub(c *contract, decl *ast.FuncDecl) {
	file := c.fset.PositionFor(decl.Pos(), false).Filename
	inAssembly := slices.ContainsFunc(k.prog.Packages, func(pkg *facts.Package) bool {
		return slices.Contains(pkg.GoFiles, file) && k.prog.HasAssembly(pkg, decl.Name.Name)
	})
	if c.name == directive.NoEscape {
		k.verifyNoescape(c)
	} else if c.name != directive.NoAlloc || !inAssembly {
		k.add(c, Invalid, c.directive, "%s has no Go body to check", c.funcName())
	}
}

func describe(why facts.Inlining) string {
	if why.Budget > 0 {
		return fmt.Sprintf("%s: cost %d exceeds budget %d", why.Reason, why.Cost, why.Budget)
	}
	return cmp.Or(why.Reason, "inlining is turned off")
}

func (k *checker) verifyInlineFunc(c *contract, funcs []*facts.Func) {
	name := c.decl.(*ast.FuncDecl).Name
	found := false
	for _, f := range funcs {
		if facts.BaseName(f.Name) != name.Name {
			continue // a closure
		}
		found = true
		if !f.Inlining.Possible {
			k.add(c, Broken, source.PosOf(c.fset, name.Pos()), "%s cannot be inlined: %s", c.funcName(), describe(f.Inlining))
		}
		for _, site := range k.callers[f] {
			why, _ := k.prog.WhyNotInlined(site.caller, site.call)
			k.add(c, Broken, site.call.Pos, "call to %s%s is not inlined: %s", c.funcName(), inlinedIn(site.call.Via), describe(why))
		}
	}
	if !found {
		k.add(c, Invalid, c.directive, "%s cannot be called", c.funcName())
	}
}

// directCalls returns the calls that the statement of c itself still makes.
// Those inside the callees that were inlined are not its own.
func directCalls(c *contract, funcs []*facts.Func) (sites []callSite) {
	for _, f := range funcs {
		for _, call := range f.Calls {
			if pos, via, ok := c.locate(call.Site); ok && len(via) == 0 {
				call.Pos = pos
				sites = append(sites, callSite{f, call})
			}
		}
	}
	return sites
}

func (k *checker) verifyInlineStmt(c *contract, funcs []*facts.Func) {
	closures := c.closures()
	for _, cl := range closures {
		k.verifyInlineClosure(c, cl, funcs)
	}
	if len(closures) == 0 && !contains(c.stmt, func(n ast.Node) bool {
		expr, ok := n.(*ast.CallExpr)
		if ok {
			_, ok = source.CallOf(c.fset, expr)
		}
		return ok
	}) {
		k.add(c, Invalid, c.directive, "the statement calls no function")
	}
	for _, site := range directCalls(c, funcs) {
		call := site.call
		name, reason := cmp.Or(call.Expr, facts.ShortName(call.Callee), "a function"), "it has no Go body"
		if why, known := k.prog.WhyNotInlined(site.caller, call); known {
			reason = describe(why)
		} else if call.Callee == "" {
			reason = "it is called through " + call.Through()
		} else if pkg := k.prog.PackageOf(call.Callee, site.caller); pkg == nil || !pkg.Diagnosed() {
			reason = "it is part of the runtime"
		}
		k.add(c, Broken, call.Pos, "call to %s is not inlined: %s", name, reason)
	}
}

func (k *checker) verifyNobounds(c *contract, funcs []*facts.Func) {
	for _, f := range funcs {
		for _, check := range f.Bounds {
			what := "bounds check"
			if check.Slice {
				what = "slice bounds check"
			}
			if pos, via, ok := c.locate(check.Site); ok {
				k.add(c, Broken, pos, "%s remains%s", what, inlinedIn(via))
			}
		}
		for _, site := range f.Failing {
			if pos, via, ok := c.locate(site); ok {
				k.add(c, Broken, pos, "index is always out of range%s", inlinedIn(via))
			}
		}
	}
}

func (k *checker) verifyNospill(c *contract, funcs []*facts.Func) {
	hasLoop := contains(c.node(), func(n ast.Node) bool {
		switch n.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			return true
		}
		return false
	})
	for _, f := range funcs {
		for _, loop := range f.Code.Loops() {
			_, _, ok := c.locate(f.SiteAt(loop.Branch))
			hasLoop = hasLoop || ok
		}
		if _, _, ok := c.locate(facts.Site{Pos: f.Pos}); ok && f.Depth() > 0 {
			k.add(c, Broken, f.Pos, "the loop's body is not inlined into its iterator, so every turn is a call")
		}
		for _, spill := range f.Spills {
			// The loop decides, since a spill's own line can be anywhere.
			pos, _, ok := c.locate(spill.Loop)
			if cause, _, inside := c.locate(spill.Site); inside {
				pos = cause
			}
			if ok {
				k.add(c, Broken, pos, "%s", spill)
			}
		}
	}
	if !hasLoop {
		k.add(c, Invalid, c.directive, "there is no loop here to check")
	}
}
