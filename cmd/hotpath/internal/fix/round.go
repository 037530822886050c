package fix

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/compare"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/rewrite"
)

// retryAt is the speedup of its benchmark after which a candidate is tried again.
const retryAt = 1.3

// round tries each hot candidate alone, and then adds those that gain, the best
// first. It returns the benchmarks whose profiles that has changed.
func (s *session) round(ctx context.Context, benchmarks []*benchmark) (changed []*benchmark, err error) {
	base := s.best()
	leads, err := s.findLeads(ctx, base, benchmarks)
	if err != nil {
		return nil, err
	}
	// What gained too little may count once the rest is much faster.
	leads = slices.DeleteFunc(leads, func(l *lead) bool { return l.benchmarks[0].speedup < retryAt*s.tried[l.key()] })
	for _, l := range leads {
		s.report.forget(l)
		s.tried[l.key()] = l.benchmarks[0].speedup
	}
	var winners []*lead
	for i, l := range leads {
		l.edit = s.report.add(l)
		length := s.allow(trialShare, len(leads)-i, s.spare(winners...))
		if slices.ContainsFunc(winners, func(w *lead) bool { return w.conflicts(l.Candidate) }) {
			length = s.share(trialShare) // a gain that takes longer to see will not beat its rival's
		}
		if s.buildTime > 0 && s.spare(append(slices.Clip(winners), l)...) < s.trialTime(l) {
			l.edit.drop(Untried, "time ran out: raise -time")
		} else if s.tryAlone(ctx, base, l, length) {
			winners = append(winners, l)
		}
	}

	winners = bestFirst(winners, s.Threshold)
	var added []*rewrite.Candidate
	for n, l := range winners {
		if i := slices.IndexFunc(added, l.conflicts); i >= 0 {
			l.edit.drop(Conflict, "it overlaps %s in %s, which was kept", added[i].ID, added[i].Func)
			delete(s.tried, l.key())
		} else if len(s.kept) > 0 && s.spare(l) < -s.share(gateShare) { // a known gain is worth a little overtime
			l.edit.drop(Untried, "it gains alone, but time ran out before it was tried with the others: raise -time")
		} else if s.add(ctx, base, added, l, s.allow(gateShare, len(winners)-n, s.spare(winners[n+1:]...))) {
			added, changed = append(added, l.parts...), append(changed, l.benchmarks...)
		}
	}
	return slices.DeleteFunc(slices.Clone(s.benchmarks), func(b *benchmark) bool { return !slices.Contains(changed, b) }), ctx.Err()
}

// bestFirst orders leads, which come hottest first, by their gains. Of those that
// may be within threshold percent of each other the hotter goes first, since
// expanding a caller gains as much as expanding its callee, with a larger diff.
func bestFirst(leads []*lead, threshold float64) (ordered []*lead) {
	left := func(l *lead) float64 { return 100 + l.edit.Change.Center }
	for leads = slices.Clone(leads); len(leads) > 0; {
		best := slices.MinFunc(leads, func(a, b *lead) int { return cmp.Compare(left(a), left(b)) })
		i := slices.IndexFunc(leads, func(l *lead) bool { return 100+l.edit.Change.Low <= left(best)*(1+threshold/100) })
		ordered = append(ordered, leads[i])
		leads = slices.Delete(leads, i, i+1)
	}
	return ordered
}

// apply returns base with more edits, compiled as far as the benchmarks of l need.
func (s *session) apply(ctx context.Context, base *build, others []*rewrite.Candidate, l *lead) (*build, error) {
	s.Progress.Set("building %s in %s", l.ID, l.Func)
	defer func(start time.Time) { s.buildTime = time.Since(start) }(time.Now())
	edited, err := rewrite.Apply(slices.Concat(others, l.parts)...)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	maps.Copy(files, base.overlay.Files())
	maps.Copy(files, edited)
	// An expanded function holds copies of the code that it calls, edited or not.
	stale, err := s.staleExpansions(ctx, files)
	if err != nil {
		return nil, err
	}
	maps.Copy(files, stale)
	b, err := s.load(ctx, files)
	if err != nil {
		return nil, err
	}
	if err := b.compile(ctx, l.benchmarks); err != nil {
		b.close()
		return nil, err
	}
	return b, nil
}

// tryAlone reports whether l does what it is meant to, and gains by that.
func (s *session) tryAlone(ctx context.Context, base *build, l *lead, length time.Duration) bool {
	b, err := s.apply(ctx, base, nil, l)
	if err != nil {
		l.edit.drop(Failed, "%v", err)
		return false
	}
	defer b.close()
	if slices.ContainsFunc(l.parts, func(c *rewrite.Candidate) bool { return !c.Worked(base.facts, b.facts) }) {
		l.edit.drop(NoEffect, "%s", l.Failure)
		return false
	}
	results, err := s.measure(ctx, base, b, l.firstBenchmarks(), length, compare.Gain)
	return s.judge(l, results, err)
}

// add keeps l if it gains on top of the edits kept so far, and breaks nothing.
// Of those edits, others are the ones that are not in base.
func (s *session) add(ctx context.Context, base *build, others []*rewrite.Candidate, l *lead, length time.Duration) bool {
	b, err := s.apply(ctx, base, others, l)
	if err != nil {
		l.edit.drop(Failed, "%v", err)
		return false
	}
	results, err := s.measure(ctx, s.best(), b, l.benchmarks, length, compare.Verdict)
	if !s.judge(l, results, err) || !s.sound(ctx, b, l) {
		b.close()
		return false
	}
	for _, r := range results {
		for _, bench := range s.named([]*compare.Benchmark{r}) {
			bench.speedup *= 100 / (100 + timeOf(r).Change.Center)
		}
	}
	l.edit.Outcome, s.kept = Kept, append(s.kept, &step{l.edit, b})
	return true
}

// judge reports whether a measurement shows a gain with no benchmark slower, and drops l if not.
func (s *session) judge(l *lead, results []*compare.Benchmark, err error) bool {
	if err != nil {
		l.edit.drop(Failed, "%v", err)
		return false
	}
	best := bestOf(results)
	m := timeOf(best)
	l.edit.Benchmark, l.edit.Change = best.Name, m.Change
	switch {
	case regression(results) != "":
		l.edit.drop(Slower, "%s", regression(results))
	case s.gains(results):
		return true
	case m.MayGain:
		l.edit.drop(NoGain, "too noisy to tell: %s", l.edit.measured())
	default:
		l.edit.drop(NoGain, "no gain beyond %g%%: %s", s.Threshold, l.edit.measured())
	}
	return false
}

// sound reports whether b passes the tests and keeps the contracts, and drops l if not.
func (s *session) sound(ctx context.Context, b *build, l *lead) bool {
	if err := s.test(ctx, b); err != nil {
		l.edit.drop(Failed, "tests fail in %v", err)
		return false
	}
	if s.contractProblems < 0 {
		return true
	}
	count, last, err := s.checkContracts(ctx, b)
	if err != nil {
		l.edit.drop(Failed, "%v", err)
	} else if count > s.contractProblems {
		l.edit.drop(Failed, "hotpath check would fail: %s", last)
	}
	return err == nil && count <= s.contractProblems
}
