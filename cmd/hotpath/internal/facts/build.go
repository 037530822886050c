package facts

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/gocmd"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/proc"
)

// Diagnostics are the compiler flags that give the facts. They do not change the
// code. pctab prints each function's inline tree, straight after that
// function's bounds checks, which ties both to their function. Unlike the files
// of -json, all of this is replayed from the build cache.
const Diagnostics = "-m=2 -S -d=ssa/check_bce/debug=1,pctab=pctoinline"

// Build gathers the facts of the packages named.
func (p *Program) Build(ctx context.Context) error {
	if err := p.preparePGO(ctx); err != nil {
		return err
	}
	var extra []*Package
	if p.WithLocal {
		extra = p.localPackages()
	}
	args := []string{"-export", fmt.Sprint("-test=", p.cfg.Tests), "-f={{/**/}}"}
	args = slices.Concat(args, p.pgoFlags(), p.gcflags(p.Named(), extra), []string{"--"}, p.cfg.Patterns)
	return p.build(ctx, slices.Concat(p.Named(), extra), "list", args)
}

// BuildTest writes the test binary of pkg, one of those named, to the file
// binary, and gathers the facts of that same build.
func (p *Program) BuildTest(ctx context.Context, pkg *Package, binary string) error {
	if !pkg.HasTests {
		return fmt.Errorf("%s has no test files", pkg.Path)
	}
	extra := p.Named()
	if p.WithLocal {
		extra = append(extra, p.localPackages()...)
	}
	target := []string{pkg.Path}
	if pkg.Path == "command-line-arguments" {
		target = p.cfg.Patterns
	}
	args := []string{"-c", "-vet=off", "-o", binary}
	return p.build(ctx, nil, "test", slices.Concat(args, p.gcflags([]*Package{pkg}, extra), target))
}

// Follow gathers the facts of further dependencies.
func (p *Program) Follow(ctx context.Context, pkgs []*Package) error {
	var wanted []*Package
	var paths []string
	for _, pkg := range pkgs {
		if !pkg.diagnosed && !slices.Contains(wanted, pkg) {
			wanted, paths = append(wanted, pkg), append(paths, pkg.Path)
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	return p.build(ctx, wanted, "list", slices.Concat([]string{"-export", "-f={{/**/}}"}, p.pgoFlags(), p.gcflags(wanted, nil), paths))
}

func (p *Program) localPackages() []*Package {
	return slices.DeleteFunc(slices.Clone(p.Packages), func(pkg *Package) bool { return !pkg.Local || pkg.Named })
}

// build runs the go command and reads the facts from its standard error.
// Afterwards those in expected count as diagnosed, even if they printed nothing.
func (p *Program) build(ctx context.Context, expected []*Package, verb string, args []string) error {
	// A go command that is killed cannot remove its own work directory.
	work, err := os.MkdirTemp("", "hotpath-build-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	cmd := p.goCommand(ctx, verb, args...)
	cmd.Env = append(cmd.Env, "GOTMPDIR="+work)
	stderr, err := cmd.StderrPipe()
	if err != nil {
		return err
	}
	p.cfg.Progress.Set("compiling")
	if err := cmd.Start(); err != nil {
		return err
	}
	other, readErr := p.read(stderr, verb == "list" && slices.Contains(args, "-test=true"))
	if readErr != nil {
		stderr.Close()
	}
	if err := errors.Join(cmd.Wait(), readErr); err != nil {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if len(other) == 0 {
			return fmt.Errorf("go %s: %w", verb, err)
		}
		return fmt.Errorf("the build failed:\n%s", strings.Join(other, "\n"))
	}
	for _, pkg := range expected {
		pkg.diagnosed = true
	}
	return nil
}

// A gcflagsRule is one -gcflags in the user's GOFLAGS.
type gcflagsRule struct {
	flags string
	paths []string // the packages that its pattern matches; nil for those named
}

func (p *Program) readGcflags(ctx context.Context) error {
	for _, field := range gocmd.Fields(p.goflags) {
		name, value := gocmd.Flag(field)
		if name != "gcflags" {
			continue
		}
		rule := gcflagsRule{flags: value}
		if pattern, flags, ok := strings.Cut(value, "="); ok && !strings.HasPrefix(value, "-") {
			rule = gcflagsRule{flags: flags, paths: []string{"all"}}
			if pattern != "all" {
				out, err := proc.Output(p.goCommand(ctx, "list", "-e", "--", pattern))
				if err != nil {
					return err
				}
				rule.paths = append([]string{}, strings.Fields(string(out))...)
			}
		}
		p.userGcflags = append(p.userGcflags, rule)
	}
	return nil
}

// gcflags returns the arguments that turn the diagnostics on for the packages
// on the command line, and for extra. Only the last -gcflags that matches a
// package counts, so these repeat the user's own.
func (p *Program) gcflags(commandLine, extra []*Package) (args []string) {
	// The build cache replays paths relative to the first build's directory.
	// An otherwise idle flag keeps apart the entries of different directories.
	sum := sha256.Sum256([]byte(p.cfg.Dir))
	ours := fmt.Sprintf("%s -env=HOTPATH_DIR=%x", Diagnostics, sum[:8])
	if len(p.userGcflags) == 0 {
		args, commandLine = []string{"-gcflags=" + ours}, nil
	}
	for _, pkg := range slices.Concat(commandLine, extra) {
		theirs := ""
		for _, rule := range p.userGcflags {
			if rule.paths == nil && pkg.Named || slices.Contains(rule.paths, "all") || slices.Contains(rule.paths, pkg.Path) {
				theirs = rule.flags + " "
			}
		}
		args = append(args, "-gcflags="+pkg.Path+"="+theirs+ours)
	}
	return args
}
