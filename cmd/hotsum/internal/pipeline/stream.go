package pipeline

import (
	"errors"
	"hash"
	"io"
	"io/fs"
	"time"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
)

// Info describes a file at one moment. It is equal to a later Info if the file
// has not been changed or replaced, as far as the system tells.
type Info struct {
	Regular  bool
	Size     int64 // files in /proc and /sys report sizes that they do not have
	modified int64
	identity [2]uint64 // zero if unknown
}

// SameFile reports whether both are known to describe one file.
func (i Info) SameFile(other Info) bool {
	return i.identity == other.identity && i.identity != [2]uint64{}
}

// InfoOf describes a standard stream. It returns the zero Info if that is no file.
func InfoOf(stream any) Info {
	if f, ok := stream.(interface{ Stat() (fs.FileInfo, error) }); ok {
		if info, err := f.Stat(); err == nil {
			return Info{Regular: info.Mode().IsRegular(), Size: info.Size(), identity: identityOf(info)}
		}
	}
	return Info{}
}

var errNotRegular = errors.New("no longer a regular file")

// A stream is a regular file that is being hashed.
type stream struct {
	job  *Job
	file file
	hash hash.Hash
	spec algo.Spec // of hash

	prefetched int64 // up to this offset
}

func (s *stream) open(keying algo.Keying) (err error) {
	j := s.job
	s.prefetched = 0
	if s.spec == j.Spec {
		s.hash.Reset()
	} else {
		if s.hash, err = j.Spec.New(keying); err != nil {
			return err
		}
		s.spec = j.Spec
	}
	if s.file, err = openFile(j.Name, j.Regular || j.Part != nil); err != nil {
		return err
	}
	switch j.Info, err = s.file.stat(); {
	case err != nil:
	case !j.Info.Regular:
		err = errNotRegular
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

// counts reports whether s's bytes count as progress.
func (s *stream) counts() bool { return s.job.Part == nil || !s.job.Part.Repeat }

// Taking dozens of files in turn would keep a spinning disk seeking. So after a
// read that is slow enough to have been a seek, a stream asks for a long run.
const (
	seekTime     = 2 * time.Millisecond
	prefetchSize = 4 << 20
)

func (s *stream) prefetch() {
	j := s.job
	offset, end := j.Length, j.Info.Size
	if j.Part != nil {
		offset, end = j.Part.Offset+j.Length, j.Part.Offset+j.Part.Length
	}
	if offset >= s.prefetched {
		s.prefetched = min(offset+prefetchSize, end)
		s.file.willNeed(offset, s.prefetched)
	}
}

// Read returns io.EOF only at a sound end of the file or part.
func (s *stream) Read(p []byte) (int, error) {
	j := s.job
	if j.Part != nil {
		p = p[:min(int64(len(p)), j.Part.Length-j.Length)]
	}
	var start time.Time
	if j.Length > 0 && j.Length < j.Info.Size {
		start = time.Now()
	}
	n, err := s.file.read(p)
	j.Length += int64(n)
	if !start.IsZero() && time.Since(start) > seekTime {
		s.prefetch()
	}
	switch {
	case j.Part != nil && j.Length == j.Part.Length:
		return n, io.EOF
	case !errors.Is(err, io.EOF):
		return n, err
	case j.Part != nil:
		return n, ErrShrank
	case j.Length < j.Info.Size:
		// A file in /sys also ends early, but goes on reporting the same size.
		if now, err := s.file.stat(); err != nil || now != j.Info {
			return n, ErrShrank
		}
	}
	return n, io.EOF
}
