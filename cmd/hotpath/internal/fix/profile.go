package fix

import (
	"context"
	"fmt"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/heat"
)

// byProfile keeps the edits at hot lines that need no measurement. There is one
// round, because the profile fits only the original source.
func (s *session) byProfile(ctx context.Context) error {
	p, err := heat.Read(s.Profile)
	if err != nil {
		return err
	}
	if err := s.original.compile(ctx, nil); err != nil {
		return err
	}
	leads, err := s.findLeads(ctx, map[*benchmark]*heat.Profile{nil: p})
	if err != nil {
		return err
	}
	r := &round{session: s}
	for _, l := range leads {
		if !l.NeverLoses {
			s.passOver(l.Place, "it can lose on some inputs, so it needs a benchmark", l.heat[nil])
			continue
		}
		l.edit = s.report.add(l)
		r.kept = append(r.kept, r.dropRivals([]*lead{l})...)
	}
	if len(r.kept) == 0 {
		return nil
	}
	if err := s.checkOriginal(ctx); err != nil {
		return err
	}
	r.accept(ctx)
	for _, pkg := range s.original.facts.Named() {
		if !pkg.HasTests && s.current.edits(pkg) {
			s.note("%s has no tests of its own.", pkg.Path)
		}
	}
	return nil
}

// checkProfile says whether the user's profile is of this source, and has enough samples.
func (s *session) checkProfile(m *heat.Map) error {
	warnings, err := m.Check("take a longer profile")
	if err != nil {
		return fmt.Errorf("%s: %w", s.Profile, err)
	}
	for _, warning := range warnings {
		s.note("Warning: %s.", warning)
	}
	s.report.partial = s.report.partial || m.Stale > 0
	return nil
}
