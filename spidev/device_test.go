package spidev

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/hotpath/hotpath/internal/spiabi"
	"github.com/hotpath/hotpath/internal/spiabi/spitest"
)

const testSpeed = 1_000_000

func openWith(port spiabi.Port, c Config) (*Device, error) {
	defer spitest.Install(port)()
	return Open("/dev/spidev0.0", c)
}

// open returns a device on k, which has forgotten the calls of Open.
func open(t testing.TB, k *spitest.Kernel) *Device {
	t.Helper()
	d, err := openWith(k, Config{SpeedHz: testSpeed})
	if err != nil {
		t.Fatal(err)
	}
	k.Calls = nil
	return d
}

// wantError checks err's text and, unless it is nil, its cause.
func wantError(t *testing.T, err, cause error, text string) {
	t.Helper()
	if err == nil || cause != nil && !errors.Is(err, cause) || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one that says %q with cause %v", err, text, cause)
	}
}

func word(v uint32) []byte { return binary.NativeEndian.AppendUint32(nil, v) }

func TestOpenCalls(t *testing.T) {
	const csHighAndQuad = 0x204
	for _, c := range []struct {
		config      Config
		before, now uint32
		bits        byte
	}{
		{Config{SpeedHz: 500_000}, 0, 0, 8},
		{Config{SpeedHz: 1, Mode: 1, BitsPerWord: 9, LSBFirst: true}, 0, 0x9, 9},
		{Config{SpeedHz: 32_000_000, Mode: 2, BitsPerWord: 32}, csHighAndQuad | 0x9, csHighAndQuad | 0x2, 32},
		{Config{SpeedHz: 1, Mode: 3 | ThreeWire}, 0, 0x13, 8},
		{Config{SpeedHz: 1, Mode: NoCS}, 0x1, 0x40, 8},
	} {
		k := spitest.New()
		k.Mode = c.before
		if _, err := openWith(k, c.config); err != nil {
			t.Fatal(err)
		}
		want := []spitest.Call{
			{Request: spiabi.Native.ReadMode32, Arg: word(0)},
			{Request: spiabi.Native.WriteMode32, Arg: word(c.now)},
			{Request: spiabi.Native.WriteBitsPerWord, Arg: []byte{c.bits}},
			{Request: spiabi.Native.WriteMaxSpeedHz, Arg: word(uint32(c.config.SpeedHz))},
		}
		if !reflect.DeepEqual(k.Calls, want) {
			t.Errorf("%+v:\n got %x\nwant %x", c.config, k.Calls, want)
		}
	}
}

func TestOpenRefusesBadConfig(t *testing.T) {
	for text, c := range map[string]Config{
		"SpeedHz is 0":      {},
		"SpeedHz is -1":     {SpeedHz: -1},
		"Mode is 8":         {SpeedHz: 1, Mode: 8},
		"Mode is -1":        {SpeedHz: 1, Mode: -1},
		"BitsPerWord is 33": {SpeedHz: 1, BitsPerWord: 33},
		"BitsPerWord is -8": {SpeedHz: 1, BitsPerWord: -8},
	} {
		_, err := openWith(spitest.New(), c)
		wantError(t, err, nil, text)
	}
}

func TestOpenReportsWhatTheDriverRefuses(t *testing.T) {
	for refused, text := range map[uint32]string{
		spiabi.Native.ReadMode32:       "name a device",
		spiabi.Native.WriteMode32:      "reverse the bits",
		spiabi.Native.WriteBitsPerWord: "12 bits per word",
		spiabi.Native.WriteMaxSpeedHz:  "77 Hz",
	} {
		k := spitest.New()
		k.Fail = func(request uint32) error {
			if request == refused {
				return syscall.EINVAL
			}
			return nil
		}
		_, err := openWith(k, Config{SpeedHz: 77, BitsPerWord: 12, LSBFirst: true})
		wantError(t, err, syscall.EINVAL, text)
		if !k.Closed {
			t.Errorf("%s: the file is still open", text)
		}
	}
	_, err := openWith(&spitest.Kernel{Bufsiz: 4}, Config{SpeedHz: 1})
	wantError(t, err, nil, "raise spidev.bufsiz")
}

func TestOpenRealFiles(t *testing.T) {
	path, c := filepath.Join(t.TempDir(), "spidev0.0"), Config{SpeedHz: testSpeed}
	_, err := Open(path, c)
	if runtime.GOOS != "linux" {
		wantError(t, err, errors.ErrUnsupported, "need Linux")
		return
	}
	wantError(t, err, fs.ErrNotExist, "enable SPI")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	_, err = Open(path, c)
	wantError(t, err, nil, "name a device")
}

// File modes do not stop root, so the refusal is staged.
func TestOpenWithoutPermission(t *testing.T) {
	defer spitest.Install(nil)()
	spiabi.Open = func(path string) (spiabi.Port, error) {
		return nil, &fs.PathError{Op: "open", Path: path, Err: syscall.EACCES}
	}
	_, err := Open("/dev/spidev0.0", Config{SpeedHz: testSpeed})
	wantError(t, err, fs.ErrPermission, "join the group")
}

func TestClose(t *testing.T) {
	k := spitest.New()
	d := open(t, k)
	if err := d.Transfer(Segment{W: []byte{1}, CS: CSHold}); err != nil || !k.Selected {
		t.Fatalf("error %v, selected %v", err, k.Selected)
	}
	if err := d.Close(); err != nil || k.Selected || !k.Closed {
		t.Fatalf("error %v, selected %v, closed %v", err, k.Selected, k.Closed)
	}
	for _, d := range []*Device{d, {}} {
		for _, err := range []error{d.Tx([]byte{1}, nil), d.Tx(nil, nil), d.Transfer(Segment{}), d.Close()} {
			wantError(t, err, fs.ErrClosed, "call Open")
		}
	}
}

func TestModeFlags(t *testing.T) {
	for _, c := range []struct {
		mode                 int
		before, open, closed uint32
	}{
		{1 | ThreeWire | NoCS, 0, 0x51, 0x01},
		{ThreeWire | NoCS, 0x10, 0x50, 0x10}, // the device tree's flag stays
		{0, 0x54, 0x14, 0x14},                // no device tree gives NoCS
		{NoCS, 0x40, 0x40, 0},
		{2 | ActiveHighCS, 0, 0x06, 0x06},
	} {
		k := spitest.New()
		k.Mode = c.before
		d, err := openWith(k, Config{SpeedHz: testSpeed, Mode: c.mode})
		if err != nil || k.Mode != c.open {
			t.Fatalf("mode %#x: the kernel has %#x, want %#x; error %v", c.mode, k.Mode, c.open, err)
		}
		if err := d.Close(); err != nil || k.Mode != c.closed {
			t.Errorf("mode %#x: Close left %#x, want %#x; error %v", c.mode, k.Mode, c.closed, err)
		}
	}
}

func TestOpenAfterACrash(t *testing.T) {
	const loopAndReady, quad = 0xa0, 0x200
	k := spitest.New()
	k.Mode, k.Strays = quad, spiabi.CSHigh|spiabi.ThreeWire
	if _, err := openWith(k, Config{SpeedHz: testSpeed, Mode: 3 | NoCS | ThreeWire | ActiveHighCS, LSBFirst: true}); err != nil {
		t.Fatal(err)
	}
	k.Mode |= loopAndReady
	p := make([]byte, 2)
	if err := open(t, k).Tx(p, p); err != nil || k.Mode != quad {
		t.Errorf("the kernel has mode %#x, want %#x; error %v", k.Mode, quad, err)
	}
}

func TestModeFlagsThatTheControllerLacks(t *testing.T) {
	k := spitest.New()
	k.GPIOSelect = true
	_, err := openWith(k, Config{SpeedHz: testSpeed, Mode: ActiveHighCS | ThreeWire})
	wantError(t, err, errors.ErrUnsupported, "spi-cs-high")
	if k.Mode != 0 || !k.Closed {
		t.Errorf("the failed Open left mode %#x, closed %v", k.Mode, k.Closed)
	}

	k = spitest.New()
	k.Fail = func(request uint32) error {
		if request == spiabi.Native.WriteMode32 {
			return syscall.EINVAL
		}
		return nil
	}
	_, err = openWith(k, Config{SpeedHz: testSpeed, Mode: 3 | NoCS | ThreeWire})
	wantError(t, err, syscall.EINVAL, "mode 3 | ThreeWire | NoCS")
}

func TestThreeWiresGoOneWayAtATime(t *testing.T) {
	k := spitest.New()
	k.Mode = spiabi.ThreeWire
	d, p := open(t, k), make([]byte, 2)
	wantError(t, d.Tx(p, p), syscall.EINVAL, "three wires")
	wantError(t, d.Transfer(Segment{W: make([]byte, 5000)}, Segment{W: p, R: p}), syscall.EINVAL, "segment 1")
	if len(k.Calls) > 0 {
		t.Errorf("%d calls reached the kernel", len(k.Calls))
	}
	if err := errors.Join(d.Tx(p, nil), d.Tx(nil, p), d.Transfer(Segment{W: p}, Segment{R: p})); err != nil {
		t.Error(err)
	}
}
