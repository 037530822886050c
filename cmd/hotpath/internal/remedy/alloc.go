package remedy

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// A remedy asks for between so many bytes of stack. They are cleared on each use.
const (
	leastStack = 512
	mostStack  = 4096
)

// ForStaying advises on n, a make or a conversion that allocates although it
// does not escape. usual is the size in bytes that it was seen to have, or 0.
func ForStaying(n typed.Node, usual float64) Remedy {
	if !n.OK() || elem(n.Type()) == nil || !typed.Is[*ast.CallExpr](n) || usual > mostStack {
		return Remedy{}
	}
	bytes := int64(leastStack)
	for float64(bytes) < usual {
		bytes *= 2
	}
	const guess = 2 // for the size of a type parameter, on the side of enough elements
	args, t, most := n.Args(), n.TypeString(n.Type()), bytes/cmp.Or(n.Sizeof(elem(n.Type())), guess)
	x := n.AssignedTo()
	if most < 4 || x.Local() == nil || slices.ContainsFunc(args, func(arg typed.Node) bool { return arg.Any(isRealCall) }) {
		return Remedy{}
	}
	declares := n.Pkg.Decl(x.Local()) == x
	r := Remedy{ID: StackArray, Gain: 0.8, Text: fmt.Sprintf("keep up to %d elements on the stack", most)}
	switch {
	case !declares: // an array made in a loop or a branch might have to outlive it
		return Remedy{}
	case n.Calls("make") && len(args) > 1 && isInt(args[len(args)-1].Type()):
		length, capacity := args[1], args[len(args)-1]
		r.Code = code([]string{"var %s %s", "if %s <= %d {", "\t%[1]s = make(%[2]s, %[4]d)[:%[5]s:%[3]s]", "} else {", "\t%[1]s = %[6]s", "}"},
			x, t, capacity, most, length, n)
	case !n.IsConversion() || !typed.Has(args[0].Type(), types.IsString):
		return Remedy{}
	case isByte(elem(n.Type())):
		r.Code = fmt.Sprintf("%s := append(make(%s, 0, %d), %s...)", x, t, most, args[0])
	default:
		r.Text = fmt.Sprintf("keep up to %d runes in an array on the stack", most)
		r.Code = code([]string{"%s := make(%s, 0, %d)", "for _, %s := range %s {", "\t%[1]s = append(%[1]s, %[4]s)", "}"},
			x, t, most, n.Fresh("c"), args[0])
	}
	// The new declaration comes before the operands, and would hide a variable of its name.
	hidden := func(inner typed.Node) bool { return typed.Is[*ast.Ident](inner) && inner.String() == x.String() }
	if n.Any(hidden) {
		return Remedy{}
	}
	return r
}

// An Escape is a value on the heap.
type Escape struct {
	Node     typed.Node // the expression, or the identifier that declares the variable
	Last     typed.Node // the last step of its escape, in the same function
	TooLarge bool
	Boxed    bool
}

// variable returns the local that holds the value, or nil.
func (e Escape) variable() *types.Var {
	if typed.Is[*ast.Ident](e.Node) {
		return e.Node.Local()
	}
	if x := e.Node.AssignedTo(); x.Local() != nil && x.Pkg.Decl(x.Local()) == x {
		return x.Local()
	}
	return nil
}

// ForEscape advises on a value that escapes.
func ForEscape(e Escape) Remedy {
	switch {
	case !e.Node.OK():
		return Remedy{}
	case e.Boxed:
		return concreteResult(e.Node)
	case e.TooLarge:
		return usePool(e)
	}
	// The compiler knows a literal by its & or by its brace.
	if e.Node.Cursor.ParentEdgeKind() == edge.UnaryExpr_X && typed.Is[*ast.CompositeLit](e.Node) {
		e.Node = e.Node.Parent()
	}
	return first(e, copyOnRarePath, scratchInOwner, callerProvides, returnValue, allocateTogether)
}

func copyOnRarePath(e Escape) Remedy {
	v, call := e.variable(), e.Last.Up((*ast.CallExpr)(nil))
	if v == nil || !call.Calls("panic", "fmt.Sprintf", "fmt.Sprint", "fmt.Errorf") {
		return Remedy{}
	}
	if block := call.Up((*ast.BlockStmt)(nil)); !failing(block) || !typed.Is[*ast.IfStmt](block.Parent()) || block.Contains(e.Node) {
		return Remedy{}
	}
	for _, arg := range call.Args() {
		whole := arg
		if s, ok := arg.Syntax().(*ast.SliceExpr); ok {
			whole = arg.Sub(s.X)
		}
		if whole.Local() == v && elem(arg.Type()) != nil {
			return Remedy{
				ID: CopyOnRarePath, Gain: 0.8,
				Text: fmt.Sprintf("%s escapes on the path that fails or panics: copy it there, by writing this for %s on line %d", v.Name(), arg, line(arg)),
				Code: fmt.Sprintf("append(%s{}, %s...)", arg.TypeString(arg.Type()), arg),
			}
		}
	}
	return Remedy{}
}

// borrowers promise not to keep the bytes that they are given.
var borrowers = []string{
	"(io.Reader).Read", "(io.Writer).Write", "(io.ReaderAt).ReadAt", "(io.WriterAt).WriteAt", "io.ReadFull", "io.ReadAtLeast",
	"(net.Conn).Read", "(net.Conn).Write", "(crypto/cipher.Block).Encrypt", "(crypto/cipher.Block).Decrypt",
}

func scratchInOwner(e Escape) Remedy {
	v, f := e.variable(), declared(e.Node)
	if v == nil || f == nil || f.Signature().Recv() == nil || v.Kind() != types.LocalVar || !typed.Is[*ast.FuncDecl](e.Node.Func()) {
		return Remedy{}
	}
	receiver := f.Signature().Recv()
	owner, ok := receiver.Type().(*types.Pointer)
	array, isArray := v.Type().Underlying().(*types.Array)
	lent := func(use typed.Node) bool { return use.Parent().Calls(borrowers...) }
	if !ok || !isArray || !isByte(array.Elem()) || !token.IsIdentifier(receiver.Name()) || receiver.Name() == "_" || !confined(e.Node.Pkg, v, lent) {
		return Remedy{}
	}
	if _, ok := owner.Elem().Underlying().(*types.Struct); !ok {
		return Remedy{}
	}
	field, t := v.Name()+"Scratch", e.Node.TypeString(v.Type())
	value := t + "{}"
	if initial := e.Node.Pkg.Initial(v); initial.OK() {
		value = initial.String()
	}
	return Remedy{
		ID: ScratchInOwner, Gain: 0.8,
		Text: fmt.Sprintf("the callee may not keep %s, so add the field %s %s to %s, and declare it so", v.Name(), field, t, e.Node.TypeString(owner.Elem())),
		Code: code([]string{"%s := &%s.%s", "*%[1]s = %[4]s"}, v.Name(), receiver.Name(), field, value),
		Caveat: fmt.Sprintf("%s then writes to *%s, so calls on one value must not overlap, from other goroutines or from the callee",
			f.Name(), receiver.Name()),
	}
}

func usePool(e Escape) Remedy {
	v := e.variable()
	if v == nil || !confined(e.Node.Pkg, v, nothing) || e.Node.Loop().OK() || v.Kind() != types.LocalVar {
		return Remedy{}
	}
	array, slice := "", ""
	switch args := e.Node.Args(); {
	case e.Node.Calls("new") && typed.ArrayOf(v.Type()) != nil && e.Node.Pkg.TypesInfo.Types[args[0].Syntax().(ast.Expr)].IsType():
		array = args[0].String()
	case e.Node.Calls("make") && len(args) == 2 && args[1].Const() != nil && elem(v.Type()) != nil:
		array, slice = fmt.Sprintf("[%s]%s", args[1], e.Node.TypeString(elem(v.Type()))), "[:]"
	case typed.Is[*ast.Ident](e.Node) && typed.ArrayOf(v.Type()) != nil && !e.Node.Pkg.Initial(v).OK():
		array = e.Node.TypeString(v.Type())
	default:
		return Remedy{}
	}
	return Remedy{
		ID: UsePool, Gain: 0.6,
		Text: fmt.Sprintf("nothing keeps %s, so take it from a pool, declared outside the function", v.Name()),
		Code: code([]string{
			"var %s = sync.Pool{New: func() any { return new(%s) }}", "",
			"%[3]s := %[1]s.Get().(*%[2]s)", "defer %[1]s.Put(%[3]s)", "clear(%[3]s[:])", "%[4]s := %[3]s%[5]s",
		}, e.Node.Fresh(v.Name()+"Pool"), array, e.Node.Fresh("pooled"), v.Name(), slice),
	}
}

func callerProvides(e Escape) Remedy {
	v, f, args := e.variable(), declared(e.Node), e.Node.Args()
	returned := func(use typed.Node) bool { return typed.Is[*ast.ReturnStmt](use.Parent()) }
	if v == nil || f == nil || !e.Node.Calls("make") || len(args) != 2 || elem(v.Type()) == nil || e.Node.Loop().OK() ||
		!typed.Is[*ast.FuncDecl](e.Node.Func()) || !confined(e.Node.Pkg, v, returned) || args[1].Any(isRealCall) {
		return Remedy{}
	}
	if slices.ContainsFunc(e.Node.Pkg.Uses(f), func(use typed.Node) bool { return stored(use.Parent()) }) {
		return Remedy{} // one buffer would make those results the same
	}
	dst := e.Node.Fresh("dst")
	return Remedy{
		ID: CallerProvides, Gain: 0.5,
		Text:   fmt.Sprintf("add a variant of %s that takes %s %s, for callers with a buffer to reuse, and starts", f.Name(), dst, e.Node.TypeString(v.Type())),
		Code:   code([]string{"%s := slices.Grow(%s[:0], %s)[:%[3]s]", "clear(%[1]s)"}, v.Name(), dst, args[1]),
		Caveat: fmt.Sprintf("it overwrites %s, so a caller must be done with the last result, and pass nothing that overlaps the input", dst),
	}
}

// stored reports whether the value of n goes, directly or by way of a local, into
// a field, an element or a channel.
func stored(n typed.Node) bool {
	directly := func(n typed.Node) bool {
		kind, i := n.Cursor.ParentEdge()
		if call := n.Parent(); kind == edge.CallExpr_Args && call.Calls("append") {
			return i > 0 && !call.Syntax().(*ast.CallExpr).Ellipsis.IsValid()
		}
		to := n.AssignedTo()
		return kind == edge.CompositeLit_Elts || kind == edge.KeyValueExpr_Value || kind == edge.SendStmt_Value ||
			to.OK() && !typed.Is[*ast.Ident](to)
	}
	v := n.AssignedTo().Local()
	return directly(n) || v != nil && slices.ContainsFunc(n.Pkg.Uses(v), directly)
}

// literal returns the T{...} of &T{...}, or the zero Node.
func literal(n typed.Node) typed.Node {
	if u, ok := n.Syntax().(*ast.UnaryExpr); ok && u.Op == token.AND && typed.Is[*ast.CompositeLit](n.Sub(u.X)) {
		return n.Sub(u.X)
	}
	return typed.Node{}
}

func returnValue(e Escape) Remedy {
	f := declared(e.Node)
	if f == nil || f.Exported() || f.Signature().Recv() != nil || f.Signature().Results().Len() != 1 ||
		!typed.Is[*ast.ReturnStmt](e.Node.Parent()) || !typed.Is[*ast.FuncDecl](e.Node.Func()) ||
		!types.Identical(f.Signature().Results().At(0).Type(), e.Node.Type()) {
		return Remedy{}
	}
	values, ok := results(e.Node, 0)
	readsField := func(use typed.Node) bool {
		return use.Cursor.ParentEdgeKind() == edge.SelectorExpr_X && use.Parent().Var() != nil && use.Parent().Access() == typed.Read
	}
	onlyRead := func(use typed.Node) bool {
		call := use.Parent()
		x := call.AssignedTo()
		return use.Cursor.ParentEdgeKind() == edge.CallExpr_Fun &&
			(readsField(call) || x.Local() != nil && x.Pkg.Decl(x.Local()) == x && all(x.Pkg.Uses(x.Local()), readsField))
	}
	if !ok || !all(values, func(n typed.Node) bool { return literal(n).OK() }) || !all(e.Node.Pkg.Uses(f), onlyRead) {
		return Remedy{}
	}
	return Remedy{
		ID: ReturnValue, Gain: 0.8,
		Text: fmt.Sprintf("callers only read its fields, so let %s return a %s", f.Name(), e.Node.TypeString(literal(e.Node).Type())),
		Code: "return " + literal(e.Node).String(),
	}
}

func allocateTogether(e Escape) Remedy {
	value := literal(e.Node)
	c, ok := everyPass(e.Node)
	if !value.OK() || !ok || c.Var == nil || value.Any(isRealCall) || c.Loop.InBenchmark() || !statementOf(e.Node).OK() {
		return Remedy{}
	}
	block, i := e.Node.Fresh("block"), c.Var.Name()
	return Remedy{
		ID: AllocateTogether, Gain: 0.6,
		Text: fmt.Sprintf("allocate them all before the loop on line %d, and write &%s[%s] for %s", line(c.Loop), block, i, e.Node),
		Code: code([]string{"%s := make([]%s, %s)", "for ... {", "\t...", "\t%[1]s[%[4]s] = %[5]s // just before line %[6]d"},
			block, value.TypeString(value.Type()), count(c), i, value, line(statementOf(e.Node))),
		Caveat: "each is still an object of its own, but none is freed until all can be, and none can have a finalizer",
	}
}

func concreteResult(n typed.Node) Remedy {
	f := declared(n)
	kind, i := n.Cursor.ParentEdge()
	if f == nil || kind != edge.ReturnStmt_Results || !typed.Is[*ast.FuncDecl](n.Func()) || types.IsInterface(n.Type()) {
		return Remedy{}
	}
	values, ok := results(n, i)
	if !ok || !all(values, func(other typed.Node) bool { return types.Identical(other.Type(), n.Type()) }) {
		return Remedy{}
	}
	return Remedy{
		ID: ConcreteResult, Gain: 0.7,
		Text: fmt.Sprintf("%s always returns a %s: give the hot callers a variant that says so", f.Name(), n.TypeString(n.Type())),
		Code: fmt.Sprintf("func ...%s(...) %s {", n.Fresh(f.Name()+"Concrete"), resultList(n, f, i)),
	}
}

// resultList spells the results of f, with the type of n for result i.
func resultList(n typed.Node, f *types.Func, i int) string {
	if f.Signature().Results().Len() == 1 {
		return n.TypeString(n.Type())
	}
	vars := slices.Collect(f.Signature().Results().Variables())
	vars[i] = types.NewParam(token.NoPos, nil, vars[i].Name(), n.Type())
	return n.TypeString(types.NewTuple(vars...))
}

// ForSelfPointer advises on the assignment n, which makes a struct point into itself.
func ForSelfPointer(n typed.Node) Remedy {
	field, op, value := n.Assignment()
	slice, ok := value.Syntax().(*ast.SliceExpr)
	if !ok || op != token.ASSIGN || slice.Low != nil {
		return Remedy{}
	}
	array := value.Sub(slice.X)
	owner, ok1 := field.Syntax().(*ast.SelectorExpr)
	other, ok2 := array.Syntax().(*ast.SelectorExpr)
	if !ok1 || !ok2 || typed.ArrayOf(array.Type()) == nil || n.Sub(owner.X).String() != n.Sub(other.X).String() {
		return Remedy{}
	}
	return Remedy{
		ID: KeepLength, Gain: 0.7,
		Text:   fmt.Sprintf("while the data fits %s, keep only its length in a new field, and write this for %s", array, field),
		Code:   fmt.Sprintf("%s[:%s.length]", array, n.Sub(owner.X)),
		Caveat: fmt.Sprintf("data that outgrows the array still needs %s, and a copy of the struct no longer shares the bytes", field),
	}
}
