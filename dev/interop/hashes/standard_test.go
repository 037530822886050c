package hashes

import (
	"crypto/hkdf"
	"crypto/hmac"
	stdmd5 "crypto/md5"
	"crypto/pbkdf2"
	stdsha1 "crypto/sha1"
	stdsha256 "crypto/sha256"
	stdsha512 "crypto/sha512"
	"encoding"
	"hash"
	"testing"

	"github.com/hotpath/hotpath/internal/kerneltest"
	"github.com/hotpath/hotpath/md5"
	"github.com/hotpath/hotpath/sha1"
	"github.com/hotpath/hotpath/sha256"
	"github.com/hotpath/hotpath/sha512"
)

func checkSumMany[Sum comparable](t *testing.T, sumMany func([]Sum, [][]byte), theirSum func([]byte) Sum) {
	onEachBackend(t, func(t *testing.T, r kerneltest.Rand) {
		for round := range 60 {
			msgs := randomMessages(r)
			sums := make([]Sum, len(msgs))
			sumMany(sums, msgs)
			for i, msg := range msgs {
				if want := theirSum(msg); sums[i] != want {
					t.Fatalf("round %d, message %d of %d bytes: got %v, want %v", round, i, len(msg), sums[i], want)
				}
			}
		}
	})
}

func TestSumManyMD5(t *testing.T)    { checkSumMany(t, md5.SumMany, stdmd5.Sum) }
func TestSumManySHA1(t *testing.T)   { checkSumMany(t, sha1.SumMany, stdsha1.Sum) }
func TestSumManySHA256(t *testing.T) { checkSumMany(t, sha256.SumMany, stdsha256.Sum256) }
func TestSumManySHA512(t *testing.T) { checkSumMany(t, sha512.SumMany, stdsha512.Sum512) }

func (d dropIn) constructors() (ours, theirs func() hash.Hash) {
	return func() hash.Hash { return must(d.ours(nil)) }, func() hash.Hash { return must(d.theirs(nil)) }
}

// crypto/hmac marshals and restores the states of its padded key, so these use more than Write and Sum.
func TestInsideTheStandardLibrary(t *testing.T) {
	r := kerneltest.NewRand(1)
	for _, d := range standardDropIns {
		ours, theirs := d.constructors()
		for _, keySize := range []int{0, 32, 64, 65, 128, 129} {
			key, text := r.Bytes(keySize), r.Bytes(200)
			var outputs [2][]byte
			for i, newHash := range []func() hash.Hash{ours, theirs} {
				mac := hmac.New(newHash, key)
				for n := range 3 {
					mac.Reset()
					must(mac.Write(text[:90*n]))
					outputs[i] = must(mac.(hash.Cloner).Clone()).Sum(outputs[i])
				}
				outputs[i] = append(outputs[i], must(hkdf.Key(newHash, key, text, "info", 200))...)
				outputs[i] = append(outputs[i], must(pbkdf2.Key(newHash, string(key), text, 3, 100))...)
			}
			same(t, outputs[0], outputs[1], "%s with a key of %d bytes", d.name, keySize)
		}
	}
}

func TestStatesAreTheStandardLibrarys(t *testing.T) {
	text := kerneltest.NewRand(1).Bytes(300)
	for _, d := range standardDropIns {
		ours, theirs := must(d.ours(nil)), must(d.theirs(nil))
		for n := range text {
			same(t, must(marshal(ours)), must(marshal(theirs)), "%s after %d bytes", d.name, n)
			must(ours.Write(text[n : n+1]))
			must(theirs.Write(text[n : n+1]))
		}
		// A state of another hash, of another size of this one, or of the wrong length, is refused alike.
		for _, other := range standardDropIns {
			whole := must(marshal(must(other.theirs(nil))))
			for _, state := range [][]byte{whole, whole[:len(whole)-1], append(whole, 0), whole[:3], nil} {
				got, want := ours.(encoding.BinaryUnmarshaler).UnmarshalBinary(state), theirs.(encoding.BinaryUnmarshaler).UnmarshalBinary(state)
				if (got == nil) != (want == nil) {
					t.Errorf("%s given %d bytes of %s's state: our error is %v, theirs %v", d.name, len(state), other.name, got, want)
				}
				same(t, ours.Sum(nil), theirs.Sum(nil), "%s given %d bytes of %s's state", d.name, len(state), other.name)
			}
		}
	}
}

// A program that swaps its import must still find the hashes in package crypto, whoever provides them.
func TestSHA2StaysRegistered(t *testing.T) {
	for _, tags := range []string{"", "purego"} {
		if got, want := goCommand(t, ".", nil, "run", "-tags", tags, "./testdata/sha2"), "28 32 48 64 28 32"; got != want {
			t.Errorf("with tags %q, the digests' sizes are %s, want %s", tags, got, want)
		}
	}
}
