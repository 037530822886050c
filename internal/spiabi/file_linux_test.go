package spiabi

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestReadBufferSize(t *testing.T) {
	path := filepath.Join(t.TempDir(), "bufsiz")
	if got := readBufferSize(path); got != 4096 {
		t.Errorf("without the file: %d, want 4096", got)
	}
	for text, want := range map[string]int{"65536\n": 65536, "256": 256, "": 4096, "0\n": 4096, "lots\n": 4096} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := readBufferSize(path); got != want {
			t.Errorf("%q: %d, want %d", text, got, want)
		}
	}
}

func TestReadWiring(t *testing.T) {
	for property, want := range map[string]uint32{
		"chip/reg": 0, "chip/spi-3wire": ThreeWire, "chip/spi-cs-high": CSHigh, "cs-gpios": CSHigh,
	} {
		controller, node := t.TempDir(), filepath.Join(t.TempDir(), "of_node")
		if got := readWiring(node); got != CSHigh|ThreeWire {
			t.Errorf("without a node: %#x, want both flags", got)
		}
		chip := filepath.Join(controller, "chip")
		if err := errors.Join(os.Mkdir(chip, 0o700), os.Symlink(chip, node), os.WriteFile(filepath.Join(controller, property), nil, 0o600)); err != nil {
			t.Fatal(err)
		}
		if got := readWiring(node); got != want {
			t.Errorf("%s: %#x, want %#x", property, got, want)
		}
	}
}
