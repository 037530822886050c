package cli

import (
	"crypto/subtle"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/pipeline"
)

// A verification tests a listing's claims. It reads the file for the likeliest
// algorithm of each, and only if one fails, again for all its other candidates.
type verification struct {
	listing
	job     pipeline.Job
	matched uint32 // has a bit for each claim
	last    bool   // this reading is the last
}

func (v *verification) Begin(j *pipeline.Job, once bool) {
	j.Specs, v.last = v.claims[0].Candidates.Likeliest(), once
	for _, c := range v.claims {
		if once {
			j.Specs = union(j.Specs, c.Candidates.Specs)
		} else if len(v.claims) > 1 {
			j.Specs = union(j.Specs, c.Candidates.Likeliest())
		}
	}
}

func (v *verification) Again(j *pipeline.Job) bool {
	var untried []algo.Spec
	for i, c := range v.claims {
		for spec, sum := range j.Sums() {
			if subtle.ConstantTimeCompare(sum, c.Digest) == 1 && c.Candidates.Accept(spec) {
				v.matched |= 1 << i
			}
		}
		if v.matched>>i&1 == 0 && !v.last {
			untried = union(untried, c.Candidates.Specs)
		}
	}
	v.last = true
	return retry(j, untried)
}

// retry reports whether any of specs is not among j's, and if so makes those j's Specs.
func retry(j *pipeline.Job, specs []algo.Spec) bool {
	specs = slices.DeleteFunc(slices.Clone(specs), func(s algo.Spec) bool { return slices.Contains(j.Specs, s) })
	if len(specs) > 0 {
		j.Specs = specs
	}
	return len(specs) > 0
}

// union leaves a's array as it is.
func union(a, b []algo.Spec) []algo.Spec {
	for _, spec := range b {
		if !slices.Contains(a, spec) {
			a = append(slices.Clip(a), spec)
		}
	}
	return a
}

// lines yields for each line of the listing whether all its claims matched.
func (v *verification) lines(yield func(matches bool) bool) {
	matches := true
	for i := range v.claims {
		matches = matches && v.matched>>i&1 != 0
		if v.ends>>i&1 != 0 {
			if !yield(matches) {
				return
			}
			matches = true
		}
	}
}

// verify tests l, and then calls done like a job's Done function. It reports false if the run has stopped.
func (c *command) verify(l listing, done func(*verification)) bool {
	v := &verification{listing: l}
	if l.claims[0].Parts > 0 {
		c.verifyETag(v, done)
		return !c.jobs.Stopped()
	}
	v.job = pipeline.Job{
		Name: l.name, Specs: l.claims[0].Candidates.Likeliest(), Plan: v,
		Regular: c.auditList != nil, FixedSize: c.usesETags(),
		Done: func(*pipeline.Job) { done(v) },
	}
	return c.jobs.Submit(&v.job)
}
