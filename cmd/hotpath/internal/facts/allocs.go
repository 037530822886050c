package facts

import (
	"regexp"
	"slices"
	"strings"
)

// findAllocs finds the calls of allocators. An escape is not an allocation, nor
// the reverse, so the code decides and the escape analysis only explains.
func (u *unit) findAllocs(f *Func) {
	for i := range f.Code.Instrs {
		helper := f.Code.Instrs[i].Callee()
		if kind, _ := classify(helper); kind != 0 {
			f.Allocs = append(f.Allocs, Alloc{Site: f.SiteAt(i), Kind: kind, Helper: helper, Type: typeArgument(f, i)})
		}
	}
	// Inlined allocations choose first: they know their column, and the others only their line.
	used := map[*Escape]bool{}
	for _, inlined := range []bool{true, false} {
		for i := range f.Allocs {
			if a := &f.Allocs[i]; (len(a.Via) > 0) == inlined {
				a.explain(f, u.escapes[a.Pos.WholeLine()], used)
			}
		}
	}
}

// explain gives a the unused escape that fits it best, if any does.
func (a *Alloc) explain(f *Func, escapes []*Escape, used map[*Escape]bool) {
	best := 0
	for _, e := range escapes {
		if score := a.fit(f, e); score > best && !used[e] {
			a.Escape, best = e, score
		}
	}
	if e := a.Escape; e != nil {
		used[e], a.Pos = true, e.Pos
		if a.Kind == NewObject && e.boxes() && !a.backs(e) {
			a.Kind = Box
		}
	}
}

// backs reports whether a new object is what the value of e points to, and so
// no box: the array of a converted string, or the closure of a method value.
func (a *Alloc) backs(e *Escape) bool {
	converted := conversion.MatchString(e.Expr) || strings.HasSuffix(e.Expr, `")`) && stringArray.MatchString(a.Type)
	return converted || strings.HasPrefix(a.Type, "struct { F uintptr")
}

// typeArgument returns the type whose descriptor is passed to the call at i.
func typeArgument(f *Func, i int) string {
	for j := i - 1; j >= max(0, i-8) && f.Code.Instrs[j].Op != "CALL"; j-- {
		if name, ok := strings.CutPrefix(f.Code.Instrs[j].Address(), "type:"); ok {
			return strings.TrimPrefix(name, "noalg.")
		}
	}
	return ""
}

// fit scores e as the explanation of a, which is on the same line. 0 rules it out.
func (a *Alloc) fit(f *Func, e *Escape) int {
	if e.Kind > Variable || e.Constant() || len(a.Via) > 0 && a.Pos.Col != 0 && e.Pos.Col != a.Pos.Col {
		return 0
	}
	var fits bool
	switch a.Kind {
	case NewObject:
		fits = e.Kind != Stays && !strings.HasPrefix(e.Expr, "append(")
	case Box:
		fits = e.boxes()
	case MakeSlice:
		fits = strings.HasPrefix(e.Expr, "make(")
	case MakeMap:
		fits = strings.HasPrefix(e.Expr, "make(") || strings.Contains(e.Expr, "map[")
	case MakeString:
		fits = e.Kind == Value && (strings.Contains(e.Expr, " + ") || conversion.MatchString(e.Expr))
	}
	if !fits {
		return 0
	}
	score := 2
	if e.Func == "" || names(e.Func, f.Name) {
		score += 8
	}
	if a.spells(e.Expr) {
		score += 3
	}
	if a.sameShapes(f, e.Expr) {
		score += 16
	}
	if a.Kind == NewObject {
		if e.Closure() == strings.HasPrefix(a.Type, "struct { F uintptr") {
			score += 4
		}
		if a.Type != "" && strings.Contains(e.Expr, BaseName(a.Type)) || a.initialises(f, e.Expr) {
			score += 2
		}
		if e.boxes() { // which usually has an allocator of its own
			score--
		}
	}
	return score
}

var (
	qualifier = regexp.MustCompile(`[\w./%-]+\.`)
	shape     = regexp.MustCompile(`go\.shape\.(\[\w*\]|\*)*\w+`)
	aliases   = regexp.MustCompile(`\b(byte|rune)\b`)
)

// spells reports whether expr is a new, make or literal of just the type that a asks for.
func (a *Alloc) spells(expr string) bool {
	plain := func(text string) string {
		return aliases.ReplaceAllStringFunc(qualifier.ReplaceAllString(text, ""), func(alias string) string {
			return map[string]string{"byte": "uint8", "rune": "int32"}[alias]
		})
	}
	t, expr := plain(a.Type), plain(expr)
	return t != "" && (expr == "new("+t+")" || strings.HasPrefix(expr, "&"+t+"{") || strings.HasPrefix(expr, "make([]"+t+","))
}

// sameShapes reports whether the type arguments in expr are those of the function
// that a is in. Each shape of a generic function has an escape at the same position.
func (a *Alloc) sameShapes(f *Func, expr string) bool {
	name := f.Name
	if len(a.Via) > 0 {
		name = a.Via[len(a.Via)-1].Func
	}
	own := shape.FindAllString(name, -1)
	return !slices.ContainsFunc(shape.FindAllString(expr, -1), func(s string) bool { return !slices.Contains(own, s) })
}

// initialises reports whether the new object's address is at once saved as &variable.
func (a *Alloc) initialises(f *Func, variable string) bool {
	next := a.Instr + 1
	if next == len(f.Code.Instrs) {
		return false
	}
	_, rest, ok := strings.Cut(f.Code.Instrs[next].Args, ".&"+variable)
	return ok && strings.IndexAny(rest, "+-(") == 0
}

var (
	conversion  = regexp.MustCompile(`^(string|\(?\[\](byte|rune|uint8|int32)\)?)\(`)
	stringArray = regexp.MustCompile(`^\[\d+\](uint8|int32)$`)
	constant    = regexp.MustCompile(`^([\w.]+\()?("([^"\\]|\\.)*"|-?[\d.]+(e[-+]?\d+)?|true|false|nil)\)?$`)
	storage     = regexp.MustCompile(`^(&|new\(|make\(|append\(|\[\].*\{(\.\.\.)?\}$|map\[|\.\.\. argument$)`)
)

// Constant reports whether e is about a constant, which is boxed without allocating.
func (e *Escape) Constant() bool {
	return e.Kind == Value && !strings.HasPrefix(e.Expr, "new(") && constant.MatchString(e.Expr)
}

// Closure reports whether e is about a function literal or a method value.
func (e *Escape) Closure() bool { return e.Expr == "func literal" }

// boxes reports whether e is about a value that is converted to an interface.
func (e *Escape) boxes() bool {
	return e.Kind == Value && !e.Closure() && !storage.MatchString(e.Expr) &&
		len(e.Path) > 0 && e.Path[0].Why == "spill"
}
