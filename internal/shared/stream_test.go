package shared_test

import (
	"bytes"
	"crypto/hmac"
	"encoding"
	"fmt"
	"hash"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/hotpath/hotpath/blake2b"
	"github.com/hotpath/hotpath/blake2s"
	"github.com/hotpath/hotpath/internal/cpu"
	"github.com/hotpath/hotpath/internal/kerneltest"
	"github.com/hotpath/hotpath/internal/race"
	"github.com/hotpath/hotpath/internal/shared"
)

// A pair is a shared hash and a plain one that are given the same calls.
type pair struct {
	algorithm
	got, want hash.Hash
}

func (a algorithm) pair() *pair { return &pair{a, a.shared(), a.plain()} }

// write overwrites its buffer afterwards, which a hash that kept it would notice.
func (p *pair) write(t *testing.T, data []byte) {
	buffer := bytes.Clone(data)
	if n, err := p.got.Write(buffer); n != len(data) || err != nil {
		t.Errorf("%s: Write of %d bytes returned %d, %v", p.name, len(data), n, err)
	}
	clear(buffer)
	p.want.Write(data)
}

func (p *pair) check(t *testing.T) {
	t.Helper()
	if got, want := p.got.Sum([]byte("kept")), p.want.Sum([]byte("kept")); !bytes.Equal(got, want) {
		t.Errorf("%s: sum is %x, want %x", p.name, got, want)
	}
}

func clone(h hash.Hash) hash.Hash { return must(h.(hash.Cloner).Clone()) }

// exercise makes random calls. Whether a stream shares depends on timing, so
// some of them force it.
func exercise(t *testing.T, seed, calls int) {
	r := kerneltest.NewRand(uint64(seed))
	p := algorithms[seed%len(algorithms)].pair()
	for range calls {
		switch r.IntN(24) {
		case 0:
			p.check(t)
		case 1:
			p.got.Reset()
			p.want.Reset()
		case 2:
			original := *p
			p.got, p.want = clone(p.got), clone(p.want)
			original.write(t, pattern[:100])
			original.check(t)
		case 3:
			p.checkMarshalling(t, r)
		case 4:
			if p.got.Size() != p.want.Size() || p.got.BlockSize() != p.want.BlockSize() {
				t.Errorf("%s: sizes are %d and %d", p.name, p.got.Size(), p.got.BlockSize())
			}
		case 5:
			p = p.pair() // abandons the old one
		case 6, 7:
			runtime.Gosched()
		case 8, 9, 10, 11:
			shared.Share(p.got)
			fallthrough
		default:
			n := r.Length(18, shared.ChunkSize>>(9*r.IntN(2)))
			p.write(t, pattern[r.IntN(len(pattern)-n):][:n])
		}
	}
	p.check(t)
}

func (p *pair) checkMarshalling(t *testing.T, r kerneltest.Rand) {
	want, wantErr := p.want.(encoding.BinaryMarshaler).MarshalBinary()
	marshal := p.got.(encoding.BinaryMarshaler).MarshalBinary
	if r.IntN(2) == 0 {
		marshal = func() ([]byte, error) { return p.got.(encoding.BinaryAppender).AppendBinary(nil) }
	}
	if got, err := marshal(); !bytes.Equal(got, want) || (err == nil) != (wantErr == nil) {
		t.Errorf("%s: marshalled %x, %v, want %x, %v", p.name, got, err, want, wantErr)
	}
	// A good state replaces the backlog, and a bad one keeps it.
	shared.Share(p.got)
	p.write(t, pattern[:1000])
	state := want[:len(want)*r.IntN(2)]
	err := p.got.(encoding.BinaryUnmarshaler).UnmarshalBinary(state)
	if wantErr := p.want.(encoding.BinaryUnmarshaler).UnmarshalBinary(state); (err == nil) != (wantErr == nil) {
		t.Errorf("%s: unmarshalling gave %v, want %v", p.name, err, wantErr)
	}
}

func together(n int, f func(i int)) {
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() { f(i) })
	}
	all.Wait()
}

// scaled returns n, or fewer where hashing is slow.
func scaled(n int) int {
	if testing.Short() || race.Enabled {
		return n / 3
	}
	return n
}

func setProcs(t *testing.T, n int) {
	before := runtime.GOMAXPROCS(n)
	t.Cleanup(func() { runtime.GOMAXPROCS(before) })
}

func TestThousandsOfStreamsDuringCollection(t *testing.T) {
	var done atomic.Bool
	var collector sync.WaitGroup
	collector.Go(func() {
		for !done.Load() {
			runtime.GC()
		}
	})
	together(2000, func(i int) { exercise(t, i, scaled(12)) })
	done.Store(true)
	collector.Wait()
}

func TestAnyNumberOfProcessors(t *testing.T) {
	for _, procs := range []int{1, 3, 100} {
		setProcs(t, procs)
		together(100, func(i int) { exercise(t, procs<<16+i, scaled(45)) })
	}
}

func TestEveryBackend(t *testing.T) {
	kerneltest.Each(t, cpu.HashBackends(), func(t *testing.T) {
		together(60, func(i int) { exercise(t, 1<<30+i, scaled(24)) })
	})
}

// These streams are long, and nothing forces them to share.
func TestCopying(t *testing.T) {
	for _, a := range algorithms {
		together(scaled(12), func(i int) {
			data := pattern[i*1000:]
			first, second, want := a.shared(), hmac.New(a.shared, key), a.plain()
			src := io.TeeReader(bytes.NewReader(data), first)
			switch i {
			case 0:
				src = iotest.HalfReader(src)
			case 1:
				src = io.MultiReader(io.LimitReader(src, 600_000), iotest.OneByteReader(io.LimitReader(src, 70_000)), src)
			}
			wantSecond := hmac.New(a.plain, key)
			must(io.Copy(io.MultiWriter(second, want, wantSecond), src))
			(&pair{a, first, want}).check(t)
			(&pair{a, second, wantSecond}).check(t)
		})
	}
}

// A bubble panics if its channels, timers or sleepers are touched from outside,
// and does not end while a goroutine that it started is running.
func TestSynctest(t *testing.T) {
	var outside sync.WaitGroup
	defer outside.Wait()
	outside.Go(func() { together(30, func(i int) { exercise(t, i, scaled(60)) }) })
	crossing := algorithms[0].pair()
	for range 2 {
		crossing.write(t, pattern[:100_000])
		synctest.Test(t, func(t *testing.T) {
			crossing.write(t, pattern[:100_000])
			start := time.Now()
			together(30, func(i int) {
				p := algorithms[i%len(algorithms)].pair()
				for chunk := range slices.Chunk(pattern[:400_000], 40_000) {
					p.write(t, chunk)
					time.Sleep(time.Second)
				}
				p.check(t)
			})
			if took := time.Since(start); took != 10*time.Second {
				t.Errorf("ten sleeps of a second took %v", took)
			}
		})
	}
	crossing.check(t)
}

// A plain digest allows this, since none of these calls changes it.
func TestConcurrentReaders(t *testing.T) {
	for _, a := range algorithms {
		p := a.pair()
		shared.Share(p.got)
		p.write(t, pattern[:10_000])
		together(4, func(int) {
			p.check(t)
			(&pair{a, clone(p.got), p.want}).check(t)
		})
	}
}

func TestPrintingShowsNoKey(t *testing.T) {
	for _, a := range algorithms {
		h := a.shared()
		if printed := fmt.Sprintf("%v %+v %#v %s %x", h, h, h, h, h); strings.Contains(a.name, "keyed") &&
			(strings.Count(printed, "Digest{size: ") != 5 || len(printed) > 200) {
			t.Errorf("%s prints as %s", a.name, printed)
		}
	}
}

func TestBadParams(t *testing.T) {
	if h, err := blake2b.NewShared(blake2b.Params{Size: 65}); h != nil || err == nil {
		t.Errorf("blake2b: got %v, %v", h, err)
	}
	if h, err := blake2s.NewShared(blake2s.Params{Size: 33}); h != nil || err == nil {
		t.Errorf("blake2s: got %v, %v", h, err)
	}
}
