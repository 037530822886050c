package facts

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/machine"
)

var rangeBody = regexp.MustCompile(`-range\d+`)

// Depth returns the number of range-over-func loops whose body f is.
func (f *Func) Depth() int { return len(rangeBody.FindAllString(f.Name, -1)) }

// String says what is allocated, as a clause.
func (a Alloc) String() string {
	switch a.Kind {
	case GrowSlice:
		return "append allocates when the capacity runs out"
	case GrowMap:
		return "map assignment allocates when the map grows"
	case MakeMap:
		return "a map is allocated"
	case MakeChan:
		return "a channel is allocated"
	case NewGoroutine:
		return "the go statement allocates"
	case NewDefer:
		return "defer in a loop allocates"
	case MakeString:
		switch {
		case a.Escape != nil:
			return Shorten(a.Escape.Expr) + " allocates"
		case strings.Contains(a.Helper, "concat"):
			return "string concatenation allocates above 32 bytes"
		case a.Helper == "runtime.stringtoslicerune":
			return "the conversion to []rune allocates above 32 runes"
		}
		return "string conversion allocates above 32 bytes"
	}
	switch e := a.Escape; {
	case e == nil && a.Kind == MakeSlice:
		return "a slice is allocated"
	case e == nil && a.Type != "":
		return "a value of type " + Shorten(ShortName(a.Type)) + " is allocated"
	case e == nil:
		return "a value is allocated"
	case e.Kind == Variable:
		return e.Expr + " is moved to the heap"
	case a.Kind == Box:
		return Shorten(e.Expr) + " is boxed on the heap"
	case e.Kind == Stays:
		return Shorten(e.Expr) + " allocates above 32 bytes"
	case e.Expr == "... argument":
		return "the slice of variadic arguments is allocated"
	default:
		return Shorten(e.Expr) + " is allocated"
	}
}

var temporary = regexp.MustCompile(`(\w+\.)?(~r|\.autotmp_)\d+`)

// Shorten cuts an expression down to what fits in a message, and leaves out
// the names that the compiler made up.
func Shorten(expr string) string {
	const limit = 60
	expr = strings.ReplaceAll(temporary.ReplaceAllString(expr, "..."), "go.shape.", "")
	if runes := []rune(expr); len(runes) > limit {
		return string(runes[:limit-3]) + "..."
	}
	return expr
}

// String says what is spilled and why, as a clause.
func (s Spill) String() string {
	const listed = 8
	vars := "temporaries"
	if n := len(s.Vars); n > listed {
		vars = fmt.Sprintf("%s and %d more", strings.Join(s.Vars[:listed], ", "), n-listed)
	} else if n > 0 {
		vars = strings.Join(s.Vars, ", ")
		if slices.ContainsFunc(s.Moves, func(m machine.Move) bool { return m.Var == "" }) {
			vars += " and temporaries"
		}
	}
	why := "for lack of registers"
	if s.Cause != "" {
		why = "around the call to " + s.Cause
	}
	return fmt.Sprintf("the loop spills %s %s (%s, %s)", vars, why, Plural(s.Saves, "save"), Plural(s.Reloads, "reload"))
}

// Plural returns n with a noun in the form that fits.
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Through says what an indirect call goes through.
func (c Call) Through() string {
	switch c.Dispatch {
	case machine.Interface:
		return "an interface"
	case machine.FuncValue:
		return "a function value"
	}
	return "an interface or a function value"
}
