//go:build !unix && !windows

package pipeline

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

func identityOf(*os.File, fs.FileInfo) [2]uint64 { return [2]uint64{} }

// TooManyOpen reports whether err may pass once other files are closed.
func TooManyOpen(err error) bool { return errors.Is(err, syscall.EMFILE) }
