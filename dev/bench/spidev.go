package main

import (
	"log"
	"os"
	"unsafe"

	"github.com/hotpath/hotpath/dev/bench/duel"
	"github.com/hotpath/hotpath/dev/bench/results"
	"github.com/hotpath/hotpath/internal/spiabi/spitest"
	"github.com/hotpath/hotpath/spidev"
)

// The suite times all that spidev does outside the system call. A system call
// that does next to nothing stands beside it for scale.
func init() {
	suites["spidev"] = suite{rows: func(yield func(duel.Row) bool) {
		w, r := random.Bytes(4096), make([]byte, 4096)
		_ = yield(spiOverhead("Tx 3 B", 3, func(d *spidev.Device) error { return d.Tx(w[:3], r[:3]) })) &&
			yield(spiOverhead("Transfer 1 B out, 6 B in", 7, func(d *spidev.Device) error {
				return d.Transfer(spidev.Segment{W: w[:1]}, spidev.Segment{R: r[:6]})
			})) &&
			yield(spiOverhead("Tx 4 KiB", 4096, func(d *spidev.Device) error { return d.Tx(w, r) }))
	}}
}

// An instantKernel does nothing, and reports that length bytes were moved.
type instantKernel struct {
	*spitest.Kernel
	length int
}

func (k *instantKernel) Ioctl(uint32, unsafe.Pointer) (int, error) { return k.length, nil }

func spiOverhead(name string, length int, transfer func(*spidev.Device) error) duel.Row {
	defer spitest.Install(&instantKernel{spitest.New(), length})()
	d, err := spidev.Open("stand-in", spidev.Config{SpeedHz: 1_000_000})
	if err != nil {
		log.Fatal(err)
	}
	return duel.Row{Name: name + ", less the system call", Ours: func(n int) {
		for range n {
			if err := transfer(d); err != nil {
				log.Fatal(err)
			}
		}
	}, Peers: []duel.Contender{{Name: "getppid", Kind: results.ForScale, Run: func(n int) {
		for range n {
			os.Getppid()
		}
	}}}}
}
