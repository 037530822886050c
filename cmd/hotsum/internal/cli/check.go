package cli

import (
	"errors"
	"io/fs"
	"slices"
	"strconv"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/pipeline"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/sumfile"
)

// shownLines is how many unusable lines of a list get a message without --warn.
const shownLines = 5

// A checker verifies the files of one list.
type checker struct {
	*command
	listName string // for messages

	// These belong to the submitter.
	probes  int  // how many more verdicts may be worth waiting for
	probing bool // one is
	parser  *sumfile.Parser

	// These belong to Done functions.
	entries, matched, mismatched, unreadable int64
	malformed, uncheckable                   int64
	suspects                                 []*sumfile.Candidates // of the claims that failed
	line                                     []byte
}

func (c *command) newChecker(list string) *checker {
	if list == pipeline.StdinName && c.wantETag == nil {
		list = "standard input"
	}
	return &checker{command: c, listName: quote(list), probes: 3}
}

func (c *command) checkLists() {
	reader := c.newListReader()
	for in := range c.operands {
		k, err := c.newChecker(in.name), in.err
		if err == nil {
			judge := k.judge
			err = k.readList(in.name, reader, func(l listing) bool { return k.submit(l, judge) })
		}
		if !c.jobs.Then(func() {
			if err != nil {
				c.fail("%s: %s", k.listName, describe(err))
			} else {
				k.summarise()
			}
		}) {
			return
		}
	}
}

func (k *checker) readList(name string, reader *listReader, file func(listing) bool) error {
	info, _ := pipeline.Stat(name)
	if name == pipeline.StdinName {
		info = pipeline.InfoOf(k.stdin)
	}
	if name == pipeline.StdinName || !info.Regular {
		k.jobs.Drain() // an earlier list may name this very pipe
	}
	source, err := k.open(name)
	if err != nil {
		return err
	}
	defer source.Close()
	err = reader.read(name, source, !info.Regular, listVisitor{file, func(number int64, err error) bool {
		return k.jobs.Then(func() { k.reject(number, err) })
	}})
	k.parser = reader.parser
	return err
}

// submit is verify, but lets the first file settle a blind guess before the others
// begin, or all those in the lanes would be read twice after a wrong one. A large
// file is not waited for: alone, it would leave the lanes idle for too long.
func (k *checker) submit(l listing, done func(*verification)) bool {
	const largestProbe = 32 << 20
	if k.probing {
		k.jobs.Drain()
	}
	k.probing = false
	if guess := l.claims[0].Candidates; k.probes > 0 && guess.Blind && guess.Proven() == nil {
		info, err := pipeline.Stat(l.name)
		if k.probing = info.Regular && info.Size <= largestProbe; k.probing {
			k.probes--
		} else if err == nil {
			k.probes = 0
		}
	}
	return k.verify(l, done)
}

// suspect notes the candidates of v's failed claims, for the summary.
func (k *checker) suspect(v *verification) {
	for i, c := range v.claims {
		if v.job.Err == nil && v.matched>>i&1 == 0 && !slices.Contains(k.suspects, c.Candidates) {
			k.suspects = append(k.suspects, c.Candidates)
		}
	}
}

func (k *checker) judge(v *verification) {
	k.suspect(v)
	for matches := range v.lines {
		k.judgeLine(v.name, matches, v.job.Err)
	}
}

func (k *checker) judgeLine(name string, matches bool, err error) {
	k.entries++
	verdict := "OK"
	switch {
	case k.ignoreMissing && errors.Is(err, fs.ErrNotExist):
		return
	case err != nil:
		k.failOn(name, err)
		k.unreadable++
		verdict = "FAILED open or read"
	case !matches:
		k.mismatched++
		verdict = "FAILED"
	default:
		if k.matched++; k.verbosity == failuresOnly {
			return
		}
	}
	if k.verbosity != statusOnly {
		k.line = sumfile.AppendVerdict(k.line[:0], name, verdict)
		k.out.print(k.line)
	}
}

// reject counts a line that leads to no verdict.
func (k *checker) reject(number int64, err error) {
	if errors.Is(err, errAfterNUL) {
		k.remark("%s: %d: %v", k.listName, number, err)
		return
	}
	tally, what := &k.malformed, "improperly formatted checksum line"
	if _, ok := errors.AsType[*sumfile.UncheckableError](err); ok {
		tally, what = &k.uncheckable, "not checked"
	}
	*tally++
	switch {
	case k.gnu != 0 && k.verbosity == everyWarning:
		k.out.warn("%s: %d: improperly formatted %v checksum line", k.listName, number, k.gnu)
	case k.gnu == 0 && (k.verbosity == everyWarning || *tally <= shownLines):
		k.out.warn("%s: %d: %s: %v", k.listName, number, what, err)
	}
}

func (k *checker) summarise() {
	k.failed = k.failed || k.matched == 0
	if k.entries+k.uncheckable == 0 {
		k.out.warn("%s: no properly formatted checksum lines found", k.listName)
		return
	}
	k.summariseList()
	if k.ignoreMissing && k.matched == 0 {
		k.remark("%s: no file was verified", k.listName)
	}
}

// summariseList tells what was wrong with the list and its files, and what is in doubt.
func (k *checker) summariseList() {
	if k.mismatched+k.unreadable+k.uncheckable > 0 || k.strict && k.malformed > 0 {
		k.failed = true
	}
	for _, tally := range []struct {
		n               int64
		one, many, what string
	}{
		{k.malformed, "line is", "lines are", "improperly formatted"},
		{k.uncheckable, "line", "lines", "could NOT be checked"},
		{k.unreadable, "listed file", "listed files", "could not be read"},
		{k.mismatched, "computed checksum", "computed checksums", "did NOT match"},
	} {
		if tally.n > 0 {
			k.remark("WARNING: %s %s", count(tally.n, tally.one, tally.many), tally.what)
		}
	}
	for _, candidates := range k.suspects {
		if doubt := candidates.Doubt(); doubt != "" {
			k.remark("%s: %s", k.listName, doubt)
		}
	}
	if k.parser != nil && k.parser.Signed {
		k.remark("%s: the PGP signature was not checked: use gpg --verify", k.listName)
		if n := k.parser.Outside; n > 0 {
			k.remark("WARNING: %s outside the signed text", count(n, "checksum line lies", "checksum lines lie"))
		}
	}
}

func count(n int64, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return strconv.FormatInt(n, 10) + " " + many
}
