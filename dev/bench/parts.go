package main

import (
	"fmt"
	"io"
	"os"

	"github.com/hotpath/hotpath/dev/bench/duel"
)

func init() { suites["parts"] = suite{rows: partsRows} }

type partsHasher interface {
	SumParts(dst []byte, r io.ReaderAt, size, partSize int64) ([]byte, error)
}

// partsRows times SumParts on a file in the page cache, against a loop that reads it in order.
func partsRows(yield func(duel.Row) bool) {
	const fileSize, readSize = 128 << 20, 128 << 10
	file := value(os.CreateTemp("", "hotpath-parts"))
	defer os.Remove(file.Name())
	defer file.Close()
	value(file.Write(random.Bytes(fileSize)))
	for _, c := range []struct {
		hashAlgorithm
		count, partSize int
		target          float64
	}{
		{sha256Hash, 512, 128 << 10, 2.3}, {md5Hash, 16, 8 << 20, 6}, {sha1Hash, 256, 256 << 10, 0},
		{sha256Hash, 1, 8 << 20, noLoss}, {md5Hash, 1, 8 << 20, noLoss},
	} {
		size, partSize := int64(c.count*c.partSize), int64(c.partSize)
		d, h, buf := c.ours.new().(partsHasher), c.theirs.new(), make([]byte, readSize)
		var got, want []byte
		ours := repeat(func() { got = value(d.SumParts(got[:0], file, size, partSize)) })
		theirs := repeat(func() {
			want = want[:0]
			for offset := int64(0); offset < size; offset += partSize {
				h.Reset()
				value(io.CopyBuffer(h, io.NewSectionReader(file, offset, partSize), buf))
				want = h.Sum(want)
			}
		})
		name := fmt.Sprintf("%s SumParts, %d x %s", c.name, c.count, sizeName(c.partSize))
		ours(1)
		theirs(1)
		mustAgree(name, got, want)
		peer := duel.Contender{Name: c.theirs.name, Run: theirs, Target: c.target}
		if !yield(duel.Row{Name: name, Bytes: int(size), Ours: ours, Peers: []duel.Contender{peer}, Turns: 7}) {
			return
		}
	}
}
