package spidev

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"unsafe"

	"github.com/hotpath/hotpath/internal/spiabi"
)

// Config holds the settings that a chip's data sheet calls for.
type Config struct {
	// Mode is the SPI mode from 0 to 3: 2 × clock polarity + clock phase.
	// Any of [ThreeWire], [NoCS] and [ActiveHighCS] may be added with |.
	Mode int
	// SpeedHz is the clock rate to ask for. The controller rounds down to one that
	// it can make, but below its slowest rate it may run faster, without an error.
	// It is required: a board's default is too fast for most chips.
	SpeedHz int
	// BitsPerWord is the word size, from 1 to 32; 0 means 8. A word takes 1, 2
	// or 4 bytes of a buffer, in the processor's byte order.
	BitsPerWord int
	// LSBFirst sends each word's least significant bit first.
	LSBFirst bool
}

// Flags that [Config.Mode] may add to the mode, as in 3 | ThreeWire. They have
// the values of <linux/spi/spi.h>. [Open] fails if the controller lacks one.
const (
	// ActiveHighCS selects the chip with a high level. Where chip select is a GPIO
	// line, as on a Raspberry Pi, only the device tree can do that, and Open fails.
	// It lasts until the next Open, past [Device.Close], or the idle line would select the chip.
	ActiveHighCS = 0x04
	// ThreeWire sends and receives on one data line, so no [Segment] may do both.
	ThreeWire = 0x10
	// NoCS leaves chip select alone, for a chip that has none or whose line you drive yourself.
	NoCS = 0x40
)

const clockMode = spiabi.CPHA | spiabi.CPOL

const maxBitsPerWord = 32

func (c Config) check() error {
	switch {
	case c.Mode&^(clockMode|ActiveHighCS|ThreeWire|NoCS) != 0:
		return fmt.Errorf("Config.Mode is %d; use 0, 1, 2 or 3, with any of ThreeWire, NoCS and ActiveHighCS", c.Mode)
	case c.SpeedHz < 1 || c.SpeedHz > math.MaxInt32:
		return fmt.Errorf("Config.SpeedHz is %d; use a rate that the chip supports, such as 1_000_000", c.SpeedHz)
	case c.BitsPerWord < 1 || c.BitsPerWord > maxBitsPerWord:
		return fmt.Errorf("Config.BitsPerWord is %d; use 1 to 32, or 0 for 8", c.BitsPerWord)
	}
	return nil
}

// configure sets the mode. Speed and word size go with every transfer, but setting
// them here has the controller refuse some now rather than later.
func (d *Device) configure(c Config) error {
	before, err := readMode(d.port)
	if err != nil {
		return err
	}
	// The kernel keeps whatever the last program set, even if that one crashed.
	wired := before & (d.port.Wiring() | spiabi.BusWidths)
	mode := wired | uint32(c.Mode)
	advice := "check which modes the controller supports"
	if c.LSBFirst {
		mode |= spiabi.LSBFirst
		advice = "if the controller lacks LSBFirst, as a Raspberry Pi's does, reverse the bits with math/bits instead"
	}
	if err := writeMode(d.port, mode); err != nil {
		return fmt.Errorf("setting mode %s: %w; %s", c.modeName(), err, advice)
	}
	d.halfDuplex, d.addedFlags = mode&spiabi.ThreeWire != 0, mode&^wired&(spiabi.ThreeWire|spiabi.NoCS)
	// For a GPIO line the kernel accepts SPI_CS_HIGH, ignores it, and reads it back as off.
	if c.Mode&ActiveHighCS != 0 {
		if mode, err = readMode(d.port); err != nil {
			return err
		} else if mode&spiabi.CSHigh == 0 {
			return fmt.Errorf("setting mode %s: %w: chip select is a GPIO line; leave out ActiveHighCS, and give the chip spi-cs-high in the device tree", c.modeName(), errors.ErrUnsupported)
		}
	}
	bits, speed := uint8(c.BitsPerWord), uint32(c.SpeedHz)
	if _, err := d.port.Ioctl(spiabi.Native.WriteBitsPerWord, unsafe.Pointer(&bits)); err != nil {
		return fmt.Errorf("setting %d bits per word: %w; many controllers support only 8", bits, err)
	}
	if _, err := d.port.Ioctl(spiabi.Native.WriteMaxSpeedHz, unsafe.Pointer(&speed)); err != nil {
		return fmt.Errorf("setting %d Hz: %w; check which rates the controller supports", speed, err)
	}
	return nil
}

func writeMode(port spiabi.Port, mode uint32) error {
	_, err := port.Ioctl(spiabi.Native.WriteMode32, unsafe.Pointer(&mode))
	return err
}

func readMode(port spiabi.Port) (uint32, error) {
	var mode uint32
	if _, err := port.Ioctl(spiabi.Native.ReadMode32, unsafe.Pointer(&mode)); err != nil {
		return 0, fmt.Errorf("reading the SPI mode: %w; name a device such as /dev/spidev0.0", err)
	}
	return mode, nil
}

func (c Config) modeName() string {
	name := strconv.Itoa(c.Mode & clockMode)
	for _, flag := range []struct {
		bit  int
		name string
	}{{ActiveHighCS, "ActiveHighCS"}, {ThreeWire, "ThreeWire"}, {NoCS, "NoCS"}} {
		if c.Mode&flag.bit != 0 {
			name += " | " + flag.name
		}
	}
	return name
}

// restoreWiring takes back the flags that Open added. The kernel would keep
// them for the next program, which may not expect them.
func (d *Device) restoreWiring() error {
	if d.addedFlags == 0 {
		return nil
	}
	mode, err := readMode(d.port)
	if err != nil {
		return err
	}
	return writeMode(d.port, mode&^d.addedFlags)
}
