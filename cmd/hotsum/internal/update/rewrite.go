package update

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/audit"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/etag"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/names"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/pipeline"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/sumfile"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/verify"
)

// A rewriter carries an audit's differences into the draft. It hashes new and changed files as
// their lines come up, and so keeps no digests. Only Done functions touch the draft and fates.
type rewriter struct {
	*Update
	jobs  *pipeline.Pipeline
	draft *draft

	edits []edit  // in order of their keys
	added []int32 // indexes of differences, in the order of a walk
	fates []fate  // of each difference
}

// An edit leads from a listed name to its difference.
type edit struct {
	key   names.Key
	index int32
}

// A fate is what came of a difference. A name may be listed twice, so the greater stands.
type fate uint8

const (
	unwritten fate = iota
	written
	refused
	unreadable
)

func newRewriter(u *Update, d *draft) *rewriter {
	r := &rewriter{Update: u, jobs: u.Audit.Verifier.Jobs, draft: d}
	n := u.Audit.Totals
	r.edits = make([]edit, 0, n[audit.Moved]+n[audit.Changed]+n[audit.Missing])
	for i, d := range u.Audit.Differences() {
		r.fates = append(r.fates, unwritten)
		switch {
		case d.Kind == audit.Added:
			r.added = append(r.added, int32(i))
		case d.Kind == audit.Moved, d.Kind == audit.Changed && u.Accept.Changed, d.Kind == audit.Missing && u.Accept.Missing:
			r.edits = append(r.edits, edit{u.form.place.Key(cmp.Or(d.From, d.Name)), int32(i)})
		}
	}
	slices.SortFunc(r.edits, func(a, b edit) int { return bytes.Compare(a.key[:], b.key[:]) })
	slices.SortFunc(r.added, func(a, b int32) int {
		return compareAsWalked(u.Audit.Difference(int(a)).Name, u.Audit.Difference(int(b)).Name)
	})
	return r
}

// compareAsWalked puts a/z before a.b.
func compareAsWalked(a, b string) int {
	for i := range min(len(a), len(b)) {
		switch {
		case a[i] == b[i]:
		case a[i] == '/':
			return -1
		case b[i] == '/':
			return 1
		default:
			return cmp.Compare(a[i], b[i])
		}
	}
	return cmp.Compare(len(a), len(b))
}

func (r *rewriter) run() (err error) {
	if len(r.edits) > 0 {
		err = r.List.Edit(verify.Visitor{File: r.revise})
	}
	if err == nil && len(r.edits)+len(r.added) > 0 {
		r.jobs.Then(r.draft.copyRest)
		for _, i := range r.added {
			if !r.add(int(i)) {
				break
			}
		}
	}
	if r.jobs.Drain(); r.jobs.Stopped() { // Done functions may still be running
		return errors.New("the output failed")
	}
	r.Kept = map[audit.Kind]int64{}
	for i, f := range r.fates {
		if f == unreadable && r.Audit.Difference(i).Kind != audit.Moved {
			r.Audit.Correct(i, audit.Unreadable)
		}
		if f != written {
			r.Kept[r.Audit.Difference(i).Kind]++
		}
	}
	return cmp.Or(err, r.draft.err)
}

func (r *rewriter) settle(i int, f fate) { r.fates[i] = max(r.fates[i], f) }

// revise edits the lines of one listing.
func (r *rewriter) revise(l verify.Listing) bool {
	key := r.form.place.Key(l.Name)
	at, found := slices.BinarySearchFunc(r.edits, key, func(e edit, key names.Key) int { return bytes.Compare(e.key[:], key[:]) })
	if !found {
		return true
	}
	i := int(r.edits[at].index)
	d := r.Audit.Difference(i)
	if d.Kind == audit.Changed {
		return r.rehash(i, l)
	}
	// The file may be back, or this line may spell its name in a way that does lead to it.
	if info, err := pipeline.Stat(l.Name); info.Regular || err != nil && !pipeline.MeansAbsent(err) {
		return r.jobs.Then(func() { r.settle(i, refused) })
	}
	if d.Kind == audit.Moved {
		return r.move(i, d, l)
	}
	return r.jobs.Then(func() {
		for _, c := range l.Claims {
			r.draft.drop(c.Line)
		}
		r.settle(i, written)
	})
}

// move gives the lines a new name, if the file bears out every one of them.
func (r *rewriter) move(i int, d audit.Difference, l verify.Listing) bool {
	name := r.form.write(d.Name, l.Claims[0].Name, l.Claims[0].Style)
	rename := func() {
		for _, c := range l.Claims {
			c.Name = name
			r.draft.replace(c.Line, c.Style, c.Entry)
		}
		r.settle(i, written)
	}
	if len(l.Claims) == 1 && d.Proves(l.Claims[0].Digest) {
		return r.jobs.Then(rename)
	}
	l.Name = pipeline.AsFile(d.Name)
	return r.Audit.Verifier.Submit(l, func(result *verify.Result) {
		if result.AllMatched() {
			rename()
			return
		}
		r.Audit.Fail(d.Name, cmp.Or(result.Err, errors.New("it matches only some of the lines of the file that it seems to be, so those stay as they are")))
		r.settle(i, refused)
	})
}

func (r *rewriter) rehash(i int, l verify.Listing) bool {
	var kinds []kind
	for _, c := range l.Claims {
		kinds = append(kinds, kind{c.Candidates, c.Style})
	}
	return r.hash(i, l.Name, kinds, func(k int, e sumfile.Entry) {
		c := l.Claims[k]
		e.Name = c.Name
		r.draft.replace(c.Line, c.Style, e)
	})
}

func (r *rewriter) add(i int) bool {
	name, kinds := r.Audit.Difference(i).Name, r.form.kinds
	written := r.form.write(name, r.form.sample, kinds[0].style)
	return r.hash(i, pipeline.AsFile(name), kinds, func(k int, e sumfile.Entry) {
		e.Name = written
		r.draft.add(kinds[k].style, e, r.form.crlf)
	})
}

// hash reads the file of a difference, and passes write its entry for each kind.
func (r *rewriter) hash(i int, name string, kinds []kind, write func(k int, e sumfile.Entry)) bool {
	finish := func(err error, entries []sumfile.Entry) {
		if err != nil {
			r.Audit.Fail(name, err)
			r.settle(i, unreadable)
			return
		}
		for k, e := range entries {
			write(k, e)
		}
		r.settle(i, written)
	}
	if r.Uploader.PartSize != 0 {
		etag.Reader{Jobs: r.jobs, Regular: true}.Submit(name, r.Uploader.PartSizes, func(f *etag.File) {
			var tag etag.ETag
			if f.Err == nil {
				tag = r.Uploader.ETag(f)
			}
			finish(f.Err, slices.Repeat([]sumfile.Entry{{Digest: tag.Sum[:], Parts: tag.Parts}}, len(kinds)))
		})
		return !r.jobs.Stopped()
	}
	specs := make([]algo.Spec, len(kinds))
	for k, kind := range kinds {
		if specs[k] = kind.spec(); kind.isGuess() {
			r.Guess = specs[k]
		}
	}
	return r.jobs.Submit(&pipeline.Job{Name: name, Regular: true, Specs: specs, Done: func(j *pipeline.Job) {
		var entries []sumfile.Entry
		for spec, sum := range j.Sums() {
			entries = append(entries, sumfile.Entry{Digest: sum, Spec: spec})
		}
		finish(j.Err, entries)
	}})
}
