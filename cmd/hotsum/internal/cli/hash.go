package cli

import (
	"github.com/hotpath/hotpath/cmd/hotsum/internal/etag"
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
	specs := c.specs()
	done := func(j *pipeline.Job) {
		if l.admit(input{j.Name, j.Regular, j.Err}, j.Info) {
			for spec, sum := range j.Sums() {
				l.print(sumfile.Entry{Name: j.Name, Digest: sum, Spec: spec})
			}
		}
	}
	for in := range c.inputs() {
		switch {
		case in.err != nil:
			c.jobs.Then(func() { c.failOn(in.name, in.err) })
		case c.partSize != 0:
			l.submitETag(in)
		default:
			c.jobs.Submit(&pipeline.Job{Name: in.name, Regular: in.found, Specs: specs, Done: done})
		}
		if c.jobs.Stopped() {
			return
		}
	}
}

func (l *lister) submitETag(in input) {
	partSizes := func(int64) []int64 { return []int64{l.partSize} }
	l.submitUploads(in.name, partSizes, func(u *uploads) {
		if in.err = u.err; !l.admit(in, u.info) {
			return
		}
		tag := u.bySize[0].Multipart()
		if u.length < l.partSize {
			tag = u.bySize[0].Whole() // as uploaders send it
		}
		l.print(sumfile.Entry{Name: in.name, Digest: tag.Sum[:], Parts: tag.Parts})
		if fault := etag.Unreportable(u.length, l.partSize); fault != "" {
			l.out.warn("%s: S3 could not report this ETag: %s; the AWS CLI would use --etag %s",
				quote(in.name), fault, etag.FormatSize(etag.AdjustedPartSize(u.length, l.partSize)))
		}
	})
}

// admit reports whether a file that has been read gets a line, or else its error.
func (l *lister) admit(in input, info pipeline.Info) bool {
	// In "hotsum -r . >SUMS", a line for the unfinished SUMS could never verify.
	if in.found && info.SameFile(l.output) {
		return false
	}
	if in.err != nil {
		l.failOn(in.name, in.err)
	}
	return in.err == nil
}

func (l *lister) print(entry sumfile.Entry) {
	l.line = l.style.Append(l.line[:0], entry)
	l.out.print(l.line)
}
