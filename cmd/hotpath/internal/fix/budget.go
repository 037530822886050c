package fix

import (
	"cmp"
	"slices"
	"time"
)

// The parts of the budget that each kind of step can count on. A measurement
// takes more if its benchmarks are slow, or if they are noisy and time is to spare.
const (
	profileShare = 0.12 // one profile of all the benchmarks
	trialShare   = 0.03 // the first measurement of a candidate
	gateShare    = 0.05 // the second, on all the benchmarks that run it
	finalShare   = 0.20 // that of the edits together, on every benchmark
)

// The most of the budget that may go to some work.
const (
	listShare     = 0.50 // running each benchmark once, to learn their names
	guardShare    = 0.35 // the quickest verdicts on all the benchmarks
	samplingShare = 0.12 // one measurement of one benchmark
)

func (s *session) share(part float64) time.Duration { return time.Duration(part * float64(s.Budget)) }

func costOf(benchmarks []*benchmark) (cost time.Duration) {
	for _, b := range benchmarks {
		cost += b.cost
	}
	return cost
}

// timeToMeasure returns what to set aside for a measurement.
func (s *session) timeToMeasure(part float64, benchmarks []*benchmark) time.Duration {
	return max(s.share(part), costOf(benchmarks))
}

// timeToConfirm leaves some of what remains for taking edits back.
func (s *session) timeToConfirm() time.Duration { return time.Until(s.deadline) * 3 / 4 }

// spare returns the time beyond what it takes to add some leads, and then to confirm all edits.
func (s *session) spare(toAdd ...*lead) time.Duration {
	left := time.Until(s.deadline) - s.timeToMeasure(finalShare, s.benchmarks)
	for _, l := range toAdd {
		left -= s.buildTime + s.timeToMeasure(gateShare, l.benchmarks) + s.testTime
	}
	return left
}

func (s *session) trialTime(l *lead) time.Duration {
	return s.buildTime + s.timeToMeasure(trialShare, l.firstBenchmarks())
}

// roundTime returns the least in which another round could keep an edit.
func (s *session) roundTime() time.Duration {
	return s.share(profileShare+trialShare+gateShare) + 2*s.buildTime + s.testTime
}

// allow returns the time for the next of n measurements, leaving half of what is spare for later steps.
func (s *session) allow(part float64, n int, spare time.Duration) time.Duration {
	return max(s.share(part), spare/time.Duration(2*n))
}

// timeForEach shares out length among the benchmarks, after the slow ones have taken what they must.
func timeForEach(length time.Duration, benchmarks []*benchmark) time.Duration {
	for i, b := range slices.SortedFunc(slices.Values(benchmarks), func(a, b *benchmark) int { return cmp.Compare(b.cost, a.cost) }) {
		if each := length / time.Duration(len(benchmarks)-i); b.cost <= each {
			return each
		}
		length -= b.cost
	}
	return 0
}
