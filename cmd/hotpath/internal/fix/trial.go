package fix

import (
	"cmp"
	"context"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/catalogue"
)

// retryAt is the speedup of its benchmark after which a candidate is tried again.
const retryAt = 1.3

// A trial is leads that are measured as one: a lead that should gain enough to
// be seen, or several in one benchmark that each may not.
type trial []*lead

// plan makes trials of the leads that are worth one, likeliest gain first.
func (s *session) plan(ctx context.Context, leads []*lead) (trials []trial, err error) {
	// What gained too little may count once the rest is much faster.
	leads = filter(leads, func(l *lead) bool { return l.hottest.speedup() >= retryAt*s.tried[l.key()] })
	for _, l := range leads {
		if err := s.scout(ctx, l); err != nil {
			return nil, err
		}
	}
	for _, l := range leads {
		l.edit, s.tried[l.key()] = s.report.add(l), l.hottest.speedup()
	}
	return bundle(leads, 2*s.Threshold/100), nil
}

// scout finds what l changes, and what it costs to guard that.
func (s *session) scout(ctx context.Context, l *lead) error {
	s.trace(ctx)
	old := s.current.overlay.Files()
	edited, _ := catalogue.Apply(l.Candidate) // its trial reports an error
	for path := range edited {
		l.large = l.large || s.report.tree.files[path] == nil
	}
	reach := s.reaching(old, merge(old, edited))
	l.reach = filter(s.benchmarks, func(b *benchmark) bool { return l.heat[b] > 0 || slices.Contains(reach, b) })
	for _, b := range l.reach {
		if err := s.price(ctx, b); err != nil {
			return err
		}
	}
	return nil
}

// bundle puts together the leads that are likely to gain less than small. One
// that adds a file must earn that alone.
func bundle(leads []*lead, small float64) (trials []trial) {
	alone := func(l *lead) bool { return l.large || l.likelyGain(l.hottest) >= small }
	for _, l := range leads {
		i := slices.IndexFunc(trials, func(t trial) bool {
			return !alone(l) && !alone(t[0]) && l.heat[t[0].hottest] >= leastHeat && l.rival(t) == nil
		})
		if i >= 0 {
			trials[i] = append(trials[i], l)
		} else {
			trials = append(trials, trial{l})
		}
	}
	slices.SortStableFunc(trials, func(a, b trial) int { return cmp.Compare(b.likelyGain(b[0].hottest), a.likelyGain(a[0].hottest)) })
	return trials
}

func (t trial) likelyGain(b *benchmark) (gain float64) {
	for _, l := range t {
		gain += l.likelyGain(b)
	}
	return gain
}

// part returns t's part of the likely gain of some trials, of which it is one.
func (t trial) part(trials []trial) float64 {
	var whole float64
	for _, other := range trials {
		whole += other.likelyGain(other[0].hottest)
	}
	return t.likelyGain(t[0].hottest) / whole
}

// judges returns the benchmarks, at most two, that should show t's gain soonest.
func (s *session) judges(t trial) []*benchmark {
	promise := func(b *benchmark) float64 { return t.likelyGain(b) / float64(b.cost+s.share(samplingShare)) }
	hot := filter(s.benchmarks, func(b *benchmark) bool { return promise(b) > 0 })
	slices.SortStableFunc(hot, func(a, b *benchmark) int { return cmp.Compare(promise(b), promise(a)) })
	if len(hot) > 1 && 2*promise(hot[1]) >= promise(hot[0]) {
		return hot[:2]
	}
	return hot[:1]
}

// independent reports whether one build can hold both trials, and tell their gains apart.
func (s *session) independent(a, b trial) bool {
	shows := func(t, other trial) bool {
		return slices.ContainsFunc(s.judges(other), func(judge *benchmark) bool { return t.likelyGain(judge) > 0 })
	}
	return !shows(a, b) && !shows(b, a) && !slices.ContainsFunc(a, func(l *lead) bool { return l.rival(b) != nil })
}
