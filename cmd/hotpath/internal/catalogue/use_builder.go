package catalogue

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/prove"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// useBuilder makes a strings.Builder of a string that a loop adds to, and so
// copies on every pass.
//
// Preconditions: it is a function's own variable of type string, and no closure or
// pointer reaches it. If it is declared by itself, and only read, emptied and added
// to, it changes its type. Otherwise a Builder collects the parts for one loop, which
// must do nothing else with it, and from which no way leads to a use but the loop's end.
var useBuilder = optimisation{
	id: "use-builder", cures: []Kind{Concatenation}, gain: 0.8,
	edit: useBuilders, editGain: 0.6, failure: "the compiled code is the same",
}

func useBuilders(f *function) {
	for name := range f.node.All((*ast.Ident)(nil)) {
		v, _ := f.Info.Defs[name.Syntax().(*ast.Ident)].(*types.Var)
		if v == nil || v.IsField() || !types.Identical(v.Type(), types.Typ[types.String]) {
			continue
		}
		var repeated []typed.Node
		for _, use := range f.Uses(v) {
			if loop := use.Loop(); added(use) != nil && loop.OK() && !loop.Contains(name) {
				repeated = append(repeated, use.Parent())
			}
		}
		if len(repeated) == 0 {
			continue
		}
		const message = "collect the parts of %s in a strings.Builder"
		if !prove.Private(v, name) || !all(f.Uses(v), func(use typed.Node) bool { return use.Func() == name.Func() }) {
			f.refuse(around(repeated...).Syntax(), nil, "a closure or a pointer reaches %s", v.Name())
		} else if d := f.draft(name, message, v.Name()); d.makeBuilder(name, v) {
			d.submit(around(repeated...))
		} else {
			for len(repeated) > 0 {
				loop := repeated[0].Loop()
				for loop.Loop().OK() && !loop.Loop().Contains(name) && f.onlyAdds(loop.Loop(), v) {
					loop = loop.Loop()
				}
				inside := slices.DeleteFunc(slices.Clone(repeated), func(n typed.Node) bool { return !loop.Contains(n) })
				if repeated = repeated[len(inside):]; f.onlyAdds(loop, v) {
					f.draft(loop, message, v.Name()).collectFor(loop, v, around(inside...))
				} else {
					f.refuse(around(inside...).Syntax(), nil, "%s may be used before the loop on line %d has ended", v.Name(), line(loop))
				}
			}
		}
	}
}

// onlyAdds reports whether what loop adds to v can wait until a statement after it.
func (f *function) onlyAdds(loop typed.Node, v *types.Var) bool {
	leaves := func(n typed.Node) bool {
		switch s := n.Syntax().(type) {
		case *ast.BranchStmt:
			return s.Tok == token.GOTO || s.Label != nil && loop.Contains(n) && !loop.Contains(f.Decl(f.Info.Uses[s.Label]))
		case *ast.ReturnStmt:
			return v.Kind() == types.ResultVar && len(s.Results) == 0 && loop.Contains(n)
		}
		return v.Kind() == types.ResultVar && typed.Is[*ast.DeferStmt](n)
	}
	endless, _ := loop.Syntax().(*ast.ForStmt)
	return inList(loop) && (endless == nil || endless.Cond != nil) && !loop.Func().Any(leaves) && all(f.Uses(v), func(use typed.Node) bool {
		statement := use.Up((*ast.AssignStmt)(nil))
		left, _, _ := statement.Assignment()
		return !loop.Contains(use) || left.Local() == v && added(left) != nil && (use == left || !slices.ContainsFunc(added(left), func(term typed.Node) bool { return term.Contains(use) }))
	})
}

// collectFor proposes a Builder for what loop adds to v.
func (d *draft) collectFor(loop typed.Node, v *types.Var, served typed.Node) {
	builder, end := d.shared(fmt.Sprint("builder ", d.at, v.Pos()), v.Name()+"Parts"), d.afterComment(loop.Syntax().End())
	d.splice(d.at, d.at, "var %s %s.Builder\n", builder, d.pkg("strings"))
	for _, use := range d.Uses(v) {
		if terms := added(use); loop.Contains(use) && terms != nil {
			d.replace(use.Parent(), "%s", d.builderWrites(builder, terms, inList(use.Parent())))
		}
	}
	d.splice(end, end, "\n%s += %s.String()", v.Name(), builder)
	d.submit(served)
}

// added returns the terms of s += terms or s = s + terms, if use is the s on the left.
func added(use typed.Node) []typed.Node {
	left, op, right := use.Parent().Assignment()
	if left != use {
		return nil
	}
	switch terms := termsOf(right); {
	case op == token.ADD_ASSIGN:
		return terms
	case op == token.ASSIGN && len(terms) > 1 && terms[0].Local() == use.Local():
		return terms[1:]
	}
	return nil
}

func termsOf(sum typed.Node) []typed.Node {
	if x, op, y := sum.Binary(); op == token.ADD && sum.Const() == nil {
		return append(termsOf(x), termsOf(y)...)
	}
	return []typed.Node{sum}
}

// makeBuilder changes the type of v, which name declares. It reports whether it can.
func (d *draft) makeBuilder(name typed.Node, v *types.Var) bool {
	declaration, initial := name.Up((*ast.AssignStmt)(nil), (*ast.DeclStmt)(nil)), d.Initial(v)
	targets, values := typed.Sides(name.Parent().Syntax())
	group, _ := name.Parent().Parent().Syntax().(*ast.GenDecl)
	namesItself := initial.Any(func(n typed.Node) bool { return typed.Is[*ast.Ident](n) && n.String() == v.Name() })
	if v.Kind() != types.LocalVar || len(targets) != 1 || len(values) > 0 && !initial.OK() || group != nil && len(group.Specs) > 1 || !inList(declaration) || namesItself {
		return false
	}
	if text := "var " + v.Name() + " " + d.pkg("strings") + ".Builder"; !initial.OK() || initial.String() == `""` {
		d.replace(declaration, "%s", text)
	} else {
		d.replace(declaration, "%s\n%s.WriteString(%s)", text, v.Name(), d.text(initial))
	}
	var addition typed.Node
	for _, use := range d.Uses(v) {
		left, op, right := use.Parent().Assignment()
		switch terms := added(use); {
		case slices.ContainsFunc(terms, func(term typed.Node) bool { return d.UsedIn(v, term.Syntax()) }):
			return false
		case terms != nil:
			addition = use.Parent()
			d.replace(addition, "%s", d.builderWrites(v.Name(), terms, inList(addition)))
		case addition.Contains(use):
		case left == use && op == token.ASSIGN && right.String() == `""`:
			d.replace(use.Parent(), "%s.Reset()", v.Name())
		case use.Access() != typed.Read:
			return false
		case use.Parent().Calls("len"):
			d.replace(use.Parent(), "%s.Len()", v.Name())
		default:
			d.replace(use, "%s.String()", v.Name())
		}
	}
	return true
}

// builderWrites returns the statements that write terms: one for each, if several may stand there and their order cannot show.
func (d *draft) builderWrites(builder string, terms []typed.Node, several bool) string {
	var texts, lines []string
	for _, term := range terms {
		texts = append(texts, d.text(term))
		if term.Const() != nil && typed.Is[*ast.BasicLit](term) {
			lines = append(lines, writeConstant(builder, constant.StringVal(term.Const()), d.text(term)))
		} else if term.IsConversion() && types.Identical(term.Args()[0].Type(), types.Typ[types.Rune]) && !d.Unsettled(term.Syntax()).OK() {
			lines = append(lines, builder+".WriteRune("+d.text(term.Args()[0])+")")
		} else {
			lines = append(lines, builder+".WriteString("+d.text(term)+")")
		}
	}
	if !several || !d.OrderFree(terms...) {
		return builder + ".WriteString(" + strings.Join(texts, " + ") + ")"
	}
	return strings.Join(lines, "\n")
}
