package main

import (
	"crypto/sha256"

	sha256simd "github.com/minio/sha256-simd"

	"github.com/hotpath/hotpath/dev/bench/results"
)

// sha256Rivals returns minio/sha256-simd's plain call and, where it can run, its server.
func sha256Rivals() []peer {
	return append(sha256Server(), peer{name: "minio/sha256-simd", kind: results.Rival, prepare: eachStream(func(dst, src []byte) {
		*(*[sha256.Size]byte)(dst) = sha256simd.Sum256(src)
	})})
}
