package catalogue

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/prove"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// splitInPlace keeps Split, SplitN and Fields of package strings from allocating.
// A range takes the parts as it finds them, and a length is counted. Otherwise the
// parts go in a short array on the stack, so an index past their end panics as it did.
//
// Preconditions: the separator and the limit are the same constants in every build,
// and neither is empty. The slice, directly or in a local variable that keeps it,
// is only measured, indexed, ranged over, or cut at its front for one of those.
var splitInPlace = optimisation{
	id: "split-in-place", cures: []Kind{InCallee}, gain: 0.7,
	edit: splitWithoutSlice, editGain: 0.6, failure: "the compiled code is the same",
}

const (
	everyPart  = 1 << 30 // as a number of parts that are looked at
	mostParts  = 16      // of an array
	usualParts = 8
)

// A splitting is one call of Split, SplitN or Fields.
type splitting struct {
	*draft
	call            typed.Node
	text, separator string // their source; Fields has no separator
	limit           int
}

func splitWithoutSlice(f *function) {
	for _, call := range f.callsOf("strings.Split", "strings.SplitN", "strings.Fields") {
		args := call.Args()
		s := splitting{draft: f.draft(call, "take the parts of %s without allocating a slice", types.ExprString(expr(args[0]))), call: call, text: f.text(args[0]), limit: everyPart}
		if len(args) > 1 {
			if separator, _, _ := f.ConstantString(expr(args[1])); separator == "" {
				f.refuse(call.Syntax(), nil, "the separator is not a constant, or is empty")
				continue
			}
			s.separator, s.c.NeverLoses = f.text(args[1]), true
		}
		if len(args) > 2 {
			n, known := f.portableInt(args[2])
			if !known || n == 0 || n > mostParts {
				f.refuse(call.Syntax(), nil, "the limit is not a small constant")
				continue
			} else if n > 0 {
				s.limit = n
			}
		}
		uses := []typed.Node{call}
		if v := holder(call); f.OnlyRead(v) {
			uses = f.Uses(v)
			// A closure may take the array to the heap, where it is larger than the slice was.
			s.c.NeverLoses = s.c.NeverLoses && all(uses, func(use typed.Node) bool { return use.Func() == call.Func() })
		}
		needed := 1
		for _, use := range uses {
			if needed = max(needed, f.partsSeen(use)); f.partsSeen(use) == 0 {
				f.refuse(call.Syntax(), nil, "line %d does more with the slice than measure, index or range over it", line(use))
				needed = 0
				break
			}
		}
		if needed > 0 {
			s.rewrite(uses, min(needed, s.limit))
			s.submit(call)
		}
	}
}

// portableInt returns the value of n, if that is the same small constant in every build.
func (f *function) portableInt(n typed.Node) (int, bool) {
	value, ok := n.Int()
	return int(value), ok && -everyPart < value && value < everyPart && f.Portable(expr(n))
}

// partsSeen returns a limit for SplitN that the use of a slice of parts cannot tell from none, or 0 if it may keep the slice.
func (f *function) partsSeen(use typed.Node) int {
	parent := use.Parent()
	var bounds []typed.Node
	switch _, index := parent.Index(); {
	case use.Role() == edge.IndexExpr_X && parent.Access() != typed.Exposed:
		if k, ok := f.portableInt(index); ok {
			return k + 2 // the last part holds all the rest
		}
	case use.Role() == edge.SliceExpr_X:
		if parent.Syntax().(*ast.SliceExpr).High != nil || f.partsSeen(parent) == 0 {
			return 0
		}
	case parent.Calls("len"):
		bounds = comparedWith(parent)
	case use.Role() != edge.RangeStmt_X:
		return 0
	}
	seen := everyPart
	if len(bounds) > 0 {
		seen = 1
	}
	for _, bound := range bounds {
		k, ok := f.portableInt(bound)
		if !ok {
			return everyPart
		}
		seen = max(seen, k+1)
	}
	return seen
}

// comparedWith returns what n is compared with, by an operator or a switch, if that is all that is done with it.
func comparedWith(n typed.Node) (others []typed.Node) {
	if x, op, y := n.Parent().Binary(); op.Precedence() == token.EQL.Precedence() {
		return slices.DeleteFunc([]typed.Node{x, y}, func(operand typed.Node) bool { return operand == n })
	} else if n.Role() == edge.SwitchStmt_Tag {
		for _, clause := range n.Parent().Syntax().(*ast.SwitchStmt).Body.List {
			for _, value := range clause.(*ast.CaseClause).List {
				others = append(others, n.Pkg.Expr(value))
			}
		}
	}
	return others
}

func (s splitting) rewrite(uses []typed.Node, parts int) {
	parent := s.call.Parent()
	_, index := parent.Index()
	switch first, _ := s.portableInt(index); {
	case s.limit == everyPart && len(uses) == 1 && s.iterate(uses[0]):
	case s.separator == "" && parts <= mostParts:
		s.replace(s.call, "%s(make([]string, 0, %d), %s, %[2]d)", s.fieldsHelper(), parts, s.text)
	case s.separator == "":
		s.replace(s.call, "%s(make([]string, 0, %d), %s, -1)", s.fieldsHelper(), mostParts, s.text)
	case s.limit == everyPart && parent.Calls("len") && !typed.Is[*ast.UnaryExpr](parent.Parent()) && (len(comparedWith(parent)) > 0 || !typed.Is[*ast.BinaryExpr](parent.Parent())):
		s.replace(parent, "%s.Count(%s, %s) + 1", s.pkg("strings"), s.text, s.separator)
	case index.OK() && parts == 2 && first == 0 && s.partsSeen(s.call) == 2 && parent.Access() == typed.Read:
		s.replace(parent, "%s(%s, %s)", s.stringsHelper("textBefore", textBefore), s.text, s.separator)
	case parts <= mostParts:
		s.replace(s.call, "%s(make([]string, %d), %s, %s)", s.stringsHelper("splitInto", splitInto), parts, s.text, s.separator)
	default:
		all := strings.Replace(splitAll, "INTO", s.stringsHelper("splitInto", splitInto), 1)
		s.replace(s.call, "%s(make([]string, %d), %s, %s)", s.stringsHelper("splitAll", all), usualParts, s.text, s.separator)
	}
}

func (s splitting) stringsHelper(base, format string) string {
	if strings.Contains(format, "STRINGS") {
		format = strings.ReplaceAll(format, "STRINGS", s.pkg("strings"))
	}
	return s.helperFunc(base, format)
}

func (s splitting) nextField() string {
	return s.helperFunc("nextField", strings.Replace(nextField, "UNICODE", s.pkg("unicode"), 1))
}

func (s splitting) fieldsHelper() string {
	return s.helperFunc("appendFields", strings.Replace(appendFields, "NEXT", s.nextField(), 1))
}

// iterate rewrites the loop that ranges over use, the one use of the parts, and reports whether it can.
func (s splitting) iterate(use typed.Node) bool {
	loop, _ := use.Parent().Syntax().(*ast.RangeStmt)
	if use.Role() != edge.RangeStmt_X || loop.Tok != token.DEFINE {
		return false
	}
	start, body := loop.Pos(), use.Parent().Body()
	if use != s.call {
		declaration := s.call.Parent()
		_, _, value := declaration.Assignment()
		if next, ok := declaration.Cursor.NextSibling(); value != s.call || !inList(declaration) || !ok || next.Node() != loop {
			return false
		}
		start = declaration.Syntax().Pos()
	}
	index, part := s.Expr(loop.Key), s.Expr(loop.Value)
	if !part.OK() || part.String() == "_" {
		return false
	}
	counts := index.String() != "_"
	if !counts && s.atLeast("go1.24") && !s.MayCountFrames(loop.Body) && !body.Any(func(n typed.Node) bool { return n.Calls("recover") || typed.Is[*ast.DeferStmt](n) }) {
		args := strings.TrimSuffix(s.text+", "+s.separator, ", ")
		s.splice(start, loop.Body.Lbrace, "for %s := range %s.%sSeq(%s) ", part, s.pkg("strings"), strings.TrimSuffix(s.call.Callee().Name(), "N"), args)
		return true
	}
	// The new variables do not live as long as the range's, in every version of Go.
	confined := func(v typed.Node) bool {
		return prove.Private(v.Local(), v) && all(s.Uses(v.Local()), func(use typed.Node) bool { return use.Func() == v.Func() })
	}
	if !confined(part) || counts && (!confined(index) || !s.OnlyRead(index.Local()) || s.separator == "") {
		return false
	}
	fresh := s.localNames()
	rest, more := fresh("rest"), fresh("more")
	if s.separator == "" {
		s.splice(start, loop.Body.Lbrace, "for %s, %s := %s(%s); %[1]s != \"\"; %[1]s, %[2]s = %[3]s(%[2]s) ", part, rest, s.nextField(), s.text)
		return true
	}
	if s.Info.Scopes[loop.Body].Lookup(part.String()) != nil {
		return false
	}
	s.at = loop.Body.Lbrace
	s.needs(expr(s.call.Args()[1]), s.at)
	var cut string
	if s.atLeast("go1.18") {
		cut = s.pkg("strings") + ".Cut"
	} else {
		cut = s.stringsHelper("cutString", cutString)
	}
	if counts {
		s.splice(start, loop.Body.Lbrace, "for %s, %s, %s := 0, %s, true; %[3]s; %[1]s++ ", index, rest, more, s.text)
	} else {
		s.splice(start, loop.Body.Lbrace, "for %s, %s := %s, true; %[2]s; ", rest, more, s.text)
	}
	at := s.afterComment(loop.Body.Lbrace + 1)
	s.splice(at, at, "\nvar %s string\n%[1]s, %s, %s = %s(%[2]s, %[5]s);", part, rest, more, cut, s.separator)
	return true
}

const textBefore = `// %s returns s up to the first sep, or all of s if it has none.
func %[1]s(s, sep string) string {
	if i := STRINGS.Index(s, sep); i >= 0 {
		return s[:i]
	}
	return s
}`

const cutString = `// %s is strings.Cut, which Go has from 1.18 on.
func %[1]s(s, sep string) (before, after string, found bool) {
	if i := STRINGS.Index(s, sep); i >= 0 {
		return s[:i], s[i+len(sep):], true
	}
	return s, "", false
}`

const splitInto = `// %s returns strings.SplitN(s, sep, len(parts)), stored in parts. It needs a part and a separator.
func %[1]s(parts []string, s, sep string) []string {
	n := 0
	for ; n < len(parts)-1; n++ {
		i := STRINGS.Index(s, sep)
		if i < 0 {
			break
		}
		parts[n], s = s[:i], s[i+len(sep):]
	}
	parts[n] = s
	return parts[:n+1]
}`

const splitAll = `// %s returns strings.Split(s, sep), in parts if there is room. sep must not be empty.
func %[1]s(parts []string, s, sep string) []string {
	n := STRINGS.Count(s, sep) + 1
	if n > len(parts) {
		parts = make([]string, n)
	}
	return INTO(parts[:n], s, sep)
}`

const nextField = `// %s returns the first of strings.Fields(s), or "" if there is none, and what follows it.
func %[1]s(s string) (field, rest string) {
	start := len(s)
	for i, r := range s {
		if space := (r <= ' ' || r > '~') && UNICODE.IsSpace(r); !space && i < start {
			start = i
		} else if space && i > start {
			return s[start:i], s[i:]
		}
	}
	return s[start:], ""
}`

const appendFields = `// %s appends strings.Fields(s) to fields, until that has limit elements.
func %[1]s(fields []string, s string, limit int) []string {
	for field := ""; len(fields) != limit; fields = append(fields, field) {
		if field, s = NEXT(s); field == "" {
			break
		}
	}
	return fields
}`
