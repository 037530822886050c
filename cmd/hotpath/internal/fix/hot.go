package fix

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/catalogue"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/heat"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/testbin"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

const (
	// leastHeat is the share of a profile below which a place is not hot.
	leastHeat = 0.02
	// A benchmark is profiled for between these times.
	briefProfile, fullProfile = 100 * time.Millisecond, time.Second
)

// A lead is a candidate that is hot.
type lead struct {
	*catalogue.Candidate
	heat    map[*benchmark]float64 // under nil for a profile from a file
	hottest *benchmark

	reach []*benchmark // those that run a function that it changes
	large bool         // it adds a file
	judge *benchmark   // on which it was seen to gain
	edit  *Edit
}

// likelyGain returns a guess at the share of b's time that l saves.
func (l *lead) likelyGain(b *benchmark) float64 { return l.heat[b] * max(l.Gain, 0.01) }

// key knows a candidate again after other edits have moved it.
func (l *lead) key() string {
	return strings.Join([]string{l.From.File, l.Func, string(l.ID), l.Message}, "\n")
}

// rival returns the first of leads that cannot be applied together with l, or nil.
func (l *lead) rival(leads []*lead) *lead {
	if i := slices.IndexFunc(leads, func(other *lead) bool { return l.Conflicts(other.Candidate) }); i >= 0 {
		return leads[i]
	}
	return nil
}

// profile spends about length, and at most twice that, on the benchmarks that it can tell more
// about: those that have no current profile, or one of at most half the time that each now gets.
func (s *session) profile(ctx context.Context, length time.Duration) (map[*benchmark]*heat.Profile, error) {
	// Finding the count of iterations takes half as long again.
	each := min(fullProfile, max(briefProfile, 2*length/time.Duration(3*len(s.benchmarks))))
	due := filter(spread(s.benchmarks), func(b *benchmark) bool { return 2*b.profiled <= each })
	slices.SortStableFunc(due, func(a, b *benchmark) int { return cmp.Compare(a.profiled, b.profiled) })
	profiles, limit := map[*benchmark]*heat.Profile{}, time.Now().Add(min(s.share(surveyShare), 2*length))
	for i, b := range due {
		if i > 0 && time.Now().After(limit) {
			break
		}
		s.Progress.Set("profiling %s (%d of %d)", b.name, i+1, len(due))
		binary, err := s.current.binary(ctx, b.pkg)
		if err == nil {
			_, profiles[b], err = heat.Record(ctx, binary, testbin.Exactly(b.name), each.String())
		}
		if err != nil {
			return nil, fmt.Errorf("profiling %s of %s: %w", b.name, b.pkg, err)
		}
		b.seen, b.profiled = true, each
	}
	return profiles, nil
}

// A survey is where the time goes in each of some benchmarks.
type survey map[*benchmark]*heat.Map

// near returns the share of each benchmark's time that is on some lines or below them, and the largest.
func (v survey) near(from, to source.Pos) (shares map[*benchmark]float64, most float64) {
	shares = map[*benchmark]float64{}
	for b, m := range v {
		// A few samples in a brief profile prove less than the same share of a long one.
		if share := m.Near(from, to) / float64(m.Ours+heat.LeastSamples); share > 0 {
			shares[b], most = share, max(most, share)
		}
	}
	return shares, most
}

// findLeads returns the candidates in the current build that are hot in its profiles, likeliest gain first.
func (s *session) findLeads(ctx context.Context, profiles map[*benchmark]*heat.Profile) ([]*lead, error) {
	s.Progress.Set("looking for safe rewrites")
	program, err := typed.Load(ctx, s.config(s.current.overlay))
	if err != nil {
		return nil, err
	}
	v, scope := survey{}, heat.Scope{Ours: editable, Untimed: program.Untimed(), SameBuild: s.Profile == ""}
	for b, p := range profiles {
		v[b] = heat.New(s.current.facts, scope)
		v[b].Add(p)
		s.noteUnnamed(v[b])
	}
	if s.Profile != "" {
		if err := s.checkProfile(v[nil]); err != nil {
			return nil, err
		}
	}
	hot := func(from, to source.Pos) bool { _, most := v.near(from, to); return most >= leastHeat }
	var leads []*lead
	for _, pkg := range program.Packages {
		candidates, refusals, err := catalogue.Find(pkg, catalogue.Options{Assembly: s.Assembly, Hot: hot})
		if err != nil {
			return nil, err
		}
		for _, c := range candidates {
			if shares, most := v.near(c.From, c.To); most >= leastHeat && c.Needed(s.current.facts) {
				l := &lead{Candidate: c, heat: shares}
				if i := slices.IndexFunc(s.benchmarks, func(b *benchmark) bool { return shares[b] == most }); i >= 0 {
					l.hottest = s.benchmarks[i]
				}
				leads = append(leads, l)
			}
		}
		for _, r := range refusals {
			if _, most := v.near(r.From, r.To); most >= leastHeat && r.Needed(s.current.facts) {
				s.passOver(r.Place, r.Reason, most)
			}
		}
	}
	slices.SortStableFunc(leads, func(a, b *lead) int { return cmp.Compare(b.likelyGain(b.hottest), a.likelyGain(a.hottest)) })
	return leads, nil
}

func editable(f *facts.Func) bool { return !f.Wrapper && f.Package != nil && f.Package.Named }

// passOver records why there is no edit at a hot place. Only the original's lines mean anything to the user.
func (s *session) passOver(at catalogue.Place, reason string, heat float64) {
	r, p := s.report, &PassedOver{string(at.ID), at.Func, at.From.File, at.From.Line, reason, heat}
	known := func(q *PassedOver) bool { return p.ID == q.ID && p.File == q.File && p.Line == q.Line }
	if s.current == s.original && !slices.ContainsFunc(r.PassedOver, known) {
		r.PassedOver = append(r.PassedOver, p)
		slices.SortStableFunc(r.PassedOver, func(a, b *PassedOver) int { return cmp.Compare(b.heat, a.heat) })
	}
}

// noteUnnamed points out the user's other packages that have a fifth of the samples.
func (s *session) noteUnnamed(m *heat.Map) {
	for _, symbol := range slices.Sorted(maps.Keys(m.Cumulative)) {
		pkg := s.current.facts.PackageOf(symbol, nil)
		if pkg != nil && pkg.Local && !pkg.Named && 5*m.Cumulative[symbol] >= max(m.Total, heat.LeastSamples) {
			s.report.partial = true
			s.note("%s is hot, but was not named, so it was not looked at.", pkg.Path)
		}
	}
}
