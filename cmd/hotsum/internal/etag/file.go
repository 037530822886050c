package etag

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/pipeline"
)

// A Reader hashes the parts of files. It makes jobs of them, so that they share
// the lanes with other files' parts, and are read in order from a slow disk.
type Reader struct {
	Jobs    *pipeline.Pipeline
	Stdin   io.Reader
	Regular bool // any other kind of file is an error
}

// A File is one file, cut into parts in each of several sizes.
type File struct {
	Info   pipeline.Info
	Length int64
	Err    error

	partSizes []int64
	bySize    []Upload
}

var md5Specs = []algo.Spec{algo.MD5.Full()}

// largestFakeSize is the most that a file in /sys reports, whatever it holds: a page.
const largestFakeSize = 64 << 10

// Submit hashes the named file in parts of each size that choose returns
// for the file's size, and then calls done like a job's Done function.
func (r Reader) Submit(name string, choose func(fileSize int64) []int64, done func(*File)) {
	f := new(File)
	if name != pipeline.StdinName {
		f.Info, f.Err = pipeline.Stat(name)
	} else if info := pipeline.InfoOf(r.Stdin); info.Regular {
		f.partSizes = choose(info.Size) // likely right, though part of the file may have been read
	}
	if r.Regular && f.Err == nil && !f.Info.Regular {
		f.Err = pipeline.ErrNotRegular
	}
	f.Length = f.Info.Size
	sized := f.Info.Regular && f.Info.Size > 0 // files in /proc report 0
	if sized {
		f.partSizes = choose(f.Info.Size)
	} else {
		f.partSizes = slices.Concat(f.partSizes, choose(UnknownSize))
		slices.Sort(f.partSizes)
		f.partSizes = slices.Compact(f.partSizes)
	}
	f.bySize = make([]Upload, len(f.partSizes))
	switch {
	case f.Err != nil || len(f.partSizes) == 0:
	case sized && f.Info.Size < slices.Min(f.partSizes):
		r.submitOnePart(name, f)
	case sized && f.Info.Size > largestFakeSize:
		r.submitParts(name, f)
	default:
		splitter := NewSplitter(f.partSizes)
		r.Jobs.Submit(&pipeline.Job{Name: name, Sink: splitter, FixedSize: true, Done: func(j *pipeline.Job) {
			f.bySize, f.Length, f.Err = splitter.Finish(), j.Length, j.Err
		}})
		if len(f.partSizes) > 1 {
			r.Jobs.Drain() // such a splitter is too large to queue by the thousand
		}
	}
	r.Jobs.Then(func() { done(f) })
}

func (r Reader) submitOnePart(name string, f *File) {
	r.Jobs.Submit(&pipeline.Job{Name: name, Regular: true, FixedSize: true, Specs: md5Specs, Done: func(j *pipeline.Job) {
		if f.Length, f.Err = j.Length, j.Err; f.Length >= slices.Min(f.partSizes) {
			f.Err = pipeline.ErrChanged
		}
		for i := 0; i < len(f.bySize) && f.Err == nil; i++ {
			f.bySize[i].Add(j.Sum)
		}
	}})
}

// submitParts makes a job of each part, so that one file fills the lanes.
func (r Reader) submitParts(name string, f *File) {
	for i, partSize := range f.partSizes {
		add := func(j *pipeline.Job) {
			if f.Err = cmp.Or(f.Err, j.Err); f.Err == nil {
				f.bySize[i].Add(j.Sum)
			}
		}
		for offset := int64(0); offset < f.Info.Size; {
			part := &pipeline.Part{Of: f.Info, Offset: offset, Length: min(partSize, f.Info.Size-offset), Repeat: i > 0}
			offset += part.Length
			if !r.Jobs.Submit(&pipeline.Job{Name: name, Specs: md5Specs, Part: part, Done: add}) {
				return
			}
		}
	}
}

// Matches reports whether f has the multipart ETag in one of its part sizes.
func (f *File) Matches(want ETag) bool {
	return slices.ContainsFunc(f.bySize, func(got Upload) bool { return got.Multipart() == want })
}

// ExplainMismatch tells a wrong part size from a damaged file, as far as anyone
// can. given is the part size that the user gave, or zero.
func (f *File) ExplainMismatch(parts, given int64) string {
	var tried []string
	for _, size := range f.partSizes {
		if Count(f.Length, size) == parts {
			tried = append(tried, FormatSize(size))
		}
	}
	switch {
	case len(tried) > 0:
		return fmt.Sprintf("no match with parts of %s: the file differs, or was sent with another part size (give it with --etag)",
			strings.Join(tried, ", "))
	case given != 0 && parts == 1:
		return fmt.Sprintf("the ETag has 1 part, but a part size of %s makes %d", FormatSize(given), Count(f.Length, given))
	case given != 0:
		return fmt.Sprintf("the ETag has %d parts, but a part size of %s makes %d", parts, FormatSize(given), Count(f.Length, given))
	}
	return fmt.Sprintf("no usual part size cuts %d bytes into %d parts: the file differs, or give the size with --etag", f.Length, parts)
}
