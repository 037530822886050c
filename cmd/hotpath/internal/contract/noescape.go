package contract

import (
	"fmt"
	"go/ast"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
)

// verifyNoescape checks a function's parameters, or what a statement declares and makes.
func (k *checker) verifyNoescape(c *contract) {
	if c.stmt != nil {
		stmt := c.spanOf(c.stmt)
		for line := stmt.first; line <= stmt.last; line++ {
			for _, e := range k.prog.EscapesOn(source.Pos{File: stmt.file, Line: line}) {
				if e.Kind == facts.Variable || e.Kind == facts.Value && !e.Constant() && !endsInPanic(e) {
					k.add(c, Broken, e.Pos, "%s escapes to the heap%s", facts.Shorten(e.Expr), lastStep(e))
				}
			}
		}
		k.verifyNoneLeakFrom(c)
		return
	}
	decl := c.decl.(*ast.FuncDecl)
	fields := decl.Type.Params.List
	if decl.Recv != nil {
		fields = slices.Concat(decl.Recv.List, fields)
	}
	for _, field := range fields {
		if field.Names == nil && decl.Body == nil {
			k.add(c, Invalid, source.PosOf(c.fset, field.Pos()), "name this parameter, so that it can be checked")
		}
		for _, name := range field.Names {
			if c.params == nil || slices.Contains(c.params, name.Name) {
				k.verifyParam(c, name)
			}
		}
	}
}

// verifyInlinedEscapes covers a statement in a closure that was inlined. The
// compiler reports its escapes at the call.
func (k *checker) verifyInlinedEscapes(c *contract, funcs []*facts.Func) {
	if c.stmt == nil {
		return
	}
	for _, f := range funcs {
		for _, a := range f.Allocs {
			pos, _, ok := c.locate(a.Site)
			if e := a.Escape; ok && pos != a.Pos && e != nil && e.Kind != facts.Stays && !endsInPanic(e) {
				k.add(c, Broken, pos, "%s escapes to the heap%s", facts.Shorten(e.Expr), lastStep(e))
			}
		}
	}
}

func (k *checker) verifyParam(c *contract, name *ast.Ident) {
	pos := source.PosOf(c.fset, name.Pos())
	reported := map[facts.EscapeKind]bool{}
	for _, e := range k.prog.EscapesOn(pos) {
		// The parameters of a closure on the same line can have the same name.
		if reported[e.Kind] || facts.BaseName(e.Expr) != name.Name || e.Pos.Col != 0 && pos.Col != 0 && e.Pos.Col != pos.Col {
			continue
		}
		reported[e.Kind] = true
		switch {
		case e.Kind == facts.Variable || e.Kind == facts.Value:
			k.add(c, Broken, pos, "parameter %s is moved to the heap%s", name.Name, lastStep(e))
		case e.Kind == facts.ParamLeaks:
			k.add(c, Broken, pos, "parameter %s escapes to the heap%s", name.Name, lastStep(e))
		case e.Kind == facts.ContentLeaks && !c.gcassert:
			k.add(c, Broken, pos, "the pointers held by parameter %s escape to the heap%s", name.Name, lastStep(e))
		}
	}
}

// verifyNoneLeakFrom reports what is declared elsewhere in the function, and
// escapes because of the statement of c.
func (k *checker) verifyNoneLeakFrom(c *contract) {
	decl, stmt := c.spanOf(c.decl), c.spanOf(c.stmt)
	for line := decl.first; line < stmt.first; line++ {
		for _, e := range k.prog.EscapesOn(source.Pos{File: decl.file, Line: line}) {
			if len(e.Path) == 0 || e.Kind > facts.ParamLeaks || e.Constant() || endsInPanic(e) {
				continue
			}
			if last := e.Path[len(e.Path)-1]; stmt.has(last.Pos) {
				k.add(c, Broken, last.Pos, "%s, from line %d, escapes to the heap%s", facts.Shorten(e.Expr), line, lastStep(e))
			}
		}
	}
}

func endsInPanic(e *facts.Escape) bool {
	return len(e.Path) > 0 && strings.HasPrefix(e.Path[len(e.Path)-1].Expr, "panic(")
}

func lastStep(e *facts.Escape) string {
	if len(e.Path) == 0 {
		return ""
	}
	last := e.Path[len(e.Path)-1]
	if last.Why == "too large for stack" {
		return ": it is too large for the stack"
	}
	return fmt.Sprintf(" by %s (%s)", facts.Shorten(last.Expr), last.Pos)
}
