package rewrite

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
)

// onLines reports whether pos is on one of the lines of n.
func (f *function) onLines(n ast.Node, pos source.Pos) bool {
	c := Candidate{From: source.PosOf(f.Fset, n.Pos()), To: source.PosOf(f.Fset, n.End())}
	return c.Covers(pos)
}

// compiled returns what the compiler made of the function, with its closures and
// shapes, in build. Lines move in a rewrite, so it goes by the names in before.
func (f *function) compiled(before, build *facts.Program) (funcs []*facts.Func) {
	for _, old := range before.Funcs {
		if !old.Wrapper && f.onLines(f.decl, old.Pos) {
			for _, fn := range build.Lookup(old.Name) {
				if fn.Pos.File == old.Pos.File && !slices.Contains(funcs, fn) {
					funcs = append(funcs, fn)
				}
			}
		}
	}
	return funcs
}

func (f *function) countBounds(before, build *facts.Program, match func(facts.Bounds) bool) (count int) {
	for _, fn := range f.compiled(before, build) {
		for _, check := range fn.Bounds {
			if match(check) {
				count++
			}
		}
	}
	return count
}

// boundsIn counts the checks of indexes on the lines of n, but for those of inlined calls.
func (f *function) boundsIn(n ast.Node, before *facts.Program) int {
	return f.countBounds(before, before, func(check facts.Bounds) bool { return !check.Slice && len(check.Via) == 0 && f.onLines(n, check.Pos) })
}

func (f *function) hasBounds(n ast.Node) func(*facts.Program) bool {
	return func(before *facts.Program) bool { return f.boundsIn(n, before) > 0 }
}

// copyHasFewerBounds is for a rewrite that adds a copy of loop, and slices for it.
func (f *function) copyHasFewerBounds(loop ast.Node) func(before, after *facts.Program) bool {
	index := func(check facts.Bounds) bool { return !check.Slice && len(check.Via) == 0 }
	return func(before, after *facts.Program) bool {
		return f.countBounds(before, after, index)-f.countBounds(before, before, index) < f.boundsIn(loop, before)
	}
}

func (f *function) loopsHaveFewerBounds(before, after *facts.Program) bool {
	inLoop := func(check facts.Bounds) bool { return check.Depth > 0 }
	return f.countBounds(before, after, inLoop) < f.countBounds(before, before, inLoop)
}

// countCalls counts the calls, not inlined, of the symbols that match.
func (f *function) countCalls(before, build *facts.Program, match func(callee string) bool) (count int) {
	for _, fn := range f.compiled(before, build) {
		for _, call := range fn.Calls {
			if match(call.Callee) {
				count++
			}
		}
	}
	return count
}

// wordsAreInlined reports whether the loads and stores that were added need no
// call, as they would in a function too large for the compiler to inline into.
func (f *function) wordsAreInlined(before, after *facts.Program) bool {
	binary := func(callee string) bool { return strings.HasPrefix(callee, "encoding/binary.") }
	return f.countCalls(before, after, binary) <= f.countCalls(before, before, binary)
}

func (f *function) compilesFewerRegexps(before, after *facts.Program) bool {
	compiles := func(callee string) bool {
		name, ok := strings.CutPrefix(callee, "regexp.")
		_, known := regexpCalls[name]
		return ok && (known || name == "compile") // what is left where they are inlined
	}
	return f.countCalls(before, after, compiles) < f.countCalls(before, before, compiles)
}

// allocatesWithoutEscaping is for calls that allocate only because of their size.
func (f *function) allocatesWithoutEscaping(calls ...ast.Expr) func(*facts.Program) bool {
	return func(before *facts.Program) bool {
		for _, call := range calls {
			pos := source.PosOf(f.Fset, call.(*ast.CallExpr).Lparen)
			escapes := slices.ContainsFunc(before.EscapesOn(pos), func(e *facts.Escape) bool {
				return e.Kind == facts.Value && within(f.Program.At(e.Pos).Syntax().Pos(), call)
			})
			allocates := slices.ContainsFunc(f.compiled(before, before), func(fn *facts.Func) bool {
				return slices.ContainsFunc(fn.Allocs, func(a facts.Alloc) bool { return f.onLines(call, a.Pos) })
			})
			if escapes || !allocates {
				return false
			}
		}
		return true
	}
}

// nothingMoreEscapes reports whether the makes that were added stay on the stack.
func (f *function) nothingMoreEscapes(before, after *facts.Program) bool {
	count := func(build *facts.Program) (n int) {
		for _, fn := range f.compiled(before, build) {
			for _, a := range fn.Allocs {
				if a.Kind == facts.MakeSlice && a.Escape != nil && a.Escape.Kind == facts.Value && len(a.Via) == 0 {
					n++
				}
			}
		}
		return n
	}
	return count(after) <= count(before)
}

// inlining returns the verdicts on the function itself, one for each shape.
func (f *function) inlining(before, build *facts.Program) (verdicts []facts.Inlining) {
	for _, fn := range f.compiled(before, before) {
		if f.onLines(f.decl.Name, fn.Pos) {
			if same := build.Callee(fn.Name, fn); same != nil {
				verdicts = append(verdicts, same.Inlining)
			}
		}
	}
	return verdicts
}

func (f *function) tooCostlyToInline(before *facts.Program) bool {
	return slices.ContainsFunc(f.inlining(before, before), func(v facts.Inlining) bool { return !v.Possible && v.Reason != "marked go:noinline" })
}

func (f *function) inlines(before, after *facts.Program) bool {
	return !slices.ContainsFunc(f.inlining(before, after), func(v facts.Inlining) bool { return !v.Possible })
}
