package main

import (
	"sync"

	sha256simd "github.com/minio/sha256-simd"
	"golang.org/x/sys/cpu"
)

func sha256Server() []peer {
	if !cpu.X86.HasAVX512BW || !cpu.X86.HasAVX512DQ || !cpu.X86.HasAVX512VL {
		return nil
	}
	server := sync.OnceValue(sha256simd.NewAvx512Server)
	return []peer{hashServer("minio/sha256-simd, AVX-512 server", func(dst, src []byte) {
		h := sha256simd.NewAvx512(server())
		h.Write(src)
		h.Sum(dst[:0])
	})}
}
