package shared_test

import (
	"fmt"
	"hash"
	"sync"
	"testing"
)

// BenchmarkGoroutines times goroutines that each hash 8 MiB in 32 KiB writes.
func BenchmarkGoroutines(b *testing.B) {
	const writes = 256
	p := pattern[:32<<10]
	for _, a := range algorithms {
		for _, n := range []int{1, 2, 3, 4, 8, 64, 1024} {
			run := func(name string, newHash func() hash.Hash) {
				b.Run(fmt.Sprintf("%s/%d/%s", a.name, n, name), func(b *testing.B) {
					b.SetBytes(int64(n) * writes * int64(len(p)))
					for b.Loop() {
						var streams sync.WaitGroup
						for range n {
							streams.Go(func() {
								h := newHash()
								for range writes {
									h.Write(p)
								}
								h.Sum(nil)
							})
						}
						streams.Wait()
					}
				})
			}
			run("shared", a.shared)
			run("plain", a.plain)
		}
	}
}
