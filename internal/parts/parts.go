// Package parts reads the parts of one input in an order that fills a hash's
// lanes. It is all of every package's SumParts but the hashing.
package parts

import (
	"fmt"
	"io"
	"sync"

	"github.com/hotpath/hotpath/internal/lanes"
)

const (
	// maxBuffer leaves room, within 4 MiB, for the Reader itself.
	maxBuffer = 4<<20 - 32<<10
	// readSize is large enough to hide a system call. Parts up to this size are small.
	readSize = 128 << 10
	// pageSize divides the pieces of long parts, and so does every block size.
	pageSize = 4 << 10
	// skew lies between reads in the buffer, because lanes that are a multiple of
	// a page apart fight over cache sets.
	skew = 5 * 64
	// maxPieces is a multiple of every kernel's width.
	maxPieces = 192
)

// A Reader hands out the pieces of a group of consecutive parts, one round after
// another, and then goes on to the next group. A small part is one piece.
type Reader struct {
	r              io.ReaderAt
	size, partSize int64
	shape          lanes.Shape

	group  int64 // where the group starts in the input
	within int64 // where its next pieces start in their parts

	buf    []byte // zero beyond its length
	runs   [][]byte
	unread [][]byte // of runs: small parts that are read but not handed out
	pieces [maxPieces][]byte
}

// A Round is the next piece of each part in a group. The input's last part may
// have ended, and then its piece is empty.
type Round struct {
	Pieces      [][]byte // valid until the next call
	First, Last bool     // whether the pieces start their parts, and end them
}

var readers = sync.Pool{New: func() any { return new(Reader) }}

// Open returns a Reader of the first size bytes of r. The caller closes it.
func Open(r io.ReaderAt, size, partSize int64, shape lanes.Shape) (*Reader, error) {
	switch {
	case size < 0:
		return nil, fmt.Errorf("size %d would end the input before offset 0", size)
	case partSize <= 0:
		return nil, fmt.Errorf("part size %d must be positive to get past offset 0", partSize)
	}
	p := readers.Get().(*Reader)
	p.r, p.size, p.partSize, p.shape = r, size, min(partSize, size), shape
	p.group, p.within = 0, 0
	return p, nil
}

// Close gives the buffer back, cleared: its next user's ReadAt can see it.
func (p *Reader) Close() {
	clear(p.buf)
	p.r, p.buf, p.unread = nil, p.buf[:0], nil
	readers.Put(p)
}

// More reports whether another round is to come.
func (p *Reader) More() bool { return p.group < p.size || len(p.unread) > 0 }

// Next reads a round.
func (p *Reader) Next() (Round, error) {
	if p.partSize > readSize {
		return p.nextOfLongParts()
	}
	if len(p.unread) == 0 {
		if err := p.readSmallParts(); err != nil {
			return Round{}, err
		}
	}
	pieces := p.pieces[:0]
	for len(p.unread) > 0 && len(pieces) < maxPieces {
		run := p.unread[0]
		for len(run) > 0 && len(pieces) < maxPieces {
			n := min(len(run), int(p.partSize))
			pieces, run = append(pieces, run[:n]), run[n:]
		}
		if p.unread[0] = run; len(run) == 0 {
			p.unread = p.unread[1:]
		}
	}
	return Round{pieces, true, true}, nil
}

// width returns how many parts the next group hashes side by side.
func (p *Reader) width() int {
	left := (p.size-p.group-1)/p.partSize + 1
	if left < int64(p.shape.Least) {
		return 1
	}
	return int(min(left, int64(p.shape.Width)))
}

// readSmallParts reads, in order, enough runs of whole parts to fill the lanes.
func (p *Reader) readSmallParts() error {
	partSize, width := int(p.partSize), p.width()
	perRun := ceilDiv(readSize, partSize)
	count := min(ceilDiv(perRun, width)*width, (maxBuffer-lanes.Max*skew)/partSize)
	runs := max(count/perRun, 1)
	runSize := ceilDiv(count, runs) * partSize
	total := int(min(int64(count*partSize), p.size-p.group))
	buf := p.buffer(total + runs*skew)
	for p.runs = p.runs[:0]; total > 0; {
		run := buf[:min(runSize, total)]
		if err := p.read(run, p.group); err != nil {
			return err
		}
		p.runs, p.group = append(p.runs, run), p.group+int64(len(run))
		buf, total = buf[len(run)+skew:], total-len(run)
	}
	p.unread = p.runs
	return nil
}

func (p *Reader) nextOfLongParts() (Round, error) {
	width := p.width()
	pieceSize := min(readSize, (maxBuffer/p.shape.Width-skew)&^(pageSize-1))
	if width == 1 {
		pieceSize = readSize
	}
	buf := p.buffer(width * (pieceSize + skew))
	longest := min(p.partSize, p.size-p.group)
	round := Round{p.pieces[:width], p.within == 0, longest-p.within <= int64(pieceSize)}
	start := p.group
	for lane := range round.Pieces {
		length := min(p.partSize, p.size-start)
		piece := buf[lane*(pieceSize+skew):][:min(max(length-p.within, 0), int64(pieceSize))]
		if len(piece) > 0 {
			if err := p.read(piece, start+p.within); err != nil {
				return Round{}, err
			}
		}
		round.Pieces[lane], start = piece, start+length
	}
	if round.Last {
		p.group, p.within = start, 0
	} else {
		p.within += int64(pieceSize)
	}
	return round, nil
}

// buffer returns n bytes. No round needs more than the first, so a Reader
// replaces its buffer at most once.
func (p *Reader) buffer(n int) []byte {
	if n > cap(p.buf) {
		p.buf, p.runs = make([]byte, n), nil
		clear(p.pieces[:]) // or they would keep the old one alive
	}
	p.buf = p.buf[:max(n, len(p.buf))]
	return p.buf[:n]
}

func (p *Reader) read(buf []byte, offset int64) error {
	n, err := p.r.ReadAt(buf[:len(buf):len(buf)], offset)
	switch atEnd := err == nil || err == io.EOF; {
	case atEnd && n == len(buf):
		return nil
	case atEnd:
		err = io.ErrUnexpectedEOF
	}
	return fmt.Errorf("reading at offset %d of %d: %w", offset+int64(n), p.size, err)
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
