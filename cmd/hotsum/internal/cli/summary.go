package cli

import (
	"errors"
	"path/filepath"
	"strconv"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/pipeline"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/sumfile"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/verify"
)

// shownLines is how many messages of one kind a list gets without --warn.
const shownLines = 5

// A summary tells what is wrong with one list, for --check, --audit and --update alike.
type summary struct {
	cmd      *command
	listName string // for messages
	verifier *verify.Verifier

	mismatched, unreadable int64 // lines
}

func (c *command) newSummary(list string) *summary {
	if list == pipeline.StdinName && c.wantETag == nil {
		list = "standard input"
	}
	s := &summary{cmd: c, listName: quote(list)}
	s.verifier = &verify.Verifier{
		Jobs: c.jobs, Stdin: c.stdin, PartSize: c.partSize, ETags: c.usesETags(), Regular: c.auditList != nil, Rejected: s.rejected,
	}
	return s
}

func (s *summary) note(name string, err error) { s.cmd.remark("%s: %s", quote(name), describe(err)) }

func (s *summary) rejected(number int64, err error) {
	c, tally, what := s.cmd, s.verifier.Tally.Prose, "improperly formatted checksum line"
	if sumfile.IsUncheckable(err) {
		tally, what = s.verifier.Tally.Uncheckable, "not checked"
	}
	switch {
	case errors.Is(err, verify.ErrAfterNUL):
		c.remark("%s: %d: %v", s.listName, number, err)
	case c.gnu != 0 && c.verbosity == everyWarning:
		c.out.warn("%s: %d: improperly formatted %v checksum line", s.listName, number, c.gnu)
	case c.gnu == 0 && (c.verbosity == everyWarning || tally <= shownLines):
		c.out.warn("%s: %d: %s: %v", s.listName, number, what, err)
	}
}

// print tells what was wrong with the list and its files, and what is in doubt. list may be nil.
func (s *summary) print(list *verify.List) {
	c, tally := s.cmd, s.verifier.Tally
	if s.mismatched+s.unreadable+tally.Uncheckable > 0 || c.strict && tally.Prose > 0 {
		c.failed = true
	}
	for _, warning := range []struct {
		n               int64
		one, many, what string
	}{
		{tally.Prose, "line is", "lines are", "improperly formatted"},
		{tally.Uncheckable, "line", "lines", "could NOT be checked"},
		{s.unreadable, "listed file", "listed files", "could not be read"},
		{s.mismatched, "computed checksum", "computed checksums", "did NOT match"},
	} {
		if warning.n > 0 {
			c.remark("WARNING: %s %s", count(warning.n, warning.one, warning.many), warning.what)
		}
	}
	for _, candidates := range tally.Suspects {
		if doubt := candidates.Doubt(); doubt != "" {
			c.remark("%s: %s", s.listName, doubt)
		}
	}
	if list == nil {
		return
	}
	if list.Base != "" {
		c.remark("%s: its names are not found from the working directory, so the files beside it were read", s.listName)
	}
	if list.Twin != "" {
		c.remark("WARNING: another %s lies beside the list, and %s was NOT checked: to check it, run hotsum there", quote(filepath.Base(list.Twin)), quote(list.Twin))
	}
	s.printSignature(list.Signature())
}

func (s *summary) printSignature(signature sumfile.Signature) {
	if !signature.Present() {
		return
	}
	s.cmd.remark("%s: the PGP signature was not checked: use gpg --verify", s.listName)
	if n := signature.Before; n > 0 {
		s.cmd.fail("%s: %s outside the signed text", s.listName, count(n, "checksum line lies", "checksum lines lie"))
	}
	if signature.CutShort() {
		s.cmd.fail("%s: the list ends before its signature does, so lines may be lost", s.listName)
	}
}

func count(n int64, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return strconv.FormatInt(n, 10) + " " + many
}
