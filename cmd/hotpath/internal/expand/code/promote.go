package code

import (
	"cmp"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strconv"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

const (
	minSaved   = 16 // the loads and stores that a stretch must save to be worth a guard
	loopWeight = 4  // the turns that a loop is taken to make
	maxReread  = 8  // the cells that are only read and may take registers at one time
)

// A cell is a number or the like, at a constant place behind a pointer parameter.
type cell struct {
	root *Var
	path string
}

type cellUsage struct {
	place                  *Expr
	held                   *Var // in its stead
	uses                   []*Expr
	weight                 int
	first, last, lastWrite int // statements of the stretch; lastWrite is -1 for none
}

type promoter struct {
	usages
	streaming map[*Stmt]bool
	roots     []*Var
	needed    map[*Var]bool    // these must not be nil
	apart     map[[2]*Var]bool // what these point to must not overlap
}

// Promote keeps in variables what pointer parameters point to, through each
// stretch of statements that cannot panic, call, or reach other memory. That
// is right only if the pointers are not nil and do not overlap, so f then
// starts by handing such arguments to plain. It reports whether it changed f.
func (f *Func) Promote(plain *Expr) bool {
	p := promoter{usages: f.usages(), streaming: map[*Stmt]bool{}, needed: map[*Var]bool{}, apart: map[[2]*Var]bool{}}
	for _, param := range f.inputs() {
		if v := param.Var; v.Fixed && typed.Under[*types.Pointer](v.Type) {
			p.roots, v.nonNil = append(p.roots, v), true
		}
	}
	eachList(&f.Body, func(list []*Stmt) (out []*Stmt) {
		for len(list) > 0 {
			n := slices.IndexFunc(list, func(s *Stmt) bool { return !p.quiet(s) })
			if n < 0 {
				return append(out, p.stretch(list)...)
			}
			out, list = append(append(out, p.stretch(list[:n])...), list[n]), list[n+1:]
		}
		return out
	})
	for _, v := range p.roots {
		v.nonNil = p.needed[v]
	}
	if len(p.needed) > 0 {
		f.Unless(p.guard(), plain)
	}
	return len(p.needed) > 0
}

// rootOf returns the parameter behind which x lies at a constant place, or nil.
func (p *promoter) rootOf(x *Expr) *Var {
	if base, indirect := x.Base(); indirect && slices.Contains(p.roots, base.Var) {
		return base.Var
	}
	return nil
}

// quiet reports whether s always runs to its end, and always uses the same cells.
func (p *promoter) quiet(s *Stmt) bool {
	switch s.Kind {
	case Comment, Declare:
		return !p.streaming[s]
	case Assign, For, Range:
		ok := (s.Kind == Assign || s.Runs) && s.total()
		s.walk(func(x *Expr) bool {
			switch {
			case x.Op == Addr && p.rootOf(x.Args[0]) != nil:
				return false
			case p.rootOf(x) != nil:
				ok = ok && typed.Under[*types.Basic](x.Type)
				return false
			case x.Indirect(), x.Tok == token.LAND, x.Tok == token.LOR:
				ok = false
			case x.Op == Global:
				ok = ok && (x.Constant || x.Table != nil || x.Type == nil)
			}
			return ok
		})
		// A Range over an array behind a pointer reads it with no expression to show.
		ok = ok && (s.Kind != Range || !IsReference(s.Rhs[0].Type) || len(s.Lhs) < 2)
		return ok && !slices.ContainsFunc(slices.Concat(s.Init, s.Post, s.Body), func(s *Stmt) bool { return !p.quiet(s) })
	}
	return false
}

// pathOf returns a key for the place x, and a name for a variable that holds it.
func pathOf(x *Expr) (path, name string) {
	if x.Op == Local {
		return "", x.Var.Name
	}
	path, name = pathOf(x.Args[0])
	switch x.Op {
	case Index:
		i, _ := x.Args[1].Int()
		return path + "." + strconv.Itoa(i), numbered(name, i)
	case Field:
		return path + "." + x.Text, x.Text
	}
	return path, name
}

// cells returns the cells that quiet statements use, in order, and every root that they need.
func (p *promoter) cells(list []*Stmt) (order []*cellUsage, roots map[*Var]bool) {
	found, roots := map[cell]*cellUsage{}, map[*Var]bool{}
	for at, top := range list {
		Each(list[at:at+1], func(s *Stmt) {
			s.walk(func(x *Expr) bool {
				if x.Op == Addr && p.rootOf(x.Args[0]) != nil {
					roots[p.rootOf(x.Args[0])] = true
					return false
				}
				root := p.rootOf(x)
				if root == nil {
					return true
				}
				path, name := pathOf(x)
				c := found[cell{root, path}]
				if c == nil {
					c = &cellUsage{place: x.Clone(), held: &Var{Name: name, Type: x.Type}, first: at, lastWrite: -1}
					found[cell{root, path}], order, roots[root] = c, append(order, c), true
				}
				weight := 1
				if s != top {
					weight = loopWeight
				}
				if slices.Contains(s.Lhs, x) {
					if c.lastWrite = at; s.updates() {
						weight *= 2
					}
				}
				c.uses, c.weight, c.last = append(c.uses, x), c.weight+weight, at
				return false
			})
		})
	}
	return order, roots
}

// reread returns cells that are never written, but that the compiler would load
// again after each store to another, and the loads that holding them saves. It
// takes the shortest-lived, as long as there are registers for them.
func reread(cells []*cellUsage, statements int) (held []*cellUsage, saved int) {
	stores, live := make([]int, statements), make([]int, statements)
	for _, c := range cells {
		if c.lastWrite >= 0 {
			stores[c.lastWrite] = 1
		}
	}
	byLife := func(a, b *cellUsage) int { return cmp.Compare(a.last-a.first, b.last-b.first) }
	for _, c := range slices.SortedStableFunc(slices.Values(cells), byLife) {
		if c.lastWrite >= 0 || slices.Max(live[c.first:c.last+1]) == maxReread {
			continue
		}
		reloads := 0
		for _, n := range stores[c.first:c.last] {
			reloads += n
		}
		if reloads = min(reloads, len(c.uses)-1); reloads > 1 {
			held, saved = append(held, c), saved+reloads
			for at := c.first; at <= c.last; at++ {
				live[at]++
			}
		}
	}
	return held, saved
}

// stretch returns the quiet statements in list, with their busy cells in variables.
func (p *promoter) stretch(list []*Stmt) []*Stmt {
	cells, roots := p.cells(list)
	busy := slices.DeleteFunc(slices.Clone(cells), func(c *cellUsage) bool { return c.lastWrite < 0 || c.weight <= 2 })
	saved := 0
	for _, c := range busy {
		saved += c.weight - 2
	}
	streamable := len(busy) >= minStreamed
	if !streamable {
		more, reloads := reread(cells, len(list))
		busy, saved = append(busy, more...), saved+reloads
	}
	if saved < minSaved {
		return list
	}
	maps.Copy(p.needed, roots)
	before, after := make([][]*Stmt, len(list)), make([][]*Stmt, len(list))
	for _, c := range busy {
		for _, other := range cells {
			if c.lastWrite >= 0 || other.lastWrite >= 0 {
				p.apart[[2]*Var{p.rootOf(c.place), p.rootOf(other.place)}] = true
			}
		}
		v := c.held
		before[c.first] = append(before[c.first], NewAssign(v.Ref(), token.DEFINE, c.place.Clone()))
		if c.lastWrite >= 0 {
			after[c.lastWrite] = append(after[c.lastWrite], NewAssign(c.place.Clone(), token.ASSIGN, v.Ref()))
		}
		for _, x := range c.uses {
			*x = *v.Ref()
		}
	}
	if streamable && p.streams(list, len(busy)) {
		// The comment keeps a loop around from taking the cells into variables again.
		mark := &Stmt{Kind: Comment, Text: "In the order that keeps the fewest values live."}
		p.streaming[mark] = true
		return append([]*Stmt{mark}, streamed(list, busy)...)
	}
	var out []*Stmt
	for at, s := range list {
		out = append(append(append(out, before[at]...), s), after[at]...)
	}
	return out
}

// guard returns the condition under which the promotions are wrong.
func (p *promoter) guard() (cond *Expr) {
	or := func(x *Expr) {
		if cond != nil {
			x = &Expr{Op: Binary, Tok: token.LOR, Args: []*Expr{cond, x}}
		}
		cond = x
	}
	for _, v := range p.roots {
		if p.needed[v] {
			or(&Expr{Op: Binary, Tok: token.EQL, Args: []*Expr{v.Ref(), {Op: Global, Text: "nil"}}})
		}
	}
	unsafe := func() *Expr { return &Expr{Op: Package, Pkg: types.Unsafe} }
	for _, a := range p.roots {
		for _, b := range p.roots {
			if a != b && (p.apart[[2]*Var{a, b}] || p.apart[[2]*Var{b, a}]) { // a starts within b
				or(&Expr{
					Op: Verbatim, Parts: []string{"\nuintptr(", ".Pointer(", ")) - uintptr(", ".Pointer(", ")) < ", ".Sizeof(*", ")"},
					Args: []*Expr{unsafe(), a.Ref(), unsafe(), b.Ref(), unsafe(), b.Ref()},
				})
			}
		}
	}
	return cond
}

// Unless makes f begin by leaving all of its work to plain if cond holds.
func (f *Func) Unless(cond, plain *Expr) {
	f.Body = slices.Insert(f.Body, 0, &Stmt{Kind: If, Rhs: []*Expr{cond}, Body: f.delegate(plain)})
}

// delegate returns statements that leave all of f's work to plain.
func (f *Func) delegate(plain *Expr) []*Stmt {
	if f.Recv != nil {
		plain.Op, plain.Args = Field, []*Expr{f.Recv.Var.Ref()}
	}
	call := &Expr{Op: Call, Args: []*Expr{plain}}
	for _, param := range f.Params {
		call.Args = append(call.Args, param.Var.Ref())
	}
	if f.Variadic {
		call.Tok = token.ELLIPSIS
	}
	if len(f.Results) > 0 {
		return []*Stmt{{Kind: Return, Rhs: []*Expr{call}}}
	}
	return []*Stmt{{Kind: Do, Rhs: []*Expr{call}}, {Kind: Return}}
}

// Mention makes f refer to plain, and through it to all that plain refers to, at no cost.
func (f *Func) Mention(plain *Expr, why string) {
	f.Unless(&Expr{Op: Global, Text: "false"}, plain)
	f.Body[0].Body = slices.Insert(f.Body[0].Body, 0, &Stmt{Kind: Comment, Text: why})
}
