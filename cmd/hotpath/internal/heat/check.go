package heat

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

const (
	// LeastSamples is the number below which a ranking would be noise.
	LeastSamples = 10
	roughSamples = 100 // below this, it gets a warning
)

// Check says whether the samples can rank the code. more tells the user how to get more of them.
func (m *Map) Check(more string) (warnings []string, err error) {
	switch {
	case m.Total < LeastSamples:
		return nil, fmt.Errorf("too few samples (%d) to rank anything: %s", m.Total, more)
	case m.Stale > m.Ours:
		return nil, fmt.Errorf("the profile does not match this source: %d of its %d samples are in functions that have moved or changed, such as %s.\n"+
			"Check out the revision that was profiled, and use the same -tags", m.Stale, m.Total, Hottest(m.Changed)[0])
	case m.Ours == 0:
		return nil, fmt.Errorf("the profile does not match these packages: none of its %d samples is in them; its hottest function is %s.\n"+
			"Name the program's main package", m.Total, Hottest(m.Flat)[0])
	case m.Ours < LeastSamples:
		return nil, fmt.Errorf("too few samples in these packages (%d of %d) to rank anything: %s", m.Ours, m.Total, more)
	}
	if m.Stale > 0 {
		warnings = append(warnings, fmt.Sprintf("left out %d samples in functions that have moved or changed since the profile, such as %s", m.Stale, Hottest(m.Changed)[0]))
	}
	if m.Ours < roughSamples {
		warnings = append(warnings, fmt.Sprintf("only %d samples are in these packages, so the ranking is rough: %s", m.Ours, more))
	}
	return warnings, nil
}

// Hottest returns the symbols that have samples, those with most first.
func Hottest(samples map[string]int64) []string {
	return slices.SortedFunc(maps.Keys(samples), func(a, b string) int { return cmp.Or(cmp.Compare(samples[b], samples[a]), cmp.Compare(a, b)) })
}
