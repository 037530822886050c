package prove

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// A Counter describes a loop that counts by a constant step, to a limit that
// can be evaluated before it starts.
type Counter struct {
	*Region
	Var  *types.Var // that the body does not change; nil in a range without a key
	Step int64      // negative if it counts down

	Start     typed.Node // zero if it is 0; the counter itself if the loop does not set it
	End       typed.Node // zero in a range over Over
	Inclusive bool       // End is taken too
	Over      typed.Node // the slice, array or string whose length is the limit, if any
	Count     int64      // of passes if that is constant in this build, or -1

	// Guard holds if the limit can be evaluated without a panic.
	Guard Guard
}

// Limit returns the source of the limit.
func (c *Counter) Limit() string {
	if c.End.OK() {
		return c.End.String()
	}
	return "len(" + c.Over.String() + ")"
}

// Rises reports whether the counter takes every value from its start up to, but not including, its limit.
func (c *Counter) Rises() bool {
	return c.Step == 1 && !c.Inclusive && (c.End.OK() || !typed.Has(c.Over.Type(), types.IsString))
}

// Counter describes the loop n, or returns nil if it is no such loop.
func (v *View) Counter(n typed.Node) *Counter {
	c, ok := &Counter{Region: v.Region(n), Step: 1, Count: -1}, false
	switch s := n.Syntax().(type) {
	case *ast.RangeStmt:
		ok = c.readRange(s)
	case *ast.ForStmt:
		ok = c.readClauses(s)
	}
	if !ok || c.Var != nil && (!Private(c.Var, n) || v.ChangedIn(c.Var, n.Body().Syntax())) {
		return nil
	}
	return c
}

func (c *Counter) readRange(s *ast.RangeStmt) bool {
	if key := c.Expr(s.Key); key.OK() && key.String() != "_" {
		c.Var = key.Local()
	}
	if s.Key != nil && s.Tok != token.DEFINE {
		return false
	} else if c.IsBasic(s.X, types.IsInteger) {
		return c.setEnd(s.X)
	}
	if c.Over = c.Expr(s.X); typed.ArrayOf(c.Over.Type()) != nil {
		c.Count = typed.ArrayOf(c.Over.Type()).Len()
	}
	return c.Indexable(s.X, &c.Guard)
}

func (c *Counter) readClauses(s *ast.ForStmt) bool {
	counter, op, end := c.Expr(s.Cond).Binary()
	stepped, step := c.Find(s.Post).Increment()
	c.Var, c.Step, c.Inclusive, c.Start = counter.Local(), step, op == token.LEQ || op == token.GEQ, counter
	nears := step > 0 && (op == token.LSS || op == token.LEQ) || step < 0 && (op == token.GTR || op == token.GEQ)
	if c.Var == nil || stepped.Local() != c.Var || !typed.Has(c.Var.Type(), types.IsInteger) || !nears {
		return false
	}
	// Code is rewritten for a step of 1 and a start of 0, which a name need not stay.
	if _, _, by := c.Find(s.Post).Assignment(); (step == 1 || step == -1) && named(by) {
		return false
	}
	if left, op, right := c.Find(s.Init).Assignment(); left.Local() == c.Var && (op == token.DEFINE || op == token.ASSIGN) {
		c.Start = right
	} else if s.Init != nil {
		return false
	} else if start := valueBefore(c.Loop, c.Var); start.OK() {
		c.Start = start
	}
	if start, constant := c.Start.Int(); constant && start == 0 && !named(c.Start) {
		c.Start = typed.Node{}
	}
	return c.setEnd(end.Syntax().(ast.Expr))
}

// named reports whether the constant n depends on a name, other than by a conversion of a literal.
func named(n typed.Node) bool {
	if n.IsConversion() {
		n = n.Args()[0]
	}
	return n.Any(typed.Is[*ast.Ident])
}

func (c *Counter) setEnd(end ast.Expr) bool {
	c.End, c.Over = c.Expr(end), c.Expr(c.LengthOf(end))
	start, knownStart := c.Start.Int()
	if last, known := c.End.Int(); known && (knownStart || !c.Start.OK()) {
		distance, stride := last-start, c.Step
		if stride < 0 {
			distance, stride = -distance, -stride
		}
		if c.Inclusive {
			distance++
		}
		c.Count = max(0, (distance+stride-1)/stride)
	}
	return c.Invariant(end, &c.Guard)
}

// valueBefore returns the constant that the statement before n assigns to v, or the zero Node.
func valueBefore(n typed.Node, v *types.Var) typed.Node {
	if previous, ok := n.Cursor.PrevSibling(); ok {
		left, op, right := typed.Node{Cursor: previous, Pkg: n.Pkg}.Assignment()
		if left.Local() == v && right.Const() != nil && (op == token.DEFINE || op == token.ASSIGN) {
			return right
		}
	}
	return typed.Node{}
}

// BodyCounter describes the loop n if it has a constant count, and its last
// statement steps the counter, as in "for i < 16 { ...; i++ }". It leaves Start zero.
func (v *View) BodyCounter(n typed.Node) *Counter {
	c, _ := v.bodyCounter(n)
	return c
}

// bodyCounter also returns the value that the loop leaves in the counter.
func (v *View) bodyCounter(n typed.Node) (c *Counter, final int64) {
	s, ok := n.Syntax().(*ast.ForStmt)
	if !ok || s.Init != nil || s.Post != nil || len(s.Body.List) == 0 {
		return nil, 0
	}
	counter, op, limit := v.Expr(s.Cond).Binary()
	stepped, step := v.Find(s.Body.List[len(s.Body.List)-1]).Increment()
	end, constant := limit.Int()
	i := counter.Local()
	if op != token.LSS || !constant || !Private(i, n) || stepped.Local() != i || step <= 0 || n.Body().Jumps() ||
		n.Any(func(use typed.Node) bool { return use != stepped && use.Local() == i && use.Access() != typed.Read }) {
		return nil, 0
	}
	for at, more := n.Cursor.PrevSibling(); more; at, more = at.PrevSibling() {
		earlier, start, known := typed.Node{Cursor: at, Pkg: n.Pkg}, int64(0), false
		if left, op, right := earlier.Assignment(); left.Local() == i && (op == token.DEFINE || op == token.ASSIGN) {
			start, known = right.Int()
		} else if !typed.Is[*ast.LabeledStmt](earlier) && !v.ChangedIn(i, at.Node()) {
			continue
		} else if loop, final := v.bodyCounter(earlier); loop != nil {
			start, known = final, loop.Var == i
		}
		if !known {
			break
		}
		count := max(0, (end-start+step-1)/step)
		return &Counter{Region: v.Region(n), Var: i, Step: step, End: limit, Count: count}, start + count*step
	}
	return nil, 0
}
