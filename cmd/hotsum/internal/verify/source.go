package verify

import (
	"bytes"
	"errors"
	"io"
	"math"
	"os"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/pipeline"
)

// A source is a list's text. Besides its one reading in order, it can be read
// whole from the start, even in the middle of that.
type source interface {
	io.Reader
	fromStart() (io.Reader, error)
}

func newSource(r io.Reader) source {
	if f, ok := r.(*os.File); ok && pipeline.InfoOf(f).Regular {
		if start, err := f.Seek(0, io.SeekCurrent); err == nil {
			return fileSource{f, start}
		}
	}
	return &tape{r: r}
}

type fileSource struct {
	*os.File
	start int64
}

func (f fileSource) fromStart() (io.Reader, error) {
	return io.NewSectionReader(f, f.start, math.MaxInt64-f.start), nil
}

// longestTape keeps memory flat for a stream that has no end.
const longestTape = 16 << 20

var errLongStream = errors.New("no other spelling of it was tried, since the list is over 16 MiB and comes through a pipe: give it as a file")

// A tape is a stream that keeps what it has read, as long as that is not too much.
type tape struct {
	r     io.Reader
	kept  bytes.Buffer
	given int   // of kept, to Read
	err   error // from r
}

func (t *tape) Read(p []byte) (n int, err error) {
	if t.given < t.kept.Len() {
		n = copy(p, t.kept.Bytes()[t.given:])
		t.given += n
		return n, nil
	}
	if t.err == nil {
		n, t.err = t.r.Read(p)
	}
	if t.kept.Len() < longestTape {
		t.kept.Write(p[:min(n, longestTape-t.kept.Len())])
		t.given = t.kept.Len()
	}
	return n, t.err
}

func (t *tape) fromStart() (io.Reader, error) {
	if t.err == nil {
		_, t.err = io.CopyN(&t.kept, t.r, int64(longestTape-t.kept.Len()))
	}
	switch {
	case t.kept.Len() == longestTape:
		return nil, errLongStream
	case !errors.Is(t.err, io.EOF):
		return nil, t.err
	}
	return bytes.NewReader(t.kept.Bytes()), nil
}
