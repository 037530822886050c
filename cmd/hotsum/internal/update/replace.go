package update

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/pipeline"
)

var (
	errBusy    = errors.New("another update of it is running")
	errEdited  = errors.New("something else changed it during the update")
	errNotFile = errors.New("not a regular file")
)

// A replacement is the draft of a new list. The draft's name follows from the list's, so it is
// also the lock between updates, and one that a killed update has left is found and removed.
type replacement struct {
	target string // the list, without links
	exists bool
	before pipeline.Info
	draft  *os.File // nil once it is no longer ours to remove
}

// DraftOf returns the name of the file in which an update writes the new list.
func DraftOf(list string) string {
	if target, err := filepath.EvalSymlinks(list); err == nil {
		list = target
	}
	dir, base := filepath.Split(list)
	return dir + "." + base + ".hotsum-update"
}

func newReplacement(list string) (r *replacement, err error) {
	r = &replacement{target: list}
	mode := fs.FileMode(0o666)
	if info, err := pipeline.Stat(list); err == nil && !info.Regular {
		return nil, errNotFile
	} else if err == nil || pipeline.IsLink(list) {
		if r.target, err = filepath.EvalSymlinks(list); err != nil {
			return nil, err
		}
		mode = 0o600 // until it gets the list's
	}
	if r.draft, err = createLocked(DraftOf(r.target), mode); err != nil {
		return nil, err
	}
	// Only now can no other update replace the list.
	r.before, err = pipeline.Stat(r.target)
	if r.exists = err == nil; err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.abandon()
		return nil, err
	}
	return r, nil
}

func createLocked(name string, mode fs.FileMode) (*os.File, error) {
	const create = os.O_RDWR | os.O_CREATE | os.O_EXCL
	f, err := os.OpenFile(name, create, mode)
	if errors.Is(err, fs.ErrExist) {
		if err := removeStale(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		f, err = os.OpenFile(name, create, mode)
	}
	switch {
	case errors.Is(err, fs.ErrExist):
		return nil, errBusy
	case err != nil:
		return nil, err
	}
	if err := lock(f); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// isInPlace reports whether f still has the name by which it was opened.
func isInPlace(f *os.File) bool {
	opened, err := f.Stat()
	named, nameErr := os.Lstat(f.Name())
	return err == nil && nameErr == nil && os.SameFile(opened, named)
}

// commit puts the draft in the list's place, for good.
func (r *replacement) commit() error {
	if r.exists {
		old, err := os.Stat(r.target)
		if err != nil {
			return err
		}
		if err := copyAccess(r.draft, old); err != nil {
			return fmt.Errorf("cannot give the new list the old one's permissions: %w", err)
		}
	}
	if err := r.draft.Sync(); err != nil {
		return err
	}
	if now, err := pipeline.Stat(r.target); (err == nil) != r.exists || r.exists && now != r.before || !isInPlace(r.draft) {
		return errEdited
	}
	if err := rename(r.draft, r.target); err != nil {
		return err
	}
	r.draft.Close()
	r.draft = nil
	return nil
}

// abandon removes the draft, unless it has become the list.
func (r *replacement) abandon() {
	if r.draft != nil {
		discard(r.draft)
		r.draft = nil
	}
}
