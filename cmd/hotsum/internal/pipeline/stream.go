package pipeline

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
)

// hashes are the running hashes of one job's Specs.
type hashes []algo.Hash

// reset makes hs empty hashes of specs, and reuses those that it can.
func (hs *hashes) reset(specs []algo.Spec, keying algo.Keying) error {
	*hs = slices.Grow((*hs)[:0], len(specs))[:len(specs)]
	for i, spec := range specs {
		if (*hs)[i].Spec == spec {
			(*hs)[i].Reset()
			continue
		}
		h, err := spec.New(keying)
		if err != nil {
			return err
		}
		(*hs)[i] = h
	}
	return nil
}

func (hs hashes) Write(p []byte) (int, error) {
	for _, h := range hs {
		h.Write(p)
	}
	return len(p), nil
}

// sum has the batch fill j.Sum.
func (hs hashes) sum(batch *algo.Batch, j *Job) {
	size := 0
	for _, h := range hs {
		size += h.Spec.Size
	}
	j.Sum = slices.Grow(j.sum[:0], size)[:size]
	rest := j.Sum
	for _, h := range hs {
		batch.Sum(h, rest[:h.Spec.Size])
		rest = rest[h.Spec.Size:]
	}
}

// A stream is a regular file that is being hashed.
type stream struct {
	job    *Job
	file   file
	view   view
	hashes hashes
	asked  int64 // the system has been told to fetch up to this offset
}

func (s *stream) open(keying algo.Keying) (err error) {
	j := s.job
	s.asked = 0
	if err := s.hashes.reset(j.Specs, keying); err != nil {
		return err
	}
	if s.file, err = openFile(j.Name, j.Regular || j.Part != nil); err != nil {
		return err
	}
	switch j.Info, err = s.file.stat(); {
	case err != nil:
	case !j.Info.Regular:
		err = ErrNotRegular
	case j.Part != nil && j.Info != j.Part.Of:
		err = ErrChanged
	case j.Part != nil:
		err = s.file.seek(j.Part.Offset)
	}
	if err != nil {
		s.file.close()
	}
	return err
}

func (s *stream) close() {
	s.view.unmap()
	s.file.close()
}

// askAhead has the system fetch what the next reads will want, in large pieces. Those may
// arrive in any order, which for a short file would put off all the hashing until the last.
func (s *stream) askAhead() {
	start, end := s.job.span()
	offset := start + s.job.Length
	if s.asked < min(offset+readAhead/2, end) && end-start > 2*readAhead {
		from := max(s.asked, offset)
		s.asked = min(offset+readAhead, end)
		s.file.willNeed(from, s.asked)
	}
}

// Read returns io.EOF only at a sound end of the file or part.
func (s *stream) Read(p []byte) (int, error) {
	j := s.job
	if j.Part != nil {
		p = p[:min(int64(len(p)), j.Part.Length-j.Length)]
	}
	n, err := s.file.read(p)
	j.Length += int64(n)
	switch {
	case j.Part != nil && j.Length == j.Part.Length:
	case !errors.Is(err, io.EOF):
		return n, err
	case j.Part != nil:
		return n, ErrShrank
	case j.Length == j.Info.Size || j.Length > j.Info.Size && !j.FixedSize:
		return n, io.EOF
	}
	// A file in /proc or /sys also ends out of place, but goes on reporting the same size.
	switch now, err := s.file.stat(); {
	case err != nil:
		return n, err
	case now == j.Info:
		return n, io.EOF
	case j.Part != nil:
		return n, cmp.Or(j.resized(now), ErrChanged)
	case j.Length < j.Info.Size:
		return n, ErrShrank
	default:
		return n, cmp.Or(j.resized(now), io.EOF)
	}
}
