package catalogue

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/prove"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// A sum is an expression of type int, as terms that can be regrouped: addition
// wraps around, so that changes no result. Named constants stay terms, to be read by name.
type sum struct {
	terms  []term
	offset int64
}

type term struct {
	text     string
	negative bool
	value    int64
	constant bool
}

// largestConstant keeps sums of constants within a 32-bit int.
const largestConstant = 1 << 24

func (s sum) plus(t sum) sum {
	out := sum{slices.Clone(s.terms), s.offset + t.offset}
	for _, added := range t.terms {
		if i := slices.IndexFunc(out.terms, func(old term) bool { return old.text == added.text && old.negative != added.negative }); i >= 0 {
			out.terms = slices.Delete(out.terms, i, i+1)
		} else {
			out.terms = append(out.terms, added)
		}
	}
	return out
}

func (s sum) minus(t sum) sum {
	negated := sum{slices.Clone(t.terms), -t.offset}
	for i := range negated.terms {
		negated.terms[i].negative = !negated.terms[i].negative
		negated.terms[i].value *= -1
	}
	return s.plus(negated)
}

func (s sum) isZero() bool { return len(s.terms) == 0 && s.offset == 0 }

// value returns the value of s, if it is constant.
func (s sum) value() (int64, bool) {
	total := s.offset
	for _, t := range s.terms {
		if !t.constant {
			return 0, false
		}
		total += t.value
	}
	return total, true
}

func (s sum) String() string {
	var added, subtracted string
	for _, t := range s.terms {
		if t.negative {
			subtracted += " - " + t.text
		} else {
			added += " + " + t.text
		}
	}
	switch offset := strconv.FormatInt(s.offset, 10); {
	case added == "": // a sign would bind to a in -a&b
		return offset + subtracted
	case s.offset < 0:
		subtracted += " - " + offset[1:]
	case s.offset > 0:
		subtracted += " + " + offset
	}
	return strings.TrimPrefix(added, " + ") + subtracted
}

// sum splits e into terms, each of which is the counter or invariant.
func (l *loop) sum(e ast.Expr, g *prove.Guard) (sum, bool) {
	e = ast.Unparen(e)
	value, constant := l.Expr(e).Int()
	if constant && (value > largestConstant || value < -largestConstant || !l.Portable(e)) || !l.IsInt(e) {
		return sum{}, false
	}
	if constant && typed.IsSyntax[*ast.BasicLit](e) {
		return sum{offset: value}, true
	}
	t := term{text: l.Source(e), value: value, constant: constant}
	if op, ok := e.(*ast.BinaryExpr); ok {
		if op.Op == token.ADD || op.Op == token.SUB {
			x, okX := l.sum(op.X, g)
			y, okY := l.sum(op.Y, g)
			if op.Op == token.SUB {
				return x.minus(y), okX && okY
			}
			return x.plus(y), okX && okY
		}
		if op.Op.Precedence() <= token.ADD.Precedence() {
			t.text = "(" + t.text + ")"
		}
	}
	if constant && !l.intAlone(e) {
		t.text = "int(" + t.text + ")"
	}
	return sum{terms: []term{t}}, l.Variable(e) == l.Var || l.Invariant(e, g)
}

// intAlone reports whether the constant e is an int in any context, unlike 'a' or 1e3.
func (l *loop) intAlone(e ast.Expr) bool {
	return !typed.AnySyntax(e, func(n ast.Node) bool {
		literal, _ := n.(*ast.BasicLit)
		id, _ := n.(*ast.Ident)
		named, _ := l.Info.Uses[id].(*types.Const)
		return literal != nil && literal.Kind != token.INT || named != nil && !isInt(named.Type())
	})
}

// length returns len(x). It reports false if that is a constant which may differ in another build.
func (l *loop) length(x ast.Expr) (sum, bool) {
	t, ok := term{text: "len(" + l.Source(x) + ")"}, true
	if array := typed.ArrayOf(l.TypeOf(x)); array != nil {
		t.value, t.constant, ok = array.Len(), true, l.FixedArray(l.TypeOf(x)) != nil
	} else if value := l.Expr(x).Const(); value != nil {
		t.value, t.constant, ok = int64(len(constant.StringVal(value))), true, l.Portable(x)
	}
	return sum{terms: []term{t}}, ok
}
