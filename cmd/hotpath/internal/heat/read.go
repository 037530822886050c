package heat

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/google/pprof/profile"
)

// A Profile is a CPU or allocation profile with function names in it.
type Profile struct {
	pprof *profile.Profile
	Heap  bool

	// Unit is what it counts: "samples", "objects" or, for want of those, "bytes".
	Unit string

	count, bytes int   // indexes of the values; bytes is -1 if there are none
	period       int64 // if the value is a time, that of one sample
}

// OfTests reports whether p was taken of a test binary.
func (p *Profile) OfTests() bool {
	return slices.ContainsFunc(p.pprof.Function, func(f *profile.Function) bool { return strings.HasSuffix(f.Filename, "_test.go") })
}

// usualPeriod is the time between two of the Go runtime's samples.
const usualPeriod = 10 * time.Millisecond

var timeUnits = map[string]time.Duration{
	"nanoseconds": time.Nanosecond, "microseconds": time.Microsecond, "milliseconds": time.Millisecond,
}

// Read reads a pprof file.
func Read(path string) (*Profile, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	p, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return p, nil
}

// Parse decodes the contents of a pprof file.
func Parse(data []byte) (*Profile, error) {
	pprof, err := profile.ParseData(data)
	if err != nil {
		return nil, fmt.Errorf("damaged, or not a pprof profile: %w", err)
	}
	var types []string
	for _, t := range pprof.SampleType {
		types = append(types, t.Type)
	}
	p := &Profile{pprof: pprof, Unit: "samples", bytes: slices.Index(types, "alloc_space")}
	switch cpu := slices.Index(types, "cpu"); {
	case slices.Contains(types, "samples"):
		p.count = slices.Index(types, "samples")
	case cpu >= 0 && timeUnits[pprof.SampleType[cpu].Unit] != 0:
		p.count, p.period = cpu, period(pprof, cpu)
	case slices.Contains(types, "alloc_objects"):
		p.Heap, p.Unit, p.count = true, "objects", slices.Index(types, "alloc_objects")
	case p.bytes >= 0:
		p.Heap, p.Unit, p.count = true, "bytes", p.bytes
	default:
		return nil, fmt.Errorf("neither a CPU nor an allocation profile: it measures %v", types)
	}
	if len(pprof.Sample) > 0 && len(pprof.Function) == 0 {
		return nil, errors.New("the profile has no function names: symbolize it with go tool pprof -proto")
	}
	hasLine := func(loc *profile.Location) bool { return len(loc.Line) > 0 && loc.Line[0].Line != 0 }
	if len(pprof.Sample) > 0 && !slices.ContainsFunc(pprof.Location, hasLine) {
		return nil, errors.New("the profile has no line numbers: export it as pprof, not from a flame graph")
	}
	return p, nil
}

// period returns the time of one sample in a profile that has only times. The
// period that an export states need not be the one that it was sampled at.
func period(p *profile.Profile, value int) int64 {
	period := int64(usualPeriod / timeUnits[p.SampleType[value].Unit])
	for _, s := range p.Sample {
		if s.Value[value] > 0 {
			period = min(period, s.Value[value])
		}
	}
	return period
}

// values returns how many samples or objects s stands for, and their bytes.
func (p *Profile) values(s *profile.Sample) (count, bytes int64) {
	count = s.Value[p.count]
	if p.period > 0 {
		count = (count + p.period/2) / p.period
	}
	if p.Heap && p.bytes >= 0 {
		bytes = s.Value[p.bytes]
	}
	return count, bytes
}

// subtract takes away base, a profile of the same binary.
func (p *Profile) subtract(base *Profile) error {
	base.pprof.Scale(-1)
	difference, err := profile.Merge([]*profile.Profile{p.pprof, base.pprof})
	if err == nil {
		p.pprof = difference
	}
	return err
}
