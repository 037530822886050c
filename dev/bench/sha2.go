package main

import (
	stdsha256 "crypto/sha256"
	stdsha512 "crypto/sha512"

	"github.com/hotpath/hotpath/dev/bench/native"
	"github.com/hotpath/hotpath/sha256"
	"github.com/hotpath/hotpath/sha512"
)

func hmacManyOf[Sum, K any, P interface {
	*K
	Init(key []byte)
}](hmacMany func([]Sum, []P, [][]byte)) contender {
	return func(w work) func(int) {
		keys := statesFor(w, func(s native.Stream) P {
			key := P(new(K))
			key.Init(macKey(s))
			return key
		})
		return repeat(func() { hmacMany(asSums[Sum](w.digests), keys, w.msgs) })
	}
}

var sha256Hash = hashAlgorithm{
	name: "SHA-256", native: native.SHA256, size: sha256.Size, blockSize: sha256.BlockSize, leastPadding: 9,
	ours: hashPackage{
		sum:   func(dst, src []byte) { *(*[sha256.Size]byte)(dst) = sha256.Sum256(src) },
		fresh: func(dst, src []byte) { h := sha256.New(); h.Write(src); h.Sum(dst[:0]) },
		new:   sha256.New,
	},
	theirs: hashPackage{
		name:  "crypto/sha256",
		sum:   func(dst, src []byte) { *(*[sha256.Size]byte)(dst) = stdsha256.Sum256(src) },
		fresh: func(dst, src []byte) { h := stdsha256.New(); h.Write(src); h.Sum(dst[:0]) },
		new:   stdsha256.New,
	},
	sumMany:    func(dst []byte, msgs [][]byte) { sha256.SumMany(asSums[[sha256.Size]byte](dst), msgs) },
	digests:    batchesOf(sha256.WriteMany, sha256.FinishMany),
	hmacMany:   hmacManyOf(sha256.HMACMany),
	rivals:     sha256Rivals(),
	lanesLimit: sha256Lanes,
	longCount:  96, shortCount: 960,
	targets: hashTargets{long: ratios{2.1, 1}, eight: ratios{1.55, 1}, short: ratios{3, 1.5}},
}

var sha512Hash = hashAlgorithm{
	name: "SHA-512", native: native.SHA512, size: sha512.Size, blockSize: sha512.BlockSize, leastPadding: 17,
	ours: hashPackage{
		sum:   func(dst, src []byte) { *(*[sha512.Size]byte)(dst) = sha512.Sum512(src) },
		fresh: func(dst, src []byte) { h := sha512.New(); h.Write(src); h.Sum(dst[:0]) },
		new:   sha512.New,
	},
	theirs: hashPackage{
		name:  "crypto/sha512",
		sum:   func(dst, src []byte) { *(*[sha512.Size]byte)(dst) = stdsha512.Sum512(src) },
		fresh: func(dst, src []byte) { h := stdsha512.New(); h.Write(src); h.Sum(dst[:0]) },
		new:   stdsha512.New,
	},
	sumMany:    func(dst []byte, msgs [][]byte) { sha512.SumMany(asSums[[sha512.Size]byte](dst), msgs) },
	digests:    batchesOf(sha512.WriteMany, sha512.FinishMany),
	hmacMany:   hmacManyOf(sha512.HMACMany),
	lanesLimit: sha512Lanes,
	longCount:  96, shortCount: 960,
	targets: hashTargets{long: ratios{5.5, 1}, short: ratios{5.5, 1.2}},
}
