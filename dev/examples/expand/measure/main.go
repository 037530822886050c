// Command measure prints the table in docs/expand.md: the speed of each
// expanded example over that of its plain and its hand-unrolled form.
package main

import (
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

func main() {
	fmt.Println("| Function | Plain | Expanded | By hand | Speed over plain | Speed over by hand (quartiles) |")
	fmt.Println("| --- | --- | --- | --- | --- | --- |")
	for _, c := range expand.Cases() {
		peers := []duel.Contender{{Run: repeated(c.Plain)}, {Run: repeated(c.ByHand)}}
		timings := duel.Measure(duel.Row{Ours: repeated(c.Expanded), Peers: peers}, 3*time.Second)
		expanded, plain, byHand := timings[0], timings[1], timings[2]
		fmt.Printf("| %s | %.0f ns | %.0f ns | %.0f ns | %.1fx | %.2fx (%.2f to %.2f) |\n",
			c.Name, plain.Nanoseconds, expanded.Nanoseconds, byHand.Nanoseconds, plain.Ratio, byHand.Ratio, byHand.Low, byHand.High)
	}
}
