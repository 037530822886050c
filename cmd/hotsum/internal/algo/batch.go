package algo

import (
	"hash"

	"github.com/hotpath/hotpath/blake2b"
	"github.com/hotpath/hotpath/blake2s"
	"github.com/hotpath/hotpath/md5"
)

// A Batch collects writes to hashes of any algorithms, to do them side by side.
// The zero value is empty.
type Batch struct {
	md5     writes[*md5.Digest]
	blake2b writes[*blake2b.Digest]
	blake2s writes[*blake2s.Digest]
}

// Add arranges for p to be written to h by the time that Flush returns.
func (b *Batch) Add(h hash.Hash, p []byte) {
	switch d := h.(type) {
	case *md5.Digest:
		b.md5.add(d, p)
	case *blake2b.Digest:
		b.blake2b.add(d, p)
	case *blake2s.Digest:
		b.blake2s.add(d, p)
	default:
		h.Write(p)
	}
}

// Flush does the writes and empties b.
func (b *Batch) Flush() {
	b.md5.flush(md5.WriteMany)
	b.blake2b.flush(blake2b.WriteMany)
	b.blake2s.flush(blake2s.WriteMany)
}

type writes[D any] struct {
	digests []D
	data    [][]byte
}

func (w *writes[D]) add(d D, p []byte) {
	w.digests, w.data = append(w.digests, d), append(w.data, p)
}

func (w *writes[D]) flush(writeMany func([]D, [][]byte)) {
	if len(w.digests) > 0 {
		writeMany(w.digests, w.data)
		w.digests, w.data = w.digests[:0], w.data[:0]
	}
}
