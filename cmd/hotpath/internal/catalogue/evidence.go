package catalogue

import (
	"go/ast"
	"slices"
	"sort"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/machine"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
)

// onLines reports whether pos is on one of the lines of n.
func (f *function) onLines(n ast.Node, pos source.Pos) bool { return f.place(n).Covers(pos) }

// compiledIn returns the functions of a build that are in a file, by line.
func (p *pass) compiledIn(build *facts.Program, file string) []*facts.Func {
	if p.compiled[build] == nil {
		p.compiled[build] = map[string][]*facts.Func{}
		for _, fn := range slices.SortedStableFunc(slices.Values(build.Funcs), func(a, b *facts.Func) int { return a.Pos.Line - b.Pos.Line }) {
			p.compiled[build][fn.Pos.File] = append(p.compiled[build][fn.Pos.File], fn)
		}
	}
	return p.compiled[build][file]
}

// compiled returns what the compiler made of the function, with its closures and
// shapes, in build. Lines move in an edit, so it goes by the names in before.
func (f *function) compiled(before, build *facts.Program) (funcs []*facts.Func) {
	place := f.place(f.decl)
	inFile := f.pass.compiledIn(before, place.From.File)
	for _, old := range inFile[sort.Search(len(inFile), func(i int) bool { return inFile[i].Pos.Line >= place.From.Line }):] {
		if !place.Covers(old.Pos) {
			break
		} else if !old.Wrapper {
			for _, fn := range build.Lookup(old.Name) {
				if fn.Pos.File == old.Pos.File && !slices.Contains(funcs, fn) {
					funcs = append(funcs, fn)
				}
			}
		}
	}
	return funcs
}

// codeChanged reports whether the function has other instructions in after than in before.
func (f *function) codeChanged(before, after *facts.Program) bool {
	return !slices.EqualFunc(f.compiled(before, before), f.compiled(before, after), func(a, b *facts.Func) bool {
		return slices.EqualFunc(a.Code.Instrs, b.Code.Instrs, func(x, y machine.Instr) bool { return x.Op == y.Op && x.PC == y.PC })
	})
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

// copyHasFewerBounds is for an edit that adds a copy of loop, and slices for it.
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
