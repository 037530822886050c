package facts

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/gocmd"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/machine"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

//go:embed canary.txt
var canarySource []byte

var release = regexp.MustCompile(`^go1\.\d+(\.|rc)\d+`)

// Canary compiles a small package with the toolchain and target of p, and checks
// that the facts known to be in it are found. Without that, a compiler that
// had merely stopped mentioning something would seem to have optimised it away.
func (p *Program) Canary(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "hotpath-canary-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	// The user's module may have chosen the toolchain, so this one chooses the same.
	module := "module canary\n\ngo 1.22\n"
	if version := release.FindString(p.GoVersion); version != "" {
		module += "\ntoolchain " + version + "\n"
	}
	for name, data := range map[string][]byte{"canary.go": canarySource, "go.mod": []byte(module)} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o666); err != nil {
			return err
		}
	}
	// Of the user's flags, only -toolexec bears on which compiler runs.
	goflags := "GOFLAGS=-mod=readonly"
	for _, field := range gocmd.Fields(p.goflags) {
		if name, _ := gocmd.Flag(field); name == "toolexec" {
			goflags += " " + gocmd.Join([]string{field})
		}
	}
	canary, err := Compile(ctx, typed.Config{Dir: dir, Env: append(slices.Clone(p.cfg.Env), goflags, "GOWORK=off", "GO111MODULE=on")})
	if err != nil {
		return fmt.Errorf("compiling the canary: %w", err)
	}
	if canary.GoVersion != p.GoVersion {
		return fmt.Errorf("the canary was compiled by %s, not %s: set GOTOOLCHAIN", canary.GoVersion, p.GoVersion)
	}
	if missed := canary.missedFact(); missed != "" {
		return fmt.Errorf("this hotpath cannot read the output of %s for %s: in code with known facts it missed %s", p.GoVersion, p.GOARCH, missed)
	}
	return nil
}

// missedFact names a fact of the canary that p lacks, or returns "".
func (p *Program) missedFact() string {
	if len(p.Unrecognised) > 0 {
		return fmt.Sprintf("the meaning of %q", p.Unrecognised[0])
	}
	fn := func(name string) *Func {
		if funcs := p.funcs["canary."+name]; len(funcs) == 1 {
			return funcs[0]
		}
		return &Func{}
	}
	cheap, costly, clean, loop, moved := fn("cheap"), fn("costly"), fn("clean"), fn("loop"), fn("moved")
	for _, fact := range []struct {
		name  string
		found bool
	}{
		{"a function that can be inlined", cheap.Inlining.Possible && cheap.Inlining.Cost > 0},
		{"a function that is too costly", costly.Inlining.Budget > 0 && costly.Inlining.Cost > costly.Inlining.Budget},
		{"a bounds check in an inlined call", len(loop.Bounds) == 1 && len(loop.Bounds[0].Via) == 1 && loop.Bounds[0].Depth == 1},
		{"a call that is not inlined", len(loop.Calls) == 2 && loop.Calls[0].Callee == costly.Name},
		{"an interface call", len(loop.Calls) == 2 && loop.Calls[1].Dispatch == machine.Interface},
		{"a spill", slices.ContainsFunc(loop.Spills, func(s Spill) bool { return slices.Contains(s.Vars, "i") })},
		{"an allocation", len(moved.Allocs) == 1 && moved.Allocs[0].Escape != nil && moved.Allocs[0].Escape.Kind == Variable},
		{"a parameter that escapes", slices.ContainsFunc(p.EscapesOn(fn("leak").Pos), func(e *Escape) bool { return e.Kind == ParamLeaks })},
		{"a loop with nothing wrong", len(clean.Code.Loops()) == 1 && len(clean.Bounds)+len(clean.Calls)+len(clean.Allocs)+len(clean.Spills) == 0},
	} {
		if !fact.found {
			return fact.name
		}
	}
	return ""
}
