//go:build !purego

package sha1

import "github.com/hotpath/hotpath/internal/cpu"

func hasInstructions() bool { return cpu.SHANI }
