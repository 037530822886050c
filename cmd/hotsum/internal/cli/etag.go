package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/etag"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/pipeline"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/sumfile"
)

// uploads is one file, cut into parts in each of several sizes.
type uploads struct {
	partSizes []int64
	bySize    []etag.Upload
	info      pipeline.Info
	length    int64
	err       error
}

var md5Specs = []algo.Spec{algo.MD5.Full()}

// largestFakeSize is the most that a file in /sys reports, whatever it holds: a page.
const largestFakeSize = 64 << 10

// submitUploads hashes the named file in parts of each size that choose returns
// for the file's size, and then calls done like a job's Done function.
func (c *command) submitUploads(name string, choose func(fileSize int64) []int64, done func(*uploads)) {
	u := new(uploads)
	if name != pipeline.StdinName {
		u.info, u.err = pipeline.Stat(name)
	} else if info := pipeline.InfoOf(c.stdin); info.Regular {
		u.partSizes = choose(info.Size) // likely right, though part of the file may have been read
	}
	if c.auditList != nil && u.err == nil && !u.info.Regular {
		u.err = pipeline.ErrNotRegular
	}
	u.length = u.info.Size
	sized := u.info.Regular && u.info.Size > 0 // files in /proc report 0
	if sized {
		u.partSizes = choose(u.info.Size)
	} else {
		u.partSizes = slices.Concat(u.partSizes, choose(etag.UnknownSize))
		slices.Sort(u.partSizes)
		u.partSizes = slices.Compact(u.partSizes)
	}
	u.bySize = make([]etag.Upload, len(u.partSizes))
	switch {
	case u.err != nil || len(u.partSizes) == 0:
	case sized && u.info.Size < slices.Min(u.partSizes):
		c.submitOnePart(name, u)
	case sized && u.info.Size > largestFakeSize:
		c.submitParts(name, u)
	default:
		splitter := etag.NewSplitter(u.partSizes)
		c.jobs.Submit(&pipeline.Job{Name: name, Sink: splitter, FixedSize: true, Done: func(j *pipeline.Job) {
			u.bySize, u.length, u.err = splitter.Finish(), j.Length, j.Err
		}})
		if len(u.partSizes) > 1 {
			c.jobs.Drain() // such a splitter is too large to queue by the thousand
		}
	}
	c.jobs.Then(func() { done(u) })
}

func (c *command) submitOnePart(name string, u *uploads) {
	c.jobs.Submit(&pipeline.Job{Name: name, Regular: true, FixedSize: true, Specs: md5Specs, Done: func(j *pipeline.Job) {
		if u.length, u.err = j.Length, j.Err; u.length >= slices.Min(u.partSizes) {
			u.err = pipeline.ErrChanged
		}
		for i := 0; i < len(u.bySize) && u.err == nil; i++ {
			u.bySize[i].Add(j.Sum)
		}
	}})
}

// submitParts makes a job of each part, so that one file fills the lanes.
func (c *command) submitParts(name string, u *uploads) {
	for i, partSize := range u.partSizes {
		add := func(j *pipeline.Job) {
			if u.err = cmp.Or(u.err, j.Err); u.err == nil {
				u.bySize[i].Add(j.Sum)
			}
		}
		for offset := int64(0); offset < u.info.Size; {
			part := &pipeline.Part{Of: u.info, Offset: offset, Length: min(partSize, u.info.Size-offset), Repeat: i > 0}
			offset += part.Length
			if !c.jobs.Submit(&pipeline.Job{Name: name, Specs: md5Specs, Part: part, Done: add}) {
				return
			}
		}
	}
}

// verifyETag is verify for a listing of one multipart ETag.
func (c *command) verifyETag(v *verification, done func(*verification)) {
	want := etag.ETag{Sum: [16]byte(v.claims[0].Digest), Parts: v.claims[0].Parts}
	choose := func(fileSize int64) []int64 {
		if c.partSize != 0 {
			return []int64{c.partSize}
		}
		return etag.LikelyPartSizes(fileSize, want.Parts)
	}
	c.submitUploads(v.name, choose, func(u *uploads) {
		switch v.job.Err = u.err; {
		case u.err != nil:
		case slices.ContainsFunc(u.bySize, func(got etag.Upload) bool { return got.Multipart() == want }):
			v.matched = 1
		case want.Parts > 1 || c.partSize != 0:
			c.remark("%s: %s", quote(v.name), c.explainMismatch(u, want.Parts))
		}
		done(v)
	})
}

// explainMismatch tells a wrong part size from a damaged file, as far as anyone can.
func (c *command) explainMismatch(u *uploads, parts int64) string {
	var tried []string
	for _, size := range u.partSizes {
		if etag.Count(u.length, size) == parts {
			tried = append(tried, etag.FormatSize(size))
		}
	}
	switch {
	case len(tried) > 0:
		return fmt.Sprintf("no match with parts of %s: the file differs, or was sent with another part size (give it with --etag)",
			strings.Join(tried, ", "))
	case c.partSize != 0:
		return fmt.Sprintf("the ETag has %s, but a part size of %s makes %d",
			count(parts, "part", "parts"), etag.FormatSize(c.partSize), etag.Count(u.length, c.partSize))
	}
	return fmt.Sprintf("no usual part size cuts %d bytes into %d parts: the file differs, or give the size with --etag", u.length, parts)
}

// checkGivenETag checks the operands as if a list gave that ETag for each.
func (c *command) checkGivenETag() {
	claim := sumfile.Claim{
		Entry:      sumfile.Entry{Digest: c.wantETag.Sum[:], Parts: c.wantETag.Parts},
		Candidates: &sumfile.Candidates{Specs: md5Specs},
	}
	for in := range c.operands {
		if in.err != nil {
			c.jobs.Then(func() { c.failOn(in.name, in.err) })
			continue
		}
		k, l := c.newChecker(in.name), listing{name: in.name, written: in.name}
		l.add([]sumfile.Claim{claim})
		if !c.verify(l, k.judge) || !c.jobs.Then(k.summarise) {
			return
		}
	}
}
