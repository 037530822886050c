package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

// A sum is an expression of type int, as terms that can be regrouped: addition
// wraps around, so that changes no result. Named constants stay terms, since
// their values may differ under other build constraints.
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

// value returns the value of s in this build, if it is constant.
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
func (l *loop) sum(e ast.Expr, g *guard) (sum, bool) {
	e = ast.Unparen(e)
	value, constant := l.intValue(e)
	if constant && (value > largestConstant || value < -largestConstant) || !l.isInt(e) {
		return sum{}, false
	}
	if constant && is[*ast.BasicLit](e) {
		return sum{offset: value}, true
	}
	t := term{text: l.text(e), value: value, constant: constant}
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
	return sum{terms: []term{t}}, l.variable(e) == l.counter || l.invariant(e, g)
}

// intAlone reports whether the constant e is an int in any context, unlike 'a' or 1e3.
func (l *loop) intAlone(e ast.Expr) bool {
	alone, err := types.Eval(l.Fset, l.Types, e.Pos(), l.text(e))
	return err == nil && types.Identical(types.Default(alone.Type), types.Typ[types.Int])
}

// length returns len(x).
func (l *loop) length(x ast.Expr) sum {
	t := term{text: "len(" + l.text(x) + ")"}
	if length, err := types.Eval(l.Fset, l.Types, x.Pos(), t.text); err == nil && length.Value != nil {
		t.value, err = strconv.ParseInt(length.Value.ExactString(), 10, 64)
		t.constant = err == nil
	}
	return sum{terms: []term{t}}
}
