package compare

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/compare/why"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/gocmd"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/proc"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/testbin"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// A pkg is a package that has benchmarks on both sides.
type pkg struct {
	Package string
	Bins    [2]testbin.Binary
	trees   [2]gocmd.Tool
	builds  [2]*why.Build // nil if the facts are not to be had
}

func (p *pkg) config(side int) typed.Config {
	t := p.trees[side]
	return typed.Config{Dir: t.Dir, Env: t.Env, Tags: t.Tags, Patterns: []string{p.Package}, Tests: true}
}

// prepare builds the packages to compare, and tests all that the user named.
func (c *comparison) prepare(ctx context.Context) ([]*pkg, error) {
	trees, err := c.trees(ctx)
	if err != nil {
		return nil, err
	}
	packages, others, err := c.choose(ctx, trees)
	if err != nil {
		return nil, err
	}
	if len(packages) == 0 {
		return nil, c.nothingCompared(c.cfg.Bench, c.cfg.Packages...)
	}
	for _, side := range []int{after, before} {
		for i, p := range packages {
			c.Progress.Set("building %s in %s", p.Package, c.names[side])
			p.Bins[side].Path = c.scratch.Join(fmt.Sprintf("%d-%d.test.exe", side, i))
			p.Bins[side].Env = trees[side].Env
			if err := c.build(ctx, p, side); err != nil {
				return nil, fmt.Errorf("%s does not build in %s: %w", p.Package, c.names[side], err)
			}
		}
	}
	if c.cfg.SkipTests {
		return packages, nil
	}
	const failure = "tests fail in the working tree, so nothing was compared (-notest skips them)"
	for _, p := range packages {
		c.Progress.Set("testing %s", p.Package)
		if err := p.Bins[after].Test(ctx, testbin.DefaultTimeout); err != nil {
			return nil, fmt.Errorf("%s\n%s: %w", failure, p.Package, err)
		}
	}
	if len(others) > 0 {
		c.Progress.Set("testing the packages without benchmarks")
		if out, err := proc.Output(trees[after].Command(ctx, "test", append([]string{"-vet=off"}, others...)...)); err != nil {
			return nil, fmt.Errorf("%s\n%s%w", failure, out, err)
		}
	}
	return packages, nil
}

// build makes a test binary and gathers its facts, in one run of the compiler.
func (c *comparison) build(ctx context.Context, p *pkg, side int) error {
	binary := p.Bins[side].Path
	program, err := facts.Load(ctx, p.config(side))
	if err == nil {
		program.WithLocal = true
		err = program.BuildTest(ctx, program.Named()[0], binary)
	}
	if err != nil {
		// Either the code is broken, or there are no facts for this architecture and the timing can go ahead.
		if _, err := proc.Output(p.trees[side].Command(ctx, "test", "-c", "-vet=off", "-o", binary, p.Package)); err != nil {
			return err
		}
		c.note("No compiler facts for %s, so no why: %v", p.Package, err)
		return nil
	}
	if len(program.Unrecognised) > 0 {
		c.note("The why may be incomplete, because %s printed something unknown: %s", program.GoVersion, program.Unrecognised[0])
	}
	p.builds[side] = why.Summarise(program, c.restore)
	return nil
}

// trees returns the go command for each side's source.
func (c *comparison) trees(ctx context.Context) (trees [2]gocmd.Tool, err error) {
	now := gocmd.Tool{Dir: c.cfg.Dir, Env: c.scratch.Env(), Tags: c.cfg.Tags}
	old := now
	if c.checkout != nil {
		old.Dir, old.Env = c.checkout.Path(c.cfg.Dir), slices.Concat(now.Env, c.checkout.Env)
		if err := os.MkdirAll(old.Dir, 0o777); err != nil {
			return trees, err
		}
	}
	if trees[before], err = withSettings(ctx, old, c.cfg.Old, c.cfg.Dir); err != nil {
		return trees, fmt.Errorf("-old: %w", err)
	}
	if trees[after], err = withSettings(ctx, now, c.cfg.New, c.cfg.Dir); err != nil {
		return trees, fmt.Errorf("-new: %w", err)
	}
	return trees, nil
}

func list(ctx context.Context, t gocmd.Tool, patterns []string) ([]gocmd.Package, error) {
	return gocmd.List(t.Command(ctx, "list", append([]string{"-e", gocmd.ListFlag, "--"}, patterns...)...))
}

// choose divides the user's packages into those to compare and others that have tests.
func (c *comparison) choose(ctx context.Context, trees [2]gocmd.Tool) (packages []*pkg, others []string, err error) {
	named, err := list(ctx, trees[after], c.cfg.Packages)
	if err != nil {
		return nil, nil, err
	}
	var paths []string
	for _, l := range named {
		if l.Error != nil {
			return nil, nil, fmt.Errorf("%s does not build in the working tree: %s", l.ImportPath, l.Error.Err)
		}
		if len(l.TestFiles()) > 0 {
			paths = append(paths, l.ImportPath)
		}
	}
	if len(paths) == 0 {
		return nil, nil, nil
	}
	olds, err := list(ctx, trees[before], paths)
	if err != nil {
		return nil, nil, fmt.Errorf("in %s: %w", c.names[before], err)
	}
	for _, now := range named {
		var old gocmd.Package
		if i := slices.IndexFunc(olds, func(l gocmd.Package) bool { return l.ImportPath == now.ImportPath }); i >= 0 {
			old = olds[i]
		}
		oldSources, inOld := testbin.Declared(old.TestFiles(), c.cfg.Bench)
		newSources, inNew := testbin.Declared(now.TestFiles(), c.cfg.Bench)
		switch {
		case inOld && inNew:
			p := &pkg{Package: now.ImportPath, trees: trees, Bins: [2]testbin.Binary{before: {Dir: old.Dir}, after: {Dir: now.Dir}}}
			for _, name := range slices.Sorted(maps.Keys(newSources)) {
				if text, ok := oldSources[name]; ok && text != newSources[name] {
					c.note("%s itself was edited, so the two sides may not do the same work.", name)
				}
			}
			packages = append(packages, p)
			continue
		case inNew && old.Error != nil:
			c.note("%s is missing or broken in %s: %s", now.ImportPath, c.names[before], old.Error.Err)
		case inNew:
			c.note("%s has matching benchmarks only in the working tree: commit them before the change that they measure.", now.ImportPath)
		case inOld:
			c.note("%s has matching benchmarks only in %s.", now.ImportPath, c.names[before])
		}
		if len(now.TestFiles()) > 0 {
			others = append(others, now.ImportPath)
		}
	}
	return packages, others, nil
}
