// Package etag computes the ETags that S3 gives to unencrypted and SSE-S3
// objects: an MD5 for an object sent whole, and for one sent in parts, the MD5
// of the parts' MD5s with the number of parts.
package etag

import (
	"encoding/hex"
	"errors"
	"strconv"
	"strings"

	"github.com/hotpath/hotpath/md5"
)

// An ETag is an object's tag.
type ETag struct {
	Sum   [md5.Size]byte
	Parts int64 // 0 for an object sent whole
}

var errSyntax = errors.New("an ETag is 32 hexadecimal digits, then perhaps a dash and the number of parts")

// Parse reads an ETag, with or without the quotes of HTTP, or those of HTTP within JSON.
func Parse(s string) (e ETag, err error) {
	digits, parts, multipart := strings.Cut(strings.Trim(s, `"\`), "-")
	if len(digits) != hex.EncodedLen(md5.Size) {
		return ETag{}, errSyntax
	}
	if _, err := hex.Decode(e.Sum[:], []byte(digits)); err != nil {
		return ETag{}, errSyntax
	}
	if multipart {
		n, err := strconv.ParseUint(parts, 10, 63)
		if err != nil || n == 0 {
			return ETag{}, errSyntax
		}
		e.Parts = int64(n)
	}
	return e, nil
}

// An Upload collects the MD5s of a file's parts. The zero value has none.
type Upload struct {
	sums  md5.Digest
	last  [md5.Size]byte
	parts int64
}

// Add appends the next part's MD5.
func (u *Upload) Add(sum []byte) {
	_, _ = u.sums.Write(sum)
	u.last = [md5.Size]byte(sum)
	u.parts++
}

// Multipart returns the ETag of a multipart upload.
func (u *Upload) Multipart() ETag {
	e := ETag{Parts: u.parts}
	u.sums.Sum(e.Sum[:0])
	return e
}

// Whole returns the ETag that a file of one part gets when it is sent whole.
func (u *Upload) Whole() ETag { return ETag{Sum: u.last} }

// A Splitter cuts a stream into parts, in several ways at once.
type Splitter struct {
	sizes   []int64
	uploads []Upload
	current []*md5.Digest // each way's unfinished part
	pieces  [][]byte
	written int64
}

// NewSplitter returns a Splitter for the given part sizes, which are positive.
func NewSplitter(partSizes []int64) *Splitter {
	n := len(partSizes)
	s := &Splitter{sizes: partSizes, uploads: make([]Upload, n), pieces: make([][]byte, n)}
	for range n {
		s.current = append(s.current, new(md5.Digest))
	}
	return s
}

// Write never fails.
func (s *Splitter) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		n := int64(len(rest))
		for _, size := range s.sizes {
			n = min(n, size-s.written%size)
		}
		for i := range s.pieces {
			s.pieces[i] = rest[:n]
		}
		md5.WriteMany(s.current, s.pieces)
		rest, s.written = rest[n:], s.written+n
		for i, size := range s.sizes {
			if s.written%size == 0 {
				s.endPart(i)
			}
		}
	}
	return len(p), nil
}

func (s *Splitter) endPart(i int) {
	var sum [md5.Size]byte
	s.uploads[i].Add(s.current[i].Sum(sum[:0]))
	s.current[i].Reset()
}

// Finish ends the stream, and returns an Upload for each part size.
// An empty stream has one empty part.
func (s *Splitter) Finish() []Upload {
	for i, size := range s.sizes {
		if s.written == 0 || s.written%size != 0 {
			s.endPart(i)
		}
	}
	return s.uploads
}
