package rewrite

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
)

// expandFunction hands a function's body to hotpath expand:
//
//	func f(x T) R { return fFast(x) }
//
//	//hotpath:expand fFast
//	func fPlain(x T) R { ...the body... }
//
// Package expand answers for fFast. The name, signature and doc comment of f
// stay, and so do its callers. It requires that:
//   - the expansion unrolls a loop, or makes an index constant or an array variables;
//   - f is not generic, has names for its parameters, and has no directive of
//     ours, whose meaning would change with the body gone;
//   - f is not called from what is expanded, where it would now mean fFast.
func expandFunction(f *function) {
	name := f.decl.Name.Name
	call, ok := f.forwardedCall()
	if !ok || name == "init" || name == "main" || name == "_" || strings.Contains(f.docText(), "//hotpath:") {
		return
	}
	if f.expander == nil {
		var err error
		if f.expander, err = expand.Open(f.Package); err != nil {
			return
		}
	}
	fast, plain := f.newSibling("Fast"), f.newSibling("Plain")
	out, err := f.expander.Expand(f.decl, fast, plain)
	if err != nil || !out.Gained || slices.ContainsFunc(append(out.Inlined, f.decl), f.isCalledFrom) {
		return
	}
	text := fmt.Sprintf("{\n%s\n}\n\n// %s is the source of %s. Run hotpath expand after changing it.\n//\n//hotpath:expand %[3]s\n%s%[2]s%[5]s",
		fmt.Sprintf(call, fast), plain, fast, f.between(f.decl.Pos(), f.decl.Name.Pos()), f.between(f.decl.Name.End(), f.decl.Body.Pos()))
	f.propose(f.decl, &Candidate{
		Message: fmt.Sprintf("expand %s into %s", name, fast),
		edits:   []edit{{f.decl.Body.Pos(), f.decl.Body.Pos(), text}},
		created: map[string][]byte{out.Path: out.Text},
		worked:  func(before, after *facts.Program) bool { return f.expansionIsLeaner(out, before, after) },
	})
}

func (f *function) docText() string {
	if f.decl.Doc == nil {
		return ""
	}
	return f.text(f.decl.Doc)
}

// forwardedCall returns the format of a statement that passes all of the function's work to the one named.
func (f *function) forwardedCall() (format string, ok bool) {
	sig := f.TypesInfo.Defs[f.decl.Name].(*types.Func).Signature()
	unnamed := func(v *types.Var) bool { return v.Name() == "" || v.Name() == "_" }
	var args []string
	for param := range sig.Params().Variables() {
		if unnamed(param) {
			return "", false
		}
		args = append(args, param.Name())
	}
	if sig.Variadic() {
		args[len(args)-1] += "..."
	}
	format = "%s(" + strings.Join(args, ", ") + ")"
	if recv := sig.Recv(); recv != nil && unnamed(recv) {
		return "", false
	} else if recv != nil {
		format = recv.Name() + "." + format
	}
	if sig.Results().Len() > 0 {
		format = "return " + format
	}
	return format, sig.TypeParams() == nil && sig.RecvTypeParams() == nil
}

func (f *function) isCalledFrom(decl *ast.FuncDecl) bool {
	for n := range ast.Preorder(decl.Body) {
		if id, ok := n.(*ast.Ident); ok && f.TypesInfo.Uses[id] == f.TypesInfo.Defs[f.decl.Name] {
			return true
		}
	}
	return false
}

// expansionIsLeaner reports whether out has fewer loops, calls or bounds checks than the function had.
func (f *function) expansionIsLeaner(out *expand.Output, before, after *facts.Program) bool {
	count := func(funcs []*facts.Func) (loops, calls, bounds int) {
		for _, fn := range funcs {
			loops, calls, bounds = loops+len(fn.Code.Loops()), calls+len(fn.Calls), bounds+len(fn.Bounds)
		}
		return loops, calls, bounds
	}
	old := f.compiled(before, before)
	for _, decl := range out.Inlined {
		old = append(old, (&function{pass: f.pass, decl: decl}).compiled(before, before)...)
	}
	loops, calls, bounds := count(old)
	newLoops, newCalls, newBounds := count(slices.DeleteFunc(slices.Clone(after.Funcs), func(fn *facts.Func) bool { return fn.Pos.File != out.Path }))
	return newLoops < loops || newCalls < calls || newBounds < bounds
}
