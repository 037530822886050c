package aescbc

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hotpath/hotpath/internal/kerneltest"
)

func TestEncryptManyIV(t *testing.T) {
	eachBackend(t, func(t *testing.T) {
		r := kerneltest.NewRand(40)
		for n := range effort(120, 20) {
			keys := make([][]byte, 1+r.IntN(20))
			encrypters := make([]Encrypter, len(keys))
			for i := range keys {
				keys[i] = r.Bytes(keySizes[r.IntN(1+n%3)])
				encrypters[i] = *newEncrypter(keys[i], r.Bytes(BlockSize))
			}
			before := slices.Clone(encrypters)
			jobs := make([]Job, r.IntN(4<<(n%8)))
			ivs, want := make([][BlockSize]byte, len(jobs)), make([][]byte, len(jobs))
			for i := range jobs {
				k, src := r.IntN(len(keys)), r.Bytes(BlockSize*r.Length(n%10, 4))
				ivs[i], jobs[i] = [BlockSize]byte(r.Bytes(BlockSize)), Job{&encrypters[k], src, src}
				if want[i] = crypted(reference(keys[k], ivs[i][:], encrypting), src); r.IntN(2) == 0 {
					jobs[i].Dst = make([]byte, len(src))
				}
			}
			ivsBefore := slices.Clone(ivs)
			EncryptManyIV(jobs, ivs)
			for i, j := range jobs {
				if !bytes.Equal(j.Dst, want[i]) {
					t.Fatalf("job %d of %d, %d bytes, is wrong", i, len(jobs), len(j.Src))
				}
			}
			if !slices.Equal(encrypters, before) || !slices.Equal(ivs, ivsBefore) {
				t.Fatal("an Encrypter or an IV changed")
			}
		}
	})
}

func TestEncryptManyIVStaysOnTheStack(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		kerneltest.NoAllocs(t, "EncryptManyIV", func() {
			var e Encrypter
			var a, b [1024]byte
			var ivs [2][BlockSize]byte
			if e.Init(a[:16], a[:16]) != nil {
				t.Error("key refused")
			}
			EncryptManyIV([]Job{{&e, a[:], a[:]}, {&e, b[:], b[:]}}, ivs[:])
		})
	})
}

func TestNilEncrypterIsNamed(t *testing.T) {
	for _, at := range []int{0, 1, 5} {
		jobs := make([]Job, 6)
		for i := range jobs {
			jobs[i] = Job{newEncrypter(zeroIV, zeroIV), make([]byte, 256), make([]byte, 256)}
		}
		kerneltest.Panics(t, "too few IVs", func() { EncryptManyIV(jobs, make([][BlockSize]byte, 5)) })
		jobs[at].E = nil
		for _, call := range []func(){func() { EncryptMany(jobs) }, func() { EncryptManyIV(jobs, make([][BlockSize]byte, 6)) }} {
			func() {
				defer func() {
					if got := fmt.Sprint(recover()); !strings.Contains(got, "Job.E is nil") || slices.Max(jobs[0].Dst) != 0 {
						t.Errorf("job %d: panic %q, or something was written", at, got)
					}
				}()
				call()
			}()
		}
	}
}
