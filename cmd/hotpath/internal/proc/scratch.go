package proc

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// A Scratch is a temporary directory for child processes. Its path is absolute
// and free of symbolic links.
type Scratch string

// NewScratch makes a Scratch, which the caller must remove.
func NewScratch() (Scratch, error) {
	temp, err := RealPath(os.TempDir())
	if err != nil {
		return "", fmt.Errorf("temporary directory: %w", err)
	}
	dir, err := os.MkdirTemp(temp, "hotpath-")
	return Scratch(dir), err
}

// Join returns the path of a file in s.
func (s Scratch) Join(name string) string { return filepath.Join(string(s), name) }

// Env makes a child keep its temporary files in s, so that what it leaves
// behind when it is killed goes with s.
func (s Scratch) Env() []string {
	return []string{"GOTMPDIR=" + string(s), "TMPDIR=" + string(s), "TMP=" + string(s)}
}

// Remove removes s, also if a test has left read-only directories in it.
func (s Scratch) Remove() {
	if os.RemoveAll(string(s)) == nil {
		return
	}
	_ = filepath.WalkDir(string(s), func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	os.RemoveAll(string(s))
}

// RealPath returns path as an absolute one without symbolic links.
func RealPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}
