package eval

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand/code"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

func (e *evaluator) fixed(obj types.Object) bool {
	v, ok := obj.(*types.Var)
	return ok && !e.Func.Assigned[obj] && !e.Shared[obj] && v.Kind() != types.ResultVar
}

// declare gives obj a new variable, and writes nothing down.
func (e *evaluator) declare(obj types.Object) *code.Var {
	v := &code.Var{Name: obj.Name(), Type: e.typeOfName(obj), Pos: obj.Pos(), Fixed: e.fixed(obj)}
	if v.Name == "_" {
		v.Name = "unused"
	}
	e.tracked[v], e.env[obj] = !e.Shared[obj], v.Ref()
	return v
}

func (e *evaluator) declareZero(obj types.Object, t ast.Expr) *code.Var {
	v := e.declare(obj)
	e.emit(&code.Stmt{Kind: code.Declare, Lhs: []*code.Expr{v.Ref()}, Rhs: []*code.Expr{e.verbatim(t)}})
	e.learn(v, e.zero(v.Type))
	return v
}

// zero returns the zero value of t, or nil if that is no Const.
func (e *evaluator) zero(t types.Type) *code.Expr {
	if !e.foldable(t) {
		return nil
	} else if typed.Has(t, types.IsBoolean) {
		return code.NewConst(constant.MakeBool(false), t)
	}
	return code.NewConst(constant.MakeInt64(0), t)
}

// declareResults makes local variables of the named results.
func (e *evaluator) declareResults() {
	for i, t := range typesIn(e.decl.Type.Results) {
		if obj := e.sig.Results().At(i); obj.Name() != "" {
			e.named = append(e.named, e.declareZero(obj, t))
		}
	}
}

// learn records that v now has the value x, which may be nil.
func (e *evaluator) learn(v *code.Var, x *code.Expr) {
	if x != nil && x.Op == code.Const && e.tracked[v] && types.Identical(x.Type, v.Type) {
		e.known[v] = derived(x)
	} else {
		delete(e.known, v)
	}
}

// derived returns the constant x as it is written anywhere else: with its type.
func derived(x *code.Expr) *code.Expr {
	y := code.NewConst(x.Val, x.Type)
	y.Loops, y.Entry = x.Loops, x.Entry
	return y
}

// value returns what the place x holds: a constant if that is known, or else x.
func (e *evaluator) value(x *code.Expr) *code.Expr {
	if known := e.known[x.Var]; known != nil {
		return derived(known)
	}
	if x.Table != nil && x.Table.Op == code.Const && types.Identical(x.Type, x.Table.Type) {
		y := derived(x.Table)
		y.Loops = loopsIn(x)
		if base, _ := x.Base(); base.Op == code.Global && !x.Has(func(part *code.Expr) bool { return code.IsReference(part.Type) }) {
			y.Entry = x
		}
		return y
	}
	return x
}

func loopsIn(x *code.Expr) (loops uint64) {
	x.Walk(func(y *code.Expr) bool { loops |= y.Loops; return true })
	return loops
}

// define declares objs, any of which may be nil, with values of their types or
// with one call. Where a variable can only ever mean what its value says, that
// is put in its place: this is how a pointer to an array leads back to the array.
func (e *evaluator) define(objs []types.Object, values []*code.Expr, temp bool) {
	s := &code.Stmt{Kind: code.Assign, Tok: token.DEFINE}
	if len(values) != len(objs) {
		s.Rhs = values
	}
	for i, obj := range objs {
		var x *code.Expr
		if len(values) == len(objs) {
			x = values[i]
			s.Rhs = append(s.Rhs, x)
		}
		switch {
		case obj == nil || obj.Name() == "_" || obj.Name() == "":
			s.Lhs = append(s.Lhs, code.NewBlank())
		case x != nil && e.fixed(obj) && types.Identical(x.Type, e.typeOfName(obj)) && stable(x):
			s.Lhs = append(s.Lhs, code.NewBlank()) // for the nil check, if there is one
			if e.env[obj] = x.Clone(); x.Op == code.Const {
				e.env[obj] = derived(x)
			}
		default:
			v := e.declare(obj)
			v.Temp = temp || !obj.Pos().IsValid()
			s.Lhs = append(s.Lhs, v.Ref())
			if e.learn(v, x); x != nil {
				bare(x, types.Typ[types.Int])
				if x.Op == code.Composite && isTable(x) && e.Mutable(obj.(*types.Var)) == "" && obj.Pos().IsValid() {
					e.env[obj].Table, e.folded = x.Clone(), append(e.folded, obj.(*types.Var))
				}
			}
		}
	}
	e.emit(s)
}

// stable reports whether x has the same value whenever it is evaluated, and
// cannot panic unless it does so the first time.
func stable(x *code.Expr) bool {
	switch {
	case x.Op == code.Const:
		return true
	case x.Op == code.Local && x.Var.Fixed:
		return true
	case x.Op == code.Slice && x.Safe && x.Indirect():
		return stable(x.Args[0])
	case x.Op == code.Addr, x.Op == code.Slice && x.Safe:
		x = x.Args[0]
	case x.Table == nil:
		return false
	}
	base, indirect := x.Base()
	if indirect {
		return stable(base)
	}
	return base.Op == code.Local || base.Op == code.Global
}

// hold evaluates x once, and returns an expression that may be cloned to use its value.
func (e *evaluator) hold(x *code.Expr, name string) *code.Expr {
	obj := types.NewVar(token.NoPos, e.Types, name, x.Type)
	e.define([]types.Object{obj}, []*code.Expr{x}, true)
	return e.env[obj]
}

func (e *evaluator) assign(places, values []*code.Expr) *code.Stmt {
	for i, place := range places {
		var x *code.Expr
		if len(values) == len(places) {
			x = bare(values[i], place.Type)
		}
		e.learn(place.Var, x)
	}
	s := &code.Stmt{Kind: code.Assign, Tok: token.ASSIGN, Lhs: places, Rhs: values}
	e.emit(s)
	return s
}

// forget drops what is known of the variables.
func (e *evaluator) forget(objs map[types.Object]bool) {
	for obj := range objs {
		if x := e.env[obj]; x != nil {
			delete(e.known, x.Var)
		}
	}
}

// unfold returns x in such a form that the compiler does not take it for a
// constant, unless it is one in the source. Constants follow other rules: they
// do not wrap around or round, and what would panic does not compile.
func (e *evaluator) unfold(x *code.Expr) *code.Expr {
	if x == nil || x.Op != code.Const || x.Written {
		return x
	}
	for _, s := range e.constants {
		if y := s.Rhs[0]; types.Identical(x.Type, y.Type) && equal(x, y) {
			return s.Lhs[0].Clone()
		}
	}
	v := &code.Var{Name: "k" + strings.Replace(x.Val.ExactString(), "-", "Minus", 1), Type: x.Type, Fixed: true}
	e.constants = append(e.constants, code.NewAssign(v.Ref(), token.DEFINE, bare(derived(x), types.Typ[types.Int])))
	return v.Ref()
}

// bare lets x be written without its type, if it is a constant of the type t that its place gives it.
func bare(x *code.Expr, t types.Type) *code.Expr {
	if x != nil && x.Op == code.Const && t != nil && types.Identical(x.Type, t) {
		x.Bare = true
	}
	return x
}

// convert returns x as a value of type t wherever it stands. name spells t.
func (e *evaluator) convert(x *code.Expr, t types.Type, name ast.Expr) *code.Expr {
	if y := e.asIs(x, t); y != nil {
		return y
	}
	return code.NewConvert(e.verbatim(name), x)
}

// convertTo is convert for a type that the source does not spell.
func (e *evaluator) convertTo(x *code.Expr, t types.Type, pos token.Pos) *code.Expr {
	if y := e.asIs(x, t); y != nil {
		return y
	} else if !e.Spellable(t) {
		panic(obstacle{pos, "the type " + types.TypeString(t, types.RelativeTo(e.Types)) + " has no name that holds in every build"})
	}
	return code.NewConvert(code.NewType(t), x)
}

// asIs returns x, if it has the type t with no conversion, or else nil.
func (e *evaluator) asIs(x *code.Expr, t types.Type) *code.Expr {
	_, alias := t.(*types.Alias)
	switch {
	case x.Type == nil || !types.Identical(x.Type, t):
		return nil
	case x.Op == code.Const:
		return derived(x)
	case x.Loose() || alias && x.Type != t && !e.Spellable(t):
		return nil
	}
	return x
}
