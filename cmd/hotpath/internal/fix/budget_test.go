package fix

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestSlowBenchmarksTakeTheirTimeFirst(t *testing.T) {
	benchmarks := []*benchmark{{cost: time.Second}, {cost: 20 * time.Second}, {cost: time.Second}}
	for length, want := range map[int]float64{90: 30, 30: 5, 21: 0} {
		if got := timeForEach(time.Duration(length)*time.Second, benchmarks); got.Seconds() != want {
			t.Errorf("of %d s: got %v, want %g s", length, got, want)
		}
	}
}

func TestTimeIsSetAsideForWinners(t *testing.T) { synctest.Test(t, testTimeIsSetAside) }

func testTimeIsSetAside(t *testing.T) {
	slow := []*benchmark{{cost: 40 * time.Second}}
	s := &session{Config: Config{Budget: 100 * time.Second}, benchmarks: slow, deadline: time.Now().Add(time.Hour), buildTime: time.Second, testTime: 2 * time.Second}
	// The last measurement takes 40 s, and each lead 3 s beside its own.
	if got := time.Hour - s.spare(&lead{benchmarks: slow}, &lead{}); got != (40+43+8)*time.Second {
		t.Errorf("%v are set aside", got)
	}
}
