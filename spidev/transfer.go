package spidev

import (
	"errors"
	"fmt"
	"math"
	"syscall"
	"time"
	"unsafe"

	"github.com/hotpath/hotpath/internal/spiabi"
)

// A Segment is one step of a [Device.Transfer]. One with neither W nor R moves
// no data, and only waits or changes chip select.
type Segment struct {
	// W is sent while R is filled. Without W zeros are sent, and without R the
	// reply is dropped. If both are given they must be equally long, and either
	// the same slice or apart.
	W, R []byte
	// SpeedHz and BitsPerWord replace those of the [Config] unless they are 0.
	SpeedHz, BitsPerWord int
	// Delay is a pause after the last bit and before chip select changes. It is
	// rounded up to a microsecond, and may be at most 65,535 µs.
	Delay time.Duration
	// CS is what happens to chip select after the segment.
	CS ChipSelect
}

// ChipSelect says whether the chip stays selected after a [Segment].
//
// A Raspberry Pi 5's own chip select cannot: it drops whenever the controller
// runs out of data. There, segments, [CSHold] and split transfers keep the chip
// selected only if the device tree makes chip select a GPIO line, with cs-gpios.
type ChipSelect uint8

const (
	// CSAuto keeps the chip selected between segments, and deselects it after
	// the last one.
	CSAuto ChipSelect = iota
	// CSRelease deselects the chip. A following segment selects it again.
	CSRelease
	// CSHold keeps the chip selected even after the last segment, so that the
	// next call, whichever goroutine makes it, continues the same exchange.
	CSHold
)

const maxDelay = math.MaxUint16 * time.Microsecond

// Tx selects the chip, sends w while it fills r, and deselects it. A nil r
// only writes, and a nil w only reads. It is a [Device.Transfer] of one
// segment, except that with nothing to move it does nothing.
//
//hotpath:noalloc
//hotpath:noescape w r
func (d *Device) Tx(w, r []byte) error {
	n := max(len(w), len(r))
	if n == 0 {
		return d.Transfer()
	}
	if n > d.bufferSize || unequal(w, r) || d.halfDuplex && duplex(w, r) || n&(wordSize(d.bitsPerWord)-1) != 0 {
		return d.Transfer(Segment{W: w, R: r}) // to be split, or refused
	}
	d.mu.Lock() // nothing below panics, and defer costs a tenth of the call
	if d.port == nil {
		d.mu.Unlock()
		return d.closedError()
	}
	d.next.packOne(w, r, d.speedHz, d.bitsPerWord)
	err := d.send(false)
	if err == nil {
		copy(r, d.next.rx)
	} else {
		err = d.abort(err)
	}
	d.mu.Unlock()
	return err
}

func duplex(w, r []byte) bool  { return len(w) > 0 && len(r) > 0 }
func unequal(w, r []byte) bool { return len(w) != len(r) && duplex(w, r) }

// Transfer runs up to 511 segments (255 on MIPS and PowerPC) as one message.
// It checks them all before it sends anything, and keeps none of their slices.
//
// Data beyond the kernel's buffer, 4,096 bytes by default, goes in several
// system calls with the chip held selected, as far as [ChipSelect] says. The clock
// pauses between them, and another Device on the same bus must not be used meanwhile.
//
// If the kernel reports an error, part of the message may have been sent and
// received; Transfer then deselects the chip.
//
//hotpath:noalloc
//hotpath:noescape segments
func (d *Device) Transfer(segments ...Segment) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.port == nil {
		return d.closedError()
	}
	if err := d.check(segments); err != nil {
		return err
	}
	for at := (position{}); at.segment < len(segments); {
		end, hold := d.next.pack(segments, at, d.speedHz, d.bitsPerWord)
		if err := d.send(hold); err != nil {
			return d.abort(err)
		}
		d.next.unpack(segments, at)
		at = end
	}
	return nil
}

// check allocates only the error that it returns.
//
//hotpath:mayalloc
func (d *Device) check(segments []Segment) error {
	if limit := spiabi.Native.MaxTransfers; len(segments) > limit {
		return fmt.Errorf("spidev: %s: %d segments, but a message holds %d; use several calls, joined by CSHold", d.path, len(segments), limit)
	}
	for i := range segments {
		if err := segments[i].check(d.bitsPerWord, d.halfDuplex); err != nil {
			return fmt.Errorf("spidev: %s: segment %d: %w", d.path, i, err)
		}
	}
	return nil
}

func (s *Segment) check(deviceBits uint8, halfDuplex bool) error {
	switch bits := s.bits(deviceBits); {
	case halfDuplex && duplex(s.W, s.R):
		return fmt.Errorf("%w: three wires cannot write and read at once; use one segment to write and another to read", syscall.EINVAL)
	case unequal(s.W, s.R):
		return fmt.Errorf("%d bytes to write but %d to read; make the lengths equal, or use one segment to write and another to read", len(s.W), len(s.R))
	case uint(s.SpeedHz) > math.MaxInt32:
		return fmt.Errorf("SpeedHz is %d; use a rate that the chip supports, or 0 for the device's", s.SpeedHz)
	case uint(s.BitsPerWord) > maxBitsPerWord:
		return fmt.Errorf("BitsPerWord is %d; use 1 to 32, or 0 for the device's", s.BitsPerWord)
	case s.Delay < 0 || s.Delay > maxDelay:
		return fmt.Errorf("a Delay of %v; use 0 to %v, and add empty segments to wait longer", s.Delay, maxDelay)
	case s.CS > CSHold:
		return fmt.Errorf("CS is %d; use CSAuto, CSRelease or CSHold", s.CS)
	case s.length()&(wordSize(bits)-1) != 0:
		return fmt.Errorf("%d bytes are no whole number of %d-bit words; use a multiple of %d", s.length(), bits, wordSize(bits))
	}
	return nil
}

func (s *Segment) length() int { return max(len(s.W), len(s.R)) }

func (s *Segment) bits(deviceBits uint8) uint8 {
	if s.BitsPerWord != 0 {
		return uint8(s.BitsPerWord)
	}
	return deviceBits
}

// wordSize returns how many bytes a word takes in memory.
func wordSize(bits uint8) int {
	switch {
	case bits <= 8:
		return 1
	case bits <= 16:
		return 2
	}
	return 4
}

// send hands d.next to the kernel. hold says that it leaves the chip selected.
func (d *Device) send(hold bool) error {
	m := &d.next
	// The compiler cannot follow this call; dev/spiboot counts its allocations.
	//hotpath:mayalloc
	n, err := d.port.Ioctl(spiabi.Native.Message(len(m.transfers)), unsafe.Pointer(&m.transfers[0]))
	if err != nil {
		return err
	}
	d.selected = hold
	if n != m.length {
		//hotpath:mayalloc
		return fmt.Errorf("the kernel moved %d of %d bytes", n, m.length)
	}
	return nil
}

// abort deselects the chip after send has failed, and explains err.
//
//hotpath:mayalloc
func (d *Device) abort(err error) error {
	_ = d.deselect() // err, the cause, is the one to report
	if errors.Is(err, syscall.EINVAL) {
		return fmt.Errorf("spidev: %s: transfer: %w; check that the controller supports this speed, word size and direction", d.path, err)
	}
	return fmt.Errorf("spidev: %s: transfer: %w", d.path, err)
}

// deselect ends an exchange that an earlier message left open. The kernel does
// not do so when it refuses a message, nor when the file is closed.
func (d *Device) deselect() error {
	if !d.selected {
		return nil
	}
	d.next.packOne(nil, nil, d.speedHz, d.bitsPerWord)
	return d.send(false)
}
