package verify

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/etag"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/pipeline"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/sumfile"
)

// A Verifier tests the files of one list. Its methods are for the goroutine that submits the
// jobs. The functions that it is given are called as a job's Done function is.
type Verifier struct {
	Jobs     *pipeline.Pipeline
	Stdin    io.Reader
	PartSize int64 // of multipart ETags, or zero to try the usual ones
	ETags    bool  // every digest is one, so a file must not grow
	Regular  bool  // any other kind of file is an error
	// Rejected is told of each line that leads to no verdict, once Tally counts it.
	Rejected func(number int64, err error)

	// Tally belongs to Done functions.
	Tally Tally

	probes  int  // verdicts that have been waited for
	probing bool // the latest is worth that
}

// A Tally is what a list's lines have come to, apart from their verdicts.
type Tally struct {
	Listings, Prose, Uncheckable int64
	Suspects                     []*sumfile.Candidates // of the claims that failed
}

// Run submits the files of list, or those that wanted accepts if that is not nil. An error from
// wanted ends the reading. The results may come after Run has returned.
func (v *Verifier) Run(list *List, wanted func(Listing) (bool, error), done func(*Result)) error {
	judge := func(r *Result) {
		if r.AllMatched() {
			r.Breach = r.breach(list)
		}
		if r.Breach != nil {
			v.Reject(r.Claims[0].Line.Number, r.Breach)
		}
		done(r)
	}
	var refusal error
	err := list.Read(Visitor{
		File: func(l Listing) bool {
			ok := true
			if wanted != nil {
				ok, refusal = wanted(l)
			}
			return refusal == nil && (!ok || v.probe(l, judge))
		},
		Reject: func(number int64, err error) bool { return v.Jobs.Then(func() { v.Reject(number, err) }) },
	})
	return cmp.Or(err, refusal)
}

// Reject counts a line as leading to no verdict. It is for Done functions.
func (v *Verifier) Reject(number int64, err error) {
	if sumfile.IsUncheckable(err) {
		v.Tally.Uncheckable++
	} else if !errors.Is(err, ErrAfterNUL) {
		v.Tally.Prose++
	}
	v.Rejected(number, err)
}

// probe is Submit, but lets the first file settle a blind guess before the others
// begin, or all those in the lanes would be read twice after a wrong one. A large
// file is not waited for: alone, it would leave the lanes idle for too long.
func (v *Verifier) probe(l Listing, done func(*Result)) bool {
	const mostProbes, largestProbe = 3, 32 << 20
	if v.probing {
		v.Jobs.Drain()
	}
	v.probing = false
	if guess := l.Claims[0].Candidates; v.probes < mostProbes && guess.Blind && guess.Proven() == nil {
		info, err := pipeline.Stat(l.Name)
		if v.probing = info.Regular && info.Size <= largestProbe; v.probing {
			v.probes++
		} else if err == nil {
			v.probes = mostProbes
		}
	}
	return v.Submit(l, done)
}

// Submit tests one listing. It reports false if the run has stopped.
func (v *Verifier) Submit(l Listing, done func(*Result)) bool {
	r := &Result{Listing: l}
	if l.Claims[0].Parts > 0 {
		v.submitETag(r, done)
		return !v.Jobs.Stopped()
	}
	r.job = pipeline.Job{
		Name: l.Name, Specs: l.Claims[0].Candidates.Likeliest(), Plan: r, Regular: v.Regular, FixedSize: v.ETags,
		Done: func(j *pipeline.Job) { v.finish(r, j.Err, done) },
	}
	return v.Jobs.Submit(&r.job)
}

func (v *Verifier) finish(r *Result, err error, done func(*Result)) {
	v.Tally.Listings++
	r.Err = err
	for i, c := range r.Claims {
		if err == nil && r.matched[i] == 0 && !slices.Contains(v.Tally.Suspects, c.Candidates) {
			v.Tally.Suspects = append(v.Tally.Suspects, c.Candidates)
		}
	}
	done(r)
}

func (v *Verifier) submitETag(r *Result, done func(*Result)) {
	want := etag.ETag{Sum: [16]byte(r.Claims[0].Digest), Parts: r.Claims[0].Parts}
	choose := func(fileSize int64) []int64 {
		if v.PartSize != 0 {
			return []int64{v.PartSize}
		}
		return etag.LikelyPartSizes(fileSize, want.Parts)
	}
	etag.Reader{Jobs: v.Jobs, Stdin: v.Stdin, Regular: v.Regular}.Submit(r.Name, choose, func(f *etag.File) {
		switch {
		case f.Err != nil:
		case f.Matches(want):
			r.matched[0] = algo.MD5
		case want.Parts > 1 || v.PartSize != 0:
			r.Hint = errors.New(f.ExplainMismatch(want.Parts, v.PartSize))
		}
		v.finish(r, f.Err, done)
	})
}
