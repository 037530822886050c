package main

import (
	stdmd5 "crypto/md5"
	stdsha1 "crypto/sha1"
	"hash"
	"io"
	"sync"
	"unsafe"

	md5simd "github.com/minio/md5-simd"
	xblake2b "golang.org/x/crypto/blake2b"
	xblake2s "golang.org/x/crypto/blake2s"

	"github.com/hotpath/hotpath/blake2b"
	"github.com/hotpath/hotpath/blake2s"
	"github.com/hotpath/hotpath/dev/bench/native"
	"github.com/hotpath/hotpath/md5"
	"github.com/hotpath/hotpath/sha1"
)

// hashes lists the descriptions, here and in sha2.go. Every suite of hashes takes its rows from them.
var hashes = []hashAlgorithm{md5Hash, sha1Hash, sha256Hash, sha512Hash, blake2bHash, blake2sHash}

// asSums views dst as the arrays that a SumMany fills.
func asSums[Sum any](dst []byte) []Sum {
	return unsafe.Slice((*Sum)(unsafe.Pointer(&dst[0])), len(dst)/int(unsafe.Sizeof(*new(Sum))))
}

var md5Server = sync.OnceValue(md5simd.NewServer)

var md5Hash = hashAlgorithm{
	name: "MD5", native: native.MD5, size: md5.Size, blockSize: md5.BlockSize, leastPadding: 9,
	ours: hashPackage{
		sum:   func(dst, src []byte) { *(*[md5.Size]byte)(dst) = md5.Sum(src) },
		fresh: func(dst, src []byte) { h := md5.New(); h.Write(src); h.Sum(dst[:0]) },
		new:   md5.New,
	},
	theirs: hashPackage{
		name:  "crypto/md5",
		sum:   func(dst, src []byte) { *(*[md5.Size]byte)(dst) = stdmd5.Sum(src) },
		fresh: func(dst, src []byte) { h := stdmd5.New(); h.Write(src); h.Sum(dst[:0]) },
		new:   stdmd5.New,
	},
	sumMany: func(dst []byte, msgs [][]byte) { md5.SumMany(asSums[[md5.Size]byte](dst), msgs) },
	digests: batchesOf(md5.WriteMany, md5.FinishMany),
	rivals: []peer{hashServer("minio/md5-simd", func(dst, src []byte) {
		h := md5Server().NewHash()
		defer h.Close()
		h.Write(src)
		h.Sum(dst[:0])
	})},
	streamLimit: md5Stream, lanesLimit: md5Lanes,
	longCount: 96, shortCount: 960,
	targets: hashTargets{long: ratios{9, 1.2}, short: ratios{6, 0}},
}

var sha1Hash = hashAlgorithm{
	name: "SHA-1", native: native.SHA1, size: sha1.Size, blockSize: sha1.BlockSize, leastPadding: 9,
	ours: hashPackage{
		sum:   func(dst, src []byte) { *(*[sha1.Size]byte)(dst) = sha1.Sum(src) },
		fresh: func(dst, src []byte) { h := sha1.New(); h.Write(src); h.Sum(dst[:0]) },
		new:   sha1.New,
	},
	theirs: hashPackage{
		name:  "crypto/sha1",
		sum:   func(dst, src []byte) { *(*[sha1.Size]byte)(dst) = stdsha1.Sum(src) },
		fresh: func(dst, src []byte) { h := stdsha1.New(); h.Write(src); h.Sum(dst[:0]) },
		new:   stdsha1.New,
	},
	sumMany:   func(dst []byte, msgs [][]byte) { sha1.SumMany(asSums[[sha1.Size]byte](dst), msgs) },
	digests:   batchesOf(sha1.WriteMany, sha1.FinishMany),
	longCount: 96, shortCount: 960,
	targets: hashTargets{long: ratios{4.3, 0}, short: ratios{4, 0}},
}

// SumMany leaves its digest as it was, so a careful user prepares one and keeps it.
var (
	unkeyedB = value(blake2b.New512(nil)).(*blake2b.Digest)
	unkeyedS = value(blake2s.New256(nil)).(*blake2s.Digest)
)

var blake2bHash = hashAlgorithm{
	name: "BLAKE2b", native: native.BLAKE2b, size: blake2b.Size, blockSize: blake2b.BlockSize,
	ours: hashPackage{
		sum:   func(dst, src []byte) { *(*[blake2b.Size]byte)(dst) = blake2b.Sum512(src) },
		fresh: func(dst, src []byte) { h, _ := blake2b.New512(nil); h.Write(src); h.Sum(dst[:0]) },
		new:   func() hash.Hash { return value(blake2b.New512(nil)) },
		keyed: blake2b.New512,
		xof:   func() (io.ReadWriter, error) { return blake2b.NewXOF(blake2b.OutputLengthUnknown, nil) },
	},
	theirs: hashPackage{
		name:  "x/crypto",
		sum:   func(dst, src []byte) { *(*[blake2b.Size]byte)(dst) = xblake2b.Sum512(src) },
		fresh: func(dst, src []byte) { h, _ := xblake2b.New512(nil); h.Write(src); h.Sum(dst[:0]) },
		new:   func() hash.Hash { return value(xblake2b.New512(nil)) },
		keyed: xblake2b.New512,
		xof:   func() (io.ReadWriter, error) { return xblake2b.NewXOF(xblake2b.OutputLengthUnknown, nil) },
	},
	sumMany:     func(dst []byte, msgs [][]byte) { unkeyedB.SumMany(dst[:0], msgs) },
	digests:     batchesOf(blake2b.WriteMany, blake2b.FinishMany),
	parallel:    func(dst, src []byte) { var d blake2b.Parallel; d.Write(src); d.Sum(dst[:0]) },
	streamLimit: blake2bStream, lanesLimit: blake2bLanes, leavesLimit: blake2bLeaves,
	longCount: 64, shortCount: 512,
	targets: hashTargets{stream: 1.2, pairs: 1, long: ratios{3.3, 1.05}, short: ratios{2.8, 1.3}},
}

var blake2sHash = hashAlgorithm{
	name: "BLAKE2s", native: native.BLAKE2s, size: blake2s.Size, blockSize: blake2s.BlockSize,
	ours: hashPackage{
		sum:   func(dst, src []byte) { *(*[blake2s.Size]byte)(dst) = blake2s.Sum256(src) },
		fresh: func(dst, src []byte) { h, _ := blake2s.New256(nil); h.Write(src); h.Sum(dst[:0]) },
		new:   func() hash.Hash { return value(blake2s.New256(nil)) },
		keyed: blake2s.New256,
		xof:   func() (io.ReadWriter, error) { return blake2s.NewXOF(blake2s.OutputLengthUnknown, nil) },
	},
	theirs: hashPackage{
		name:  "x/crypto",
		sum:   func(dst, src []byte) { *(*[blake2s.Size]byte)(dst) = xblake2s.Sum256(src) },
		fresh: func(dst, src []byte) { h, _ := xblake2s.New256(nil); h.Write(src); h.Sum(dst[:0]) },
		new:   func() hash.Hash { return value(xblake2s.New256(nil)) },
		keyed: xblake2s.New256,
		xof:   func() (io.ReadWriter, error) { return xblake2s.NewXOF(xblake2s.OutputLengthUnknown, nil) },
	},
	sumMany:     func(dst []byte, msgs [][]byte) { unkeyedS.SumMany(dst[:0], msgs) },
	digests:     batchesOf(blake2s.WriteMany, blake2s.FinishMany),
	parallel:    func(dst, src []byte) { var d blake2s.Parallel; d.Write(src); d.Sum(dst[:0]) },
	streamLimit: blake2sStream, lanesLimit: blake2sLanes, leavesLimit: blake2sLeaves,
	longCount: 64, shortCount: 512,
	targets: hashTargets{stream: 1.07, pairs: 1, long: ratios{4.7, 1.05}, short: ratios{4, 1.3}},
}
