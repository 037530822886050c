package pipeline

import (
	"cmp"
	"io"
	"runtime/debug"
)

const (
	// leastMapped is the size from which mapping a file costs less than copying it.
	leastMapped = 512 << 10
	// viewSize bounds the resident pages of a mapping, and is that of a huge page.
	viewSize = 2 << 20
	// Mapped files all begin on a page. Left so, the lanes would compete for one
	// cache set and all miss the TLB at once, so each gets a lead of its own.
	leadStep, leads = 128, 32
)

// A view is the mapped part of a stream's file, which moves along with the hashing.
type view struct {
	wanted bool // the next chunk should come from a mapping
	used   bool // some chunk did
	lead   int  // what to add to the first chunk
	data   []byte
	offset int64 // of data in the file
}

// begin prepares v for the worker's nth mapped file, and reports whether j's may be one.
func (v *view) begin(j *Job, n int) bool {
	start, end := j.span()
	*v = view{wanted: end-start >= leastMapped && !j.readOnly, lead: n % leads * leadStep}
	return v.wanted
}

func (v *view) unmap() {
	if v.data != nil {
		unmap(v.data)
		v.data = nil
	}
}

// mappedChunk returns the next chunk, with io.EOF if it is the last, or nil if
// it has to be read. The chunk is valid until the next call.
func (s *stream) mappedChunk() ([]byte, error) {
	v, j := &s.view, s.job
	if !v.wanted {
		return nil, nil
	}
	start, end := j.span()
	start += j.Length
	stop := min(start+int64(chunkSize+v.lead), end)
	if stop > v.offset+int64(len(v.data)) || v.data == nil {
		v.unmap()
		v.offset = start &^ (viewSize - 1)
		viewEnd := min(v.offset+viewSize+2*chunkSize, end)
		// A fault that waits for a disk would stall the whole round, and the pace would not see it.
		if v.data = s.file.mapCached(v.offset, start, viewEnd); v.data == nil {
			return nil, s.stopMapping()
		}
	}
	v.used, v.lead = true, 0
	j.Length += stop - start
	chunk := v.data[start-v.offset : stop-v.offset]
	if stop == end {
		return chunk, io.EOF
	}
	return chunk, nil
}

// stopMapping leaves the rest of the file to Read.
func (s *stream) stopMapping() error {
	if !s.view.wanted {
		return nil
	}
	s.view.unmap()
	if s.view.wanted = false; !s.view.used {
		return nil
	}
	start, _ := s.job.span()
	return s.file.seek(start + s.job.Length)
}

// closeMapped closes a stream that used a mapping, once that has been hashed, and
// reports whether the file kept still. If not, the digest is worthless: a mapping
// shows zeros past a new end, up to the next page, and never shows what was added.
func (s *stream) closeMapped() (still bool) {
	j := s.job
	now, err := s.file.stat()
	s.close()
	j.Err = cmp.Or(j.Err, err, j.resized(now))
	return now == j.Info
}

// faults calls f, and reports whether a memory fault cut it short.
func faults(f func()) (faulted bool) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		r := recover()
		if _, faulted = r.(interface{ Addr() uintptr }); r != nil && !faulted {
			panic(r)
		}
	}()
	f()
	return false
}
