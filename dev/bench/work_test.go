package main

import (
	"reflect"
	"testing"

	"github.com/hotpath/hotpath/dev/bench/native"
	"github.com/hotpath/hotpath/dev/bench/results"
)

// contest ends the program if a peer's output is not ours.
func TestContendersAgree(t *testing.T) {
	seen := map[string]bool{}
	for name, s := range suites {
		if s.matches == nil || s.optIn {
			continue
		}
		for _, m := range s.matches() {
			if seen[m.title()] {
				t.Errorf("%s: %s is measured twice", name, m.title())
			}
			seen[m.title()] = true
			m.count, m.size = min(m.count, 130), min(max(m.size, 16), 4<<10)
			row, natives, release := m.contest(m.title(), m.newWork(m.messages()))
			release()
			if want := native.Available && m.native != ""; len(row.Peers) == 0 || (len(natives) > 0) != want {
				t.Errorf("%s has %d peers in Go and %d native ones", m.title(), len(row.Peers), len(natives))
			}
		}
	}
}

func TestParseTimings(t *testing.T) {
	got, err := parseTimings([]byte(`"a, b",ours,100,10
"a, b",go,100,30
"a, b",other,100,5
"a, b",ours,200,40
"a, b",go,200,120
"a, b",other,200,20
`))
	want := []results.Row{{Name: "a, b", Bytes: 100, Nanoseconds: 20, Peers: []results.Peer{
		{Name: "go", Nanoseconds: 60, Ratio: 3, Low: 3, High: 3},
		{Name: "other", Kind: results.ForScale, Nanoseconds: 10, Ratio: 0.5, Low: 0.5, High: 0.5},
	}}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
	for _, bad := range []string{"a,ours,1", "a,ours,1,fast", "a,ours,1,0", "a,ours,1,1\na,go,1,1\na,ours,1,1"} {
		if _, err := parseTimings([]byte(bad)); err == nil {
			t.Errorf("%q: no error", bad)
		}
	}
}
