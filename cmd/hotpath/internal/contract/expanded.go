package contract

import (
	"context"
	"fmt"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// checkExpanded counts each //hotpath:expand as a contract: that its generated file is current.
func (r *Report) checkExpanded(ctx context.Context, cfg typed.Config, prog *facts.Program) error {
	concerned := func(path string) bool {
		text, err := cfg.Overlay.ReadFile(path)
		return err == nil && expand.Concerns(path, text)
	}
	if !slices.ContainsFunc(prog.Packages, func(pkg *facts.Package) bool { return pkg.Named && slices.ContainsFunc(pkg.GoFiles, concerned) }) {
		return nil
	}
	outputs, err := expand.Load(ctx, typed.Config{Dir: cfg.Dir, Env: cfg.Env, Tags: cfg.Tags, Patterns: cfg.Patterns, Overlay: cfg.Overlay})
	for _, o := range outputs {
		message := "its //hotpath:expand directive is gone: run hotpath expand"
		if o.Name != "" {
			r.Contracts++
		}
		if o.Text != nil {
			message = fmt.Sprintf("%s is stale or missing: run hotpath expand", source.Short(o.Path))
		}
		if o.Stale {
			p := newProblem(Broken, o.Pos, message)
			p.Contract, p.Func = "expand", o.Name
			r.Problems = append(r.Problems, p)
		}
	}
	return err
}
