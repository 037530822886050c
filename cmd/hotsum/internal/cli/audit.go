package cli

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/audit"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/pipeline"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/sumfile"
)

// An auditor verifies a list's files as -c does, and then looks in the trees for
// others. It reads those only if a listed file is missing, and so may have moved.
type auditor struct {
	*checker
	place  audit.Place
	roots  []input
	tops   map[string]string // the roots, by their absolute names
	own    []fs.FileInfo     // the list, and the files that the report is going to
	ledger audit.Ledger

	lost      []*sumfile.Candidates // of the missing files
	respelled []respelled
	restoreGC func()
}

// A respelled file was found under another name than the listed one.
type respelled struct {
	key     audit.Key
	written string
	digest  audit.Digest
	kind    audit.Kind
}

func (c *command) audit() {
	a := &auditor{checker: c.newChecker(*c.auditList), place: audit.Here(), tops: map[string]string{}}
	defer func() {
		if a.restoreGC != nil {
			a.restoreGC()
		}
	}()
	a.findOwnFiles()
	for root := range c.operands {
		a.roots = append(a.roots, root)
		for _, top := range a.place.Spellings(root.name) {
			a.tops[top] = root.name
		}
	}
	record := a.record
	err := a.readList(*c.auditList, c.newListReader(), func(l listing) bool {
		if l.name == pipeline.StdinName {
			l.name = "./-"
		}
		return a.isExcluded(l.name) || a.submit(l, record)
	})
	c.jobs.Drain()
	switch {
	case c.jobs.Stopped():
	case err != nil:
		c.fail("%s: %s", a.listName, describe(err))
	case a.entries == 0 && a.malformed+a.uncheckable > 0: // every file would be ADDED
		a.summarise()
	default:
		a.settleRespelled()
		a.ledger.Seal()
		a.findUnlisted()
		c.jobs.Drain()
		a.report()
	}
}

func (a *auditor) findOwnFiles() {
	streams := []any{a.out.stdout, a.out.stderr}
	if *a.auditList == pipeline.StdinName {
		streams = append(streams, a.stdin)
	} else if info, err := os.Stat(*a.auditList); err == nil {
		a.own = append(a.own, info)
	}
	for _, stream := range streams {
		if f, ok := stream.(*os.File); ok {
			if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
				a.own = append(a.own, info)
			}
		}
	}
}

func (a *auditor) isOwn(name string) bool {
	info, err := os.Stat(name)
	return err == nil && slices.ContainsFunc(a.own, func(own fs.FileInfo) bool { return os.SameFile(info, own) })
}

// isExcluded reports whether a walk would pass over a listed file. It spells
// the name as the walk would, and like it does not judge what lies above a root.
func (a *auditor) isExcluded(name string) bool {
	if len(a.exclusions) == 0 {
		return false
	}
	absolute := a.place.Absolute(name)
	for dir, depth := absolute, 0; ; dir, depth = filepath.Dir(dir), depth+1 {
		if root, ok := a.tops[dir]; ok {
			return a.exclusions.covers(root+"/"+strings.TrimLeft(filepath.ToSlash(absolute[len(dir):]), "/"), depth)
		}
		if dir == filepath.Dir(dir) {
			return a.exclusions.covers(name, depth)
		}
	}
}

// record enters a listed file in the ledger.
func (a *auditor) record(v *verification) {
	a.entries++
	some, all := false, true
	for matches := range v.lines {
		some, all = some || matches, all && matches
	}
	kind := audit.Unchanged
	switch err := v.job.Err; {
	case meansAbsent(err) || errors.Is(err, pipeline.ErrNotRegular):
		kind = audit.Missing
	case err != nil:
		a.failOn(v.name, err)
		kind = audit.Unreadable
	case !all && a.isOwn(v.name):
		return
	case !all:
		a.suspect(v)
		kind = audit.Changed
	}
	var digest audit.Digest
	if kind == audit.Missing || v.name != v.written {
		digest = a.remember(v.claims)
	}
	key := a.place.Key(v.name)
	if v.name != v.written && v.written != pipeline.StdinName {
		a.respelled = append(a.respelled, respelled{key, v.written, digest, kind})
	} else if a.ledger.Listed(key, audit.Tidy(v.name), kind, digest) || some && kind == audit.Changed {
		a.remark("%s: %s is listed more than once, and matches only some of its lines", a.listName, quote(audit.Tidy(v.name)))
	}
	a.spareMemory(len(a.respelled) + int(a.ledger.Totals[audit.Missing]+a.ledger.Totals[audit.Changed]))
}

// remember returns the digest by which to know a file again: its longest.
func (a *auditor) remember(claims []sumfile.Claim) audit.Digest {
	best := slices.MaxFunc(claims, func(a, b sumfile.Claim) int { return len(a.Digest) - len(b.Digest) })
	if best.Parts > 0 {
		return audit.Digest{}
	}
	if !slices.Contains(a.lost, best.Candidates) {
		a.lost = append(a.lost, best.Candidates)
	}
	return audit.DigestOf(best.Digest)
}

// spareMemory has the collector keep closer to what is in use, once that is many names.
func (a *auditor) spareMemory(names int) {
	if names >= 100_000 && a.restoreGC == nil {
		before := debug.SetGCPercent(15)
		a.restoreGC = func() { debug.SetGCPercent(before) }
	}
}

// settleRespelled keeps a file from standing in for a missing one, such as
// "a" for "a ", if it has a line of its own.
func (a *auditor) settleRespelled() {
	for i, r := range a.respelled {
		if a.ledger.Knows(r.key) {
			a.respelled[i].key, a.respelled[i].kind = a.place.Key(r.written), audit.Missing
		}
	}
	for _, r := range a.respelled {
		name := r.written
		if r.kind == audit.Changed {
			name = respell(name)
		}
		a.ledger.Listed(r.key, audit.Tidy(name), r.kind, r.digest)
	}
	a.respelled = nil
}

// A search looks among the missing files for the digest of an unlisted one. It
// tries the algorithms that the list is known to use, and guesses only where none is.
type search struct {
	ledger  *audit.Ledger
	guesses []algo.Spec
	found   audit.Digest
}

func (s *search) Begin(*pipeline.Job, bool) {}

func (s *search) Again(j *pipeline.Job) bool {
	for _, sum := range j.Sums() {
		if digest := audit.DigestOf(sum); s.ledger.Seek(digest) {
			s.found = digest
			return false
		}
	}
	guesses := s.guesses
	s.guesses = nil
	return retry(j, guesses)
}

func (a *auditor) findUnlisted() {
	var specs, guesses []algo.Spec
	if a.ledger.Totals[audit.Missing] == 0 {
		a.lost = nil
	}
	for _, candidates := range a.lost {
		if proven := candidates.Proven(); proven != nil {
			specs = union(specs, proven)
		} else {
			specs, guesses = union(specs, candidates.Likeliest()), union(guesses, candidates.Specs)
		}
	}
	seen := map[audit.Key]bool{} // roots may overlap
	for _, root := range a.roots {
		if root.name == pipeline.StdinName {
			root.name = "./-"
		}
		spellings := a.place.Spellings(root.name)
		if !a.expand(root, func(in input) bool {
			if in.err == nil && !in.found {
				in.err = checkRegular(in.name)
			}
			if in.err != nil {
				return a.jobs.Then(func() { a.failOn(in.name, in.err) })
			}
			var key audit.Key
			for _, top := range spellings {
				if key = a.place.Key(top + "/" + strings.TrimPrefix(in.name, root.name)); a.ledger.Knows(key) || seen[key] {
					return true
				}
			}
			if len(a.roots) > 1 {
				seen[key] = true
			}
			return a.isOwn(in.name) || a.submitUnlisted(in.name, specs, &search{ledger: &a.ledger, guesses: guesses})
		}) {
			return
		}
	}
}

func checkRegular(name string) error {
	info, err := pipeline.Stat(name)
	if err == nil && !info.Regular {
		return errors.New("neither a directory nor a regular file")
	}
	return err
}

func (a *auditor) submitUnlisted(name string, specs []algo.Spec, s *search) bool {
	return a.jobs.Submit(&pipeline.Job{Name: name, Regular: true, Specs: specs, Plan: s, Done: func(j *pipeline.Job) {
		if j.Err != nil {
			a.failOn(j.Name, j.Err)
		}
		a.ledger.Unlisted(audit.Tidy(j.Name), s.found)
		a.spareMemory(int(a.ledger.Totals[audit.Added]))
	}})
}

func (a *auditor) report() {
	verdicts := map[audit.Kind]string{audit.Added: "ADDED", audit.Missing: "MISSING", audit.Changed: "CHANGED"}
	for d := range a.ledger.Close() {
		switch {
		case d.Kind == audit.Missing && a.ignoreMissing:
			continue
		case a.verbosity == statusOnly:
		case d.Kind == audit.Moved:
			a.out.print(sumfile.AppendMove(a.line[:0], d.Name, d.From))
		default:
			a.out.print(sumfile.AppendVerdict(a.line[:0], d.Name, verdicts[d.Kind]))
		}
		a.failed = true
	}
	n := a.ledger.Totals
	a.unreadable = n[audit.Unreadable]
	a.summariseList()
	if a.ignoreMissing && n[audit.Missing] > 0 && n[audit.Unchanged] == 0 {
		a.fail("%s: no file was verified", a.listName)
	}
	if a.ledger.Guessed > 0 {
		a.remark("%s among files of equal contents: which came from which is a guess", count(a.ledger.Guessed, "move is", "moves are"))
	}
	if a.failed || a.verbosity != failuresOnly {
		a.remark("%d unchanged, %d added, %d missing, %d changed, %d moved",
			n[audit.Unchanged], n[audit.Added], n[audit.Missing], n[audit.Changed], n[audit.Moved])
	}
}
