// Package spitest stands in for the spidev driver. It decodes requests from
// their bytes, enforces the driver's limits, and records what reaches the wire.
package spitest

import (
	"encoding/binary"
	"slices"
	"syscall"
	"unsafe"

	"github.com/hotpath/hotpath/internal/spiabi"
)

// An Event is one transfer as the chip sees it.
type Event struct {
	Sent        []byte // zeros if the transfer only reads
	SpeedHz     uint32
	BitsPerWord uint8
	DelayUsecs  uint16
	Deselected  bool // afterwards
}

// A Call is one ioctl.
type Call struct {
	Request uint32
	Arg     []byte // as the kernel would copy it in
}

// A Kernel is a driver with one chip, which answers each byte with its
// complement. It is not safe for concurrent use, so that the race detector
// reports a caller that does not serialise.
type Kernel struct {
	Bufsiz, Alignment int
	Mode              uint32
	// Strays are flags that the device tree is known not to give the chip.
	Strays uint32
	// GPIOSelect makes chip select a GPIO line, whose polarity the driver neither reports nor changes.
	GPIOSelect bool
	// Fail, if set, is asked before each call and may refuse it.
	Fail func(request uint32) error
	// Quiet turns recording off, and with it all allocation.
	Quiet bool

	Calls    []Call
	Wire     []Event
	Selected bool
	Closed   bool
}

// New returns a Kernel with the driver's default limits.
func New() *Kernel { return &Kernel{Bufsiz: 4096, Alignment: spiabi.Alignment()} }

// Install makes every path open port until restore is called.
func Install(port spiabi.Port) (restore func()) {
	saved := spiabi.Open
	spiabi.Open = func(string) (spiabi.Port, error) { return port, nil }
	return func() { spiabi.Open = saved }
}

// BufferSize implements spiabi.Port.
func (k *Kernel) BufferSize() int { return k.Bufsiz }

// Wiring implements spiabi.Port.
func (k *Kernel) Wiring() uint32 { return (spiabi.CSHigh | spiabi.ThreeWire) &^ k.Strays }

// Close implements spiabi.Port.
func (k *Kernel) Close() error {
	k.Closed = true
	return nil
}

// Ioctl implements spiabi.Port.
func (k *Kernel) Ioctl(request uint32, pointer unsafe.Pointer) (int, error) {
	r := &spiabi.Native
	size := int(request>>16) % ((r.MaxTransfers + 1) * 32)
	arg := unsafe.Slice((*byte)(pointer), size)
	if !k.Quiet {
		k.Calls = append(k.Calls, Call{request, slices.Clone(arg)})
	}
	if k.Closed {
		return 0, syscall.EINVAL
	}
	if k.Fail != nil {
		if err := k.Fail(request); err != nil {
			return 0, err
		}
	}
	switch request {
	case r.ReadMode32:
		binary.NativeEndian.PutUint32(arg, k.Mode)
	case r.WriteMode32:
		k.Mode = binary.NativeEndian.Uint32(arg)
		if k.GPIOSelect {
			k.Mode &^= spiabi.CSHigh
		}
	case r.WriteBitsPerWord, r.WriteMaxSpeedHz:
	case r.Message(size / 32):
		return k.message(arg)
	default:
		return 0, syscall.ENOTTY
	}
	return 0, nil
}

func (k *Kernel) message(arg []byte) (total int, err error) {
	order := binary.NativeEndian
	var used [2]int // of the send and receive buffers
	for t := range slices.Chunk(arg, 32) {
		length := int(order.Uint32(t[16:]))
		for i := range used {
			if order.Uint64(t[8*i:]) != 0 {
				used[i] += (length + k.Alignment - 1) / k.Alignment * k.Alignment
			}
		}
		if max(used[0], used[1]) > k.Bufsiz {
			return 0, syscall.EMSGSIZE
		}
		if k.Mode&spiabi.ThreeWire != 0 && order.Uint64(t) != 0 && order.Uint64(t[8:]) != 0 {
			return 0, syscall.EINVAL
		}
		if bits := t[26]; order.Uint32(t[28:]) != 0 || bits > 8 && length%2 != 0 || bits > 16 && length%4 != 0 {
			return 0, syscall.EINVAL
		}
	}
	for ; len(arg) > 0; arg = arg[32:] {
		length := int(order.Uint32(arg[16:]))
		tx, rx := memory(order.Uint64(arg), length), memory(order.Uint64(arg[8:]), length)
		for i := range rx {
			rx[i] = 0xff
			if tx != nil {
				rx[i] = ^tx[i]
			}
		}
		last, csChange := len(arg) == 32, arg[27] != 0
		k.Selected = last == csChange
		total += length
		if !k.Quiet {
			sent := make([]byte, length)
			copy(sent, tx)
			k.Wire = append(k.Wire, Event{sent, order.Uint32(arg[20:]), arg[26], order.Uint16(arg[24:]), !k.Selected})
		}
	}
	return total, nil
}

// memory returns the bytes at an address, or nil for address 0.
func memory(address uint64, length int) []byte {
	if address == 0 {
		return nil
	}
	word := uintptr(address)
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&word)), length)
}
