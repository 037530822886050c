package fix

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/contract"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/testbin"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// A build is the packages with some edits. Its test binaries are made on demand,
// and its facts grow with them.
type build struct {
	overlay  *source.Overlay
	facts    *facts.Program
	prefix   string                    // of the binaries' paths; equally long in all builds
	binaries map[string]testbin.Binary // by import path
}

func (s *session) config(overlay *source.Overlay) typed.Config {
	return typed.Config{Dir: s.Dir, Env: s.scratch.Env(), Tags: s.Tags, Patterns: s.Patterns, Tests: true, Overlay: overlay}
}

// checkExpansions returns an error unless the tree is as hotpath expand would leave it.
func (s *session) checkExpansions(ctx context.Context) error {
	if !expands(s.report.tree.files) {
		return nil
	}
	outputs, err := expand.Load(ctx, s.config(nil))
	if i := slices.IndexFunc(outputs, func(o *expand.Output) bool { return o.Stale && o.Text != nil }); i >= 0 && err == nil {
		return fmt.Errorf("%s is stale or missing: run hotpath expand first", source.Short(outputs[i].Path))
	}
	return err
}

// complete adds to the edited files what their expansions need. An expanded
// function holds copies of the code that it calls, edited or not.
func (s *session) complete(ctx context.Context, edited map[string][]byte) (map[string][]byte, error) {
	if !expands(s.report.tree.files) && !expands(edited) {
		return edited, nil
	}
	overlay, err := source.NewOverlay(edited)
	if err != nil {
		return nil, err
	}
	defer overlay.Close()
	more, err := expand.Complete(ctx, s.config(overlay), slices.Sorted(maps.Keys(edited)))
	return merge(edited, more), err
}

func expands(files map[string][]byte) bool {
	for path, text := range files {
		if expand.Concerns(path, text) {
			return true
		}
	}
	return false
}

// load returns the build in which files replace or add to those of the tree.
func (s *session) load(ctx context.Context, files map[string][]byte) (_ *build, err error) {
	s.builds++
	b := &build{prefix: s.scratch.Join(fmt.Sprintf("%04d-", s.builds)), binaries: map[string]testbin.Binary{}}
	if files != nil {
		if b.overlay, err = source.NewOverlay(files); err != nil {
			return nil, err
		}
	}
	if b.facts, err = facts.Load(ctx, s.config(b.overlay)); err != nil {
		b.close()
		return nil, err
	}
	return b, nil
}

func (b *build) close() {
	_ = b.overlay.Close() // nothing can be done about it
	for _, binary := range b.binaries {
		os.Remove(binary.Path)
	}
}

// edits reports whether b changes pkg.
func (b *build) edits(pkg *facts.Package) bool {
	return slices.ContainsFunc(pkg.GoFiles, func(path string) bool { return b.overlay.Files()[path] != nil })
}

// binary returns the test binary of one of the packages named.
func (b *build) binary(ctx context.Context, path string) (testbin.Binary, error) {
	if binary, ok := b.binaries[path]; ok {
		return binary, nil
	}
	named := b.facts.Named()
	i := slices.IndexFunc(named, func(pkg *facts.Package) bool { return pkg.Path == path })
	if i < 0 {
		return testbin.Binary{}, fmt.Errorf("%s is no longer there", path)
	}
	binary := testbin.Binary{Path: fmt.Sprintf("%s%d.test.exe", b.prefix, i), Dir: named[i].Dir}
	if err := b.facts.BuildTest(ctx, named[i], binary.Path); err != nil {
		return binary, err
	}
	b.binaries[path] = binary
	return binary, nil
}

// compile gathers the facts of the binaries that hold some benchmarks or, without any, of the packages.
func (b *build) compile(ctx context.Context, benchmarks []*benchmark) error {
	if len(benchmarks) == 0 {
		return b.facts.Build(ctx)
	}
	for _, bench := range benchmarks {
		if _, err := b.binary(ctx, bench.pkg); err != nil {
			return err
		}
	}
	return nil
}

// test runs the tests of all the packages named.
func (s *session) test(ctx context.Context, b *build) error {
	timeout := testbin.DefaultTimeout
	if s.testTime > 0 {
		timeout = time.Minute + 5*s.testTime
	}
	for _, pkg := range b.facts.Named() {
		if !pkg.HasTests {
			continue
		}
		s.Progress.Set("testing %s", pkg.Path)
		binary, err := b.binary(ctx, pkg.Path)
		if err == nil {
			err = binary.Test(ctx, timeout)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", pkg.Path, err)
		}
	}
	return nil
}

// checkContracts returns how many problems hotpath check would report, and the last.
func (s *session) checkContracts(ctx context.Context, b *build) (count int, last string, err error) {
	s.Progress.Set("checking the contracts")
	r, err := contract.Check(ctx, s.config(b.overlay))
	if err != nil {
		return 0, "", err
	}
	for _, p := range r.Problems {
		if p.Status != contract.Unchecked {
			count, last = count+1, p.String()
		}
	}
	return count, last, nil
}

func paths(pkgs []*facts.Package) (names []string) {
	for _, pkg := range pkgs {
		names = append(names, pkg.Path)
	}
	return names
}
