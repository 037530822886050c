package expand

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// Load returns the Outputs of the packages that cfg names. If some cannot be
// expanded, it returns those of the others with the error.
func Load(ctx context.Context, cfg typed.Config) (outputs []*Output, err error) {
	cfg.Tests, cfg.AllowErrors = true, true
	prog, err := typed.Load(ctx, cfg)
	if err != nil {
		return nil, err
	}
	var errs []error
	for _, pkg := range prog.Packages {
		if len(pkg.GoFiles) == 0 && len(pkg.Errors) > 0 {
			errs = append(errs, fmt.Errorf("%s", pkg.Errors[0].Msg))
			continue
		}
		if !slices.ContainsFunc(pkg.GoFiles, func(path string) bool {
			text, err := prog.ReadFile(path)
			return err != nil || Concerns(path, text)
		}) {
			continue
		}
		var more []*Output
		p, err := Open(pkg)
		if err == nil {
			more, err = p.Outputs()
		}
		outputs, errs = append(outputs, more...), append(errs, err)
	}
	return outputs, errors.Join(errs...)
}
