package sha256

import (
	"bytes"
	"crypto/fips140"
	"crypto/hmac"
	standard "crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hotpath/hotpath/internal/cpu"
	"github.com/hotpath/hotpath/internal/hashtest"
	"github.com/hotpath/hotpath/internal/kerneltest"
)

func newHMAC(key []byte) *HMAC {
	k := new(HMAC)
	k.Init([]byte("an earlier key"))
	k.Init(key)
	return k
}

func TestRFC4231(t *testing.T) {
	long := strings.Repeat("\xaa", 131)
	cases := [][2]string{
		{strings.Repeat("\x0b", 20), "Hi There"},
		{"Jefe", "what do ya want for nothing?"},
		{long[:20], strings.Repeat("\xdd", 50)},
		{string(kerneltest.Unhex("0102030405060708090a0b0c0d0e0f10111213141516171819")), strings.Repeat("\xcd", 50)},
		{strings.Repeat("\x0c", 20), "Test With Truncation"},
		{long, "Test Using Larger Than Block-Size Key - Hash Key First"},
		{long, "This is a test using a larger than block-size key and a larger than block-size data. " +
			"The key needs to be hashed before being used by the HMAC algorithm."},
	}
	hashtest.Each(t, func(t *testing.T) {
		keys, msgs, tags := make([]*HMAC, len(cases)), make([][]byte, len(cases)), make([][Size]byte, len(cases))
		for i, c := range cases {
			keys[i], msgs[i] = newHMAC([]byte(c[0])), []byte(c[1])
		}
		HMACMany(tags, keys, msgs)
		for i, want := range rfc4231Tags {
			if one := keys[i].Sum(msgs[i]); hex.EncodeToString(one[:]) != want || tags[i] != one {
				t.Errorf("case %d: Sum %x, HMACMany %x, want %s", i+1, one, tags[i], want)
			}
		}
	})
}

func checkRandomHMACs(t *testing.T) {
	r := kerneltest.NewRand(1)
	for _, count := range []int{0, 1, 2, 3, 4, 7, 13, 16, 17, 65, 66, 150} {
		for _, equal := range []bool{false, true} {
			keys, msgs := make([]*HMAC, count), make([][]byte, count)
			tags, want := make([][Size]byte, count), make([][Size]byte, count)
			var key []byte
			length := r.Length(10, BlockSize)
			for i := range keys {
				if keys[i] = keys[max(i-1, 0)]; i == 0 || r.IntN(3) > 0 {
					key = r.Bytes(r.Length(9, BlockSize))
					keys[i] = newHMAC(key)
				}
				if !equal {
					length = r.Length(13, BlockSize)
				}
				if msgs[i] = r.Bytes(length); length <= Size {
					msgs[i] = tags[i][:copy(tags[i][:], msgs[i])] // in place
				}
				mac := hmac.New(standard.New, key)
				mac.Write(msgs[i])
				if want[i] = [Size]byte(mac.Sum(nil)); keys[i].Sum(msgs[i]) != want[i] {
					t.Fatalf("Sum is wrong for a key of %d bytes and a message of %d", len(key), length)
				}
			}
			if HMACMany(tags, keys, msgs); !slices.Equal(tags, want) {
				t.Fatalf("HMACMany is wrong for %d messages", count)
			}
		}
	}
}

func TestRandomHMACs(t *testing.T) { hashtest.Each(t, checkRandomHMACs) }

// Pairs of one length have a kernel of their own, which pads in registers.
func TestHMACsOfEveryLengthAtPageEdges(t *testing.T) {
	mem := kerneltest.Guarded(t, 1)
	copy(mem, kerneltest.NewRand(2).Bytes(len(mem)))
	secrets := [][]byte{mem[:20], mem[20:50], mem[:20]}
	keys := []*HMAC{newHMAC(secrets[0]), newHMAC(secrets[1]), newHMAC(secrets[2])}
	hashtest.Each(t, func(t *testing.T) {
		for n := range 2*BlockSize + 2 {
			msgs, tags := [][]byte{mem[:n], mem[len(mem)-n:], mem[len(mem)-n:]}, make([][Size]byte, 3)
			HMACMany(tags, keys, msgs)
			for i, tag := range tags {
				mac := hmac.New(standard.New, secrets[i])
				if mac.Write(msgs[i]); tag != [Size]byte(mac.Sum(nil)) {
					t.Fatalf("tag %d of %d bytes is wrong", i, n)
				}
			}
		}
	})
}

func TestFIPSMode(t *testing.T) {
	defer func(was bool) { cpu.FIPS = was }(cpu.FIPS)
	cpu.FIPS = true
	t.Run("HMAC", checkRandomHMACs)
	t.Run("hashes", func(t *testing.T) {
		msg := kerneltest.NewRand(1).Bytes(1000)
		for i, v := range testVariants {
			theirs := v.Standard()
			theirs.Write(msg)
			ds := slices.Repeat([]*Digest{v.New().(*Digest)}, 9)
			if got := FinishMany(v.Sum(msg), ds, slices.Repeat([][]byte{msg}, 9)); !bytes.Equal(got, bytes.Repeat(theirs.Sum(nil), 10)) {
				t.Errorf("variant %d is wrong", i)
			}
		}
	})
	t.Run("allocations", checkNoAllocs)
}

func TestFIPSOnlyRefusesAShortKeyInInit(t *testing.T) {
	if !fips140.Enforced() {
		kerneltest.RerunFIPSOnly(t)
		return
	}
	k := newHMAC(make([]byte, 14))
	want := k.Sum(nil)
	if kerneltest.Panics(t, "13 bytes", func() { k.Init(bytes.Repeat([]byte{1}, 13)) }); k.Sum(nil) != want {
		t.Error("a refused key replaced the earlier one")
	}
}

func TestHMACStaysOnTheStack(t *testing.T) {
	hashtest.Each(t, func(t *testing.T) {
		kerneltest.NoAllocs(t, "HMAC", func() {
			var k HMAC
			var msg [300]byte
			var tags [3][Size]byte
			k.Init(msg[:20])
			k.Init(msg[:])
			k.Sum(msg[:])
			HMACMany(tags[:], []*HMAC{&k, &k, &k}, [][]byte{msg[:], msg[1:], msg[200:]})
		})
	})
}

func TestBadHMACsPanicBeforeWriting(t *testing.T) {
	k, tags, msgs := newHMAC(nil), make([][Size]byte, 3), make([][]byte, 3)
	kerneltest.Panics(t, "Sum without Init", func() { new(HMAC).Sum(nil) })
	kerneltest.Panics(t, "too few tags", func() { HMACMany(tags[:2], []*HMAC{k, k, k}, msgs) })
	for name, keys := range map[string][]*HMAC{"too few keys": {k, k}, "nil key": {k, k, nil}, "no Init": {k, k, {}}} {
		kerneltest.Panics(t, name, func() { HMACMany(tags, keys, msgs) })
	}
	if tags[0] != [Size]byte{} {
		t.Error("a refused batch wrote a tag")
	}
}

func TestPrintingShowsNoKey(t *testing.T) {
	k := newHMAC([]byte("secret"))
	if got, want := fmt.Sprintf("%v %#v %x", k, *k, k), "sha256.HMAC sha256.HMAC sha256.HMAC"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
