package explain

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/catalogue"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/heat"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// A work is a sort of thing that the runtime or a library does for a line.
type work struct {
	name, words string
	prefixes    []string // of the symbols that do it
}

var works = []work{
	{"map", "a map", []string{"runtime.map", "internal/runtime/maps.", "sync.(*Map)"}},
	{"channel", "a channel", []string{"runtime.chan", "runtime.select", "runtime.closechan"}},
	{"lock", "a lock", []string{"sync.(*Mutex)", "sync.(*RWMutex)", "internal/sync.(*Mutex)"}},
	{"copy", "copying", []string{"runtime.memmove", "runtime.typedmemmove", "runtime.typedslicecopy", "runtime.slicecopy", "runtime.duffcopy", "runtime.wbMove"}},
	{"clear", "clearing memory", []string{"runtime.memclr", "runtime.typedmemclr", "runtime.duffzero", "runtime.wbZero"}},
	{"conversion", "a conversion", []string{"runtime.slicebytetostring", "runtime.slicerunetostring", "runtime.stringtoslice", "runtime.intstring"}},
	{"concatenation", "joining strings", []string{"runtime.concat"}},
	{"comparison", "a comparison", []string{"runtime.memequal", "runtime.cmpstring", "runtime.efaceeq", "runtime.ifaceeq", "type:.eq"}},
	{"assertion", "a type assertion", []string{"runtime.typeAssert", "runtime.assertE2I", "runtime.interfaceSwitch"}},
	{"stack", "growing the stack", []string{"runtime.morestack"}},
	{"fmt", "formatting", []string{"fmt."}},
	{"reflection", "reflection", []string{"reflect."}},
	{"regexp", "compiling a regexp on each call", []string{"regexp.Compile", "regexp.MustCompile", "regexp.Match"}},
	{"matching", "matching a regexp", []string{"regexp.(*Regexp)."}},
	{"splitting", "splitting a string", []string{"strings.Split", "strings.Fields"}},
	{"characters", "searching for characters", []string{"strings.IndexAny", "strings.ContainsAny", "bytes.IndexAny", "bytes.ContainsAny"}},
	{"replacer", "a Replacer", []string{"strings.NewReplacer", "strings.(*Replacer)."}},
}

// advisable has the sorts of work for which there are remedies.
var advisable = []string{"map", "channel", "conversion", "fmt", "regexp", "matching", "splitting", "characters", "replacer"}

func workOf(symbol string) work {
	for _, w := range works {
		if slices.ContainsFunc(w.prefixes, func(prefix string) bool { return strings.HasPrefix(symbol, prefix) }) {
			return w
		}
	}
	return work{}
}

// arithmetic has the packages whose inlined code is as much the user's as an operator is.
var arithmetic = []string{"encoding/binary", "math", "math/bits", "unicode/utf8", "testing", "cmp"}

// callees reports the time that f's lines spend in the runtime and in
// libraries, called or inlined. The allocator's own calls are left to alloc.
func (e *explainer) callees(f *facts.Func) (found []*Finding) {
	if e.report.Profile == "heap" {
		return nil
	}
	sites := map[int]facts.Site{}
	for _, call := range f.Calls {
		if !call.Delayed {
			sites[call.Instr] = call.Site // which has a column
		}
	}
	type key struct {
		pos    source.Pos
		callee string
	}
	byLine, working := map[key]*Finding{}, e.working(f)
	for i := range f.Code.Instrs {
		hits := e.heat.HitsAt(f, i)
		if len(hits) == 0 && (e.heat != nil || f.Code.Instrs[i].Op != "CALL" || f.Code.Panics(i)) {
			continue
		}
		site, ok := sites[i]
		if !ok {
			site = f.SiteAt(i)
		}
		frame, library := e.usersFrame(f, site)
		if len(library) > 0 && !working[library[0].Func] && workOf(library[0].Func).name == "" {
			continue
		}
		callee, hits := e.calleeAt(f, i, library, hits)
		if len(hits) == 0 && (e.heat != nil || !slices.Contains(advisable, workOf(callee).name)) {
			continue
		}
		k := key{frame.Pos.WholeLine(), callee}
		if byLine[k] == nil {
			byLine[k] = e.callee(f, site, callee)
			found = append(found, byLine[k])
		}
		byLine[k].hits = append(byLine[k].hits, hits...)
		e.addMeasures(byLine[k], f, i)
	}
	// Without a profile, only advice shows that a call is worth a look.
	return filter(found, func(finding *Finding) bool { return e.heat != nil || finding.Remedy.ID != "" })
}

// working returns the library functions that are inlined into f with a call or a loop. Any other, such
// as an accessor, is a few instructions of the user's line, and its name would be no cause of their time.
func (e *explainer) working(f *facts.Func) map[string]bool {
	working := map[string]bool{}
	note := func(i int) {
		if _, library := e.usersFrame(f, f.SiteAt(i)); len(library) > 0 {
			working[library[0].Func] = true
		}
	}
	for i, in := range f.Code.Instrs {
		if in.Op == "CALL" && !f.Code.Panics(i) {
			note(i)
		}
	}
	for _, loop := range f.Code.Loops() {
		note(loop.Branch)
	}
	return working
}

// calleeAt returns the function outside the user's code that instruction i
// calls or is part of, and those of its hits that are that function's.
func (e *explainer) calleeAt(f *facts.Func, i int, library []facts.Frame, hits []*heat.Hit) (string, []*heat.Hit) {
	onlyAllocates := func(a facts.Alloc) bool { return a.Instr == i && a.Kind != facts.GrowMap && a.Kind != facts.MakeString }
	callee := f.Code.Instrs[i].Callee()
	if len(library) > 0 {
		if path, _ := facts.SplitSymbol(library[0].Func); !slices.Contains(arithmetic, path) {
			return library[0].Func, hits
		}
	}
	if strings.Contains(callee, "gcWriteBarrier") || slices.ContainsFunc(f.Allocs, onlyAllocates) {
		return "", nil
	}
	if hits = filter(hits, below); len(hits) > 0 && callee == "" {
		callee = slices.MaxFunc(hits, func(a, b *heat.Hit) int { return cmp.Compare(a.Samples, b.Samples) }).Callee
	}
	return callee, hits
}

func (e *explainer) callee(f *facts.Func, site facts.Site, callee string) *Finding {
	finding := e.newFinding(Callee, f, site)
	frame, library := e.usersFrame(f, site)
	w := workOf(callee)
	n := e.find(frame.Pos, func(n typed.Node) bool { return does(n, callee, w) })
	if n.OK() {
		frame.Pos, finding.origin = n.Pos(), n.Pos()
	}
	e.place(finding, frame, library)
	finding.Callee, finding.Work, finding.Remedy = callee, w.name, e.advise(catalogue.InCallee, n)
	what := facts.ShortName(callee)
	if subject := subjectOf(n, w); subject.OK() {
		finding.subject = subject.Var()
		what = fmt.Sprintf("%s %s (%s)", strings.Replace(w.words, "a ", "the ", 1), facts.Shorten(subject.String()), what)
	} else if w.name != "" {
		what = fmt.Sprintf("%s (%s)", w.words, what)
	}
	finding.Message = "time in " + what + e.beneath(frame.Pos, callee, w)
	return finding
}

// subjectOf returns the map, channel or lock that n works on.
func subjectOf(n typed.Node, w work) typed.Node {
	switch s := n.Syntax().(type) {
	case *ast.IndexExpr:
		return n.Sub(s.X)
	case *ast.UnaryExpr:
		return n.Sub(s.X)
	case *ast.SendStmt:
		return n.Sub(s.Chan)
	case *ast.RangeStmt:
		return n.Sub(s.X)
	case *ast.CallExpr:
		if method, ok := s.Fun.(*ast.SelectorExpr); ok && (w.name == "lock" || w.name == "map") {
			return n.Sub(method.X)
		}
	}
	return typed.Node{}
}

// beneath names the sort of work that takes most of the time of a line's calls of callee, if any takes a third.
func (e *explainer) beneath(line source.Pos, callee string, own work) string {
	samples, whole := map[string]int64{}, int64(0)
	for _, t := range e.heat.Through(line) {
		if len(t.Below) == 0 || t.Below[0].Func != callee {
			continue
		}
		whole += int64(t.Samples)
		for _, frame := range t.Below[1:] {
			if words := doing(frame.Func); words != "" && words != own.words {
				samples[words] += int64(t.Samples)
				break
			}
		}
	}
	if most := heat.Hottest(samples); len(most) > 0 && whole >= heat.LeastSamples && 3*samples[most[0]] >= whole {
		return fmt.Sprintf(", %d%% of it in %s", 100*samples[most[0]]/whole, most[0])
	}
	return ""
}

// doing puts into words what a function below a library's does, if that is of a known sort.
func doing(symbol string) string {
	switch {
	case symbol == "runtime.growslice":
		return "growing a slice"
	case strings.HasPrefix(symbol, "runtime.mallocgc"):
		return "allocating"
	case strings.HasPrefix(symbol, "syscall."):
		return "system calls"
	}
	return workOf(symbol).words
}

// does reports whether n can be what the compiler turned into a call of callee.
func does(n typed.Node, callee string, w work) bool {
	switch w.name {
	case "map":
		if !strings.HasPrefix(callee, "sync.") {
			_, isMap := subjectOf(n, work{}).Type().Underlying().(*types.Map)
			return isMap && typed.Is[*ast.RangeStmt](n) == strings.Contains(callee, "Iter")
		}
	case "channel":
		receive, ok := n.Syntax().(*ast.UnaryExpr)
		if strings.Contains(callee, "send") {
			return typed.Is[*ast.SendStmt](n)
		}
		return ok && receive.Op == token.ARROW
	case "conversion":
		return n.IsConversion() && (typed.Has(n.Type(), types.IsString) || typed.Has(n.Args()[0].Type(), types.IsString))
	}
	return n.Callee() != nil && n.Callee().Name() == facts.BaseName(callee)
}
