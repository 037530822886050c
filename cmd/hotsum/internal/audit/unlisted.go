package audit

import (
	"errors"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/names"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/pipeline"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/walk"
)

// A search looks among the missing files for the digest of an unlisted one. It
// tries the algorithms that the list is known to use, and guesses only where none is.
type search struct {
	audit   *Audit
	guesses []algo.Spec
	found   fingerprint
}

func (s *search) Begin(*pipeline.Job, bool) {}

func (s *search) Again(j *pipeline.Job) bool {
	for spec, sum := range j.Sums() {
		if digest := fingerprintOf(sum); s.audit.seek(digest) {
			s.found = digest
			for _, candidates := range s.audit.lost {
				candidates.Accept(spec) // an update needs to know the list's algorithm
			}
			return false
		}
	}
	guesses := s.guesses
	s.guesses = nil
	return j.Retry(guesses)
}

func (a *Audit) findUnlisted() {
	var specs, guesses []algo.Spec
	for _, candidates := range a.lost {
		if proven := candidates.Proven(); proven != nil {
			specs = algo.Union(specs, proven)
		} else {
			specs, guesses = algo.Union(specs, candidates.Likeliest()), algo.Union(guesses, candidates.Specs)
		}
	}
	jobs, place := a.Verifier.Jobs, a.scope.place
	overlap := a.scope.overlaps(a.Roots)
	seen := map[names.Key]bool{}
	for _, root := range a.Roots {
		root.Name = pipeline.AsFile(root.Name)
		coverage, err := a.examine(root)
		if err != nil {
			jobs.Then(func() { a.Fail(root.Name, err) })
			a.Coverage = append(a.Coverage, Inaccessible)
			continue
		}
		spellings := place.Spellings(root.Name)
		for in := range a.Walker.Files(root) {
			var key names.Key // by the last spelling, which has no links
			listed := slices.ContainsFunc(spellings, func(top string) bool {
				key = place.Key(top + "/" + strings.TrimPrefix(in.Name, root.Name))
				return a.knows(key)
			})
			switch {
			case listed && in.Err == nil:
				coverage = Covered
			case a.isOwn(in.Name):
			case in.Err != nil:
				jobs.Then(func() { a.recordUnlisted(in.Name, in.Err, fingerprint{}) })
			default:
				if coverage = max(coverage, NoListedFile); seen[key] {
					continue
				} else if overlap {
					seen[key] = true
				}
				s := &search{audit: a, guesses: guesses}
				jobs.Submit(&pipeline.Job{Name: in.Name, Regular: true, Specs: specs, Plan: s, Done: func(j *pipeline.Job) {
					a.recordUnlisted(j.Name, j.Err, s.found)
				}})
			}
			if jobs.Stopped() {
				return
			}
		}
		a.Coverage = append(a.Coverage, coverage)
	}
}

// examine returns the coverage of a root before its walk.
func (a *Audit) examine(root walk.Entry) (Coverage, error) {
	if root.Err != nil {
		return Inaccessible, root.Err
	}
	switch info, err := pipeline.Stat(root.Name); {
	case a.Walker.Exclusions.Match(root.Name, info.IsDir) || info.Regular:
		return Covered, nil
	case err != nil:
		return Inaccessible, err
	case !info.IsDir:
		return Inaccessible, errors.New("neither a directory nor a regular file")
	}
	return NoFile, nil
}

func (a *Audit) recordUnlisted(name string, err error, digest fingerprint) {
	kind := Added
	if err != nil {
		a.Fail(name, err)
		kind = Unreadable
	}
	a.unlisted(names.Tidy(name), kind, digest)
	a.spareMemory()
}
