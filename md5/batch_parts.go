package md5

import (
	"fmt"
	"io"

	"github.com/hotpath/hotpath/internal/lanes"
	"github.com/hotpath/hotpath/internal/parts"
)

// SumParts cuts the first size bytes of r into parts of partSize, the last maybe
// shorter, and appends to dst for each the sum of what d holds followed by the
// part. A size of 0 has no parts. It leaves d unchanged, so goroutines may share d.
//
// The parts share vector lanes, on the calling goroutine. Parts of up to 128 KiB
// are read in order, in large reads. Longer ones are read side by side, a piece
// of each in turn, which a spinning disk does slowly. Beside its results it
// takes at most 4 MiB, from a pool, and dst grows only as parts are read.
//
// If size is negative, partSize is not positive, or r fails or ends early, it
// returns dst as it was, and an error that names the offset. That wraps r's
// error, or [io.ErrUnexpectedEOF].
func (d *Digest) SumParts(dst []byte, r io.ReaderAt, size, partSize int64) ([]byte, error) {
	d.checkIntact()
	input, err := parts.Open(r, size, partSize, lanes.MD5.Shape())
	if err != nil {
		return dst, fmt.Errorf("md5: SumParts: %w", err)
	}
	defer input.Close()
	var running [maxLanes]Digest
	var ds [maxLanes]*Digest
	sums := dst
	for input.More() {
		round, err := input.Next()
		if err != nil {
			return dst, fmt.Errorf("md5: SumParts: %w", err)
		}
		n := len(round.Pieces)
		if round.First && round.Last {
			var added []byte
			sums, added = extend(sums, n*d.Size())
			finish(added, []*Digest{d}, round.Pieces)
			continue
		}
		if round.First {
			for lane := range n {
				running[lane], ds[lane] = *d, &running[lane]
			}
		}
		if round.Last {
			sums = FinishMany(sums, ds[:n], round.Pieces)
		} else {
			WriteMany(ds[:n], round.Pieces)
		}
	}
	return sums, nil
}
