package vector

import (
	_ "embed"
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand/code"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/front"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/ssa"
)

//go:embed templates/test.txt
var testTemplate string

// plainCopy returns the loop s as a function that makes a number of turns, with the guard's parameters and results.
func (l *Loop) plainCopy(u *Unit, s *code.Stmt) *code.Func {
	turns := &code.Var{Name: "turns", Type: types.Typ[types.Int64]}
	f := &code.Func{Params: []code.Param{{Var: turns, Type: code.NewType(turns.Type)}}}
	result := &code.Stmt{Kind: code.Return}
	for _, p := range l.Params {
		v := &code.Var{Name: p.Name, Type: p.Type}
		if f.Params = append(f.Params, code.Param{Var: v, Type: code.NewType(p.Type)}); p.Final != nil {
			f.Results, result.Rhs = append(f.Results, code.Param{Type: code.NewType(p.Type)}), append(result.Rhs, v.Ref())
		}
	}
	unreachable := func() []*code.Stmt {
		return []*code.Stmt{{Kind: code.Do, Rhs: []*code.Expr{{Op: code.Verbatim, Parts: []string{`panic("the kernel has made a turn that the loop does not")`}}}}}
	}
	declared := code.Declared(s.Body)
	var posts []*code.Stmt
	code.Each([]*code.Stmt{s}, func(loop *code.Stmt) { posts = append(posts, loop.Post...) })
	replace := func(inner *code.Stmt) []*code.Stmt {
		// What the kernel has not looked at is on the way out, or is never reached.
		if inner != s && (l.Exits[inner] || !l.Reached[inner] && inner.Kind != code.Case && inner.Tok != token.FALLTHROUGH && !slices.Contains(posts, inner)) {
			return unreachable()
		}
		return nil
	}
	rewrite := func(x *code.Expr) *code.Expr {
		switch i := slices.IndexFunc(l.Params, func(p *front.Param) bool { return !p.Frozen && p.Arg.Same(x) }); {
		case i >= 0 && l.Params[i].ByRef:
			return &code.Expr{Op: code.Deref, Type: x.Type, Args: []*code.Expr{f.Params[1+i].Var.Ref()}}
		case i >= 0:
			return f.Params[1+i].Var.Ref()
		case x.Op == code.Verbatim && x.Type != nil && x.Has(func(y *code.Expr) bool { return y.Op == code.Local && !declared[y.Var] }):
			if x.Constant {
				return literal(u.Info.Types[x.Source].Value, x.Type)
			}
			return code.NewType(x.Type)
		case x.Op == code.Local && !declared[x.Var]: // only its type matters, or nothing does
			return &code.Expr{Op: code.Verbatim, Type: x.Type, Parts: []string{"(*new(", "))"}, Args: []*code.Expr{code.NewType(x.Type)}}
		}
		return nil
	}
	loop := code.Copy([]*code.Stmt{s}, replace, rewrite)[0]
	first := []*code.Stmt{
		{Kind: code.If, Body: []*code.Stmt{result}, Rhs: []*code.Expr{{Op: code.Binary, Tok: token.EQL, Type: types.Typ[types.Bool], Args: []*code.Expr{turns.Ref(), code.NewInt(0)}}}},
		{Kind: code.Assign, Tok: token.DEC, Lhs: []*code.Expr{turns.Ref()}},
	}
	if len(loop.Rhs) > 0 {
		first = append(first, &code.Stmt{Kind: code.If, Body: unreachable(), Rhs: []*code.Expr{{Op: code.Unary, Tok: token.NOT, Type: types.Typ[types.Bool], Args: loop.Rhs}}})
	}
	loop.Rhs, loop.Body = nil, append(first, loop.Body...)
	f.Body = []*code.Stmt{loop}
	f.Prune()
	return f
}

// room returns how many bytes the loop may reach past a pointer by unsafe.Slice, while all
// integers are below 4, as the test then makes them. It returns -1 if that is not known.
func (l *Loop) room() (room int64) {
	const limit = 1 << 12
	for _, bytes := range l.Trusted {
		sum := l.Builder.Linear(bytes, 32)
		for _, t := range sum.Terms {
			if sum.Const += 3 * max(t.Times, 0); t.Op != ssa.Input && t.Op != ssa.Load || t.Header || t.Bits == 8 || strings.Contains(t.Text, "(len(") || strings.Contains(t.Text, "(cap(") {
				return -1
			}
		}
		if room = max(room, sum.Const); room > limit {
			return -1
		}
	}
	return room
}

// test returns the declarations of the test that holds the kernels against the plain loops.
func (u *Unit) test() string {
	var runs, plain strings.Builder
	for _, l := range u.Loops {
		var fixed []string
		for i, p := range l.Params {
			x := l.known[p.Arg.Var]
			switch {
			case p.Frozen && p.Arg.Constant:
				x = literal(u.Info.Types[p.Arg.Source].Value, p.Type)
			case p.Frozen:
				x = argument(p)
			case x != nil && !p.ByRef:
				x = code.NewConvert(code.NewType(wide(x.Val, x.Type)), literal(x.Val, x.Type))
			default:
				continue
			}
			fixed = append(fixed, fmt.Sprintf("%d: %s_fixed%[1]d()", i, l.name))
			f := &code.Func{Results: []code.Param{{Type: code.NewType(types.NewInterfaceType(nil, nil))}}, Body: []*code.Stmt{{Kind: code.Return, Rhs: []*code.Expr{x}}}}
			plain.WriteString(u.print(f, fmt.Sprint(l.name, "_fixed", i)))
		}
		name, room := l.name[len(u.Name)+1:], l.room()
		runs.WriteString("t.Run(\"" + name + "\", func(t *testing.T) {\n")
		if len(l.Constants) > 0 {
			current := &code.Stmt{Kind: code.Return, Rhs: []*code.Expr{l.andConstants(nil)}}
			plain.WriteString(u.print(&code.Func{Results: []code.Param{{Type: code.NewType(types.Typ[types.Bool])}}, Body: []*code.Stmt{current}}, l.name+"_current"))
			fmt.Fprintf(&runs, "if !%s_current() {\nt.Skip(\"a constant has changed, and the plain loop runs: run hotpath expand\")\n}\n", l.name)
		}
		if room < 0 {
			runs.WriteString("t.Skip(\"no arguments can be made up for unsafe.Slice with this length\")\n")
		}
		fmt.Fprintf(&runs, "%s_compare(t, %s, %[2]s_plain, map[int]interface{}{%s}, %d)\n})\n", u.Name, l.name, strings.Join(fixed, ", "), room)
		plain.WriteString(u.print(l.plain, l.name+"_plain"))
	}
	harness := strings.ReplaceAll(testTemplate, "NAME", u.Name)
	return fmt.Sprintf("func TestKernels_%s(t *testing.T) {\n%s}\n\n%s%s", u.Name, &runs, &plain, harness)
}

func (u *Unit) print(f *code.Func, name string) string {
	printed := f.Print(u.Types, name, u.Declared)
	for path, as := range printed.Imports {
		u.imports[as] = path
	}
	return printed.Text + "\n\n"
}
