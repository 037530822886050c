package main

import (
	"bytes"
	"fmt"
	"log"
	"math"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/internal/kerneltest"
)

var random = kerneltest.NewRand(1)

// messages returns count messages of size bytes, one after another in memory.
func messages(count, size int) [][]byte {
	all := random.Bytes(count * size)
	msgs := make([][]byte, count)
	for i := range msgs {
		msgs[i] = all[i*size : (i+1)*size : (i+1)*size]
	}
	return msgs
}

// mixedMessages returns count messages whose lengths are whole units, spread
// evenly in log scale from one unit to limit, in random order.
func mixedMessages(count, unit, limit int) [][]byte {
	msgs := make([][]byte, count)
	for i, rank := range random.Perm(count) {
		msgs[i] = random.Bytes(unit * int(math.Pow(float64(limit/unit), float64(rank)/float64(count-1))))
	}
	return msgs
}

func totalLength(msgs [][]byte) (n int) {
	for _, m := range msgs {
		n += len(m)
	}
	return n
}

func sizeName(n int) string {
	switch {
	case n >= 1<<20 && n%(1<<20) == 0:
		return fmt.Sprintf("%d MiB", n>>20)
	case n >= 1<<10 && n%(1<<10) == 0:
		return fmt.Sprintf("%d KiB", n>>10)
	}
	return fmt.Sprintf("%d B", n)
}

// mustAgree stops the run if two contenders computed different results.
func mustAgree(work string, ours, theirs []byte) {
	if !bytes.Equal(ours, theirs) {
		log.Fatalf("%s: our result and the peer's differ", work)
	}
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func value[T any](v T, err error) T {
	must(err)
	return v
}

// purego reports whether assembly is compiled out, in our code and the Go peers'.
var purego = func() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.ContainsFunc(info.Settings, func(s debug.BuildSetting) bool {
		return s.Key == "-tags" && slices.Contains(strings.Split(s.Value, ","), "purego")
	})
}()
