package compare

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/perf/benchfmt"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/compare/paired"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/heat"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/testbin"
)

// A model stands in for a benchmark, and takes no real time.
type model struct {
	seconds, setUp float64 // for each operation, and once on the clock
	allocs, oneOff float64 // for each operation, and once on the clock
	untimed        float64 // allocations for each operation, off the clock
	size           float64 // of an allocation
	noise          float64 // the most by which chance stretches a run
	rand           *rand.Rand
	onRun          func()
}

func (m *model) Run(_ context.Context, name string, n int) (testbin.Result, error) {
	if m.onRun != nil {
		m.onRun()
	}
	allocs := m.allocs + m.oneOff/float64(n)
	return testbin.Result{Name: name, Result: &benchfmt.Result{Iters: n, Values: []benchfmt.Value{
		{Unit: testbin.Time, Value: (m.seconds + m.setUp/float64(n)) * (1 + m.noise*m.rand.Float64())},
		{Unit: testbin.Bytes, Value: float64(int(allocs * m.size))},
		{Unit: testbin.Allocs, Value: float64(int(allocs))},
	}}}, nil
}

func (m *model) RunFor(ctx context.Context, name string, d time.Duration) (testbin.Result, error) {
	return m.Run(ctx, name, iterations((d.Seconds()-m.setUp)/m.seconds))
}

func (m *model) growth(_ context.Context, _ string, few, many int) (map[string]heat.Allocated, error) {
	objects := int64((m.allocs+m.untimed)*float64(many)) - int64((m.allocs+m.untimed)*float64(few))
	return map[string]heat.Allocated{"p.work": {Objects: objects, Bytes: objects * int64(m.size)}}, nil
}

func compareModels(t *testing.T, maxTime time.Duration, old, now model) (*duel, *Report) {
	t.Helper()
	c := newMeasurement(Sampling{Threshold: 5, RunTime: 3 * time.Millisecond, MaxTime: maxTime}, "old", "new")
	c.test = paired.Test{Alpha: alpha, Family: 1}
	old.rand, now.rand = rand.New(rand.NewPCG(1, 1)), rand.New(rand.NewPCG(2, 2))
	d := &duel{Benchmark: &Benchmark{Name: "B"}, runners: [2]runner{&old, &now}}
	if err := c.sample(t.Context(), []*duel{d}); err != nil {
		t.Fatal(err)
	}
	if err := c.judge(t.Context(), d); err != nil {
		t.Fatal(err)
	}
	return d, c.report
}

func TestVerdicts(t *testing.T) {
	const µs = 1e-6
	for name, c := range map[string]struct {
		old, now model
		want     string // in the regressions; "" for none
	}{
		"same":                 {model{seconds: µs, noise: 0.1}, model{seconds: µs, noise: 0.1}, ""},
		"faster":               {model{seconds: µs}, model{seconds: µs / 2}, ""},
		"within the threshold": {model{seconds: µs, noise: 0.02}, model{seconds: 1.04 * µs, noise: 0.02}, ""},
		"slower, in noise":     {model{seconds: µs, noise: 0.2}, model{seconds: 1.1 * µs, noise: 0.2}, "% slower"},
		"slow operations":      {model{seconds: 3}, model{seconds: 4}, "33.3% slower"},
		"slower behind set-up": {model{seconds: µs, setUp: 0.02}, model{seconds: 1.1 * µs, setUp: 0.02}, "% slower"},
		"slower set-up only":   {model{seconds: µs}, model{seconds: µs, setUp: 0.005}, ""},
		"new allocation":       {model{seconds: µs, allocs: 7}, model{seconds: µs, allocs: 8}, "8 allocs/op, up from 7"},
		"rare allocation":      {model{seconds: µs}, model{seconds: µs, allocs: 0.001, size: 8}, "in p.work, about once in 1000"},
		"rare among others":    {model{seconds: µs, allocs: 2, size: 8}, model{seconds: µs, allocs: 2.01, size: 8}, "about once in 100 "},
		"rare on both sides":   {model{seconds: µs, allocs: 0.1}, model{seconds: µs, allocs: 0.1}, ""},
		"fewer allocations":    {model{seconds: µs, allocs: 2, size: 8}, model{seconds: µs, allocs: 1.5, size: 8}, ""},
		"more bytes":           {model{seconds: µs, allocs: 1, size: 64}, model{seconds: µs, allocs: 1, size: 80}, "80 B/op, up from 64"},
		"a pool filled once":   {model{seconds: 2000 * µs}, model{seconds: 2000 * µs, oneOff: 100, size: 2}, ""},
		"timer stopped":        {model{seconds: µs}, model{seconds: µs, untimed: 1, size: 8}, ""},
	} {
		d, _ := compareModels(t, time.Hour, c.old, c.now)
		if got := strings.Join(d.Regressions, "; "); (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestNoiseTakesMorePairs(t *testing.T) {
	quiet, noisy := model{seconds: 1e-6, noise: 0.005}, model{seconds: 1e-6, noise: 0.15}
	if d, _ := compareModels(t, time.Hour, quiet, quiet); d.Pairs != 15 {
		t.Errorf("quiet: %d pairs", d.Pairs)
	}
	d, _ := compareModels(t, time.Hour, noisy, noisy)
	if m := d.metric(testbin.Time); d.Pairs < 100 || m.Change.High-m.Change.Low > 2.1 || m.Undecided {
		t.Errorf("noisy: %d pairs give %+v", d.Pairs, m.Change)
	}
	noisy.noise = 1
	if d, r := compareModels(t, 0, noisy, noisy); d.Pairs != 15 || !d.metric(testbin.Time).Undecided || len(r.Notes) != 2 {
		t.Errorf("out of time: %d pairs, notes %q", d.Pairs, r.Notes)
	}
}

// Past half of the time, ruling out a regression must not end the sampling.
func TestGoesOnWhileAGainIsPlausible(t *testing.T) {
	c := newMeasurement(Sampling{Threshold: 5, MaxTime: 10 * time.Second}, "old", "new")
	c.test = paired.Test{Alpha: alpha, Family: 1}
	d := &duel{Benchmark: &Benchmark{Name: "B"}, spent: 6 * time.Second}
	add := func(pairs int, old, now float64) {
		run := func(v float64) *benchfmt.Result {
			return &benchfmt.Result{Values: []benchfmt.Value{{Unit: testbin.Time, Value: v}, {Unit: testbin.Bytes}, {Unit: testbin.Allocs, Value: manyAllocations}}}
		}
		for range pairs {
			d.Old, d.New, d.Pairs = append(d.Old, run(old)), append(d.New, run(now)), d.Pairs+1
		}
	}
	add(12, 94, 59)
	add(4, 94, 95)
	if c.finished(d) {
		t.Error("stopped with a gain of 37% undecided")
	}
	if err := c.judge(t.Context(), d); err != nil || !d.metric(testbin.Time).MayGain || !strings.Contains(c.report.Notes[0], "a gain of up to 37.2%") {
		t.Errorf("out of time: %v, %+v, notes %q", err, d.Metrics, c.report.Notes)
	}
	if add(12, 94, 59); !c.finished(d) {
		t.Error("went on after the gain was clear")
	}
}

func TestOvertimeRulesOutALoss(t *testing.T) {
	for overtime, ruledOut := range map[time.Duration]bool{0: false, time.Hour: true} {
		c := newMeasurement(Sampling{Threshold: 5, RunTime: time.Millisecond, Until: NoLoss, Tolerance: 10, Overtime: overtime}, "old", "new")
		d := &duel{Benchmark: &Benchmark{Name: "B"}}
		for side := range d.runners {
			d.runners[side] = &model{seconds: 1e-6, noise: 1, rand: rand.New(rand.NewPCG(uint64(side), 1))}
		}
		if err := c.measure(t.Context(), d); err != nil || d.metric(testbin.Time).Change.High <= 10 != ruledOut {
			t.Errorf("with %v: %d pairs give %+v, %v", overtime, d.Pairs, d.metric(testbin.Time).Change, err)
		}
	}
}

func TestOrderIsRandom(t *testing.T) {
	var order []int
	d := &duel{Benchmark: &Benchmark{}}
	for side := range d.runners {
		d.runners[side] = &model{rand: rand.New(rand.NewPCG(1, 1)), onRun: func() { order = append(order, side) }}
	}
	var firsts [2]int
	for range 1000 {
		order = nil
		if _, err := new(measurement).runPair(t.Context(), d, 1); err != nil || len(order) != 2 || order[0] == order[1] {
			t.Fatalf("ran %v: %v", order, err)
		}
		firsts[order[0]]++
	}
	if slices.Min(firsts[:]) < 350 { // nine standard deviations
		t.Errorf("the sides went first %v times", firsts)
	}
}
