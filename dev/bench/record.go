package main

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/dev/bench/results"
)

// A recorder stores results in this processor's file.
type recorder struct {
	root, commit string
	file         results.File
}

// newRecorder refuses a tree whose code differs from its commit, which would then name the wrong code.
func newRecorder() *recorder {
	r := &recorder{root: git(".", "rev-parse", "--show-toplevel"), commit: git(".", "rev-parse", "--short", "HEAD")}
	if changed := git(r.root, "status", "--porcelain", "--", "*.go", "*.s", "*.c", "*.h", "*.rs", "*go.mod"); changed != "" {
		log.Fatalf("-save names the commit, so commit these first:\n%s", changed)
	}
	_, model := processor()
	r.file = results.File{Processor: cmp.Or(os.Getenv("HOTPATH_PROCESSOR"), shortNames[model]), Suites: map[string]results.Suite{}}
	if r.file.Processor == "" {
		log.Fatalf("-save: set HOTPATH_PROCESSOR to a short name for %s, such as \"AMD Zen 3\"", machine())
	}
	for _, f := range value(results.Load(r.root)) {
		if f.Processor == r.file.Processor {
			r.file = f
		}
	}
	r.file.Machine = machine()
	return r
}

// record keeps only the fastest native peer of each row.
func (r *recorder) record(suite string, rows []results.Row) {
	for i, row := range rows {
		fastest, _ := row.Fastest(results.Native)
		rows[i].Peers = slices.DeleteFunc(row.Peers, func(p results.Peer) bool { return p.Kind == results.Native && p != fastest })
	}
	r.file.Suites[suite] = results.Suite{Commit: r.commit, Go: runtime.Version(), Rows: rows}
	must(r.file.Save(r.root))
}

func git(dir string, args ...string) string {
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	return strings.TrimSpace(string(value(cmd.Output())))
}

var shortNames = map[string]string{
	"family 6, model 85":  "Intel Skylake",
	"family 6, model 106": "Intel Ice Lake",
	"family 23, model 1":  "AMD Zen 1",
	"family 25, model 17": "AMD Zen 4",
	"family 26, model 2":  "AMD Zen 5",
}

// processor returns the processor's own name and its model, as far as the system tells.
func processor() (name, model string) {
	info, _ := os.ReadFile("/proc/cpuinfo") // absent off Linux
	fields := regexp.MustCompile(`cpu family\s*: (.*)\nmodel\s*: (.*)\nmodel name\s*: (.*)`)
	if m := fields.FindSubmatch(info); m != nil {
		return string(m[3]), fmt.Sprintf("family %s, model %s", m[1], m[2])
	}
	return runtime.GOOS, runtime.GOARCH
}

func machine() string {
	name, model := processor()
	return fmt.Sprintf("%s, %s, %d cores", name, model, runtime.NumCPU())
}
