package contract

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/pprof/profile"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// Only the profile lets Mix be inlined. It is new to the build cache in every
// run, and the package imports nothing, so little is compiled.
func TestProfileIsUsedOnAColdCache(t *testing.T) {
	dir := t.TempDir()
	mix, run := &profile.Function{ID: 1, Name: "p.Mix", StartLine: 6}, &profile.Function{ID: 2, Name: "p.Run", StartLine: 3}
	stack := []*profile.Location{{ID: 1, Line: []profile.Line{{Function: mix, Line: 6}}}, {ID: 2, Line: []profile.Line{{Function: run, Line: 3}}}}
	var data strings.Builder
	if err := (&profile.Profile{
		SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}}, TimeNanos: time.Now().UnixNano(),
		Sample: []*profile.Sample{{Location: stack, Value: []int64{100}}}, Location: stack, Function: []*profile.Function{mix, run},
	}).Write(&data); err != nil {
		t.Fatal(err)
	}
	const code = "package p\n\nfunc Run(v *[2]int) { Mix(v) }\n\n//hotpath:inline\nfunc Mix(v *[2]int) { %s }\n"
	for name, text := range map[string]string{
		"go.mod": "module p\n\ngo 1.26\n", "cpu.pgo": data.String(), "p.go": fmt.Sprintf(code, strings.Repeat("v[0] ^= v[1] * v[0]; ", 20)),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for pgo, broken := range map[string]bool{"cpu.pgo": false, "off": true} {
		r, err := Check(t.Context(), typed.Config{Dir: dir, Env: []string{"GOWORK=off", "GOFLAGS=-pgo=" + pgo}})
		if err != nil || r.PGO != pgo || r.Has(Broken) != broken {
			t.Errorf("-pgo=%s: got %+v, %v", pgo, r, err)
		}
	}
}
