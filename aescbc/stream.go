package aescbc

import (
	"crypto/aes"
	"strconv"
	"unsafe"

	"github.com/hotpath/hotpath/internal/cpu"
	"github.com/hotpath/hotpath/internal/race"
)

// A stream is a key for one direction, and a chaining value.
// The kernels know its layout.
type stream struct {
	std    *stdKey // does the work if there are no kernels; first, so the collector scans one word
	rounds uint8   // 10, 12 or 14 if the kernels do the work, else 0
	slot   uint8   // scratch for EncryptMany; any value is valid
	_      [6]byte
	iv     [BlockSize]byte
	keys   [15][BlockSize]byte // rounds+1 round keys, then zeros
}

type direction bool

const (
	encrypting direction = false
	decrypting direction = true
)

// maxCall bounds the bytes of one call of a single-stream kernel, which cannot
// be preempted. Encrypting them takes about 40 µs.
const maxCall = 64 << 10

// useKernels reports whether new keys go to the kernels.
func useKernels() bool { return cpu.AES && !cpu.FIPS }

type ivSizeError int

func (n ivSizeError) Error() string {
	return "aescbc: IV has " + strconv.Itoa(int(n)) + " bytes, want 16"
}

//hotpath:noalloc
//hotpath:noescape key iv
func (s *stream) init(key, iv []byte, dir direction) error {
	if !validKeySize(len(key)) || len(iv) != BlockSize || !useKernels() {
		return s.initSlowly(key, iv, dir)
	}
	race.Read(key)
	if rounds := uint8(6 + len(key)/4); s.rounds != rounds {
		s.std, s.rounds = nil, rounds
		*(*[4][BlockSize]byte)(s.keys[11:]) = [4][BlockSize]byte{} // what an earlier, longer key left
	}
	s.iv = [BlockSize]byte(iv)
	switch {
	case cpu.AVX2 && dir == encrypting:
		expandKeyAVX(s, key)
	case cpu.AVX2:
		expandInverseKeyAVX(s, key)
	default:
		if expandKey(s, key); dir == decrypting {
			invertKey(s, int(s.rounds))
		}
	}
	return nil
}

func validKeySize(n int) bool { return n == 16 || n == 24 || n == 32 }

// initSlowly handles errors and the fallback.
//
//hotpath:mayalloc
func (s *stream) initSlowly(key, iv []byte, dir direction) (err error) {
	s.wipe()
	if !validKeySize(len(key)) {
		return aes.KeySizeError(len(key))
	}
	if len(iv) != BlockSize {
		return ivSizeError(len(iv))
	}
	s.iv = [BlockSize]byte(iv)
	s.std, err = newStdKey(key, dir)
	return err
}

// wipe is not inlined, so that the compiler cannot find its stores dead.
//
//go:noinline
func (s *stream) wipe() { *s = stream{} }

func asIV(iv []byte) [BlockSize]byte {
	if len(iv) != BlockSize {
		panic(ivSizeError(len(iv)))
	}
	return [BlockSize]byte(iv)
}

// encrypt continues from iv and updates it. It only reads s, so goroutines
// with IVs of their own may share s.
//
//hotpath:noalloc
//hotpath:noescape iv dst src
func (s *stream) encrypt(iv *[BlockSize]byte, dst, src []byte) {
	checkBuffers(dst, src, BlockSize)
	if !s.fitsOneCall(src) {
		s.cryptSlowly(iv, dst, src, encrypting)
		return
	}
	s.tellRaceDetector(iv, dst, src)
	encryptBlocks(s, iv, &dst[0], &src[0], len(src))
}

// decrypt mirrors encrypt.
//
//hotpath:noalloc
//hotpath:noescape iv dst src
func (s *stream) decrypt(iv *[BlockSize]byte, dst, src []byte) {
	checkBuffers(dst, src, BlockSize)
	if !s.fitsOneCall(src) {
		s.cryptSlowly(iv, dst, src, decrypting)
		return
	}
	s.tellRaceDetector(iv, dst, src)
	decryptBlocks(s, iv, &dst[0], &src[0], len(src))
}

//hotpath:inline
func (s *stream) fitsOneCall(src []byte) bool {
	return s.rounds != 0 && len(src) > 0 && len(src) <= maxCall
}

// cryptSlowly handles all that is not one call of a kernel.
func (s *stream) cryptSlowly(iv *[BlockSize]byte, dst, src []byte, dir direction) {
	if s.rounds == 0 {
		s.checkKey()
		s.std.crypt(iv, dst, src)
		return
	}
	for len(src) > 0 {
		// The stack checks of these calls let the scheduler in.
		n := min(len(src), maxCall)
		if dir == encrypting {
			s.encrypt(iv, dst[:n], src[:n])
		} else {
			s.decrypt(iv, dst[:n], src[:n])
		}
		dst, src = dst[n:], src[n:]
	}
}

func (s *stream) tellRaceDetector(iv *[BlockSize]byte, dst, src []byte) {
	if race.Enabled {
		race.ReadValue(&s.keys)
		race.WriteValue(iv)
		race.Read(src)
		race.Write(dst[:len(src)])
	}
}

//hotpath:inline
func (s *stream) checkKey() {
	if s.rounds == 0 && s.std == nil {
		panic("aescbc: no key: Init was not called or failed, or Wipe was called")
	}
}

//hotpath:inline
func checkBuffers(dst, src []byte, blockSize uint) {
	if uint(len(src))%blockSize != 0 {
		panic("aescbc: input not full blocks")
	}
	if len(dst) < len(src) {
		panic("aescbc: output smaller than input")
	}
	checkAlias(dst[:len(src)], src)
}

func checkAlias(dst, src []byte) {
	if overlapInexactly(dst, src) {
		panic("aescbc: invalid buffer overlap")
	}
}

// overlapInexactly reports whether dst and src share memory without starting
// together. Either both are empty or neither is.
func overlapInexactly(dst, src []byte) bool {
	gap := uintptr(unsafe.Pointer(unsafe.SliceData(dst))) - uintptr(unsafe.Pointer(unsafe.SliceData(src)))
	return gap != 0 && (gap < uintptr(len(src)) || -gap < uintptr(len(dst)))
}
