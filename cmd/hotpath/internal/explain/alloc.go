package explain

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/catalogue"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/heat"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// A Cause says why something is allocated.
type Cause string

// The causes of allocation.
const (
	Boxed             Cause = "boxed"
	SelfPointer       Cause = "self-pointer"
	VariableMake      Cause = "variable-make"
	Closure           Cause = "closure"
	InterfaceArgument Cause = "interface-argument"
	Argument          Cause = "argument"
	Returned          Cause = "returned"
	Stored            Cause = "stored"
	TooLarge          Cause = "too-large"
	Append            Cause = "append"
	String            Cause = "string"
	Map               Cause = "map"
	Channel           Cause = "channel"
	Goroutine         Cause = "goroutine"
	Defer             Cause = "defer"
	InCallee          Cause = "callee"
)

// reasons has the end of the message for the causes that need one.
var reasons = map[Cause]string{
	Boxed:             "it is converted to an interface",
	SelfPointer:       "it is a struct that points into itself",
	VariableMake:      "it is a variable-size make",
	Closure:           "a closure outlives the call",
	InterfaceArgument: "it is an argument to an interface method",
	Argument:          "it is an argument that the callee lets escape",
	Returned:          "it is returned by reference",
	Stored:            "it is stored where it outlives the call",
	TooLarge:          "it is too large for the stack",
}

// plainCauses are those that the allocator alone decides.
var plainCauses = map[facts.AllocKind]Cause{
	facts.GrowSlice: Append, facts.MakeString: String, facts.MakeMap: Map, facts.GrowMap: Map,
	facts.MakeChan: Channel, facts.NewGoroutine: Goroutine, facts.NewDefer: Defer,
}

var constantMake = regexp.MustCompile(`, \d+\)$`)

func allocating(h *heat.Hit) bool { return h.Allocator }

func (e *explainer) alloc(f *facts.Func, a facts.Alloc) *Finding {
	finding := e.newFinding(Alloc, f, a.Site)
	finding.hits = filter(e.heat.HitsAt(f, a.Instr), below)
	e.addMeasures(finding, f, a.Instr)
	// These two mostly do other work, which is a finding of its own.
	if a.Kind == facts.GrowMap || a.Kind == facts.MakeString && !finding.measured() {
		finding.hits = filter(finding.hits, allocating)
	}
	if a.Kind == facts.GrowMap && len(finding.hits) == 0 && !finding.measured() {
		return nil // a map assignment seldom allocates
	}
	if a.Kind == facts.GrowSlice { // nor does append, with the capacity there
		finding.weight /= kinds[Alloc].weight
	}

	path := e.trace(f, a.Escape)
	finding.Path = path.words
	expr := ""
	if a.Escape != nil {
		expr = a.Escape.Expr
	}
	switch {
	case plainCauses[a.Kind] != "":
		finding.Cause = plainCauses[a.Kind]
	case a.Kind == facts.Box:
		finding.Cause = Boxed
	case a.Kind == facts.MakeSlice && !constantMake.MatchString(expr):
		finding.Cause = VariableMake
	case strings.HasPrefix(a.Type, "struct { F uintptr") || path.captured || a.Escape != nil && a.Escape.Closure():
		finding.Cause = Closure
	default:
		finding.Cause = cmp.Or(path.end, Stored)
	}

	because := reasons[finding.Cause]
	switch {
	case finding.Cause == Boxed && (path.end == Returned || path.returned):
		because = "it is returned as an interface"
	case finding.Cause == VariableMake && path.end == Returned:
		because += ", and is returned"
	case finding.Cause == VariableMake && path.end == InterfaceArgument:
		because += ", and an argument to an interface method"
	case finding.Cause == VariableMake && path.end != "":
		because += ", and escapes too"
	case finding.Cause == InterfaceArgument && path.funcValue:
		because = "it is an argument to a function value"
	}
	// The compiler cannot spell a type that depends on a type parameter.
	finding.Message = strings.ReplaceAll(a.String(), "<node DYNAMICTYPE>", "...") + inlinedIn(a.Site)
	if because != "" {
		finding.Message += ": " + because
	}
	if !a.Panics {
		in, original := e.original(f, a)
		finding.Remedy = e.adviseAlloc(in, original, finding.Bytes/cmp.Or(finding.Objects, 1))
		if finding.Remedy.ID == catalogue.CallerProvides && in != f && path.end != "" && path.end != Returned {
			finding.Remedy = catalogue.Remedy{} // this caller may keep the result
		}
	}
	return finding
}

// original returns the allocation that a is an inlined copy of, in the callee's
// own code, where the compiler says more about it. Failing that, it returns a.
func (e *explainer) original(f *facts.Func, a facts.Alloc) (*facts.Func, facts.Alloc) {
	if len(a.Via) == 0 {
		return f, a
	}
	if callee := e.prog.Callee(a.Via[len(a.Via)-1].Func, f); callee != nil {
		same := filter(callee.Allocs, func(other facts.Alloc) bool {
			return len(other.Via) == 0 && other.Pos.Line == a.Innermost().Line && other.Helper == a.Helper && other.Type == a.Type
		})
		if len(same) == 1 {
			return callee, same[0]
		}
	}
	return f, a
}

// adviseAlloc advises on a, whose objects were seen to have this size, if it is not 0.
func (e *explainer) adviseAlloc(f *facts.Func, a facts.Alloc, size float64) catalogue.Remedy {
	switch {
	case len(a.Via) > 0:
		return catalogue.Remedy{}
	case a.Kind == facts.GrowSlice:
		return e.advise(catalogue.Growth, e.find(a.Pos, func(n typed.Node) bool { return n.Calls("append") }))
	case strings.HasPrefix(a.Helper, "runtime.concatstring"):
		return e.advise(catalogue.Concatenation, e.find(a.Pos, typed.Is[*ast.AssignStmt]))
	case a.Escape == nil && strings.HasPrefix(a.Helper, "runtime.stringtoslice"):
		return e.advisor.Advise(catalogue.Symptom{Kind: catalogue.Oversized, Size: size, Node: e.find(a.Pos, func(n typed.Node) bool {
			return n.IsConversion() && typed.Has(n.Args()[0].Type(), types.IsString)
		})})
	case a.Escape == nil:
		return catalogue.Remedy{}
	case a.Escape.Kind == facts.Stays:
		return e.advisor.Advise(catalogue.Symptom{Kind: catalogue.Oversized, Size: size, Node: e.at(a.Escape.Pos)})
	}
	escape := catalogue.Symptom{Kind: catalogue.Escape, Node: e.at(a.Escape.Pos)}
	path := e.trace(f, a.Escape)
	if path.end == SelfPointer {
		return e.advise(catalogue.SelfPointer, e.find(path.last, typed.Is[*ast.AssignStmt]))
	} else if steps := a.Escape.Path; len(steps) > 0 {
		escape.Last = e.at(steps[len(steps)-1].Pos)
	}
	if a.Kind == facts.Box {
		escape.Kind = catalogue.Boxed
	} else if path.end == TooLarge {
		escape.Kind = catalogue.TooLarge
	}
	return e.advisor.Advise(escape)
}

// allocatingCall reports what was measured below a call that leaves the user's code.
func (e *explainer) allocatingCall(f *facts.Func, call facts.Call) *Finding {
	hits := filter(e.heat.HitsAt(f, call.Instr), allocating)
	if len(hits) == 0 && e.allocs[heat.Site{Func: f, Instr: call.Instr}] == (tally{}) {
		return nil
	}
	finding := e.newFinding(Alloc, f, call.Site)
	finding.Cause, finding.Callee, finding.hits = InCallee, call.Callee, hits
	finding.Remedy = e.advise(catalogue.InCallee, e.find(finding.origin, typed.Is[*ast.CallExpr]))
	name := cmp.Or(facts.ShortName(call.Callee), call.Expr, "a function")
	finding.Message = fmt.Sprintf("the call to %s%s allocates", name, inlinedIn(call.Site))
	e.addMeasures(finding, f, call.Instr)
	return finding
}

func (e *explainer) addMeasures(finding *Finding, f *facts.Func, instr int) {
	t := e.allocs[heat.Site{Func: f, Instr: instr}]
	finding.Objects, finding.Bytes, finding.SharedObjects = finding.Objects+t.objects, finding.Bytes+t.bytes, max(finding.SharedObjects, t.shared)
	finding.major = finding.major || t.major
}

// A path is how a value reaches the heap.
type path struct {
	words     []string
	last      source.Pos // of the last step
	end       Cause      // "" if the value does not escape
	captured  bool       // by a closure, on the way
	returned  bool       // from an inlined call, on the way
	funcValue bool       // the InterfaceArgument is in truth that of a function value
}

// maxCallees limits how many functions an escape is followed through.
const maxCallees = 4

// trace puts an escape into words, and follows it into the callees that leak it.
func (e *explainer) trace(f *facts.Func, escape *facts.Escape) (p path) {
	for range maxCallees {
		if escape == nil || len(escape.Path) == 0 {
			break
		}
		for _, step := range escape.Path {
			if words := describe(step); words != "" && !slices.Contains(p.words, words) {
				p.words = append(p.words, words)
			}
			p.captured = p.captured || step.Why == "captured by a closure"
			p.returned = p.returned || step.Why == "assign-pair" && strings.HasPrefix(step.Expr, "~r")
		}
		last := escape.Path[len(escape.Path)-1]
		p.last = last.Pos
		switch {
		case pointsIntoItself(escape.Path):
			p.end = SelfPointer
		case last.Why == "too large for stack":
			p.end = TooLarge
		case last.Why == "return" && p.end == "":
			p.end = Returned
		case last.Why == "call parameter":
			f, escape = e.enterCall(f, escape, &p)
			continue
		default:
			p.end = cmp.Or(p.end, Stored)
		}
		break
	}
	return p
}
