package verify

import (
	"crypto/subtle"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/pipeline"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/sumfile"
)

// A Result is the test of a listing's claims. As a job's Plan, it reads the file for the
// likeliest algorithm of each, and only if one fails, again for all its other candidates.
type Result struct {
	Listing
	Err error // from reading the file
	// Breach, if not nil, says why the match proves too little. The line has then been rejected.
	Breach error

	job     pipeline.Job
	matched [sumfile.MaxClaims]algo.Algorithm // for each claim; zero if none did
	last    bool                              // this reading is the last
}

// Begin implements [pipeline.Plan].
func (r *Result) Begin(j *pipeline.Job, once bool) {
	j.Specs, r.last = r.Claims[0].Candidates.Likeliest(), once
	for _, c := range r.Claims {
		if once {
			j.Specs = algo.Union(j.Specs, c.Candidates.Specs)
		} else if len(r.Claims) > 1 {
			j.Specs = algo.Union(j.Specs, c.Candidates.Likeliest())
		}
	}
}

// Again implements [pipeline.Plan].
func (r *Result) Again(j *pipeline.Job) bool {
	var untried []algo.Spec
	for i, c := range r.Claims {
		for spec, sum := range j.Sums() {
			if subtle.ConstantTimeCompare(sum, c.Digest) == 1 && c.Candidates.Accept(spec) {
				r.matched[i] = spec.Algorithm
			}
		}
		if r.matched[i] == 0 && !r.last {
			untried = algo.Union(untried, c.Candidates.Specs)
		}
	}
	r.last = true
	return j.Retry(untried)
}

// AllMatched reports whether the file was read, and bears out every claim.
func (r *Result) AllMatched() bool {
	return r.Err == nil && !slices.Contains(r.matched[:len(r.Claims)], 0)
}

// Lines yields for each line of the listing whether all its claims matched.
func (r *Result) Lines(yield func(matches bool) bool) {
	matches := true
	for i, c := range r.Claims {
		matches = matches && r.matched[i] != 0
		if i+1 == len(r.Claims) || r.Claims[i+1].Line != c.Line {
			if !yield(matches) {
				return
			}
			matches = true
		}
	}
}

// breach returns nil if any of the digests, which all matched, is as strong as the list's name promises.
func (r *Result) breach(list *List) (err error) {
	for i, c := range r.Claims {
		if err = list.Breach(algo.Spec{Algorithm: r.matched[i], Size: len(c.Digest)}); err == nil {
			break
		}
	}
	return err
}
