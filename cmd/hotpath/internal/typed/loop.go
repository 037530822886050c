package typed

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// Loop returns the innermost loop that has n in its body, within n's function.
func (n Node) Loop() Node {
	for up := n; up.OK(); up = up.Parent() {
		up = up.Up((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil), (*ast.FuncLit)(nil))
		if !up.OK() || Is[*ast.FuncLit](up) && up != n {
			break
		}
		if !Is[*ast.FuncLit](up) && up.Body().Contains(n) {
			return up
		}
	}
	return Node{}
}

// A Counter describes a loop that counts up to a limit that is fixed when it starts.
type Counter struct {
	Loop Node
	Var  *types.Var // that nothing else changes; nil in a range without a key
	Step int64

	Start Node   // zero if the loop starts from 0
	Limit string // an expression, valid before the loop, for the first value that is not taken
	Over  Node   // the slice or array whose length is the limit, if any
	Count int64  // of passes if that is constant, or -1
}

// Counter describes the loop n, if it is such a loop.
func (n Node) Counter() (Counter, bool) {
	switch s := n.Syntax().(type) {
	case *ast.RangeStmt:
		return n.rangeCounter(s)
	case *ast.ForStmt:
		return n.forCounter(s)
	}
	return Counter{}, false
}

func (n Node) rangeCounter(s *ast.RangeStmt) (Counter, bool) {
	c, over := Counter{Loop: n, Step: 1, Count: -1}, n.Sub(s.X)
	if key := n.Sub(s.Key); key.OK() && key.String() != "_" {
		if c.Var = key.Local(); s.Tok != token.DEFINE || !c.untouched(key) {
			return c, false
		}
	}
	if count, ok := over.Int(); ok {
		c.Limit, c.Count = over.String(), max(count, 0)
		return c, true
	}
	if array := ArrayOf(over.Type()); array != nil {
		c.Limit, c.Over, c.Count = "len("+over.String()+")", over, array.Len()
		return c, true
	}
	if _, ok := over.Type().Underlying().(*types.Slice); ok {
		c.Limit, c.Over = "len("+over.String()+")", over
	} else if Has(over.Type(), types.IsInteger) {
		c.setLimit(over)
	}
	return c, c.Limit != "" && over.Stable(n)
}

func (n Node) forCounter(s *ast.ForStmt) (Counter, bool) {
	c := Counter{Loop: n, Count: -1}
	counter, op, limit := n.Sub(s.Cond).Binary()
	post := n.Sub(s.Post)
	if c.Var = counter.Local(); op != token.LSS || c.Var == nil || !Has(c.Var.Type(), types.IsInteger) || !limit.Stable(n) {
		return c, false
	}
	if stepped, step := post.Increment(); stepped.Local() == c.Var && step > 0 && c.untouched(counter) {
		c.Step = step
	} else {
		return c, false
	}
	c.setLimit(limit)
	c.Start = counter
	if left, op, right := n.Sub(s.Init).Assignment(); left.Local() == c.Var && (op == token.DEFINE || op == token.ASSIGN) {
		c.Start = right
	} else if s.Init != nil {
		return c, false
	} else if previous, ok := n.Cursor.PrevSibling(); ok {
		left, op, right := Node{previous, n.Pkg}.Assignment()
		if left.Local() == c.Var && right.Const() != nil && (op == token.DEFINE || op == token.ASSIGN) {
			c.Start = right
		}
	}
	start, constant := c.Start.Int()
	if end, ok := limit.Int(); ok && constant {
		c.Count = max(0, (end-start+c.Step-1)/c.Step)
	}
	if constant && start == 0 {
		c.Start = Node{}
	}
	return c, true
}

// BodyCounter describes the loop n if it has a constant count, and its last
// statement steps the counter, as in "for i < 16 { ...; i++ }". It leaves Start zero.
func (n Node) BodyCounter() (Counter, bool) {
	c, _, ok := n.bodyCounter()
	return c, ok
}

// bodyCounter also returns the value that the loop leaves in the counter.
func (n Node) bodyCounter() (c Counter, final int64, ok bool) {
	s, ok := n.Syntax().(*ast.ForStmt)
	if !ok || s.Init != nil || s.Post != nil || len(s.Body.List) == 0 {
		return c, 0, false
	}
	counter, op, limit := n.Sub(s.Cond).Binary()
	stepped, step := n.Sub(s.Body.List[len(s.Body.List)-1]).Increment()
	end, constant := limit.Int()
	if op != token.LSS || !constant || !counter.Private() || stepped.Local() != counter.Local() || step <= 0 || n.Body().Jumps() ||
		n.Any(func(use Node) bool { return use != stepped && use.changes(counter.Local()) }) {
		return c, 0, false
	}
	start, ok := n.valueBefore(counter.Local())
	count := max(0, (end-start+step-1)/step)
	return Counter{Loop: n, Var: counter.Local(), Step: step, Limit: limit.String(), Count: count}, start + count*step, ok
}

func (n Node) changes(v *types.Var) bool { return n.Local() == v && n.Access() != Read }

// valueBefore returns the constant that earlier statements of n's block leave in v.
func (n Node) valueBefore(v *types.Var) (int64, bool) {
	for c, ok := n.Cursor.PrevSibling(); ok; c, ok = c.PrevSibling() {
		s := Node{c, n.Pkg}
		if left, op, right := s.Assignment(); left.Local() == v && (op == token.DEFINE || op == token.ASSIGN) {
			return right.Int()
		}
		if Is[*ast.LabeledStmt](s) || s.Any(func(use Node) bool { return use.changes(v) }) {
			earlier, final, ok := s.bodyCounter()
			return final, ok && earlier.Var == v
		}
	}
	return 0, false
}

func (c *Counter) setLimit(limit Node) {
	if c.Limit = limit.String(); limit.Calls("len") {
		c.Over = limit.Args()[0]
	}
}

// untouched reports whether the loop's body cannot change the counter.
func (c *Counter) untouched(counter Node) bool {
	body := c.Loop.Body()
	return counter.Private() && !slices.ContainsFunc(counter.Pkg.Uses(c.Var), func(use Node) bool {
		return use.Access() != Read && body.Contains(use)
	})
}

// Increment returns the parts of x++ or x += step, for a constant step.
func (n Node) Increment() (x Node, step int64) {
	if s, ok := n.Syntax().(*ast.IncDecStmt); ok && s.Tok == token.INC {
		return n.Sub(s.X), 1
	}
	if x, op, y := n.Assignment(); op == token.ADD_ASSIGN {
		if step, ok := y.Int(); ok {
			return x, step
		}
	}
	return Node{}, 0
}

// ArrayOf returns the array that t is or points to, or nil.
func ArrayOf(t types.Type) *types.Array {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		t = pointer.Elem()
	}
	array, _ := t.Underlying().(*types.Array)
	return array
}

// Under reports whether the underlying type of t is a T.
func Under[T types.Type](t types.Type) bool {
	_, ok := t.Underlying().(T)
	return ok
}

// Has reports whether t is a basic type with one of the properties in info.
func Has(t types.Type, info types.BasicInfo) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&info != 0
}
