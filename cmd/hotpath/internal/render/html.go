package render

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/explain"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS string

	pageTemplate = template.Must(template.New("page").Parse(pageHTML))
)

const (
	pageFunctions = 40 // with source and assembly
	pageRows      = 12 // in the table of hot functions
	pageFindings  = 50
)

type page struct {
	CSS        template.CSS
	Summary    string
	Unit       string
	Warnings   []string
	Benchmarks []explain.Benchmark
	Hot        []hotRow
	Findings   []findingRow
	Coverage   []string
	HotLines   []linesRow
	First      *listing // the hottest, which comes before all else
	Listings   []*listing
	Omitted    int
}

type hotRow struct {
	Name, Share string
	Samples     int64
	Percent     int64
	Listing     *listing // nil for a function that is not the user's
}

type linesRow struct{ Share, Pos, Func, Others, Source string }

type findingRow struct {
	*explain.Group
	Others, Places, Evidence, Anchor string
}

// A listing is a function's source beside its assembly.
type listing struct {
	ID, Name, Pos, Samples string
	Lines                  []sourceLine
	Instrs                 []instruction
}

type sourceLine struct {
	Number int
	Text   string
	warmth
	Notes []*note
}

// A note is the findings on a line that read alike.
type note struct {
	*explain.Finding
	Count    int
	Evidence string
	samples  int64
}

type instruction struct {
	PC, Line, Depth int
	Op, Args, Mark  string
	warmth
}

// warmth is a number of samples, and a shade from 0 to 5 to show it in.
type warmth struct {
	Samples string
	Shade   int
}

func warm(samples, most float64) warmth {
	if samples < 0.5 {
		return warmth{}
	}
	return warmth{fmt.Sprintf("%.0f", samples), int(math.Ceil(5 * samples / most))}
}

// HTML writes one page that needs no other file.
func HTML(w io.Writer, r *explain.Report) error {
	p := page{CSS: template.CSS(pageCSS), Summary: summary(r), Unit: cmp.Or(r.Unit, "samples"), Warnings: r.Warnings, Benchmarks: r.Benchmarks}
	groups := r.Groups
	funcs := interesting(r, groups)
	p.Omitted = max(0, len(funcs)-pageFunctions)
	byName, byFunc := map[string]*listing{}, map[*facts.Func]*listing{}
	for i, f := range funcs[:len(funcs)-p.Omitted] {
		l := newListing(r, f)
		l.ID = fmt.Sprint("f", i)
		byName[f.Name], byFunc[f] = l, l
		p.Listings = append(p.Listings, l)
	}
	for _, f := range r.Functions[:min(len(r.Functions), pageRows)] {
		p.Hot = append(p.Hot, hotRow{facts.ShortName(f.Func), percent(f.Samples, r.Samples), f.Samples, 100 * f.Samples / r.Samples, byName[f.Func]})
	}
	for _, g := range groups[:min(len(groups), pageFindings)] {
		row := findingRow{Group: g, Others: others(g), Places: elsewhere(r, g), Evidence: evidence(r, g)}
		if l := byFunc[g.In]; l != nil {
			row.Anchor = fmt.Sprintf("%s-%d", l.ID, g.LineIn)
		}
		p.Findings = append(p.Findings, row)
	}
	if r.Coverage != nil {
		p.Coverage = coverage(r)
	}
	for _, hot := range r.HotLines {
		pos := source.Pos{File: hot.File, Line: hot.Lines[0].Line}
		p.HotLines = append(p.HotLines, linesRow{percent(hot.Samples, r.Samples), pos.String(), facts.ShortName(hot.Func), otherLines(r, hot), hot.Lines[0].Source})
	}
	if r.Heat != nil && len(p.Listings) > 0 {
		p.First, p.Listings = p.Listings[0], p.Listings[1:]
	}
	return pageTemplate.Execute(w, p)
}

// interesting returns the functions to list: the user's hottest, counting the
// time that each spends in the runtime and in libraries, and then those of the findings.
func interesting(r *explain.Report, groups []*explain.Group) (funcs []*facts.Func) {
	seen := map[*facts.Func]bool{}
	add := func(f *facts.Func) {
		if !seen[f] && r.Covers(f) {
			seen[f], funcs = true, append(funcs, f)
		}
	}
	if r.Heat != nil {
		own := map[*facts.Func]float64{}
		for _, h := range r.Heat.Hits {
			own[h.Func] += h.Samples
		}
		hot := slices.SortedFunc(maps.Keys(own), func(a, b *facts.Func) int {
			return cmp.Or(cmp.Compare(own[b], own[a]), cmp.Compare(a.Name, b.Name))
		})
		for _, f := range hot[:min(len(hot), pageFunctions-pageRows)] {
			add(f)
		}
	}
	for _, g := range groups {
		add(g.In)
	}
	return funcs
}

func newListing(r *explain.Report, f *facts.Func) *listing {
	l := &listing{Name: facts.ShortName(f.Name), Pos: f.Pos.String()}
	if r.Heat != nil {
		l.Samples = fmt.Sprintf("%d %s in it, %d with its callees", r.Heat.Flat[f.Name], r.Unit, r.Heat.Cumulative[f.Name])
	}
	marks := marks(f)
	heat := make([]float64, len(f.Code.Instrs))
	lineHeat := map[int]float64{}
	first, last := f.Pos.Line, max(f.Pos.Line, r.Program.Source.Decl(f.Pos).EndLine)
	for i, in := range f.Code.Instrs {
		cell := r.Heat.At(f, i)
		heat[i] = cell.Flat + cell.Below + cell.Objects
		instr := instruction{PC: int(in.PC), Op: in.Op, Args: shortOperands(in.Args), Depth: min(f.Code.Depth(i), 3), Mark: marks[i]}
		if pos := f.OuterPos(i); pos.File == f.Pos.File && pos.Line >= first {
			instr.Line, last = pos.Line, max(last, pos.Line)
			lineHeat[pos.Line] += heat[i]
		}
		l.Instrs = append(l.Instrs, instr)
	}
	hottestLine, hottestInstr := 0.0, slices.Max(heat)
	for _, samples := range lineHeat {
		hottestLine = max(hottestLine, samples)
	}
	for i := range l.Instrs {
		l.Instrs[i].warmth = warm(heat[i], hottestInstr)
	}
	notes := notes(r, f)
	// A //line directive can claim any number.
	last = min(last, len(r.Program.Source.Lines(f.Pos.File)))
	for n := first; n <= last; n++ {
		text := r.Program.Source.Line(source.Pos{File: f.Pos.File, Line: n})
		l.Lines = append(l.Lines, sourceLine{n, text, warm(lineHeat[n], hottestLine), notes[n]})
	}
	return l
}

func notes(r *explain.Report, f *facts.Func) map[int][]*note {
	byLine := map[int][]*note{}
	for _, finding := range r.Findings {
		if finding.In != f {
			continue
		}
		alike := func(n *note) bool {
			return n.Kind == finding.Kind && n.Remedy == finding.Remedy && (n.Kind == explain.Bounds || n.Message == finding.Message)
		}
		i := slices.IndexFunc(byLine[finding.LineIn], alike)
		if i < 0 {
			i = len(byLine[finding.LineIn])
			byLine[finding.LineIn] = append(byLine[finding.LineIn], &note{Finding: finding})
		}
		n := byLine[finding.LineIn][i]
		n.Count++
		n.samples += *cmp.Or(finding.Samples, new(int64))
		n.Evidence = evidence(r, &explain.Group{Finding: n.Finding, Samples: n.samples})
	}
	return byLine
}

// marks labels the instructions that findings are about.
func marks(f *facts.Func) map[int]string {
	marks := map[int]string{}
	for _, call := range f.Calls {
		if call.Callee == "" && !call.Delayed {
			marks[call.Instr] = "indirect"
		}
	}
	for _, check := range f.Bounds {
		marks[check.Instr], marks[check.Panic] = "check", "check"
	}
	for _, a := range f.Allocs {
		marks[a.Instr] = "alloc"
	}
	for _, s := range f.Spills {
		for _, m := range s.Moves {
			if marks[m.Instr] = "spill"; m.Reload {
				marks[m.Instr] = "reload"
			}
		}
	}
	return marks
}

// shortOperands drops the directories from the import paths in an instruction's operands.
func shortOperands(args string) string {
	words := strings.Split(args, " ")
	for i, word := range words {
		head, _, _ := strings.Cut(word, "[")
		if slash := strings.LastIndexByte(head, '/'); slash >= 0 && !strings.Contains(args, `"`) {
			words[i] = word[:strings.LastIndexAny(word[:slash], "$:*")+1] + word[slash+1:]
		}
	}
	return strings.Join(words, " ")
}
