// Survey runs hotpath fix -w on copies of the public modules in modules.txt,
// tests the result, and prints a row of docs/fix.md's table for each.
//
//	go install ./cmd/hotpath
//	go run ./dev/survey DIR    # up to an hour
//
// DIR gets each edited module, and beside it the report, which has the diff.
package main

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

//go:embed modules.txt
var modules string

var (
	only   = flag.String("run", "", "take only the modules that match this `regexp`")
	budget = flag.String("time", "150s", "the `budget` of hotpath fix for each module")
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("survey: ")
	flag.Parse()
	wanted, err := regexp.Compile(*only)
	if err != nil {
		log.Fatal(err)
	} else if flag.NArg() != 1 {
		log.Fatal("usage: survey [-run REGEXP] [-time D] DIR")
	}
	fmt.Println("| Module | Kind | Edits kept | Best | Worst | Seconds |\n| --- | --- | --- | ---: | ---: | ---: |")
	for line := range strings.Lines(modules) {
		fields := strings.Fields(line)
		if len(fields) < 2 || fields[0] == "#" || !wanted.MatchString(fields[1]) {
			continue
		}
		path, _, _ := strings.Cut(fields[1], "@")
		name := strings.TrimPrefix(path, "github.com/")
		row, err := survey(filepath.Join(flag.Arg(0), strings.ReplaceAll(name, "/", "_")), fields[1], fields[2:])
		if err != nil {
			log.Printf("%s: %v", name, err)
			row = "failed | | |"
		}
		fmt.Printf("| %s | %s | %s |\n", name, fields[0], row)
	}
}

// survey returns the cells of one module's result.
func survey(dir, module string, packages []string) (string, error) {
	if err := fetch(dir, module); err != nil {
		return "", err
	}
	// This also downloads and compiles the dependencies, which a user has done already.
	if _, err := run(dir, "go", slices.Concat([]string{"test", "-vet=off", "-run=^$"}, packages)...); err != nil {
		return "", err
	}
	start := time.Now()
	out, err := run(dir, "hotpath", slices.Concat([]string{"fix", "-w", "-json", "-time", *budget}, packages)...)
	took := time.Since(start)
	if err != nil {
		return "", err
	}
	if err := os.WriteFile(dir+".json", out, 0o666); err != nil {
		return "", err
	}
	var r report
	if err := json.Unmarshal(out, &r); err != nil {
		return "", err
	}
	if r.Written {
		_, err = run(dir, "go", slices.Concat([]string{"test", "-vet=off"}, packages)...)
	}
	return fmt.Sprintf("%s | %.0f", r.cells(), took.Seconds()), err
}

// fetch copies a module to dir, which must not hold it yet.
func fetch(dir, module string) error {
	out, err := run("", "go", "mod", "download", "-json", module)
	if err != nil {
		return err
	}
	var cached struct{ Path, Dir string }
	if err := json.Unmarshal(out, &cached); err != nil {
		return err
	}
	if err := os.CopyFS(dir, os.DirFS(cached.Dir)); err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
		return nil
	}
	// The go command takes a module without the file to be of this version.
	return os.WriteFile(filepath.Join(dir, "go.mod"), fmt.Appendf(nil, "module %s\n\ngo 1.16\n", cached.Path), 0o666)
}

// A report is the part of fix's JSON that the table needs.
type report struct {
	Written    bool
	Edits      []struct{ ID, Outcome string }
	Benchmarks []struct {
		Metrics []struct {
			Unit   string
			Change struct{ Center float64 }
		}
	}
}

// cells returns the kept edits, and the extremes of the changes in time.
func (r report) cells() string {
	var kept []string
	for _, e := range r.Edits {
		if e.Outcome == "kept" && !slices.Contains(kept, e.ID) {
			kept = append(kept, e.ID)
		}
	}
	var changes []float64
	for _, b := range r.Benchmarks {
		for _, m := range b.Metrics {
			if m.Unit == "sec/op" {
				changes = append(changes, m.Change.Center)
			}
		}
	}
	if len(changes) == 0 {
		return fmt.Sprintf("none of %d | |", len(r.Edits))
	}
	return fmt.Sprintf("%s | %+.0f%% | %+.0f%%", strings.Join(kept, ", "), slices.Min(changes), slices.Max(changes))
}

func run(dir, name string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(cmd.Environ(), "GOWORK=off", "GOFLAGS=-mod=mod")
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w\n%s", name, strings.Join(args, " "), err, cmp.Or(string(out), stderr.String()))
	}
	return out, nil
}
