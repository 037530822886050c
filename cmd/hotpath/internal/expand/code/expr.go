// Package code holds a function as the partial evaluator leaves it, improves
// it, and prints it as Go. Variables are objects, and get their names only
// when printed, so nothing here can be shadowed.
package code

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// A Var is a parameter, a local variable or a local constant.
type Var struct {
	Name string // a suggestion
	Type types.Type
	Pos  token.Pos // of its declaration in the source, if it has one

	Fixed  bool // it never changes once declared
	Temp   bool // it stands for an argument or result, and need not be kept
	Result bool // a named result, which is read where no expression shows it
	Below  int  // if positive, its value is from 0 up to this

	nonNil  bool
	carrier bool // an array that only brings values to the variables that replace it
}

// An Op is a kind of expression.
type Op int

// The kinds of expression, and their Args.
const (
	Const     Op = iota // Val, an integer or a boolean; Text is how the source spelt it
	Local               // Var
	Blank               // _
	Global              // Text, a name that the function does not declare
	Package             // Pkg, as a qualifier
	TypeName            // Type
	Verbatim            // source text: Parts, with Args between them
	Unary               // Tok x
	Binary              // x Tok y
	Addr                // &x
	Deref               // *x
	Index               // x[i]
	Slice               // x[low:high] or x[low:high:max]; an absent bound is nil
	Field               // x.Text, a field that is not promoted
	Member              // x.Text, any other selection, which may take the address of x
	Assert              // x.(T)
	Convert             // T(x)
	Call                // f(args); Tok is ELLIPSIS if they are spread
	Composite           // T{elements}; T is nil if it is elided
	Pair                // key: value
)

// An Expr is an expression. No node appears twice in a function.
type Expr struct {
	Op    Op
	Type  types.Type
	Args  []*Expr
	Tok   token.Token
	Text  string
	Parts []string
	Val   constant.Value
	Var   *Var
	Pkg   *types.Package

	Source ast.Expr // what it was made from, if anything

	// Keys has the index or field number of each element of a Composite. It is
	// nil if they are not known.
	Keys []int

	// Table is the literal that this has as its value for good. For a pointer,
	// it is the value pointed to.
	Table *Expr

	// Entry is where in a package-level array a Const was found.
	Entry *Expr

	// Loops has a bit, by depth, for each loop whose unrolling made this a Const.
	Loops uint64

	Written  bool // a constant in the source too
	Safe     bool // the operation has no effect, and cannot panic unless on a nil pointer
	Constant bool // to the compiler, whether or not Val is known
	Bare     bool // a constant or nil that is written without its type
	Parens   bool // the source has them
	Stored   bool // a variable that the Verbatim around it assigns, which to the compiler is no use
}

// NewConst returns a constant that is written with its type.
func NewConst(val constant.Value, t types.Type) *Expr {
	return &Expr{Op: Const, Val: val, Type: t, Safe: true, Constant: true}
}

// NewInt returns an untyped constant.
func NewInt(n int) *Expr {
	x := NewConst(constant.MakeInt64(int64(n)), types.Typ[types.Int])
	x.Bare = true
	return x
}

// NewBlank returns the blank identifier.
func NewBlank() *Expr { return &Expr{Op: Blank, Safe: true} }

// NewType returns the name of t.
func NewType(t types.Type) *Expr { return &Expr{Op: TypeName, Type: t, Safe: true} }

// NewConvert returns x converted to the type that name denotes.
func NewConvert(name, x *Expr) *Expr {
	// Only a conversion from a slice to an array, or to a pointer to one, can panic.
	safe := !typed.Under[*types.Slice](x.Type) && !IsTypeParam(x.Type)
	return &Expr{Op: Convert, Type: name.Type, Args: []*Expr{name, x}, Safe: safe, Constant: x.Constant && typed.Under[*types.Basic](name.Type)}
}

// NewElement returns x[i], where x is an array, or a pointer to one, that has such an element.
func NewElement(x *Expr, i int) *Expr {
	return &Expr{Op: Index, Type: typed.ArrayOf(x.Type).Elem(), Args: []*Expr{x, NewInt(i)}, Safe: true}
}

// Ref returns a use of v.
func (v *Var) Ref() *Expr { return &Expr{Op: Local, Var: v, Type: v.Type, Safe: true} }

// Clone returns a copy of x that shares no node with it.
func (x *Expr) Clone() *Expr {
	if x == nil {
		return nil
	}
	y := *x
	y.Args = slices.Clone(x.Args)
	for i, arg := range y.Args {
		y.Args[i] = arg.Clone()
	}
	return &y
}

// Walk calls visit for x and, where that returns true, for the operands.
func (x *Expr) Walk(visit func(*Expr) bool) {
	if x != nil && visit(x) {
		for _, arg := range x.Args {
			arg.Walk(visit)
		}
	}
}

// Has reports whether match holds for any node of x.
func (x *Expr) Has(match func(*Expr) bool) (found bool) {
	x.Walk(func(y *Expr) bool {
		found = found || match(y)
		return !found
	})
	return found
}

// Int returns the value of x, if that is a constant which can be an index on any target.
func (x *Expr) Int() (int, bool) {
	if x == nil || x.Op != Const || x.Val.Kind() != constant.Int {
		return 0, false
	}
	n, exact := constant.Int64Val(x.Val)
	return int(n), exact && 0 <= n && n < 1<<31
}

// Element returns the element of a Composite that has this key, or nil.
func (x *Expr) Element(key int) *Expr {
	i := key
	if i >= len(x.Keys) || x.Keys[i] != key {
		if i = slices.Index(x.Keys, key); i < 0 {
			return nil
		}
	}
	if element := x.Args[1+i]; element.Op == Pair {
		return element.Args[1]
	}
	return x.Args[1+i]
}

// Loose reports whether x may take its type from where it stands, as 1<<n does.
func (x *Expr) Loose() bool {
	switch {
	case x.Op == Unary && x.Tok != token.ARROW, x.Op == Binary && IsShift(x.Tok):
		return x.Args[0].Loose()
	case x.Op == Binary && x.Tok.Precedence() == token.EQL.Precedence():
		return x.Type != types.Typ[types.Bool]
	case x.Op == Binary:
		return x.Args[0].Loose() && x.Args[1].Loose()
	}
	return x.Bare
}

// Indirect reports whether x selects from what a pointer points to.
func (x *Expr) Indirect() bool {
	return (x.Op == Deref || x.Op == Index || x.Op == Field || x.Op == Slice) && typed.Under[*types.Pointer](x.Args[0].Type)
}

// Total reports whether evaluating x has no effect and cannot panic.
func (x *Expr) Total() bool {
	return !x.Has(func(y *Expr) bool {
		if !y.Indirect() {
			return !y.Safe
		}
		pointer := y.Args[0]
		return !y.Safe || pointer.Op != Addr && (pointer.Op != Local || !pointer.Var.nonNil)
	})
}

// Owner returns the variable that x is, or is a part of, or nil.
func (x *Expr) Owner() *Var {
	for x.Op == Index || x.Op == Field || x.Op == Member {
		if x = x.Args[0]; IsReference(x.Type) {
			return nil
		}
	}
	return x.Var
}

// Base returns the expression from which x is reached by fields and constant
// indexes in range. That is a pointer if the first step is indirect.
func (x *Expr) Base() (base *Expr, indirect bool) {
	for x.Op == Deref || x.Op == Field || x.Op == Index && x.Safe && x.Args[1].Op == Const {
		if x.Indirect() {
			return x.Args[0], true
		} else if !x.Safe {
			break
		}
		x = x.Args[0]
	}
	return x, false
}

// IsShift reports whether op is << or >>.
func IsShift(op token.Token) bool { return op == token.SHL || op == token.SHR }

// IsTypeParam reports whether t is a type parameter.
func IsTypeParam(t types.Type) bool {
	_, ok := types.Unalias(t).(*types.TypeParam)
	return ok
}

// IsReference reports whether what is selected from a t lies outside it.
func IsReference(t types.Type) bool {
	return typed.Under[*types.Pointer](t) || typed.Under[*types.Slice](t) || typed.Under[*types.Map](t)
}

// OpOf returns the operator of an assignment such as +=.
func OpOf(assign token.Token) token.Token { return assign - token.ADD_ASSIGN + token.ADD }

// SafeOp reports whether x op y cannot panic.
func SafeOp(op token.Token, x, y *Expr) bool {
	switch op {
	case token.QUO, token.REM:
		return y.Constant || typed.Has(x.Type, types.IsFloat)
	case token.SHL, token.SHR:
		return y.Constant || typed.Has(y.Type, types.IsUnsigned)
	case token.EQL, token.NEQ: // an interface may hold what cannot be compared
		return typed.Under[*types.Basic](x.Type) && typed.Under[*types.Basic](y.Type)
	}
	return true
}
