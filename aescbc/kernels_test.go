package aescbc

import (
	"bytes"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/hotpath/hotpath/internal/kerneltest"
)

// A fence is memory between two inaccessible pages.
type fence []byte

// cut returns n bytes that touch the page before them, or the one after.
func (f fence) cut(n int, atEnd bool) []byte {
	if atEnd {
		return f[len(f)-n:]
	}
	return f[:n]
}

func (f fence) put(b []byte, atEnd bool) []byte {
	out := f.cut(len(b), atEnd)
	copy(out, b)
	return out
}

// A stream holds no pointer when the kernels do its work, so it may live outside the heap.
func (f fence) stream(atEnd bool) *stream {
	return (*stream)(unsafe.Pointer(&f.cut(int(unsafe.Sizeof(stream{})), atEnd)[0]))
}

func fences(t *testing.T, count, size int) []fence {
	fs := make([]fence, count)
	for i := range fs {
		fs[i] = kerneltest.Guarded(t, size)
	}
	return fs
}

func TestGuardPagesAroundOneStream(t *testing.T) {
	f := fences(t, 5, 2048)
	eachKernel(t, func(t *testing.T) {
		r := kerneltest.NewRand(9)
		for blocks := 1; blocks <= 66; blocks += effort(1, 13) {
			for variant := range 4 {
				dir, atEnd := directions[variant%2], variant < 2
				key, iv, text := r.Bytes(keySizes[blocks%3]), r.Bytes(BlockSize), r.Bytes(blocks*BlockSize)
				s, dst, src := f[0].stream(atEnd), f[1].cut(len(text), atEnd), f[2].put(text, atEnd)
				must(0, s.init(f[3].put(key, atEnd), f[4].put(iv, atEnd), dir))
				if dir == encrypting {
					s.encrypt(&s.iv, dst, src)
				} else {
					s.decrypt(&s.iv, dst, src)
				}
				if !bytes.Equal(dst, crypted(reference(key, iv, dir), text)) {
					t.Fatalf("%v %d blocks: wrong output", dir, blocks)
				}
			}
		}
	})
}

// Lanes are idle from the start when the count is no power of two, and fall
// idle when lengths differ. Either way they must touch nothing of the caller's.
func TestGuardPagesAroundLanes(t *testing.T) {
	const most = 33
	streams, dsts, srcs := fences(t, most, 1), fences(t, most, 1024), fences(t, most, 1024)
	eachKernel(t, func(t *testing.T) {
		r := kerneltest.NewRand(10)
		for count := 2; count <= most; count += 1 + effort(0, count/2) {
			for variant := range 4 {
				atEnd, spread := variant < 2, 1+variant%2*16
				s := newScenario(r, count, always(keySizes[count%3]), func(i int) (int, int) { return i, 13 + count%4 + r.IntN(spread) })
				jobs := make([]Job, count)
				for i, m := range s.messages {
					e := (*Encrypter)(unsafe.Pointer(streams[i].stream(atEnd)))
					must(0, e.Init(s.keys[i], s.ivs[i]))
					jobs[i] = Job{e, dsts[i].cut(len(m.plain), atEnd), srcs[i].put(m.plain, atEnd)}
				}
				EncryptMany(jobs)
				for i, m := range s.messages {
					if !bytes.Equal(jobs[i].Dst, m.crypt) || !bytes.Equal(jobs[i].Src, m.plain) {
						t.Fatalf("job %d of %d: wrong output, or a changed source", i, count)
					}
				}
			}
		}
	})
}

func TestStress(t *testing.T) {
	if testing.Short() {
		stress(t)
	} else {
		eachKernel(t, stress)
	}
}

func stress(t *testing.T) {
	const count, size = 32, 464
	r := kerneltest.NewRand(11)
	s := newScenario(r, count, always(16), func(i int) (int, int) { return i, size/BlockSize - i%3 })
	var turn atomic.Int32
	kerneltest.Stress(t, func() {
		var streams [count]Encrypter
		var texts [count][size]byte
		var jobs [count]Job
		n := 2 << (turn.Add(1) % 5) // each width in turn
		for i, m := range s.messages[:n] {
			text := texts[i][:copy(texts[i][:], m.plain)]
			must(0, streams[i].Init(s.keys[i], s.ivs[i]))
			jobs[i] = Job{&streams[i], text, text}
		}
		EncryptMany(jobs[:n])
		for i, m := range s.messages[:n] {
			var d Decrypter
			must(0, d.Init(s.keys[i], s.ivs[i]))
			text := jobs[i].Dst
			encrypted := bytes.Equal(text, m.crypt)
			d.CryptBlocks(text, text)
			streams[i].SetIV(s.ivs[i])
			streams[i].CryptBlocks(text, text)
			if !encrypted || !bytes.Equal(text, m.crypt) {
				t.Errorf("job %d of %d: wrong output", i, n)
			}
		}
	})
}

// Wipe would mean little if the kernels left their copies of keys behind.
func TestLanesLeaveNoKeysOnTheStack(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		r := kerneltest.NewRand(12)
		for _, size := range keySizes {
			for count := 2; count <= 32; count *= 2 {
				e := newEncrypter(r.Bytes(size), zeroIV)
				jobs := make([]Job, count)
				for i := range jobs {
					duplicate := *e
					jobs[i] = Job{&duplicate, make([]byte, 256), make([]byte, 256)}
				}
				dead := deadStackAfter(func() { EncryptMany(jobs) })
				for round, key := range e.s.keys[:e.s.rounds+1] {
					if bytes.Contains(dead, key[:]) {
						t.Fatalf("%d jobs, key of %d: round key %d is on the stack", count, size, round)
					}
				}
			}
		}
	})
}

// deadStackAfter runs f on a new goroutine, and returns a copy of the stack that f used.
func deadStackAfter(f func()) []byte {
	dead := make([]byte, 64<<10)
	done := make(chan struct{})
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // a collection could shrink the stack
	go func() {
		defer close(done)
		growStack()
		f()
		copyBelowFrame(dead)
	}()
	<-done
	return dead
}

//go:noinline
func growStack() {
	var ballast [100 << 10]byte
	runtime.KeepAlive(&ballast)
}

//go:nocheckptr
//go:norace
//go:noinline
func copyBelowFrame(dst []byte) {
	var here byte
	for i := range dst {
		dst[i] = *(*byte)(unsafe.Add(unsafe.Pointer(&here), i-len(dst)))
	}
}
