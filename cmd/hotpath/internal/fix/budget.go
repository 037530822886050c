package fix

import (
	"slices"
	"time"
)

// The parts of the budget that some steps can count on.
const (
	profileShare = 0.15 // the first profile of all the benchmarks
	trialShare   = 0.02 // one measurement of one benchmark
)

// The most of the budget that may go to some work.
const (
	listShare     = 0.50 // running each benchmark once, to learn their names
	surveyShare   = 0.35 // profiling them all, or finding what they reach
	samplingShare = 0.12 // one measurement of one benchmark, unless a loss is in doubt
	overtimeShare = 0.10 // past the deadline, to guard a gain that is known
)

func (s *session) share(part float64) time.Duration { return time.Duration(part * float64(s.Budget)) }

func costOf(benchmarks []*benchmark) (cost time.Duration) {
	for _, b := range benchmarks {
		cost += b.cost
	}
	return cost
}

// reachOf returns the benchmarks that reach any of leads.
func (s *session) reachOf(leads []*lead) []*benchmark {
	return filter(s.benchmarks, func(b *benchmark) bool {
		return slices.ContainsFunc(leads, func(l *lead) bool { return slices.Contains(l.reach, b) })
	})
}

// spare returns the time beyond what it takes to build, guard and test some leads.
func (s *session) spare(toAccept ...*lead) time.Duration {
	return time.Until(s.deadline) - s.buildTime - costOf(s.reachOf(toAccept)) - s.testTime
}

// allow returns the time for a measurement that is some part of those to come, leaving half of what is spare for later steps.
func (s *session) allow(part float64, spare time.Duration) time.Duration {
	return min(s.share(samplingShare), max(s.share(trialShare), time.Duration(part*float64(spare)/2)))
}

// timeToGuard returns what is left before the last run of the tests, with overtime.
// That counts from the first call, if a slow build has used up the rest.
func (r *round) timeToGuard() time.Duration {
	if r.guardBy.IsZero() {
		r.guardBy = time.Now().Add(max(0, time.Until(r.deadline)-r.testTime) + r.share(overtimeShare))
	}
	return time.Until(r.guardBy)
}
