// Package hashtest is the conformance suite of the hash packages. Each describes
// itself in a Suite, and the same assertions run for it on every backend.
package hashtest

import (
	"bytes"
	"fmt"
	"hash"
	"io"
	"testing"

	"github.com/hotpath/hotpath/internal/cpu"
	"github.com/hotpath/hotpath/internal/kerneltest"
)

// A Digest is a pointer to a package's type of that name.
type Digest[T any] interface {
	*T
	hash.Cloner
	SumParts(dst []byte, r io.ReaderAt, size, partSize int64) ([]byte, error)
}

// A Suite describes a hash package.
type Suite[T any, D Digest[T]] struct {
	// Variants starts with the hash of the zero Digest.
	Variants   []Variant
	SumMany    func(dst []byte, msgs [][]byte) []byte // of the first variant
	WriteMany  func(ds []D, ps [][]byte)
	FinishMany func(dst []byte, ds []D, tails [][]byte) []byte
}

// A Variant is one function that a package computes.
type Variant struct {
	New func() hash.Hash
	// Sum is the package's one-shot function, if it has one.
	Sum func(msg []byte) []byte
	// Either is an independent implementation. With Standard, marshalled states
	// are compared too.
	Reference func(msg []byte) []byte
	Standard  func() hash.Hash
}

func (v Variant) want(parts ...[]byte) []byte {
	msg := bytes.Join(parts, nil)
	if v.Standard == nil {
		return v.Reference(msg)
	}
	h := v.Standard()
	h.Write(msg)
	return h.Sum(nil)
}

// Each runs f once on every combination of features and kind of core.
func Each[T interface{ Run(string, func(T)) bool }](t T, f func(T)) {
	kerneltest.Each(t, cpu.HashTunings(), f)
}

// Run runs the suite.
func (s Suite[T, D]) Run(t *testing.T) {
	for _, test := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"EveryLength", s.everyLength},
		{"LongerThanOneKernelCall", s.longMessages},
		{"RandomBatches", func(t *testing.T) { s.checkBatches(t, randomBatches(s.blockSize())) }},
		{"EqualLengths", func(t *testing.T) { s.checkBatches(t, equalBatches(t, s.blockSize())) }},
		{"GuardPages", func(t *testing.T) { s.checkBatches(t, guardedBatches(t, s.blockSize())) }},
		{"SumsOverTheirOwnMessages", s.inPlace},
		{"AfterAFault", s.afterFault},
		{"AssemblyCallsAreBounded", s.bounded},
		{"HugeLengths", s.hugeLengths},
		{"Parts", s.parts},
	} {
		t.Run(test.name, func(t *testing.T) { Each(t, test.run) })
	}
	t.Run("SumCloneAndReset", s.sumCloneAndReset)
	t.Run("BadBatchesPanicBeforeWriting", s.badBatches)
	t.Run("PartsThatCannotBeRead", s.unreadableParts)
	t.Run("MarshalsAsTheStandardLibrary", s.marshalling)
	t.Run("DamagedStatesAreRefused", s.damagedStates)
}

func (s Suite[T, D]) blockSize() int { return D(new(T)).BlockSize() }

func expect(t *testing.T, got, want []byte, format string, args ...any) {
	t.Helper()
	if bytes.Equal(got, want) {
		return
	}
	at := 0
	for at < min(len(got), len(want)) && got[at] == want[at] {
		at++
	}
	t.Fatalf("%s: from byte %d, %.64x, want %.64x", fmt.Sprintf(format, args...), at, got[at:], want[at:])
}

func (s Suite[T, D]) everyLength(t *testing.T) {
	r := kerneltest.NewRand(1)
	mem := kerneltest.Guarded(t, 8*s.blockSize()+64)
	copy(mem, r.Bytes(len(mem)))
	for i, v := range s.Variants {
		h, blocks := v.New(), 8
		if i > 0 || testing.Short() {
			blocks = 3
		}
		for length := range blocks*s.blockSize() + 2 {
			msg := [][]byte{mem[:length], mem[len(mem)-length:], mem[r.IntN(64):][:length]}[r.IntN(3)]
			want := v.want(msg)
			if v.Sum != nil {
				expect(t, v.Sum(msg), want, "variant %d, one call of %d bytes", i, length)
			}
			h.Reset()
			for rest := msg; len(rest) > 0; {
				n, _ := h.Write(rest[:r.IntN(len(rest)+1)])
				rest = rest[n:]
			}
			expect(t, h.Sum(nil), want, "variant %d, writes of %d bytes", i, length)
		}
	}
}

func (s Suite[T, D]) longMessages(t *testing.T) {
	msg, v := kerneltest.NewRand(2).Bytes(3<<16+65), s.Variants[0]
	for _, n := range []int{1 << 16, 1<<16 + s.blockSize(), 2 << 16, len(msg)} {
		h, want := v.New(), v.want(msg[:n])
		h.Write(msg[:n])
		expect(t, h.Sum(nil), want, "a write of %d bytes", n)
		expect(t, v.Sum(msg[:n]), want, "one call of %d bytes", n)
	}
}

func (s Suite[T, D]) sumCloneAndReset(t *testing.T) {
	expect(t, D(new(T)).Sum(nil), s.Variants[0].want(), "zero value")
	prefix := bytes.Repeat([]byte("x"), 200)
	for i, v := range s.Variants {
		d := v.New().(D)
		hash.Hash(d).Write(prefix)
		if got := d.Sum([]byte("kept")); string(got[:4]) != "kept" || len(got) != 4+d.Size() {
			t.Errorf("variant %d: Sum did not append: %q", i, got)
		}
		clone, _ := d.Clone()
		assigned := D(new(*d))
		for j, h := range []hash.Hash{d, clone, assigned} {
			h.Write([]byte{byte(j)})
			expect(t, h.Sum(nil), v.want(prefix, []byte{byte(j)}), "variant %d, copy %d", i, j)
		}
		d.Reset()
		expect(t, d.Sum(nil), v.want(), "variant %d after Reset", i)
	}
}
