// Package audit compares a list with directories. It verifies the list's files, and then looks
// for others. It reads those only if a listed file is missing, and so may have moved.
package audit

import (
	"cmp"
	"errors"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/names"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/pipeline"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/sumfile"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/verify"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/walk"
)

// An Audit is one comparison.
type Audit struct {
	Verifier *verify.Verifier
	Walker   *walk.Walker
	Roots    []walk.Entry
	// Own are the files to leave out, such as the list and the report.
	Own []pipeline.Info
	// Fail is told why something could not be read, and Note of what else the
	// user should know of a file. Both are called as a job's Done function is.
	Fail, Note func(name string, err error)

	// The results, which Run completes.
	Ledger
	Coverage  []Coverage // of each root
	FirstLink string     // through which a listed file was reached

	scope     *scope
	listName  string
	lost      []*sumfile.Candidates // of the missing files
	longNames int                   // the bytes in the names of those, if past any system's limit
	restoreGC func()
}

// A Coverage is the most that was found under a root.
type Coverage uint8

// The coverages.
const (
	Inaccessible Coverage = iota
	NoFile
	NoListedFile
	Covered // or else excluded, or a file
)

var (
	errConflict  = errors.New("listed more than once, and matches only some of its lines")
	errOwn       = errors.New("left out, since it is the list, or takes the output")
	errLongNames = errors.New("it has names too long for any file, so this is no checksum file")
	// ErrNoLines says that the list has text, but no checksum. Every file would be Added.
	ErrNoLines = errors.New("no properly formatted checksum lines found")
)

// Run carries out the audit. A nil list is an empty one. Close must follow.
func (a *Audit) Run(list *verify.List) error {
	a.scope = newScope(a.Roots, a.Walker.Exclusions)
	jobs := a.Verifier.Jobs
	if list != nil {
		a.listName = list.Name()
		a.scope.trust(filepath.Dir(a.listName))
		err := a.Verifier.Run(list, a.wants, a.record)
		jobs.Drain()
		if t := a.Verifier.Tally; err == nil && len(a.listed) == 0 && t.Listings == 0 && t.Prose+t.Uncheckable > 0 {
			err = ErrNoLines
		}
		if err != nil || jobs.Stopped() {
			return err
		}
	}
	a.seal()
	a.findUnlisted()
	if jobs.Drain(); !jobs.Stopped() {
		a.close()
	}
	return nil
}

// Close undoes what the audit has changed in the process.
func (a *Audit) Close() {
	if a.restoreGC != nil {
		a.restoreGC()
	}
}

// Found returns the number of listed files that were read.
func (a *Audit) Found() int64 { return a.Totals[Unchanged] + a.Totals[Changed] + a.Totals[Moved] }

// wants reports whether a listed file is to be read.
func (a *Audit) wants(l verify.Listing) (bool, error) {
	// The names of missing files are kept until the report.
	const longestUsual, longest, allLong = 4 << 10, 32 << 10, 16 << 20
	if len(l.Name) > longestUsual && pipeline.IsAbsent(l.Name) {
		if a.longNames += len(l.Name); len(l.Name) > longest || a.longNames > allLong {
			return false, errLongNames
		}
	}
	if a.scope.excludes(l.Name) {
		return false, nil
	}
	if a.Walker.Follow {
		return true, nil
	}
	link := a.scope.linkIn(l.Name)
	if link == "" || pipeline.IsAbsent(l.Name) || a.isExempt(l.Name) {
		return true, nil
	}
	a.Verifier.Jobs.Then(func() {
		a.FirstLink = cmp.Or(a.FirstLink, link)
		a.enter(a.scope.place.Key(l.Name), names.Tidy(l.Name), Linked, fingerprint{})
	})
	return false, nil
}

func (a *Audit) isOwn(name string) bool {
	info, err := pipeline.Stat(name)
	return err == nil && slices.ContainsFunc(a.Own, info.SameFile)
}

// isExempt reports whether a listed file is one that could never match. Leaving a link
// to such a file in the place of another must not take that out of the audit.
func (a *Audit) isExempt(name string) bool {
	if list := a.listName; list != pipeline.StdinName && pipeline.IsSameFile(name, list) {
		return strings.EqualFold(filepath.Base(name), filepath.Base(list))
	}
	return a.isOwn(name) && !pipeline.IsLink(name)
}

// record enters a listed file in the ledger.
func (a *Audit) record(r *verify.Result) {
	name, kind, digest := names.Tidy(r.Name), Unchanged, fingerprint{}
	switch {
	case r.AllMatched():
	case pipeline.MeansAbsent(r.Err) || errors.Is(r.Err, pipeline.ErrNotRegular):
		kind, digest = Missing, a.remember(r.Claims)
	case r.Err != nil:
		a.Fail(r.Name, r.Err)
		kind = Unreadable
	case a.isExempt(r.Name):
		a.Note(name, errOwn)
		return
	default:
		kind = Changed
	}
	if r.Hint != nil {
		a.Note(name, r.Hint)
	}
	conflict := a.enter(a.scope.place.Key(r.Name), name, kind, digest)
	for matches := range r.Lines {
		conflict = conflict || matches && kind == Changed
	}
	if conflict {
		a.Note(name, errConflict)
	}
	a.spareMemory()
}

// remember returns the digest by which to know a file again: its longest.
func (a *Audit) remember(claims []verify.Claim) fingerprint {
	best := slices.MaxFunc(claims, func(a, b verify.Claim) int { return len(a.Digest) - len(b.Digest) })
	if best.Parts > 0 {
		return fingerprint{}
	}
	if !slices.Contains(a.lost, best.Candidates) {
		a.lost = append(a.lost, best.Candidates)
	}
	return fingerprintOf(best.Digest)
}

// spareMemory has the collector keep closer to what is in use, once that is many names.
func (a *Audit) spareMemory() {
	if len(a.missing)+len(a.others) >= 100_000 && a.restoreGC == nil {
		before := debug.SetGCPercent(15)
		a.restoreGC = func() { debug.SetGCPercent(before) }
	}
}
