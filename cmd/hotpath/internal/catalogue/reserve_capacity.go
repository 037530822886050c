package catalogue

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// reserveCapacity gives a first capacity to a slice that grows by append: the
// count of a loop that appends on every pass, or else a guess, of which it
// proposes two for a measurement to choose from. A nil slice stays nil until it
// has an element, and a count that memory may not hold is left to append.
// The capacity that the slice has to spare in the end may change.
//
// Preconditions: the slice is a local variable or a result that starts empty, and
// its function cannot tell when it moves to a larger array.
var reserveCapacity = optimisation{
	id: "reserve-capacity", cures: []Kind{Growth}, gain: 0.7,
	edit: reserveCapacities, editGain: 0.5, failure: "the compiled code is the same",
}

const (
	mostReserved = 1 << 20 // bytes, for a count that no data in memory vouches for
	mostGuessed  = 2 << 10
	mostGuards   = 4
)

// A growing is a slice that starts empty.
type growing struct {
	*function
	v       *types.Var
	typ     ast.Expr
	initial typed.Node // zero if it starts nil
	appends []typed.Node
	size    int64 // of an element
}

func reserveCapacities(f *function) {
	for name := range f.node.All((*ast.Ident)(nil)) {
		v, _ := f.Info.Defs[name.Syntax().(*ast.Ident)].(*types.Var)
		if v == nil || elem(v.Type()) == nil || v.Kind() != types.LocalVar && v.Kind() != types.ResultVar {
			continue
		}
		// An element whose size depends on a type parameter counts as a large one.
		g := growing{function: f, v: v, initial: f.Initial(v), appends: f.Appends(v), size: cmp.Or(name.Sizeof(elem(v.Type())), 64)}
		if g.typ = g.emptyType(name); g.typ == nil || !g.growsOften() {
			continue
		}
		why := f.SeesGrowth(v)
		if v.Kind() == types.ResultVar && name.Func().Any(typed.Is[*ast.DeferStmt]) {
			why = "it is a result, which could be returned empty after a panic"
		}
		if why != "" {
			f.refuse(around(g.appends...).Syntax(), nil, "%s cannot get a capacity: %s", v.Name(), why)
		} else if !g.reserveCount() {
			g.guess(16*max(1, 4/g.size), 0.45)
			g.guess(4*max(1, 4/g.size), 0.3)
		}
	}
}

// emptyType returns the type that the declaration at name spells, if that leaves the slice empty with no capacity.
func (g growing) emptyType(name typed.Node) ast.Expr {
	switch decl := name.Parent().Syntax().(type) {
	case *ast.Field:
		return decl.Type
	case *ast.ValueSpec:
		if decl.Values == nil {
			return decl.Type
		}
	}
	if literal, ok := g.initial.Syntax().(*ast.CompositeLit); ok && len(literal.Elts) == 0 {
		return literal.Type
	} else if args := g.initial.Args(); g.initial.Calls("make") && all(args[1:], func(size typed.Node) bool { return size.String() == "0" }) {
		return expr(args[0])
	}
	return nil
}

func spreads(statement typed.Node) bool {
	_, _, call := statement.Assignment()
	return call.Syntax().(*ast.CallExpr).Ellipsis.IsValid() || len(call.Args()) == 1
}

// repeats reports whether n can run several times for one declaration of the slice.
func (g growing) repeats(n typed.Node) bool {
	return n.Loop().OK() && !n.Loop().Body().Contains(g.Decl(g.v))
}

func (g growing) growsOften() bool {
	return len(g.appends) >= 3 || slices.ContainsFunc(g.appends, g.repeats)
}

// reserveCount proposes the count of the loop that holds the slice's first use, and reports whether that is known.
func (g growing) reserveCount() bool {
	loop := g.appends[0].Loop()
	limit, over := g.passes(loop)
	count := limit.String()
	if over > 0 {
		count = "len(" + count + ")"
	}
	statement := loop
	for typed.Is[*ast.LabeledStmt](statement.Parent()) {
		statement = statement.Parent()
	}
	if !limit.OK() || g.Unsettled(limit.Syntax()).OK() || !g.repeats(g.appends[0]) || g.repeats(loop) || !inList(statement) || !loop.Body().Contains(g.Uses(g.v)[0]) {
		return false
	}
	inLoop := slices.DeleteFunc(slices.Clone(g.appends), func(a typed.Node) bool { return !loop.Contains(a) })
	var each int64
	for _, a := range inLoop {
		if _, _, call := a.Assignment(); a.Parent() == loop.Body() && !spreads(a) {
			each += int64(len(call.Args()) - 1)
		}
	}
	// A pass that has begun must append before anything can see the slice, or nil would not stay nil.
	mentions := 0
	for _, use := range g.Uses(g.v) {
		if loop.Contains(use) {
			mentions++
		}
	}
	if each == 0 || loop.Body().Any(func(n typed.Node) bool { return g.skips(n, loop) }) || !g.initial.OK() && mentions > 2*len(inLoop) {
		return false
	}

	d := g.draft(statement, "reserve room for all of %s before the loop on line %d", g.v.Name(), line(loop))
	d.c.NeverLoses = !loop.Body().Jumps() && len(g.appends) == 1 && (typed.Is[*ast.RangeStmt](loop) || g.Counter(loop) != nil)
	d.needs(g.typ, d.at)
	room := count
	if each > 1 {
		room = fmt.Sprintf("%d*%s", each, count)
	}
	made := fmt.Sprintf("make(%s, 0, %s)", g.Source(g.typ), room)
	previous, _ := statement.Cursor.PrevSibling()
	most := max(1, mostReserved/(each*g.size))
	fixed, isFixed := g.portableInt(limit)
	switch {
	case limit.Const() != nil && (!isFixed || fixed <= 0 || int64(fixed) > most):
		return false
	case !isFixed && each*g.size > 4*over:
		d.splice(d.at, d.at, "if 0 < %s && %[1]s <= %d {\n%s = %s\n}\n", count, most, g.v.Name(), made)
	case !isFixed && !g.initial.OK():
		d.splice(d.at, d.at, "if %s > 0 {\n%s = %s\n}\n", count, g.v.Name(), made)
	case previous.Valid() && g.initial.Parent().Syntax() == previous.Node() && len(previous.Node().(*ast.AssignStmt).Lhs) == 1:
		d.replace(g.initial, "%s", made)
	default:
		d.splice(d.at, d.at, "%s = %s\n", g.v.Name(), made)
	}
	d.submit(around(inLoop...))
	return true
}

// skips reports whether n may end a pass of loop early, and leave the slice to be used.
func (g growing) skips(n, loop typed.Node) bool {
	switch s := n.Syntax().(type) {
	case *ast.ReturnStmt:
		return len(s.Results) == 0 && g.v.Kind() == types.ResultVar
	case *ast.BranchStmt:
		inner := n.Loop()
		if s.Tok != token.CONTINUE {
			inner = n.Up((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil), (*ast.SwitchStmt)(nil), (*ast.TypeSwitchStmt)(nil), (*ast.SelectStmt)(nil))
		}
		return s.Label != nil || inner == loop
	}
	return false
}

// passes returns what loop evaluates first to know its passes, or the zero Node.
// If that is no int but a slice or a map, over is the size of its elements, at least 1.
func (g growing) passes(loop typed.Node) (limit typed.Node, over int64) {
	var collection typed.Node
	switch s := loop.Syntax().(type) {
	case *ast.RangeStmt:
		if limit = loop.Sub(s.X); !isInt(limit.Type()) {
			collection = limit
		}
	case *ast.ForStmt:
		counter, op, end := loop.Sub(s.Cond).Binary()
		left, sets, start := g.Find(s.Init).Assignment()
		stepped, step := g.Find(s.Post).Increment()
		if i := counter.Local(); op != token.LSS || i == nil || left.Local() != i || start.String() != "0" || stepped.Local() != i || step != 1 ||
			sets != token.DEFINE && sets != token.ASSIGN || !isInt(i.Type()) || g.UsedIn(i, end.Syntax()) {
			return typed.Node{}, 0
		}
		if limit = end; end.Calls("len") {
			collection = end.Args()[0]
		}
	default:
		return typed.Node{}, 0
	}
	limit = cmp.Or(collection, limit)
	if limit.Any(typed.Is[*ast.CompositeLit]) || g.Footprint(limit).Acts || !typed.Is[*ast.Ident](limit) && !typed.Is[*ast.SelectorExpr](limit) && !typed.Is[*ast.BasicLit](limit) {
		return typed.Node{}, 0
	}
	switch t := limit.Type().Underlying().(type) {
	case *types.Slice:
		if limit.Sizeof(t.Elem()) > 0 || !typed.Under[*types.Struct](t.Elem()) && !typed.Under[*types.Array](t.Elem()) { // or its length takes no memory
			return limit, max(1, limit.Sizeof(t.Elem()))
		}
	case *types.Map:
		return limit, max(1, limit.Sizeof(t.Key())+limit.Sizeof(t.Elem()))
	}
	if collection.OK() {
		return typed.Node{}, 0
	}
	return limit, 0
}

// guess proposes a first capacity of n.
func (g growing) guess(n int64, gain float64) {
	if n*g.size > mostGuessed {
		return
	}
	d := g.draft(g.appends[0], "start %s with room for %d elements", g.v.Name(), n)
	d.c.Gain = gain
	made := fmt.Sprintf("make(%s, 0, %d)", g.Source(g.typ), n)
	if g.initial.OK() {
		d.replace(g.initial, "%s", made)
		d.submit(around(g.appends...))
		return
	}
	var guarded []typed.Node
	for _, a := range g.appends {
		_, _, call := a.Assignment()
		seesNil := slices.ContainsFunc(g.Uses(g.v), func(use typed.Node) bool { return call.Contains(use) && typed.Is[*ast.BinaryExpr](use.Outer()) })
		if spreads(a) || seesNil || !inList(a) || slices.ContainsFunc(guarded, func(earlier typed.Node) bool { return earlier.Parent().Contains(a) }) {
			continue
		}
		at := a.Syntax().Pos()
		guarded = append(guarded, a)
		d.needs(g.typ, at)
		d.splice(at, at, "if %s == nil {\n%[1]s = %s\n}\n", g.v.Name(), made)
	}
	if 0 < len(guarded) && len(guarded) <= mostGuards {
		d.submit(around(g.appends...))
	}
}
