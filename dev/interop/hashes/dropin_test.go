package hashes

import (
	stdmd5 "crypto/md5"
	stdsha1 "crypto/sha1"
	stdsha256 "crypto/sha256"
	stdsha512 "crypto/sha512"
	"encoding"
	"encoding/binary"
	"hash"
	"slices"
	"testing"

	xblake2b "golang.org/x/crypto/blake2b"
	xblake2s "golang.org/x/crypto/blake2s"

	"github.com/hotpath/hotpath/blake2b"
	"github.com/hotpath/hotpath/blake2s"
	"github.com/hotpath/hotpath/internal/kerneltest"
	"github.com/hotpath/hotpath/md5"
	"github.com/hotpath/hotpath/sha1"
	"github.com/hotpath/hotpath/sha256"
	"github.com/hotpath/hotpath/sha512"
)

type constructor func(key []byte) (hash.Hash, error)

// A dropIn is one of our constructors and the one that it replaces.
type dropIn struct {
	name           string
	ours, theirs   constructor
	minKey, maxKey int
	writeMany      func([]hash.Hash, [][]byte)
	finishMany     func([]byte, []hash.Hash, [][]byte) []byte
}

// finishOn adapts a package's FinishMany to hashes that are its digests.
func finishOn[D hash.Hash](finishMany func([]byte, []D, [][]byte) []byte) func([]byte, []hash.Hash, [][]byte) []byte {
	return func(dst []byte, hs []hash.Hash, tails [][]byte) []byte {
		onHashes(func(ds []D, tails [][]byte) { dst = finishMany(dst, ds, tails) })(hs, tails)
		return dst
	}
}

func sized(f func(int, []byte) (hash.Hash, error), size int) constructor {
	return func(key []byte) (hash.Hash, error) { return f(size, key) }
}

func keyless(f func() hash.Hash) constructor {
	return func([]byte) (hash.Hash, error) { return f(), nil }
}

var dropIns = slices.Concat(standardDropIns, blake2DropIns)

var standardDropIns = []dropIn{
	{"md5.New", keyless(md5.New), keyless(stdmd5.New), 0, 0, onHashes(md5.WriteMany), finishOn(md5.FinishMany)},
	{"sha1.New", keyless(sha1.New), keyless(stdsha1.New), 0, 0, onHashes(sha1.WriteMany), finishOn(sha1.FinishMany)},
	{"sha256.New", keyless(sha256.New), keyless(stdsha256.New), 0, 0, onHashes(sha256.WriteMany), finishOn(sha256.FinishMany)},
	{"sha256.New224", keyless(sha256.New224), keyless(stdsha256.New224), 0, 0, onHashes(sha256.WriteMany), finishOn(sha256.FinishMany)},
	{"sha512.New", keyless(sha512.New), keyless(stdsha512.New), 0, 0, onHashes(sha512.WriteMany), finishOn(sha512.FinishMany)},
	{"sha512.New384", keyless(sha512.New384), keyless(stdsha512.New384), 0, 0, onHashes(sha512.WriteMany), finishOn(sha512.FinishMany)},
	{"sha512.New512_224", keyless(sha512.New512_224), keyless(stdsha512.New512_224), 0, 0, onHashes(sha512.WriteMany), finishOn(sha512.FinishMany)},
	{"sha512.New512_256", keyless(sha512.New512_256), keyless(stdsha512.New512_256), 0, 0, onHashes(sha512.WriteMany), finishOn(sha512.FinishMany)},
}

var blake2DropIns = []dropIn{
	{"blake2b.New512", blake2b.New512, xblake2b.New512, 0, 64, variantB.writeMany, finishOn(blake2b.FinishMany)},
	{"blake2b.New384", blake2b.New384, xblake2b.New384, 0, 64, variantB.writeMany, finishOn(blake2b.FinishMany)},
	{"blake2b.New256", blake2b.New256, xblake2b.New256, 0, 64, variantB.writeMany, finishOn(blake2b.FinishMany)},
	{"blake2b.New", sized(blake2b.New, 21), sized(xblake2b.New, 21), 0, 64, variantB.writeMany, finishOn(blake2b.FinishMany)},
	{"blake2s.New256", blake2s.New256, xblake2s.New256, 0, 32, variantS.writeMany, finishOn(blake2s.FinishMany)},
	{"blake2s.New128", blake2s.New128, xblake2s.New128, 1, 32, variantS.writeMany, finishOn(blake2s.FinishMany)},
}

func eachDropIn(t *testing.T, f func(*testing.T, kerneltest.Rand, dropIn)) {
	for _, d := range dropIns {
		t.Run(d.name, func(t *testing.T) {
			onEachBackend(t, func(t *testing.T, r kerneltest.Rand) { f(t, r, d) })
		})
	}
}

// pair returns our hash and theirs, with the same key or, half the time, with the least that they take.
func (d dropIn) pair(r kerneltest.Rand) (ours, theirs hash.Hash) {
	key := r.Bytes(d.minKey + r.IntN(2)*r.IntN(d.maxKey-d.minKey+1))
	ours, theirs = must(d.ours(key)), must(d.theirs(key))
	clear(key) // neither may keep the slice
	return ours, theirs
}

func marshal(h hash.Hash) ([]byte, error) { return h.(encoding.BinaryMarshaler).MarshalBinary() }

func unmarshal(h hash.Hash, state []byte) hash.Hash {
	return must(h, h.(encoding.BinaryUnmarshaler).UnmarshalBinary(state))
}

func TestSums(t *testing.T) {
	onEachBackend(t, func(t *testing.T, r kerneltest.Rand) {
		data := r.Bytes(1 << 19)
		check := func(p []byte) {
			for name, equal := range map[string]bool{
				"md5.Sum":           md5.Sum(p) == stdmd5.Sum(p),
				"sha256.Sum256":     sha256.Sum256(p) == stdsha256.Sum256(p),
				"sha256.Sum224":     sha256.Sum224(p) == stdsha256.Sum224(p),
				"sha512.Sum512":     sha512.Sum512(p) == stdsha512.Sum512(p),
				"sha512.Sum384":     sha512.Sum384(p) == stdsha512.Sum384(p),
				"sha512.Sum512_224": sha512.Sum512_224(p) == stdsha512.Sum512_224(p),
				"sha512.Sum512_256": sha512.Sum512_256(p) == stdsha512.Sum512_256(p),
				"blake2b.Sum512":    blake2b.Sum512(p) == xblake2b.Sum512(p),
				"blake2b.Sum384":    blake2b.Sum384(p) == xblake2b.Sum384(p),
				"blake2b.Sum256":    blake2b.Sum256(p) == xblake2b.Sum256(p),
				"blake2s.Sum256":    blake2s.Sum256(p) == xblake2s.Sum256(p),
			} {
				if !equal {
					t.Fatalf("%s differs on %d bytes", name, len(p))
				}
			}
		}
		check(nil)
		for n := range 600 {
			check(data[n%64:][:n])
		}
		for n := 1 << 10; n <= 1<<18; n *= 2 { // long inputs are cut at some power of two
			for _, beside := range []int{-1, 0, 1, 129} {
				check(data[:n+beside])
			}
		}
	})
}

func TestConstructorsRefuseTheSame(t *testing.T) {
	agree := func(name string, n int, ours, theirs constructor) {
		key := kerneltest.NewRand(1).Bytes(n)
		got, ourErr := ours(key)
		want, theirErr := theirs(key)
		switch {
		case (ourErr == nil) != (theirErr == nil):
			t.Errorf("%s with a key of %d bytes: our error is %v, theirs %v", name, n, ourErr, theirErr)
		case ourErr != nil && got != nil:
			t.Errorf("%s with a key of %d bytes: a hash beside the error", name, n)
		case ourErr == nil:
			same(t, got.Sum(nil), want.Sum(nil), "%s with a key of %d bytes", name, n)
			if got.Size() != want.Size() || got.BlockSize() != want.BlockSize() {
				t.Errorf("%s: sizes %d and %d, want %d and %d", name, got.Size(), got.BlockSize(), want.Size(), want.BlockSize())
			}
		}
	}
	for _, d := range dropIns {
		for n := range 300 {
			agree(d.name, n, d.ours, d.theirs)
		}
	}
	for size := -2; size < 300; size++ {
		agree("blake2b.New", size&31, sized(blake2b.New, size), sized(xblake2b.New, size))
	}
}

// Both hashes get the same random calls, and now and then swap their states.
func TestRandomCalls(t *testing.T) {
	eachDropIn(t, func(t *testing.T, r kerneltest.Rand, d dropIn) {
		for round := range 60 {
			ours, theirs := d.pair(r)
			for call := range 30 {
				switch r.IntN(8) {
				case 0:
					ours.Reset()
					theirs.Reset()
				case 1:
					clone := must(ours.(hash.Cloner).Clone())
					must(ours.Write([]byte("only the original sees this")))
					ours = clone
				case 2, 3:
					ourState, ourErr := marshal(ours)
					theirState, theirErr := marshal(theirs)
					if (ourErr == nil) != (theirErr == nil) {
						t.Fatalf("round %d: marshalling gave %v, theirs %v", round, ourErr, theirErr)
					}
					if ourErr == nil {
						ours, theirs = unmarshal(must(d.ours(nil)), theirState), unmarshal(must(d.theirs(nil)), ourState)
					} else if d.minKey == 0 { // keyed, and a Reset must bring the key back
						state := must(marshal(must(d.theirs(nil))))
						ours, theirs = unmarshal(ours, state), unmarshal(theirs, state)
					}
				default:
					p := r.Bytes(r.Length(11, ours.BlockSize()))
					must(theirs.Write(p))
					if n := must(ours.Write(p)); n != len(p) {
						t.Fatalf("Write of %d bytes returned %d", len(p), n)
					}
				}
				prefix := r.Bytes(r.IntN(3))
				same(t, ours.Sum(slices.Clone(prefix)), theirs.Sum(prefix), "round %d, call %d", round, call)
			}
		}
	})
}

// A state brings its digest size with it, whatever the receiver's was.
func TestStatesOfEverySize(t *testing.T) {
	for size := 1; size <= blake2b.Size; size++ {
		ours, theirs := must(blake2b.New(size, nil)), must(xblake2b.New(size, nil))
		want := theirs.Sum(nil)
		must(ours.Write(want))
		must(theirs.Write(want))
		ours, theirs = unmarshal(must(blake2b.New256(nil)), must(marshal(theirs))), unmarshal(must(xblake2b.New256(nil)), must(marshal(ours)))
		same(t, ours.Sum(nil), theirs.Sum(nil), "size %d", size)
		ours.Reset()
		same(t, ours.Sum(nil), want, "size %d after Reset", size)
	}
}

// nearCarry returns a state of h, which must be unkeyed, whose byte counter is a
// few blocks short of a power of two at which some word may overflow.
func nearCarry(r kerneltest.Rand, h hash.Hash) []byte {
	must(h.Write(r.Bytes(1 + r.IntN(300))))
	state := must(marshal(h))
	short, topBit := uint64(r.IntN(4)+1)*uint64(h.BlockSize()), uint64(r.IntN(2))
	switch string(state[:3]) {
	case "md5": // counts bits, in two words of 32
		length := state[len(state)-8:]
		binary.BigEndian.PutUint64(length, 1<<(29+32*topBit)-short+binary.BigEndian.Uint64(length)%64)
	case "sha":
		length := state[len(state)-8:]
		binary.BigEndian.PutUint64(length, 1<<(29+3*topBit)-short+binary.BigEndian.Uint64(length)%uint64(h.BlockSize()))
	case "b2b": // x/crypto's amd64 assembly compares the counter as signed, and is wrong from 2⁶³
		binary.BigEndian.PutUint64(state[3+64:], 1<<(31+topBit)-short)
	case "b2s":
		binary.BigEndian.PutUint32(state[3+32:], uint32(topBit<<31-short))
	}
	return state
}

// Digests differ in key and in what they hold, and appear any number of times.
func TestWriteManyAndFinishMany(t *testing.T) {
	eachDropIn(t, func(t *testing.T, r kerneltest.Rand, d dropIn) {
		for round := range 25 {
			count := 1 + r.IntN(1<<r.IntN(8))
			ours, theirs := make([]hash.Hash, count), make([]hash.Hash, count)
			for i := range ours {
				if ours[i], theirs[i] = d.pair(r); d.minKey == 0 && r.IntN(3) == 0 {
					state := nearCarry(r, must(d.theirs(nil)))
					ours[i], theirs[i] = unmarshal(ours[i], state), unmarshal(must(d.theirs(nil)), state)
				}
			}
			for range 3 {
				var hs []hash.Hash
				var ps [][]byte
				for range r.IntN(3 * count) {
					i, p := r.IntN(count), r.Bytes(r.Length(15, 64))
					hs, ps = append(hs, ours[i]), append(ps, p)
					must(theirs[i].Write(p))
				}
				d.writeMany(hs, ps)
			}
			tails := make([][]byte, count)
			for i := range tails {
				tails[i] = r.Bytes(r.Length(10, 64))
			}
			finished, want := d.finishMany([]byte("kept"), ours, tails), []byte("kept")
			for i := range ours {
				same(t, ours[i].Sum(nil), theirs[i].Sum(nil), "round %d, digest %d of %d", round, i, count)
				must(theirs[i].Write(tails[i]))
				want = theirs[i].Sum(want)
			}
			same(t, finished, want, "round %d, FinishMany of %d", round, count)
		}
	})
}

func randomMessages(r kerneltest.Rand) [][]byte {
	msgs, maxBits := make([][]byte, r.IntN(1<<r.IntN(9))), 7+r.IntN(9)
	for i := range msgs {
		msgs[i] = r.Bytes(r.Length(maxBits, 64))
	}
	return msgs
}

// The shared prefix is a key, some bytes, both, or a state about to carry.
func TestSumManyBLAKE2(t *testing.T) {
	for _, d := range blake2DropIns {
		t.Run(d.name, func(t *testing.T) {
			onEachBackend(t, func(t *testing.T, r kerneltest.Rand) {
				for round := range 60 {
					ours, theirs := d.pair(r)
					restart := theirs.Reset
					if d.minKey == 0 && round%3 == 0 {
						theirs = must(d.theirs(nil))
						state := nearCarry(r, theirs)
						unmarshal(ours, state)
						restart = func() { unmarshal(theirs, state) }
					}
					prefix, msgs := r.Bytes(r.Length(9, ours.BlockSize())), randomMessages(r)
					must(ours.Write(prefix))
					want := []byte("kept")
					for _, msg := range msgs {
						restart()
						must(theirs.Write(slices.Concat(prefix, msg)))
						want = theirs.Sum(want)
					}
					same(t, ours.(digest).SumMany([]byte("kept"), msgs), want, "round %d, %d messages", round, len(msgs))
				}
			})
		})
	}
}
