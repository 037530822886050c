package remedy

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// A byteLoop is a loop that counts in ones, and has one statement.
type byteLoop struct {
	typed.Counter
	value *types.Var // of a range
}

// part returns the bytes that the expression n takes in turn, as a slice.
func (l byteLoop) part(n typed.Node) (string, bool) {
	x, index := n.Index()
	if offset := l.offset(n); offset.OK() && isByte(n.Type()) && l.fixed(x) {
		if typed.ArrayOf(x.Type()) != nil {
			return fmt.Sprintf("%s[%s:][:%s]", x, offset, l.Limit), true
		}
		return fmt.Sprintf("%s[:%s]", reslice(x, offset.String(), "len("+x.String()+")"), l.Limit), elem(x.Type()) != nil
	}
	if l.value != nil && n.Local() == l.value && elem(l.Over.Type()) != nil {
		x = l.Over
	} else if l.Var == nil || index.Local() != l.Var || !isInt(l.Var.Type()) {
		return "", false
	}
	if !n.OK() || !isByte(n.Type()) {
		return "", false
	}
	array := typed.ArrayOf(x.Type())
	switch whole := x.String() == l.Over.String(); {
	case array != nil && l.fixed(x):
		return fmt.Sprintf("%s[%s:%s]", x, l.Start, l.Limit), true
	case elem(x.Type()) == nil || !x.Stable(l.Loop):
		return "", false
	case whole && !l.Start.OK():
		return x.String(), true
	case whole:
		return fmt.Sprintf("%s[%s:]", x, l.Start), true
	}
	return reslice(x, l.Start.String(), l.Limit), true
}

// offset returns that of x[offset+i], for a counter i from 0, or the zero Node.
// The loops that get advice store only bytes, so they cannot change an int.
func (l byteLoop) offset(n typed.Node) typed.Node {
	_, index := n.Index()
	i, op, offset := index.Binary()
	if offset.Local() == l.Var {
		i, offset = offset, i
	}
	if op != token.ADD || l.Var == nil || i.Local() != l.Var || !isInt(l.Var.Type()) || l.Start.OK() || offset.Local() == l.Var ||
		!l.fixed(offset) && !offset.Stable(l.Loop) {
		return typed.Node{}
	}
	return offset
}

func (l byteLoop) hasOffset(n typed.Node) bool { return l.offset(n).OK() }

// shifts reports whether the loop reads the variable that dst is an element of at
// another index. Later passes may then be meant to see what earlier ones wrote.
func (l byteLoop) shifts(dst typed.Node) bool {
	x, index := dst.Index()
	return l.value != nil && l.Over.Var() == x.Var() && l.hasOffset(dst) || l.Loop.Body().Any(func(n typed.Node) bool {
		y, other := n.Index()
		return y.OK() && y.Var() == x.Var() && other.String() != index.String()
	})
}

// fixed reports whether x names the same variable or field on every pass.
func (l byteLoop) fixed(x typed.Node) bool {
	if s, ok := x.Syntax().(*ast.SelectorExpr); ok && x.Var() != nil && x.Var().IsField() {
		return l.fixed(x.Sub(s.X))
	}
	return x.Var() != nil && !l.Loop.Contains(x.Pkg.Decl(x.Var()))
}

// mayFollowNil reports whether the loop indexes through a pointer that could be nil if there are no passes.
func (l byteLoop) mayFollowNil() bool {
	return hoisted(l.Loop, l.Loop.Body()) != "" || l.Loop.Body().Any(func(n typed.Node) bool {
		x, _ := n.Index()
		_, pointer := x.Type().Underlying().(*types.Pointer)
		return pointer
	})
}

// guarded puts lines under the condition that the loop runs at all, where slicing would not allow for that.
func (l byteLoop) guarded(lines ...string) string {
	if !l.Start.OK() && (l.Over.OK() && !l.mayFollowNil() && !l.Loop.Any(l.hasOffset) || l.Count > 0) {
		return strings.Join(lines, "\n")
	}
	return fmt.Sprintf("if %s < %s {\n\t%s\n}", cmp.Or(l.Start.String(), "0"), l.Limit, strings.Join(lines, "\n\t"))
}

// wordWide also returns a verb for what the loop does.
func wordWide(c typed.Counter) (Remedy, string) {
	const shortest = 8
	statements := c.Loop.Body().Statements()
	if c.Step != 1 || len(statements) != 1 || c.Count >= 0 && c.Count < shortest || c.Start.Any(isRealCall) {
		return Remedy{}, ""
	}
	l := byteLoop{Counter: c}
	if s, ok := c.Loop.Syntax().(*ast.RangeStmt); ok {
		if s.Tok != token.DEFINE {
			return Remedy{}, ""
		}
		l.value = c.Loop.Sub(s.Value).Local()
	}
	if typed.Is[*ast.IfStmt](statements[0]) {
		return l.test(statements[0])
	}
	return l.assign(statements[0])
}

// toTheEnd reports whether n, a part, is of the very slice whose length ends the
// loop. Any other may be shorter, and yet long enough for a loop that stops early.
func (l byteLoop) toTheEnd(n typed.Node) bool {
	x, _ := n.Index()
	return !x.OK() || x.String() == l.Over.String() && !l.hasOffset(n)
}

// outlives reports whether the counter is declared outside the loop, which leaves a value in it.
func (l byteLoop) outlives() bool { return l.Var != nil && !l.Loop.Contains(l.Loop.Pkg.Decl(l.Var)) }

func (l byteLoop) assign(statement typed.Node) (Remedy, string) {
	left, op, right := statement.Assignment()
	dst, ok := l.part(left)
	if !ok || l.outlives() || left.Local() != nil || l.shifts(left) {
		return Remedy{}, ""
	}
	r := Remedy{ID: WordWide, Gain: 0.8, Text: "write this for the loop"}
	x, xor, y := right.Binary()
	if op == token.XOR_ASSIGN {
		x, op, xor, y = left, token.ASSIGN, token.XOR, right
	}
	src, isCopy := l.part(right)
	a, ok1 := l.part(x)
	b, ok2 := l.part(y)
	const short = "; a slice that is too short panics before any byte is written"
	switch {
	case op != token.ASSIGN:
	case xor == token.XOR && ok1 && ok2:
		r.Code = l.guarded(fmt.Sprintf("subtle.XORBytes(%s, %s, %s)", dst, a, b))
		r.Caveat = "it panics if the destination overlaps a source other than exactly, so keep the loop if that can happen" + short
		return r, "XORs"
	case isCopy:
		r.Code = l.guarded(fmt.Sprintf("copy(%s, %s)", dst, src))
		r.Caveat = "if the destination starts inside the source, the loop repeats bytes and copy does not, so keep the loop if that can happen" + short
		return r, "copies"
	}
	return Remedy{}, ""
}

func (l byteLoop) test(statement typed.Node) (Remedy, string) {
	s, body := statement.Syntax().(*ast.IfStmt), statement.Body().Statements()
	if s.Init != nil || s.Else != nil || len(body) != 1 {
		return Remedy{}, ""
	}
	branch, _ := body[0].Syntax().(*ast.BranchStmt)
	breaks, returns := branch != nil && branch.Tok == token.BREAK && branch.Label == nil, typed.Is[*ast.ReturnStmt](body[0])
	mentions := func(v *types.Var) bool {
		return v != nil && body[0].Any(func(n typed.Node) bool { return n.Local() == v })
	}
	x, op, y := statement.Sub(s.Cond).Binary()
	a, ok := l.part(x)
	b, both := l.part(y)
	r := Remedy{ID: WordWide, Gain: 0.8, Text: "write this for the loop"}
	switch {
	case !ok || mentions(l.value):
	case op == token.NEQ && both && returns && !mentions(l.Var) && !l.outlives():
		r.Code = l.guarded(fmt.Sprintf("if !bytes.Equal(%s, %s) {", a, b), "\t"+body[0].String(), "}")
		r.Caveat = "a slice that is too short then panics even if an earlier byte differs, so compare the lengths first if that can happen"
		return r, "compares"
	case op != token.EQL || !y.Stable(l.Loop) || !l.toTheEnd(x):
	case breaks && l.outlives() && l.Start.Local() == l.Var:
		found := statement.Fresh("skip")
		r.Code = l.guarded(fmt.Sprintf("if %s := bytes.IndexByte(%s, %s); %[1]s >= 0 {", found, a, y),
			fmt.Sprintf("\t%s += %s", l.Var.Name(), found), "} else {", fmt.Sprintf("\t%s = %s", l.Var.Name(), l.Limit), "}")
		return r, "searches"
	case returns && mentions(l.Var) && !l.outlives() && !l.Start.OK():
		r.Code = l.guarded(fmt.Sprintf("if %s := bytes.IndexByte(%s, %s); %[1]s >= 0 {", l.Var.Name(), a, y), "\t"+body[0].String(), "}")
		return r, "searches"
	case returns && !mentions(l.Var) && !l.outlives():
		r.Code = l.guarded(fmt.Sprintf("if bytes.IndexByte(%s, %s) >= 0 {", a, y), "\t"+body[0].String(), "}")
		return r, "searches"
	}
	return Remedy{}, ""
}
