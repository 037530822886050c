package explain

import (
	"cmp"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/catalogue"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/heat"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
)

// A Group is findings that one change would remove together: the calls of one
// callee that is not inlined, the uses of one map, channel or lock, the copies of one inlined line, or a function's
// bounds checks with one remedy or spills with one cause.
type Group struct {
	*Finding     // the first in rank
	More     int // how many others
	Samples  int64

	// Elsewhere has the other lines of a Callee, Op or Loop group that have samples, hottest first.
	Elsewhere []Place

	hits  map[*heat.Hit]bool
	heat  float64
	gain  float64
	major bool // as in Finding
}

// A Place is a line with samples.
type Place struct {
	Pos     source.Pos
	Samples float64
}

// Coverage divides the samples of a Report among what is shown of it. No sample
// is in two parts.
type Coverage struct {
	Findings  int64 `json:"findings"`
	Collector int64 `json:"collector"` // what the findings leave of it
	HotLines  int64 `json:"hotLines"`
	Scheduler int64 `json:"scheduler"`
}

// A HotLines is the lines of one function that have samples which no finding shown covers.
type HotLines struct {
	Func    string    `json:"func"`
	File    string    `json:"file"`
	Samples int64     `json:"samples"`
	Lines   []HotLine `json:"lines"` // hottest first
}

// A HotLine is one of them.
type HotLine struct {
	Line    int    `json:"line"`
	Source  string `json:"source"`
	Samples int64  `json:"samples"`
}

func (f *Finding) groupKey() any {
	type key struct {
		kind    Kind
		name    string
		origin  source.Pos
		remedy  catalogue.ID
		noise   bool
		subject *types.Var
	}
	k := key{kind: f.Kind, remedy: f.RemedyID, noise: f.noise}
	switch {
	case f.Kind == Inline:
		k.name = f.Callee
	case f.Kind == Callee && f.RemedyID == "" && f.subject != nil:
		k.subject = f.subject
	case f.Kind == Callee && f.RemedyID == "":
		k.origin, k.name = f.origin.WholeLine(), cmp.Or(f.Work, f.Callee)
	case f.Kind == Callee && f.RemedyID != catalogue.UseStrconv:
		k.name = f.Remedy.Code
	case f.Kind == Spill, f.Kind == Op && f.RemedyID == "":
		k.name = f.Func + " " + f.variety
	case f.Kind == Bounds, f.Kind == Loop && f.RemedyID == catalogue.Expand:
		k.name = f.Func
	case f.Kind == Alloc && len(f.Via) > 0:
		k.origin, k.name = f.origin, string(f.Cause)+f.Callee
	default:
		k.origin, k.name = f.origin, f.Message
	}
	k.name = facts.ElideShapes(k.name)
	return k
}

// groups returns the findings that matter, grouped and ranked. With a profile,
// those are the ones with samples or measured allocations, and after them the
// ones in code that has a tenth of the samples.
func (r *Report) groups() (groups []*Group) {
	byKey := map[any]*Group{}
	for _, f := range r.Findings {
		if r.Heat != nil && f.heat == 0 && !f.measured() && 10*f.context < float64(r.Samples) {
			continue
		}
		g := byKey[f.groupKey()]
		if g == nil {
			g = &Group{Finding: f, More: -1, hits: map[*heat.Hit]bool{}}
			byKey[f.groupKey()], groups = g, append(groups, g)
		}
		g.More++
		g.addPlace(f)
		for _, h := range f.hits {
			if !g.hits[h] {
				g.hits[h], g.heat, g.gain = true, g.heat+h.Samples, g.gain+h.Samples*f.gain
			}
		}
		g.Samples, g.major = round(g.heat), g.major || f.major
	}
	slices.SortStableFunc(groups, func(a, b *Group) int { return cmp.Compare(b.gain, a.gain) })
	return groups
}

func (g *Group) addPlace(f *Finding) {
	line := f.Pos().WholeLine()
	if !slices.Contains([]Kind{Callee, Op, Loop}, f.Kind) || f.heat == 0 || line == g.Pos().WholeLine() {
		return
	}
	if i := slices.IndexFunc(g.Elsewhere, func(p Place) bool { return p.Pos == line }); i >= 0 {
		g.Elsewhere[i].Samples += f.heat
	} else {
		g.Elsewhere = append(g.Elsewhere, Place{line, f.heat})
	}
	slices.SortStableFunc(g.Elsewhere, func(a, b Place) int { return cmp.Compare(b.Samples, a.Samples) })
}

// claims has, for each hit, the group that is shown first for it.
type claims map[*heat.Hit]*Group

// restates reports whether nearly all of g's samples are those of groups that
// are shown already, and g has no other advice for them.
func (c claims) restates(g *Group) bool {
	var same float64
	for h := range g.hits {
		if first := c[h]; first != nil && (g.RemedyID == "" || g.RemedyID == first.RemedyID) {
			same += h.Samples
		}
	}
	return same > 0.9*g.heat && g.Kind != Inline
}

// allocatingPercent is the share of the time above which allocations matter even without samples.
const allocatingPercent = 5

// choose picks what to show: the first top groups that are not noise, or all
// the groups if top is 0, and the hottest lines that those leave.
func (e *explainer) choose(top int) {
	r, claimed := e.report, claims{}
	// Where allocation takes real time, its cost is spread over the collector, far from the sites.
	costly := r.Heat != nil && allocatingPercent*float64(r.Samples) <= 100*(float64(r.Collector)+
		total(filter(r.Heat.Hits, func(h *heat.Hit) bool { return h.Allocator && !h.Collector })))
	for _, g := range r.groups() {
		faint := r.Heat != nil && g.Samples <= 1 && (!g.major || !costly)
		if top > 0 && (len(r.Groups) == top || g.noise || faint || claimed.restates(g)) {
			r.Unshown++
			continue
		}
		r.Groups = append(r.Groups, g)
		for h := range g.hits {
			claimed[h] = cmp.Or(claimed[h], g)
		}
	}
	if r.Heat == nil {
		return
	}
	var covered, collecting float64
	var left []*heat.Hit
	for _, h := range r.Heat.Hits {
		if claimed[h] != nil {
			if covered += h.Samples; h.Collector {
				collecting += h.Samples
			}
		} else if !h.Collector {
			left = append(left, h)
		}
	}
	c := &Coverage{Findings: round(covered), Collector: r.Collector - round(collecting), Scheduler: r.Heat.Scheduler}
	for _, lines := range e.hotLines(left) {
		if 100*(c.Findings+c.HotLines) >= enoughPercent*r.Samples && 100*lines.Samples < hotPercent*r.Samples {
			break
		}
		r.HotLines, c.HotLines = append(r.HotLines, lines), c.HotLines+lines.Samples
	}
	r.Coverage = c
}

// The hot lines are at most so many lines in each of so many functions. Once
// they and the findings cover enough, a function must be hot to be among them.
const (
	hotFunctions  = 20
	hotLines      = 8
	enoughPercent = 85
	hotPercent    = 3
)

func (e *explainer) hotLines(hits []*heat.Hit) (hot []HotLines) {
	type function struct{ name, file string }
	samples := map[function]map[int]float64{}
	for _, h := range hits {
		frame, _ := e.usersFrame(h.Func, h.Func.SiteAt(h.Instr))
		f := function{facts.ElideShapes(frame.Func), frame.Pos.File}
		if samples[f] == nil {
			samples[f] = map[int]float64{}
		}
		samples[f][frame.Pos.Line] += h.Samples
	}
	for f, byLine := range samples {
		lines := slices.SortedFunc(maps.Keys(byLine), func(a, b int) int { return cmp.Or(cmp.Compare(byLine[b], byLine[a]), a-b) })
		listed := HotLines{Func: f.name, File: f.file}
		for _, line := range lines[:min(len(lines), hotLines)] {
			if n := round(byLine[line]); n > 0 {
				text := strings.TrimSpace(e.prog.Source.Line(source.Pos{File: f.file, Line: line}))
				listed.Lines, listed.Samples = append(listed.Lines, HotLine{line, text, n}), listed.Samples+n
			}
		}
		if listed.Samples > 1 {
			hot = append(hot, listed)
		}
	}
	slices.SortFunc(hot, func(a, b HotLines) int {
		return cmp.Or(cmp.Compare(b.Samples, a.Samples), cmp.Compare(a.Func, b.Func), cmp.Compare(a.File, b.File))
	})
	return hot[:min(len(hot), hotFunctions)]
}
