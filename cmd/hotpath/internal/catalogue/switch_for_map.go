package catalogue

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/prove"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// switchForMap makes a function with a switch of a map of constants. The map goes,
// so that its entries still stand in one place.
//
// Preconditions: the keys are strings or integers. The variable is local or
// unexported, and in every build is only indexed to be read, in functions that no
// initialiser before it can reach. Making a call of each index cannot reorder its statement.
var switchForMap = optimisation{
	id: "switch-for-map", cures: []Kind{InCallee}, gain: 0.7,
	edit: switchForMaps, editGain: 0.6, failure: "the compiled code is the same",
}

const (
	mostCases = 256
	fewCases  = 8 // a map of no more is itself searched in order
)

// A constantMap is a variable that is declared with a literal of constants.
type constantMap struct {
	*draft
	v       *types.Var
	literal *ast.CompositeLit
	typ     *ast.MapType
}

func switchForMaps(f *function) {
	var seen []*types.Var
	for index := range f.node.All((*ast.IndexExpr)(nil)) {
		name, _ := index.Index()
		v := name.Var()
		if v == nil || !typed.Under[*types.Map](v.Type()) || slices.Contains(seen, v) {
			continue
		}
		seen = append(seen, v)
		m := constantMap{draft: f.draft(index, "look up %s with a switch", v.Name()), v: v}
		if m.literal, _ = f.Initial(v).Syntax().(*ast.CompositeLit); m.literal == nil || !m.isConstant() {
			continue
		}
		var here []typed.Node
		for _, use := range f.Uses(v) {
			if f.node.Contains(use) {
				here = append(here, use.Parent())
			}
		}
		if prove.IsLocal(v) {
			here = append(here, f.Find(m.literal))
		}
		m.c.NeverLoses = len(m.literal.Elts) <= fewCases && !slices.ContainsFunc(f.Uses(v), copiesKey)
		if why := m.obstacle(); why != "" {
			f.refuse(around(here...).Syntax(), nil, "%s", why)
		} else if !m.rewrite() {
			f.refuse(around(here...).Syntax(), nil, "the declaration of %s cannot be taken out", v.Name())
		} else {
			m.submit(around(here...))
		}
	}
}

func (m *constantMap) isConstant() bool {
	m.typ, _ = m.literal.Type.(*ast.MapType)
	return m.typ != nil && m.IsBasic(m.typ.Key, types.IsString|types.IsInteger) && 0 < len(m.literal.Elts) && len(m.literal.Elts) <= mostCases &&
		all(m.literal.Elts, func(e ast.Expr) bool {
			pair := e.(*ast.KeyValueExpr)
			return m.IsConstant(pair.Key) && (m.IsConstant(pair.Value) || m.isSet() && typed.IsSyntax[*ast.CompositeLit](pair.Value))
		})
}

func (m constantMap) isSet() bool {
	empty, ok := m.TypeOf(m.typ.Value).Underlying().(*types.Struct)
	return ok && empty.NumFields() == 0
}

// commaOK returns the two sides of value, ok = m[key], or nil if the index has one result.
func commaOK(index typed.Node) []ast.Expr {
	if targets, values := typed.Sides(index.Outer().Syntax()); len(targets) == 2 && len(values) == 1 {
		return targets
	}
	return nil
}

// testsPresence reports whether use is in _, ok = m[key].
func testsPresence(use typed.Node) bool {
	targets := commaOK(use.Parent())
	return targets != nil && types.ExprString(targets[0]) == "_"
}

// copiesKey reports whether use is in the like of m[string(b)], for which a call needs a copy and a map does not.
func copiesKey(use typed.Node) bool {
	return use.Parent().Any(func(n typed.Node) bool { return bytesOf(n).OK() })
}

func (m constantMap) obstacle() string {
	name, literal := m.v.Name(), m.Find(m.literal)
	switch {
	case !m.SeesAllUses(m.v) || !m.Always(m.v.Pos()) || m.Unsettled(m.literal).OK():
		return name + " may be changed by another package, or differ in another build"
	case namesLocal(literal):
		return name + " is made of local constants or types"
	case m.isSet() && !all(m.Uses(m.v), testsPresence):
		return "the empty values of " + name + " are used"
	}
	for _, use := range m.Uses(m.v) {
		index := use.Parent()
		if use.Role() != edge.IndexExpr_X || index.Access() != typed.Read || typed.Is[*ast.ParenExpr](index.Parent()) {
			return fmt.Sprintf("%s is not just indexed at %v", name, use.Pos())
		}
		_, key := index.Index()
		targets := commaOK(index)
		if targets != nil && m.Source(targets[1]) != "_" && !types.Identical(m.TypeOf(targets[1]), types.Typ[types.Bool]) {
			return fmt.Sprintf("the second result at %v is not a bool", use.Pos())
		} else if !m.Floats(index, m.Footprint(key)) {
			return fmt.Sprintf("a call at %v would change the order of evaluation", use.Pos())
		} else if !prove.IsLocal(m.v) && m.editableUse(use) != "" {
			return m.editableUse(use)
		}
	}
	return ""
}

// rewrite reports false if the declaration cannot be removed.
func (m constantMap) rewrite() bool {
	comments, ok := m.remove(m.v)
	if !ok {
		return false
	}
	uses, name, at := m.Uses(m.v), m.v.Name(), m.afterComment(m.Decl(m.v).Up((*ast.GenDecl)(nil), (*ast.FuncDecl)(nil)).Syntax().End())
	if prove.IsLocal(m.v) {
		name, at = m.newGlobal(unexported(m.decl.Name.Name)+title(name)), m.afterComment(m.decl.End())
	}
	presence := all(uses, testsPresence)
	pairs := !presence && slices.ContainsFunc(uses, func(use typed.Node) bool { return commaOK(use.Parent()) != nil })
	key := numbered("key", func(key string) bool {
		return key == name || m.Find(m.literal).Any(func(n typed.Node) bool { return typed.Is[*ast.Ident](n) && n.String() == key })
	})
	keyType, results := m.Source(m.typ.Key), m.Source(m.typ.Value)
	result, missing := func(value ast.Expr) string { return m.Source(value) }, zeroOf(m.TypeOf(m.typ.Value))
	if presence {
		results, missing, result = "bool", "false", func(ast.Expr) string { return "true" }
	} else if pairs {
		results, missing, result = "("+results+", bool)", missing+", false", func(value ast.Expr) string { return m.Source(value) + ", true" }
	}
	text := fmt.Sprintf("%sfunc %s(%s %s) %s {\nswitch %[3]s {\n%[6]s}\nreturn %[7]s\n}", comments, name, key, keyType, results, m.cases(result), missing)

	var valueOnly string
	for _, use := range uses {
		index, callee := use.Parent().Syntax().(*ast.IndexExpr), name
		switch targets := commaOK(use.Parent()); {
		case presence:
			m.splice(targets[0].Pos(), targets[1].Pos(), "")
		case pairs && targets == nil && valueOnly == "":
			valueOnly = m.shared(name+" value", name+"Value")
			text += fmt.Sprintf("\n\nfunc %s(%s %s) %s {\nvalue, _ := %s(%[2]s)\nreturn value\n}", valueOnly, key, keyType, m.Source(m.typ.Value), name)
			fallthrough
		case pairs && targets == nil:
			callee = valueOnly
		}
		m.splice(index.Pos(), index.Lbrack+1, "%s(", callee)
		m.splice(index.Rbrack, index.End(), ")")
	}
	// A declaration that stood alone is replaced where it was.
	if removal := &m.c.edits[0]; removal.start <= at && at <= removal.end {
		removal.end, removal.text = at, text
	} else {
		m.splice(at, at, "\n\n%s", text)
	}
	return true
}

// cases returns a clause for each run of entries that have one result, and the comments among them.
func (m constantMap) cases(result func(value ast.Expr) string) string {
	const width = 80
	var text strings.Builder
	var keys, pending string
	flush := func() {
		if keys != "" {
			fmt.Fprintf(&text, "case %s:\nreturn %s\n", keys, pending)
		}
		keys = ""
	}
	done := m.literal.Lbrace
	copyComments := func(end token.Pos) {
		for comment := range commentsFrom(m.FileAt(done).Syntax, done) {
			if comment.Pos() >= end {
				break
			} else if keys != "" && !strings.Contains(m.Text(done, comment.Pos()), "\n") {
				pending += " " + comment.Text
				flush()
			} else {
				flush()
				text.WriteString(comment.Text + "\n")
			}
		}
	}
	for _, e := range m.literal.Elts {
		pair := e.(*ast.KeyValueExpr)
		copyComments(pair.Pos())
		if result(pair.Value) != pending {
			flush()
		}
		switch key := m.Source(pair.Key); {
		case keys == "":
			keys = key
		case len(keys)-strings.LastIndexByte(keys, '\n')+len(key) > width:
			keys += ",\n" + key
		default:
			keys += ", " + key
		}
		pending, done = result(pair.Value), pair.End()
	}
	copyComments(m.literal.Rbrace)
	flush()
	return text.String()
}

// zeroOf spells the zero value of a type that can hold a constant.
func zeroOf(t types.Type) string {
	switch {
	case typed.Has(t, types.IsString):
		return `""`
	case typed.Has(t, types.IsBoolean):
		return "false"
	case typed.Has(t, types.IsNumeric):
		return "0"
	}
	return "nil"
}
