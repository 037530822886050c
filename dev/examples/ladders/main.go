// Ladders measures the ladders of docs/guide.md. A ladder's rungs take turns in
// slices of a millisecond, and each is compared with the first.
//
//	go run ./dev/examples/ladders [-time DURATION]
package main

import (
	"flag"
	"fmt"
	"image"
	"log"
	"testing"
	"time"

	"github.com/hotpath/hotpath/dev/bench/duel"
	"github.com/hotpath/hotpath/dev/examples/blake2s"
	"github.com/hotpath/hotpath/dev/examples/cbc"
	"github.com/hotpath/hotpath/dev/examples/heap"
	"github.com/hotpath/hotpath/dev/examples/md5"
	"github.com/hotpath/hotpath/dev/examples/smallbuf"
	"github.com/hotpath/hotpath/internal/kerneltest"
)

var budget = flag.Duration("time", time.Second, "time to spend on each ladder")

func main() {
	flag.Parse()
	data := kerneltest.NewRand(1).Bytes(8 << 10)
	var l ladder
	for _, msg := range [][]byte{data, data[:8]} {
		for _, r := range blake2s.Rungs {
			l.add(r.Name, func() { r.Sum(msg) })
		}
		l.print(fmt.Sprintf("BLAKE2s, %d bytes", len(msg)))
	}

	for _, r := range md5.Rungs {
		l.add(r.Name, func() { r.Sum(data) })
	}
	l.print("MD5, 8192 bytes")

	var msgs [16][]byte
	for i := range msgs {
		msgs[i] = kerneltest.NewRand(uint64(i)).Bytes(len(data))
	}
	each := func(sum func([]byte)) func() {
		return func() {
			for _, msg := range msgs {
				sum(msg)
			}
		}
	}
	l.add("noalloc", each(func(msg []byte) { blake2s.Rungs[len(blake2s.Rungs)-1].Sum(msg) }))
	l.add("lanes", func() { blake2s.SumEach(&msgs) })
	l.print("BLAKE2s, 16 x 8192 bytes")
	l.add("unrolled", each(func(msg []byte) { md5.Rungs[len(md5.Rungs)-1].Sum(msg) }))
	l.add("lanes", func() { md5.SumEach(&msgs) })
	l.print("MD5, 16 x 8192 bytes")

	strip, img := heap.NewStrip(heap.Discard{}, 16), image.NewRGBA(image.Rect(0, 0, 16, 1))
	copy(img.Pix, data)
	for _, r := range heap.Rungs {
		l.add(r.Name, func() { r.Show(strip, img) })
	}
	l.print("Heap, 16 LEDs")
	l.add("Tx", func() { strip.Tx(data) })
	l.add("TxScratch", func() { strip.TxScratch(data) })
	l.print("Heap, the transfer alone")

	for _, r := range smallbuf.Rungs {
		l.add(r.Name, func() { r.String(data[:5]) })
	}
	l.print("Small buffer, 5 bytes")

	dst := make([]byte, 1024)
	for _, r := range cbc.Rungs {
		e, err := r.New(data[:16], [16]byte{})
		if err != nil {
			log.Fatal(err)
		}
		l.add(r.Name, func() { e.CryptBlocks(dst, data[:len(dst)]) })
	}
	l.print("CBC, 1024 bytes")
}

type ladder []duel.Contender

func (l *ladder) add(name string, work func()) {
	*l = append(*l, duel.Contender{Name: name, Run: func(n int) {
		for range n {
			work()
		}
	}})
}

// print measures the rungs, and empties the ladder for the next ones.
func (l *ladder) print(title string) {
	rungs := *l
	*l = nil
	fmt.Printf("%s\n\n| Rung | ns | Speed-up | Quartiles | Allocations |\n| --- | ---: | ---: | --- | ---: |\n", title)
	for i, t := range duel.Measure(duel.Row{Ours: rungs[0].Run, Peers: rungs[1:]}, *budget) {
		allocations := testing.AllocsPerRun(10, func() { rungs[i].Run(1) })
		fmt.Printf("| %s | %.1f | %.2fx | %.2f–%.2f | %v |\n", rungs[i].Name, t.Nanoseconds, 1/t.Ratio, 1/t.High, 1/t.Low, allocations)
	}
	fmt.Println()
}
