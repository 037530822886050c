package blake2b

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/hotpath/hotpath/internal/kerneltest"
)

func TestMarshalRoundTrip(t *testing.T) {
	r := kerneltest.NewRand(1)
	for range iterations(300) {
		p := randomParams(r, true)
		p.Key = nil
		first, second := r.Bytes(r.Length(10, BlockSize)), r.Bytes(r.Length(10, BlockSize))
		d := newDigest(t, p)
		writeInPieces(r, d, first)
		state, err := d.MarshalBinary()
		must(t, err)
		if plain := len(p.Salt)+len(p.Personal) == 0 && p.Tree == nil; plain && len(state) != plainSize {
			t.Fatalf("%+v: %d bytes, want the plain format", p, len(state))
		}
		if block := state[len(state)-1-BlockSize : len(state)-1]; len(bytes.TrimRight(block, "\x00")) > d.buffered {
			t.Fatalf("stale input after %d buffered bytes: %x", d.buffered, block)
		}
		resumed := newDigest(t, Params{Salt: []byte("replaced")})
		must(t, resumed.UnmarshalBinary(state))
		resumed.Write(second)
		expect(t, resumed.Sum(nil), referenceSum(p, first, second), "%+v, resumed", p)
		resumed.Reset()
		expect(t, resumed.Sum(nil), referenceSum(p), "%+v, reset", p)
	}
}

func TestResetAfterUnmarshalReturnsToTheKey(t *testing.T) {
	r := kerneltest.NewRand(2)
	for i := range iterations(100) {
		own, msg := randomParams(r, true), r.Bytes(i%2*r.Length(9, BlockSize))
		own.Key = r.Bytes(1 + r.IntN(Size))
		d := newDigest(t, own)
		for range 2 {
			loaded := randomParams(r, true)
			loaded.Key, own.Size = nil, loaded.Size
			source := newDigest(t, loaded)
			source.Write(msg)
			state, err := source.MarshalBinary()
			must(t, err)
			must(t, d.UnmarshalBinary(state))
			expect(t, d.SumMany(d.Sum(nil), make([][]byte, 20)), bytes.Repeat(referenceSum(loaded, msg), 21), "%+v, resumed", loaded)
		}
		d.Reset()
		d.Write(msg)
		expect(t, d.Sum(nil), referenceSum(own, msg), "%+v, reset", own)
	}
}

func TestKeyedStatesDoNotMarshal(t *testing.T) {
	if state, err := newDigest(t, Params{Key: []byte("k")}).MarshalBinary(); err == nil || state != nil {
		t.Errorf("got %x, %v", state, err)
	}
}

// The golden states were stored after goldenMessage. They must always load.
var (
	goldenMessage = bytes.Repeat([]byte("0123456789"), 30)
	goldenParams  = map[string]Params{
		"plain": {Size: 20},
		"extended-v1": {Size: 20, Salt: []byte("salt"), Personal: []byte("person"), Tree: &Tree{
			Fanout: 2, MaxDepth: 3, LeafSize: 4096, NodeOffset: 5, NodeDepth: 1, InnerSize: 32, LastNode: true,
		}},
	}
)

func goldenState(t testing.TB, name string) []byte {
	state, err := os.ReadFile("testdata/" + name + ".state")
	must(t, err)
	return state
}

func TestGoldenStates(t *testing.T) {
	for name, p := range goldenParams {
		var d Digest
		must(t, d.UnmarshalBinary(goldenState(t, name)))
		expect(t, d.Sum(nil), referenceSum(p, goldenMessage), "%s", name)
		d.Reset()
		d.Write(goldenMessage)
		state, err := d.MarshalBinary()
		must(t, err)
		expect(t, state, goldenState(t, name), "%s, marshalled again", name)
	}
}

func TestDamagedStatesAreRefused(t *testing.T) {
	plain, extended := goldenState(t, "plain"), goldenState(t, "extended-v1")
	with := func(state []byte, at int, b byte) []byte {
		state = slices.Clone(state)
		state[at] = b
		return state
	}
	const sizeAt = plainSize - BlockSize - 2
	for _, c := range []struct {
		state []byte
		cause string
	}{
		{nil, "identifier"},
		{with(plain, 2, 'x'), "identifier"},
		{plain[:plainSize-1], "state size"},
		{extended[:len(extendedMagic)], "state size"},
		{append(slices.Clone(extended), 0), "state size"},
		{with(plain, plainSize-1, 255), "buffer offset is 255"},
		{with(plain, sizeAt, 0), "digest size is 0"},
		{with(plain, sizeAt, Size+1), "digest size is"},
		{with(plain, sizeAt-wordSize-1, 1), "counter"},
		{with(extended, len(extendedMagic), 2), "version 2"},
		{with(extended, len(extendedMagic)+1, 2), "header"},
		{with(extended, extendedHeader, 'x'), "header"},
		{with(extended, extendedHeader+sizeAt, 21), "parameters"},
		{with(extended, len(extendedMagic)+wordSize, 0), "parameters"},
	} {
		d := newDigest(t, Params{Key: []byte("kept")})
		before := *d
		if err := d.UnmarshalBinary(c.state); err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%x: error %v, want one about %s", c.state, err, c.cause)
		}
		if *d != before {
			t.Errorf("%x: the digest changed", c.state)
		}
	}
}

func FuzzUnmarshal(f *testing.F) {
	for name := range goldenParams {
		f.Add(goldenState(f, name), goldenMessage)
	}
	f.Fuzz(func(t *testing.T, state, more []byte) {
		var d, again Digest
		if d.UnmarshalBinary(state) != nil {
			return
		}
		want := referenceResume(d.s.h, d.s.t, slices.Concat(d.buf[:d.buffered], more), d.lastNode)[:d.Size()]
		d.Write(more)
		state, err := d.MarshalBinary()
		must(t, err)
		must(t, again.UnmarshalBinary(state))
		expect(t, again.Sum(nil), want, "resumed")
	})
}
