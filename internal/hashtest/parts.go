package hashtest

import (
	"bytes"
	"errors"
	"hash"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/hotpath/hotpath/internal/kerneltest"
)

// Package parts tests the reading at every width. These tests cover the hashing.
func (s Suite[T, D]) parts(t *testing.T) {
	r := kerneltest.NewRand(4)
	data := r.Bytes(600 << 10)
	for i, c := range []struct{ size, partSize int }{
		{0, 5}, {1, 1}, {500, 1}, {5000, 64}, {100_000, 1024}, {30_001, 300}, {1000, math.MaxInt}, {len(data) - 1, 140_000},
	} {
		v, prefix := s.Variants[i%len(s.Variants)], r.Bytes(i%2*r.IntN(300))
		d := v.New().(D)
		hash.Hash(d).Write(prefix)
		want := []byte("kept")
		for part := range slices.Chunk(data[:c.size], c.partSize) {
			alone := D(new(*d))
			hash.Hash(alone).Write(part)
			want = alone.Sum(want)
		}
		got, err := d.SumParts([]byte("kept"), bytes.NewReader(data), int64(c.size), int64(c.partSize))
		if err != nil {
			t.Fatal(err)
		}
		expect(t, got, want, "%+v", c)
		expect(t, d.Sum(nil), v.want(prefix), "the digest after %+v", c)
	}
}

func (s Suite[T, D]) unreadableParts(t *testing.T) {
	r := bytes.NewReader(make([]byte, 300_000))
	for _, c := range []struct {
		size, partSize int64
		cause          string
	}{
		{-1, 1, "size -1"}, {1, 0, "part size 0"}, {0, -5, "part size -5"},
		{300_001, 1000, "offset 300000"}, {300_001, 200_000, "offset 300000"},
		{math.MaxInt64, 100, "offset 300000"}, {math.MaxInt64, math.MaxInt64, "offset 300000"},
	} {
		got, err := D(new(T)).SumParts([]byte("kept"), r, c.size, c.partSize)
		if string(got) != "kept" || err == nil || !strings.Contains(err.Error(), c.cause) || errors.Is(err, io.ErrUnexpectedEOF) != (c.size > 1) {
			t.Errorf("%+v: got %.20q, %v", c, got, err)
		}
	}
}
