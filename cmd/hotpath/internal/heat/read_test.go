package heat

import (
	"bytes"
	"strings"
	"testing"

	"github.com/google/pprof/profile"
)

// export makes up a profile with one sample type, and two samples.
func export(t *testing.T, kind, unit string, line, first, second int64) []byte {
	function := &profile.Function{ID: 1, Name: "p.F", Filename: "p.go"}
	loc := []*profile.Location{{ID: 1, Line: []profile.Line{{Function: function, Line: line}}}}
	p := &profile.Profile{
		SampleType: []*profile.ValueType{{Type: kind, Unit: unit}}, Period: 1e9,
		Function: []*profile.Function{function}, Location: loc,
		Sample: []*profile.Sample{{Location: loc, Value: []int64{first}}, {Location: loc, Value: []int64{second}}},
	}
	var data bytes.Buffer
	if err := p.Write(&data); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func TestOneSampleType(t *testing.T) {
	for _, c := range []struct {
		kind, unit    string
		first, second int64
		count         int64
		counts        string
	}{
		{"cpu", "nanoseconds", 30e6, 70e6, 10, "samples"},
		{"cpu", "nanoseconds", 1e6, 70e6, 71, "samples"},
		{"cpu", "milliseconds", 30, 70, 10, "samples"},
		{"samples", "count", 3, 7, 10, "samples"},
		{"alloc_objects", "count", 3, 7, 10, "objects"},
		{"alloc_space", "bytes", 300, 700, 1000, "bytes"},
	} {
		p, err := Parse(export(t, c.kind, c.unit, 3, c.first, c.second))
		if err != nil {
			t.Fatalf("%+v: %v", c, err)
		}
		first, _ := p.values(p.pprof.Sample[0])
		second, _ := p.values(p.pprof.Sample[1])
		if first+second != c.count || p.Unit != c.counts || p.Heap != (c.counts != "samples") {
			t.Errorf("%+v: got %d %s, heap %v", c, first+second, p.Unit, p.Heap)
		}
	}
	for want, data := range map[string][]byte{
		"it measures [delay]": export(t, "delay", "nanoseconds", 3, 1, 1),
		"no line numbers":     export(t, "cpu", "nanoseconds", 0, 1e7, 1e7),
	} {
		if _, err := Parse(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
