package fix

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sort"
	"time"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/compare"
)

// tolerance is the loss, in percent, that must be ruled out on every benchmark
// that reaches an edit, however noisy the machine is.
const tolerance = 10

// accept makes the kept leads part of the current build, less those to which a
// benchmark, a test or a contract objects.
func (r *round) accept(ctx context.Context) {
	defer func() {
		for _, m := range r.made {
			if m.build != r.current {
				m.build.close()
			}
		}
	}()
	results, measured := map[*benchmark]*compare.Benchmark{}, r.current.overlay.Files()
	for len(r.kept) > 0 && ctx.Err() == nil {
		b, err := r.with(ctx, r.kept)
		if err != nil {
			r.drop(r.blame(ctx, r.kept, func(*build) bool { return false }), Failed, "%v", err)
			continue
		}
		for _, affected := range r.reaching(measured, b.overlay.Files()) {
			delete(results, affected)
		}
		measured = b.overlay.Files()
		// Without benchmarks there was no trial to ask whether they worked.
		if all := r.kept; r.Profile != "" && len(r.dropIdle(all, b)) < len(all) || !r.guard(ctx, b, results) {
			continue
		}
		if err := r.check(ctx, b); err != nil {
			r.drop(r.blame(ctx, r.kept, func(b *build) bool { return r.check(ctx, b) != nil }), Failed, "%v", err)
			continue
		}
		r.adopt(b, results)
		return
	}
}

func (r *round) adopt(b *build, results map[*benchmark]*compare.Benchmark) {
	for _, l := range r.kept {
		l.edit.Outcome = Kept
	}
	for _, bench := range r.guards(b) {
		bench.result, bench.profiled = results[bench], 0
	}
	r.inherit(r.current.overlay.Files(), b.overlay.Files())
	if r.current != r.original {
		r.current.close()
	}
	r.current = b
}

// blame returns the suspect with which a fault, or a failure to build, first
// shows. All of them together have it, so without time to search it returns all.
func (r *round) blame(ctx context.Context, suspects []*lead, faulty func(*build) bool) []*lead {
	if r.Profile == "" && r.timeToGuard() < r.buildTime {
		return suspects
	}
	i := sort.Search(len(suspects)-1, func(i int) bool {
		b, err := r.with(ctx, suspects[:i+1])
		return err != nil || faulty(b)
	})
	return suspects[i : i+1]
}

// guards returns the benchmarks that reach the edits of b, first those that are to show the gains.
func (r *round) guards(b *build) (guards []*benchmark) {
	for _, l := range r.kept {
		if l.judge != nil && !slices.Contains(guards, l.judge) {
			guards = append(guards, l.judge)
		}
	}
	for _, bench := range slices.Concat(r.reachOf(r.kept), r.reaching(r.current.overlay.Files(), b.overlay.Files())) {
		if !slices.Contains(guards, bench) {
			guards = append(guards, bench)
		}
	}
	return guards
}

// guard measures b afresh against the original, since picking winners flatters them, on each benchmark that
// reaches its edits and has no result yet. At the first objection it drops some leads, and reports false.
func (r *round) guard(ctx context.Context, b *build, results map[*benchmark]*compare.Benchmark) bool {
	pending := filter(r.guards(b), func(bench *benchmark) bool { return results[bench] == nil })
	for i, bench := range pending {
		// The costs are rough, so only a plain lack of time counts.
		if rest := pending[i:]; costOf(rest) > 2*r.timeToGuard() {
			r.dropUnguarded(slices.MaxFunc(rest, func(a, b *benchmark) int { return cmp.Compare(a.cost, b.cost) }), "was not measured")
			return false
		}
		judged := filter(r.kept, func(l *lead) bool { return l.judge == bench })
		how := r.sampling(pending[i:], len(judged) > 0)
		loses := func(b *build) (result *compare.Benchmark, outcome Outcome, reason string) {
			result, err := r.measure(ctx, r.original, b, bench, how)
			if err != nil {
				return nil, Failed, err.Error()
			}
			return result, Slower, regression(result)
		}
		result, outcome, reason := loses(b)
		switch {
		case reason != "":
			how.Until, how.Overtime = compare.NoLoss, 0
			r.drop(r.blame(ctx, r.suspects(bench), func(b *build) bool { _, _, reason := loses(b); return reason != "" }), outcome, "%s", reason)
		case len(judged) > 0 && !r.gains(result):
			r.drop(judged, NoGain, "the gain did not show again: %s %s", bench.name, percent(timeOf(result).Change))
		case timeOf(result).Change.High > how.Tolerance:
			r.dropUnguarded(bench, fmt.Sprintf("is too noisy to rule out a loss of %.0f%%", timeOf(result).Change.High))
		default:
			results[bench] = result
			continue
		}
		return false
	}
	return true
}

// sampling says how to measure the first of the pending benchmarks.
func (r *round) sampling(pending []*benchmark, judge bool) compare.Sampling {
	how := compare.Sampling{
		Until:     compare.NoLoss,
		MaxTime:   r.allow(1/float64(len(pending)), r.spare()) / 2,
		Tolerance: max(tolerance, r.Threshold),
		Overtime:  r.timeToGuard() - costOf(pending),
	}
	// If it can stand in the way of every lead, there is nothing to save time for.
	if len(r.suspects(pending[0])) < len(r.kept) {
		how.Overtime /= time.Duration(min(3, len(pending)))
	}
	if judge {
		how.Until, how.MaxTime = compare.Verdict, 2*how.MaxTime
		if r.spare() > 3*costOf(pending) { // an exact figure is a luxury
			how.Until = compare.Figure
		}
	}
	return how
}

// suspects returns the kept leads that can change the time of b.
func (r *round) suspects(b *benchmark) []*lead {
	if leads := filter(r.kept, func(l *lead) bool { return slices.Contains(l.reach, b) }); len(leads) > 0 {
		return leads
	}
	return r.kept // it runs an expansion that holds a copy of one
}

func (r *round) dropUnguarded(b *benchmark, problem string) {
	for _, l := range r.suspects(b) {
		r.drop([]*lead{l}, Untried, "it gains (%s), but %s reaches it and %s: raise -time", l.edit.measured(), b.name, problem)
	}
}

// check runs the tests of b, and verifies its contracts.
func (s *session) check(ctx context.Context, b *build) error {
	if err := s.test(ctx, b); err != nil {
		return fmt.Errorf("tests fail in %w", err)
	}
	if s.contractProblems < 0 {
		return nil
	}
	count, last, err := s.checkContracts(ctx, b)
	if err == nil && count > s.contractProblems {
		return fmt.Errorf("hotpath check would fail: %s", last)
	}
	return err
}
