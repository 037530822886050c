package cli

import (
	"github.com/hotpath/hotpath/cmd/hotsum/internal/etag"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/pipeline"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/sumfile"
)

// A lister prints a line for each file.
type lister struct {
	cmd      *command
	output   pipeline.Info
	line     []byte
	dissents int64 // files on whose ETag uploaders disagree
}

func (c *command) hashFiles() {
	l := &lister{cmd: c}
	if c.gnu == 0 {
		l.output = pipeline.InfoOf(c.out.stdout)
	}
	specs := c.specs(c.algorithms)
	done := func(j *pipeline.Job) {
		if l.admit(j.Name, j.Info, j.Err) {
			for spec, sum := range j.Sums() {
				l.print(sumfile.Entry{Name: j.Name, Digest: sum, Spec: spec})
			}
		}
	}
	walker := c.newWalker(c.jobs.Drain)
	for in := range c.inputs(walker) {
		switch {
		case in.Err != nil:
			c.jobs.Then(func() { c.failOn(in.Name, in.Err) })
		case c.partSize != 0:
			etag.Reader{Jobs: c.jobs, Stdin: c.stdin}.Submit(in.Name, c.uploader().PartSizes, func(f *etag.File) { l.printETag(in.Name, f) })
		default:
			c.jobs.Submit(&pipeline.Job{Name: in.Name, Regular: in.Found, Specs: specs, Done: done})
		}
		if c.jobs.Stopped() {
			return
		}
	}
	if c.jobs.Drain(); c.jobs.Stopped() {
		return
	}
	if l.dissents > shownLines {
		c.out.warn("uploaders disagree on %s", count(l.dissents-shownLines, "more file", "more files"))
	}
	c.tellPassedOver(walker)
}

func (l *lister) printETag(name string, f *etag.File) {
	if !l.admit(name, f.Info, f.Err) {
		return
	}
	c := l.cmd
	tag := c.uploader().ETag(f)
	l.print(sumfile.Entry{Name: name, Digest: tag.Sum[:], Parts: tag.Parts})
	partSize := c.partSize
	if tag.Parts == 0 {
		partSize = max(partSize, f.Length)
	}
	if fault := etag.Unreportable(f.Length, partSize); fault != "" {
		c.out.warn("%s: S3 could not report this ETag: %s; the AWS CLI would use --etag %s",
			quote(name), fault, etag.FormatSize(etag.AdjustedPartSize(f.Length, c.partSize)))
	} else if dissent := c.uploader().Dissent(f); dissent != "" && c.threshold == nil {
		if l.dissents++; l.dissents <= shownLines {
			c.out.warn("%s: %s; say with --etag-threshold from what size yours uses parts", quote(name), dissent)
		}
	}
}

// admit reports whether a file that has been read gets a line, or else its error.
func (l *lister) admit(name string, info pipeline.Info, err error) bool {
	// In "hotsum -r * >SUMS", a line for the unfinished SUMS could never verify.
	if info.Regular && info.SameFile(l.output) {
		if !l.cmd.recursive {
			l.cmd.out.warn("%s: passed over, since the output is going to it", quote(name))
		}
		return false
	}
	if err != nil {
		l.cmd.failOn(name, err)
	}
	return err == nil
}

func (l *lister) print(entry sumfile.Entry) {
	l.line = l.cmd.style.Append(l.line[:0], entry)
	l.cmd.out.print(l.line)
}
