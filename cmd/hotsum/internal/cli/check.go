package cli

import (
	"crypto/subtle"
	"errors"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/pipeline"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/sumfile"
)

// shownLines is how many unusable lines of a list get a message without --warn.
const shownLines = 5

// A checker verifies the files of one list. Its counts belong to Done functions.
type checker struct {
	*command
	listName string // for messages
	clues    sumfile.Clues

	entries, matched, mismatched, unreadable int64
	malformed, uncheckable                   int64

	inferred        algo.Spec // for the last untagged line that did not match
	inferredMatched bool      // some untagged line did
	line            []byte
}

func (c *command) checkLists() {
	parser := c.newLineParser()
	for _, name := range c.files {
		if c.jobs.Stopped() {
			return
		}
		k := &checker{command: c, listName: quote(name)}
		if name == pipeline.StdinName {
			k.listName = quote("standard input")
		}
		parser.startList(name)
		k.clues = parser.clues
		err := k.submitList(name, parser)
		c.jobs.Then(func() {
			if err != nil {
				c.fail("%s: %s", k.listName, describe(err))
			} else {
				k.summarise()
			}
		})
	}
}

func (k *checker) submitList(name string, parser *lineParser) error {
	if info, _ := pipeline.Stat(name); name == pipeline.StdinName || !info.Regular {
		k.jobs.Drain() // an earlier list may name this very pipe
	}
	source := k.stdin
	if name != pipeline.StdinName {
		f, err := os.Open(name)
		if err != nil {
			return err
		}
		defer f.Close()
		source = f
	}
	lines := sumfile.NewScanner(source)
	for !k.jobs.Stopped() && lines.Scan() {
		number := lines.Number()
		entry, inferred, err := parser.parse(lines.Text())
		switch {
		case errors.Is(err, sumfile.ErrNoEntry):
		case err != nil:
			k.jobs.Then(func() { k.reject(number, err) })
		default:
			if strings.Contains(lines.Text(), "\x00") && k.verbosity != statusOnly {
				k.jobs.Then(func() { k.out.warn("%s: %d: what follows the NUL byte is not checked", k.listName, number) })
			}
			k.submit(entry, inferred)
		}
	}
	return lines.Err()
}

// submit checks one file. If inferred, the entry's algorithm was not in its line.
func (k *checker) submit(e sumfile.Entry, inferred bool) {
	e.Name = strings.Clone(e.Name) // the pipeline weighs the name, not the line that holds it
	if e.Parts > 0 {
		k.submitETag(e)
		return
	}
	want := e.Digest
	k.jobs.Submit(&pipeline.Job{Name: e.Name, Spec: e.Spec, Done: func(j *pipeline.Job) {
		matches := subtle.ConstantTimeCompare(j.Sum, want) == 1
		if inferred && matches {
			k.inferredMatched = true
		} else if inferred && j.Err == nil {
			k.inferred = j.Spec
		}
		k.judge(j.Name, matches, j.Err)
	}})
}

func (k *checker) judge(name string, matches bool, err error) {
	k.entries++
	verdict := "OK"
	switch {
	case k.ignoreMissing && errors.Is(err, fs.ErrNotExist):
		return
	case err != nil:
		k.fail("%s: %s%s", quote(name), describe(err), k.suspectName(name, err))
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

// suspectName points out what editors and other systems may have done to a
// name. Such a name is not corrected: the file that had it may be truly gone.
func (k *checker) suspectName(name string, err error) string {
	switch {
	case k.gnu != 0 || !k.check:
	case strings.Contains(strings.TrimSuffix(name, "\r"), "\r"):
		return " (if the list's lines end in CR alone, convert them to LF)"
	case !errors.Is(err, fs.ErrNotExist):
	case strings.TrimRight(name, " \t") != name:
		return " (blanks at the end of a line are part of the name)"
	case strings.Contains(name, `\`) && !os.IsPathSeparator('\\'):
		return ` (if the list comes from Windows, replace \ with /)`
	}
	return ""
}

// reject counts a line that leads to no verdict.
func (k *checker) reject(number int64, err error) {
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
	if k.matched == 0 || k.mismatched+k.unreadable+k.uncheckable > 0 || k.strict && k.malformed > 0 {
		k.failed = true
	}
	if k.entries+k.uncheckable == 0 {
		k.out.warn("%s: no properly formatted checksum lines found", k.listName)
		return
	}
	if k.verbosity == statusOnly {
		return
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
			k.out.warn("WARNING: %s %s", count(tally.n, tally.one, tally.many), tally.what)
		}
	}
	if k.ignoreMissing && k.matched == 0 {
		k.out.warn("%s: no file was verified", k.listName)
	}
	if k.inferred.Algorithm != 0 && !k.inferredMatched {
		if doubt := k.clues.Doubt(k.inferred); doubt != "" {
			k.out.warn("%s: %s", k.listName, doubt)
		}
	}
}

func count(n int64, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return strconv.FormatInt(n, 10) + " " + many
}
