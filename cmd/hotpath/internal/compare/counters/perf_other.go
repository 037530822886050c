//go:build !linux

package counters

import (
	"context"
	"errors"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/testbin"
)

func probeHardware() error { return errors.New("hotpath reads them only on Linux") }

func countInHardware(context.Context, testbin.Binary, string, int) (Counts, error) {
	return Counts{}, probeHardware()
}
