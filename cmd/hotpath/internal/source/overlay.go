package source

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// An Overlay replaces or adds files for a build, without touching the user's
// tree. Positions still name the user's paths. A nil Overlay changes nothing.
type Overlay struct {
	files  map[string][]byte
	dir    string
	volume string // of the files, on Windows
}

// NewOverlay writes files, which are keyed by absolute path, where the go
// command can read them. Close removes them again.
func NewOverlay(files map[string][]byte) (*Overlay, error) {
	dir, err := os.MkdirTemp("", "hotpath-overlay-")
	if err != nil {
		return nil, err
	}
	o := &Overlay{files: files, dir: dir}
	if err := o.write(); err != nil {
		return nil, errors.Join(err, o.Close())
	}
	return o, nil
}

func (o *Overlay) write() error {
	dir, err := filepath.Abs(o.dir) // the go command runs elsewhere
	if err != nil {
		return err
	}
	o.dir = dir
	replace := map[string]string{}
	for path, data := range o.files {
		o.volume = filepath.VolumeName(path)
		replace[path] = o.mirror() + path[len(o.volume):]
		if err := os.MkdirAll(filepath.Dir(replace[path]), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(replace[path], data, 0o666); err != nil {
			return err
		}
	}
	index, err := json.Marshal(map[string]any{"Replace": replace})
	if err != nil {
		return err
	}
	return os.WriteFile(o.index(), index, 0o666)
}

func (o *Overlay) index() string { return filepath.Join(o.dir, "overlay.json") }

// mirror returns the folder under which each replacement has the path of its original.
func (o *Overlay) mirror() string { return filepath.Join(o.dir, "files") }

// Original returns the user's path for one that the compiler printed. Since Go
// 1.27, it takes a relative name in a //line directive to be beside the replacement.
func (o *Overlay) Original(path string) string {
	if o != nil {
		if rest, ok := strings.CutPrefix(path, o.mirror()); ok {
			return o.volume + rest
		}
	}
	return path
}

// Files returns the contents by path. They must not be changed.
func (o *Overlay) Files() map[string][]byte {
	if o == nil {
		return nil
	}
	return o.files
}

// Flags returns the go command's build flags that apply o.
func (o *Overlay) Flags() []string {
	if o == nil {
		return nil
	}
	return []string{"-overlay=" + o.index()}
}

// ReadFile returns the contents of a file as a build with o sees it.
func (o *Overlay) ReadFile(path string) ([]byte, error) {
	if data, ok := o.Files()[path]; ok {
		return data, nil
	}
	// A //line directive can name anything, a device included.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New(path + " is not a regular file")
	}
	return os.ReadFile(path)
}

// Close removes the files that NewOverlay wrote.
func (o *Overlay) Close() error {
	if o == nil {
		return nil
	}
	return os.RemoveAll(o.dir)
}
