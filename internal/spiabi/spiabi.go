// Package spiabi is the binary interface of Linux's spidev driver: the request
// numbers and structure of <linux/spi/spidev.h>, and the file that takes them.
package spiabi

import (
	"runtime"
	"unsafe"
)

// Transfer is struct spi_ioc_transfer, the same on every architecture.
type Transfer struct {
	TxBuf, RxBuf     uint64 // addresses; 0 sends zeros, or discards what comes
	Len, SpeedHz     uint32
	DelayUsecs       uint16
	BitsPerWord      uint8
	CSChange         uint8 // deselect after a middle transfer, stay selected after the last
	TxNbits, RxNbits uint8
	WordDelayUsecs   uint8
	Pad              uint8
}

// TransferSize is the size of a Transfer in bytes.
const TransferSize = uint32(unsafe.Sizeof(Transfer{}))

// Bits of the mode word.
const (
	CPHA      = 1 << 0
	CPOL      = 1 << 1
	CSHigh    = 1 << 2
	LSBFirst  = 1 << 3
	ThreeWire = 1 << 4
	NoCS      = 1 << 6
	// BusWidths allow a transfer more data lines, and change none that asks for one.
	BusWidths = 0xf<<8 | 3<<13
)

// Requests are one architecture's ioctl numbers.
type Requests struct {
	ReadMode32, WriteMode32 uint32 // take a *uint32
	WriteBitsPerWord        uint32 // takes a *uint8
	WriteMaxSpeedHz         uint32 // takes a *uint32
	// MaxTransfers is the most that fit the size field of a request. The C
	// macro turns more into a request that succeeds and sends nothing.
	MaxTransfers int
	emptyMessage uint32
}

// Native holds the numbers for this architecture.
var Native = requestsFor(runtime.GOARCH)

// A request number is, from the top bit down: direction, size of the argument,
// 8 bits of driver, 8 bits of command.
const sizeShift = 16

func requestsFor(goarch string) Requests {
	const read = 2
	sizeBits, write := 14, uint32(1)
	switch goarch {
	case "mips", "mipsle", "mips64", "mips64le", "ppc64", "ppc64le":
		sizeBits, write = 13, 4
	}
	request := func(direction, command, size uint32) uint32 {
		return direction<<(sizeShift+sizeBits) | size<<sizeShift | 'k'<<8 | command
	}
	return Requests{
		ReadMode32:       request(read, 5, 4),
		WriteMode32:      request(write, 5, 4),
		WriteBitsPerWord: request(write, 3, 1),
		WriteMaxSpeedHz:  request(write, 4, 4),
		MaxTransfers:     (1<<sizeBits - 1) / int(TransferSize),
		emptyMessage:     request(write, 0, 0),
	}
}

// Message returns SPI_IOC_MESSAGE(n), for n up to MaxTransfers. It takes an
// array of n Transfers and returns the sum of their lengths.
func (r *Requests) Message(n int) uint32 {
	return r.emptyMessage | uint32(n)*TransferSize<<sizeShift
}

// Alignment is the most that a kernel running this program rounds each
// transfer up to in its buffers. A 32-bit ARM program may well run on an arm64
// kernel, so all but x86 assume arm64's 128.
func Alignment() int {
	if runtime.GOARCH == "amd64" || runtime.GOARCH == "386" {
		return 8
	}
	return 128
}

// A Port is an open spidev file.
type Port interface {
	Ioctl(request uint32, arg unsafe.Pointer) (int, error)
	// BufferSize is how many bytes one message may send, and receive.
	BufferSize() int
	// Wiring returns those of CSHigh and ThreeWire that the system may have set
	// for the chip. Any other that is set was left by a program.
	Wiring() uint32
	Close() error
}

// Open opens a spidev file. Tests and benchmarks put a stand-in here.
var Open func(path string) (Port, error) = openFile
