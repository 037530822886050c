// Command lanes prints the table in docs/vector.md: the speed of each marked loop
// over that of its scalar form, and of the same loop in C. It needs gcc.
package main

// #cgo CFLAGS: -O3
// #cgo amd64 CFLAGS: -march=native
// #include "peers.h"
import "C"

import (
	"flag"
	"fmt"
	"time"

	"github.com/hotpath/hotpath/dev/bench/duel"
	"github.com/hotpath/hotpath/dev/examples/expand"
)

func repeated(work func()) func(int) {
	return func(n int) {
		for range n {
			work()
		}
	}
}

// peers returns the loops in C, by the place of their cases. Each repeats its work itself, so that a call costs nothing.
func peers(d *expand.Data) map[int]func(turns, times C.long) {
	return map[int]func(turns, times C.long){
		2: func(turns, times C.long) { C.mix((*C.uint64_t)(&d.Mixed[0]), (*C.uint64_t)(&d.Words[0]), turns, times) },
		3: func(turns, times C.long) { C.upper((*C.uint8_t)(&d.Upper[0]), (*C.uint8_t)(&d.Text[0]), turns, times) },
		4: func(turns, times C.long) { C.grey((*C.uint8_t)(&d.Grey[0]), (*C.uint8_t)(&d.RGBA[0]), turns, times) },
		5: func(turns, times C.long) { C.count_above((*C.int64_t)(&d.Numbers[0]), 7, turns, times) },
		6: func(turns, times C.long) { C.axpy(0.5, (*C.float)(&d.X[0]), (*C.float)(&d.Y[0]), turns, times) },
	}
}

func main() {
	turns := flag.Int("turns", 1<<20, "the most turns of a loop")
	budget := flag.Duration("time", time.Second, "for each loop")
	flag.Parse()
	d := expand.NewData()
	fmt.Println("| Loop | Turns | Scalar | In lanes | Speed over scalar | Speed over gcc |")
	fmt.Println("| --- | ---: | ---: | ---: | ---: | ---: |")
	for i, c := range d.LaneCases(*turns) {
		row, overC := duel.Row{Ours: repeated(c.Lanes), Peers: []duel.Contender{{Run: repeated(c.Scalar)}}}, ""
		if peer := peers(d)[i]; peer != nil {
			row.Peers = append(row.Peers, duel.Contender{Run: func(n int) { peer(C.long(c.Turns), C.long(n)) }})
		}
		timings := duel.Measure(row, *budget)
		if len(timings) > 2 {
			overC = fmt.Sprintf("%.2fx", timings[2].Ratio)
		}
		fmt.Printf("| %s | %d | %.1f ns | %.1f ns | %.2fx | %s |\n", c.Name, c.Turns, timings[1].Nanoseconds, timings[0].Nanoseconds, timings[1].Ratio, overC)
	}
}
