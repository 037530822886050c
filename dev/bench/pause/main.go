// Pause shows how long one call on 256 MiB holds up a stop-the-world. The
// runtime cannot preempt assembly, so a careless kernel stalls every goroutine
// whenever the garbage collector starts.
//
//	go run ./dev/bench pause
package main

import (
	"crypto/aes"
	"crypto/cipher"
	stdmd5 "crypto/md5"
	"fmt"
	"log"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	xblake2b "golang.org/x/crypto/blake2b"

	"github.com/hotpath/hotpath/aescbc"
	"github.com/hotpath/hotpath/blake2b"
	"github.com/hotpath/hotpath/blake2s"
	"github.com/hotpath/hotpath/md5"
	"github.com/hotpath/hotpath/sha256"
	"github.com/hotpath/hotpath/sha512"
)

func main() {
	data := slices.Repeat([]byte{1}, 256<<20)
	parts := slices.Collect(slices.Chunk(data, 4<<20))
	key := make([]byte, aes.BlockSize)
	block, err := aescbc.NewCipher(key)
	if err != nil {
		log.Fatal(err)
	}
	jobs := make([]aescbc.Job, len(parts))
	for i, part := range parts {
		jobs[i] = aescbc.Job{E: new(aescbc.Encrypter), Dst: part, Src: part}
		if err := jobs[i].E.Init(key, key); err != nil {
			log.Fatal(err)
		}
	}
	inPlace := func(mode cipher.BlockMode) func() { return func() { mode.CryptBlocks(data, data) } }

	report("md5.Sum", ours, func() { md5.Sum(data) })
	report("md5.Sum", "crypto/md5", func() { stdmd5.Sum(data) })
	report("md5.SumMany", ours, func() { md5.SumMany(make([][md5.Size]byte, len(parts)), parts) })
	report("sha256.Sum256", ours, func() { sha256.Sum256(data) })
	report("sha256.SumMany", ours, func() { sha256.SumMany(make([][sha256.Size]byte, len(parts)), parts) })
	report("sha512.Sum512", ours, func() { sha512.Sum512(data) })
	report("sha512.SumMany", ours, func() { sha512.SumMany(make([][sha512.Size]byte, len(parts)), parts) })
	report("blake2b.Sum512", ours, func() { blake2b.Sum512(data) })
	report("blake2b.Sum512", "x/crypto", func() { xblake2b.Sum512(data) })
	report("blake2s SumMany", ours, func() { new(blake2s.Digest).SumMany(nil, parts) })
	report("blake2b.Parallel", ours, func() { _, _ = new(blake2b.Parallel).Write(data) })
	report("blake2b.Extendable", ours, func() { _, _ = new(blake2b.Extendable).Read(data) })
	report("aescbc encryption", ours, inPlace(aescbc.NewCBCEncrypter(block, key)))
	report("aescbc decryption", ours, inPlace(aescbc.NewCBCDecrypter(block, key)))
	report("aescbc.EncryptMany", ours, func() { aescbc.EncryptMany(jobs) })
}

const ours = "hotpath"

// report stops the world every millisecond while work runs, and prints the longest that took.
func report(name, contender string, work func()) {
	var done atomic.Bool
	go func() {
		work()
		done.Store(true)
	}()
	var pauses []time.Duration
	var stats runtime.MemStats
	for len(pauses) == 0 || !done.Load() {
		time.Sleep(time.Millisecond)
		start := time.Now()
		runtime.ReadMemStats(&stats)
		pauses = append(pauses, time.Since(start))
	}
	fmt.Printf("%s,%s,0,%d\n", name, contender, slices.Max(pauses))
}
