package cli

import (
	"github.com/hotpath/hotpath/cmd/hotsum/internal/pipeline"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/sumfile"
)

// A lister prints a line for each file.
type lister struct {
	*command
	output pipeline.Info
	line   []byte
}

func (c *command) hashFiles() {
	l := &lister{command: c, output: pipeline.InfoOf(c.out.stdout)}
	spec := c.spec()
	done := func(j *pipeline.Job) {
		l.list(input{j.Name, j.Regular, j.Err}, j.Info, sumfile.Entry{Digest: j.Sum, Spec: j.Spec})
	}
	for in := range c.inputs() {
		switch {
		case in.err != nil:
			c.jobs.Then(func() { c.failOn(in.name, in.err) })
		case c.partSize != 0:
			l.submitETag(in)
		default:
			c.jobs.Submit(&pipeline.Job{Name: in.name, Regular: in.found, Spec: spec, Done: done})
		}
		if c.jobs.Stopped() {
			return
		}
	}
}

func (l *lister) submitETag(in input) {
	partSizes := func(int64) []int64 { return []int64{l.partSize} }
	l.submitUploads(in.name, partSizes, func(u *uploads) {
		var entry sumfile.Entry
		if in.err = u.err; u.err == nil {
			tag := u.bySize[0].Multipart()
			if u.length < l.partSize {
				tag = u.bySize[0].Whole() // as uploaders send it
			}
			entry = sumfile.Entry{Digest: tag.Sum[:], Parts: tag.Parts}
		}
		l.list(in, u.info, entry)
	})
}

func (l *lister) list(in input, info pipeline.Info, entry sumfile.Entry) {
	switch {
	case in.found && info.SameFile(l.output):
		// In "hotsum -r . >SUMS", a line for the unfinished SUMS could never verify.
	case in.err != nil:
		l.failOn(in.name, in.err)
	default:
		entry.Name = in.name
		l.line = l.style.Append(l.line[:0], entry)
		l.out.print(l.line)
	}
}
