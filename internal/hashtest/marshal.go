package hashtest

import (
	"encoding"
	"encoding/binary"
	"fmt"
	"hash"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hotpath/hotpath/internal/kerneltest"
)

// The tests here are for the variants that the standard library also has.

func marshal(t *testing.T, h hash.Hash) []byte {
	t.Helper()
	state, err := h.(encoding.BinaryMarshaler).MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	return state
}

// Resume loads a marshalled state into h, and returns h.
func Resume(t *testing.T, h hash.Hash, state []byte) hash.Hash {
	t.Helper()
	if err := h.(encoding.BinaryUnmarshaler).UnmarshalBinary(state); err != nil {
		t.Fatal(err)
	}
	return h
}

func (s Suite[T, D]) standardVariants(t *testing.T) []Variant {
	if s.Variants[0].Standard == nil {
		t.Skip("not in the standard library")
	}
	return s.Variants
}

func (s Suite[T, D]) marshalling(t *testing.T) {
	msg := kerneltest.NewRand(1).Bytes(3*s.blockSize() + 8)
	for _, v := range s.standardVariants(t) {
		ours, theirs := v.New(), v.Standard()
		for i := range msg {
			state := marshal(t, theirs)
			expect(t, marshal(t, ours), state, "the state after %d bytes", i)
			resumed := Resume(t, v.New(), state)
			resumed.Write(msg[i:])
			expect(t, resumed.Sum(nil), v.want(msg), "resumed at %d", i)
			ours.Write(msg[i : i+1])
			theirs.Write(msg[i : i+1])
		}
	}
}

func (s Suite[T, D]) hugeLengths(t *testing.T) {
	const count = 9
	v := s.standardVariants(t)[0]
	msg, empty := kerneltest.NewRand(2).Bytes(300), marshal(t, v.Standard())
	msgs := slices.Repeat([][]byte{msg}, count)
	for _, length := range []uint64{1<<29 - 10, 1<<31 - 10, 1<<32 - 10, 1<<32 - 128, 5<<30 + 3, 1<<61 - 10, 1<<64 - 10} {
		state := binary.BigEndian.AppendUint64(slices.Clone(empty[:len(empty)-8]), length)
		theirs := Resume(t, v.Standard(), state)
		theirs.Write(msg)
		ds := make([]D, count)
		for i := range ds {
			ds[i] = Resume(t, v.New(), state).(D)
		}
		want := slices.Repeat(theirs.Sum(nil), count)
		expect(t, s.FinishMany(nil, ds, msgs), want, "FinishMany from length %d", length)
		hash.Hash(ds[0]).Write(msg)
		s.WriteMany(ds[1:], msgs[1:])
		expect(t, s.FinishMany(ds[0].Sum(nil), ds[1:], nil), want, "writes from length %d", length)
	}
}

func (s Suite[T, D]) damagedStates(t *testing.T) {
	variants := s.standardVariants(t)
	for i, v := range variants {
		good := marshal(t, v.New())
		causes := map[string]string{
			"": "identifier",
			string(good[:3]) + "\xff" + string(good[4:]): "identifier",
			string(good[:len(good)-1]):                   fmt.Sprint("size ", len(good)-1),
			string(good) + "\x00":                        fmt.Sprint("size ", len(good)+1),
		}
		for _, other := range slices.Delete(slices.Clone(variants), i, i+1) {
			causes[string(marshal(t, other.New()))] = "identifier"
		}
		for state, cause := range causes {
			d := v.New().(D)
			hash.Hash(d).Write([]byte("kept"))
			before := *d
			if err := any(d).(encoding.BinaryUnmarshaler).UnmarshalBinary([]byte(state)); err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("%x: error %v, want one about %s", state, err, cause)
			}
			if !reflect.DeepEqual(*d, before) {
				t.Errorf("%x: the digest changed", state)
			}
		}
	}
}

// FuzzUnmarshal compares the first variant with the standard library on any state.
func (s Suite[T, D]) FuzzUnmarshal(f *testing.F) {
	v := s.Variants[0]
	empty, _ := v.Standard().(encoding.BinaryMarshaler).MarshalBinary()
	f.Add(empty, []byte("more"))
	f.Add(empty[:50], []byte{})
	f.Fuzz(func(t *testing.T, state, more []byte) {
		ours, theirs := v.New(), v.Standard()
		ourErr := ours.(encoding.BinaryUnmarshaler).UnmarshalBinary(state)
		if err := theirs.(encoding.BinaryUnmarshaler).UnmarshalBinary(state); (ourErr == nil) != (err == nil) {
			t.Fatalf("error %v, but the standard library's is %v", ourErr, err)
		}
		ours.Write(more)
		theirs.Write(more)
		expect(t, marshal(t, ours), marshal(t, theirs), "the state")
	})
}
