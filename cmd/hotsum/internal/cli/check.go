package cli

import (
	"errors"
	"io/fs"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/pipeline"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/sumfile"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/verify"
)

// A checker prints the verdicts on the files of one list. It belongs to Done functions.
type checker struct {
	cmd     *command
	summary *summary
	matched int64
	line    []byte
}

func (c *command) checkLists() {
	opener := c.newOpener()
	for in := range c.someOperands {
		k, err := &checker{cmd: c, summary: c.newSummary(in.Name)}, in.Err
		var list *verify.List
		if err == nil {
			if info, _ := pipeline.Stat(in.Name); in.Name == pipeline.StdinName || !info.Regular {
				c.jobs.Drain() // an earlier list may name this very pipe
			}
			if list, err = opener.Open(in.Name); pipeline.TooManyOpen(err) {
				c.jobs.Drain()
				list, err = opener.Open(in.Name)
			}
		}
		if err == nil {
			err = k.summary.verifier.Run(list, nil, k.judge)
			list.Close()
		}
		if !c.jobs.Then(func() {
			if err != nil {
				c.fail("%s: %s", k.summary.listName, describe(err))
			} else {
				k.finish(list)
			}
		}) {
			return
		}
	}
}

// checkGivenETag checks the operands as if a list gave that ETag for each.
func (c *command) checkGivenETag() {
	claims := []verify.Claim{{Claim: sumfile.Claim{
		Entry:      sumfile.Entry{Digest: c.wantETag.Sum[:], Parts: c.wantETag.Parts},
		Candidates: &sumfile.Candidates{Specs: []algo.Spec{algo.MD5.Full()}},
	}}}
	for in := range c.someOperands {
		if in.Err != nil {
			c.jobs.Then(func() { c.failOn(in.Name, in.Err) })
			continue
		}
		k := &checker{cmd: c, summary: c.newSummary(in.Name)}
		if !k.summary.verifier.Submit(verify.Listing{Name: in.Name, Claims: claims}, k.judge) || !c.jobs.Then(func() { k.finish(nil) }) {
			return
		}
	}
}

func (k *checker) judge(r *verify.Result) {
	c := k.cmd
	if r.Hint != nil {
		k.summary.note(r.Name, r.Hint)
	}
	switch {
	case r.Breach != nil:
	case !c.ignoreMissing || !errors.Is(r.Err, fs.ErrNotExist):
		for matches := range r.Lines {
			k.judgeLine(r.Name, matches, r.Err)
		}
	case c.gnu == 0 && r.Claims[0].MayBeNoName():
		k.summary.verifier.Reject(r.Claims[0].Line.Number, errVague)
	}
}

var errVague = &sumfile.UncheckableError{Reason: "no file has what stands for the name, and it may be no name at all"}

func (k *checker) judgeLine(name string, matches bool, err error) {
	c, verdict := k.cmd, "OK"
	switch {
	case err != nil:
		c.failOn(name, err)
		k.summary.unreadable++
		verdict = "FAILED open or read"
	case !matches:
		k.summary.mismatched++
		verdict = "FAILED"
	default:
		if k.matched++; c.verbosity == failuresOnly {
			return
		}
	}
	if c.verbosity != statusOnly {
		k.line = sumfile.AppendVerdict(k.line[:0], name, verdict)
		c.out.print(k.line)
	}
}

func (k *checker) finish(list *verify.List) {
	c, s := k.cmd, k.summary
	c.failed = c.failed || k.matched == 0
	if tally := s.verifier.Tally; tally.Listings+tally.Uncheckable == 0 {
		c.out.warn("%s: no properly formatted checksum lines found", s.listName)
		return
	}
	s.print(list)
	if c.ignoreMissing && k.matched == 0 {
		c.remark("%s: no file was verified", s.listName)
	}
}
