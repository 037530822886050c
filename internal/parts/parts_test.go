package parts

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/hotpath/hotpath/internal/kerneltest"
	"github.com/hotpath/hotpath/internal/lanes"
)

type readerFunc func(p []byte, offset int64) (int, error)

func (f readerFunc) ReadAt(p []byte, offset int64) (int, error) { return f(p, offset) }

var shapes = []lanes.Shape{{Width: 1, Least: math.MaxInt}, {Width: 4, Least: 3}, {Width: 24, Least: 3}, {Width: lanes.Max, Least: 2}}

func TestEveryPartIsHandedOutWhole(t *testing.T) {
	r := kerneltest.NewRand(1)
	data := r.Bytes(10 << 20)
	for i := range 200 {
		partSize := 1 + r.Length(21, readSize)
		if i%4 == 0 {
			partSize = readSize>>r.IntN(2) + r.IntN(3) - 1
		}
		size := min(max(r.Length(18, 1)%(partSize+1)+r.Length(8+i%2*4, 1)*partSize, 0), len(data))
		checkParts(t, data[:size], partSize, shapes[r.IntN(len(shapes))])
	}
	for _, partSize := range []int{readSize/2 + 1, readSize, readSize + 1} {
		checkParts(t, data, partSize, shapes[3])
	}
	checkParts(t, data[:300_000], 1, shapes[2])
}

func checkParts(t *testing.T, data []byte, partSize int, shape lanes.Shape) {
	t.Helper()
	total, short := 0, 0
	p, _ := Open(readerFunc(func(buf []byte, offset int64) (int, error) {
		if partSize <= readSize && int(offset) != total {
			t.Fatalf("parts of %d: a read at %d follows one up to %d", partSize, offset, total)
		}
		if total += len(buf); len(buf) < 32<<10 {
			short++
		}
		if n := copy(buf, data[offset:]); int(offset)+n == len(data) {
			return n, io.EOF
		}
		return len(buf), nil
	}), int64(len(data)), int64(partSize), shape)
	defer p.Close()
	want := slices.Collect(slices.Chunk(data, partSize))
	for starts := true; p.More(); {
		round, err := p.Next()
		if err != nil || round.First != starts || partSize > readSize && len(round.Pieces) > shape.Width {
			t.Fatalf("%d in parts of %d: %d pieces, first %t, %v", len(data), partSize, len(round.Pieces), round.First, err)
		}
		for i, piece := range round.Pieces {
			var ok bool
			if want[i], ok = bytes.CutPrefix(want[i], piece); !ok || round.Last && len(want[i]) > 0 {
				t.Fatalf("%d in parts of %d, %+v: a piece is wrong", len(data), partSize, shape)
			}
		}
		if starts = round.Last; starts {
			want = want[len(round.Pieces):]
		}
	}
	if len(want) > 0 || total != len(data) || partSize <= readSize && short > 1 {
		t.Fatalf("%d in parts of %d: %d parts left, %d bytes read, %d short reads", len(data), partSize, len(want), total, short)
	}
	if held := cap(p.buf) + int(unsafe.Sizeof(*p)); held > 4<<20 {
		t.Fatalf("parts of %d take %d bytes", partSize, held)
	}
}

func TestAFailureKeepsItsCause(t *testing.T) {
	broken := errors.New("broken")
	for _, partSize := range []int64{100, 1 << 20, math.MaxInt64 - 1} {
		for _, c := range []struct{ given, want error }{{broken, broken}, {io.EOF, io.ErrUnexpectedEOF}, {nil, io.ErrUnexpectedEOF}} {
			p, _ := Open(readerFunc(func([]byte, int64) (int, error) { return 77, c.given }), math.MaxInt64, partSize, shapes[3])
			if _, err := p.Next(); !errors.Is(err, c.want) || !strings.Contains(err.Error(), "offset 77 ") {
				t.Errorf("parts of %d, after %v: got %v", partSize, c.given, err)
			}
			p.Close()
		}
	}
}

func TestCloseClearsTheBuffer(t *testing.T) {
	data := bytes.Repeat([]byte{1}, 1<<20)
	for _, partSize := range []int64{1000, 200_000} {
		p, _ := Open(bytes.NewReader(data), int64(len(data)), partSize, shapes[1])
		for p.More() {
			if _, err := p.Next(); err != nil {
				t.Fatal(err)
			}
		}
		buf := p.buf[:cap(p.buf)]
		if p.Close(); bytes.Contains(buf, data[:1]) {
			t.Errorf("parts of %d: input is left in the pool", partSize)
		}
	}
}
