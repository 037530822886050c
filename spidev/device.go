// Package spidev talks to SPI chips through Linux's /dev/spidevB.C files, with
// no allocation for a transfer. It compiles everywhere; [Open] needs Linux.
package spidev

import (
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"github.com/hotpath/hotpath/internal/spiabi"
)

// A Device is one chip on an SPI bus. Get one from [Open]. It is safe for
// concurrent use: each call runs to its end before the next one starts.
type Device struct {
	path        string
	speedHz     uint32
	bitsPerWord uint8
	bufferSize  int // len(next.tx), but readable without the lock
	halfDuplex  bool
	addedFlags  uint32 // of the mode, for Close to take back

	mu       sync.Mutex
	port     spiabi.Port // nil once closed
	selected bool        // the last message left the chip selected
	next     message
}

// Open opens a device such as /dev/spidev0.0 and applies c. Flags that
// c.Mode lacks are cleared, whichever program left them, but for [ActiveHighCS]
// and [ThreeWire] where the device tree gives them or cannot be read.
//
// The error matches [fs.ErrNotExist], [fs.ErrPermission] or, off Linux,
// [errors.ErrUnsupported] where that is the cause.
func Open(path string, c Config) (*Device, error) {
	if c.BitsPerWord == 0 {
		c.BitsPerWord = 8
	}
	if err := c.check(); err != nil {
		return nil, fmt.Errorf("spidev: %s: %w", path, err)
	}
	port, err := spiabi.Open(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("spidev: %w; enable SPI (on a Raspberry Pi, dtparam=spi=on in config.txt and a reboot) and look for /dev/spidev*", err)
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("spidev: %w; join the group that owns the file (on a Raspberry Pi, spi) and log in again", err)
	case err != nil:
		return nil, fmt.Errorf("spidev: %w", err)
	}
	d := &Device{path: path, speedHz: uint32(c.SpeedHz), bitsPerWord: uint8(c.BitsPerWord), port: port}
	if err = d.next.init(port.BufferSize()); err == nil {
		err = d.configure(c)
	}
	if err != nil {
		_ = d.restoreWiring() // err, the cause, is the one to report
		port.Close()
		return nil, fmt.Errorf("spidev: %s: %w", path, err)
	}
	d.bufferSize = len(d.next.tx)
	return d, nil
}

// Close waits for a transfer in progress, deselects the chip if [CSHold] left
// it selected, takes back [ThreeWire] and [NoCS] if Open set them, and closes
// the device. Later calls of any method return an error that matches [fs.ErrClosed].
func (d *Device) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.port == nil {
		return d.closedError()
	}
	err := errors.Join(d.deselect(), d.restoreWiring(), d.port.Close())
	d.port, d.next = nil, message{}
	if err != nil {
		return fmt.Errorf("spidev: closing %s: %w", d.path, err)
	}
	return nil
}

//hotpath:mayalloc
func (d *Device) closedError() error {
	return fmt.Errorf("spidev: %s: %w; call Open for a new Device", d.path, fs.ErrClosed)
}
