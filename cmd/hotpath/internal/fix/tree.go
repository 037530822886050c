package fix

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
)

// A tree is the Go and assembly files of some folders as they once were. All of them count,
// because an edit is safe only while the rest of its package stays as it is.
type tree struct {
	dirs  []string
	files map[string][]byte
}

func readTree(pkgs []*facts.Package) (*tree, error) {
	t := &tree{}
	for _, pkg := range pkgs {
		t.dirs = append(t.dirs, pkg.Dir)
	}
	var err error
	t.files, err = t.read()
	return t, err
}

func (t *tree) read() (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, dir := range t.dirs {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if name := entry.Name(); slices.Contains([]string{".go", ".s"}, filepath.Ext(name)) && name[0] != '.' && !entry.IsDir() {
				path := filepath.Join(dir, name)
				if files[path], err = os.ReadFile(path); err != nil {
					return nil, err
				}
			}
		}
	}
	return files, nil
}

func (t *tree) mentions(words ...string) bool {
	for _, text := range t.files {
		if slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(text, []byte(word)) }) {
			return true
		}
	}
	return false
}

// unchanged returns an error that names a file that was changed, added or removed.
func (t *tree) unchanged() error {
	now, err := t.read()
	if err != nil {
		return err
	}
	for _, path := range slices.Concat(slices.Sorted(maps.Keys(t.files)), slices.Sorted(maps.Keys(now))) {
		before, was := t.files[path]
		if after, is := now[path]; was != is || !bytes.Equal(before, after) {
			return fmt.Errorf("%s changed while hotpath fix ran", source.Short(path))
		}
	}
	return nil
}

// setFiles records the edited files, and their diff with paths relative to dir.
func (r *Report) setFiles(dir string, edited map[string][]byte) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	r.edited = edited
	for _, path := range slices.Sorted(maps.Keys(edited)) {
		name, err := filepath.Rel(dir, path)
		if err != nil {
			name = path
		}
		if name = filepath.ToSlash(name); strings.Contains(name, " ") {
			name += "\t" // tells patch where it ends
		}
		old, exists := r.tree.files[path]
		oldName := "a/" + name
		if !exists {
			oldName = "/dev/null"
		}
		if text := diff.Diff(oldName, old, "b/"+name, edited[path]); text != nil {
			r.Files, r.Diff = append(r.Files, path), r.Diff+string(text)
		}
	}
	return nil
}

// Stale returns an error if the source is no longer what the edits were made for.
func (r *Report) Stale() error {
	if len(r.Files) == 0 {
		return nil
	}
	return r.tree.unchanged()
}

// Write applies the edits, unless they are stale. It writes every file in full
// before it puts any in place.
func (r *Report) Write() error {
	staged := map[string]string{} // by destination
	defer func() {
		for _, temp := range staged {
			os.Remove(temp)
		}
	}()
	for _, path := range r.Files {
		if err := stage(staged, path, r.edited[path]); err != nil {
			return fmt.Errorf("nothing was written: %w", err)
		}
	}
	if err := r.Stale(); err != nil {
		return fmt.Errorf("nothing was written: %w", err)
	}
	for path, temp := range staged {
		if err := os.Rename(temp, path); err != nil {
			return err
		}
	}
	r.Written = len(staged) > 0
	return nil
}

// stage writes text beside the file that path leads to, with that file's mode.
func stage(staged map[string]string, path string, text []byte) error {
	info, err := os.Stat(path)
	if err == nil {
		if info.Mode()&0o200 == 0 {
			return fmt.Errorf("%s is read-only", source.Short(path))
		}
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	staged[path] = filepath.Join(filepath.Dir(path), fmt.Sprintf(".%s.%d", filepath.Base(path), os.Getpid()))
	if err := os.WriteFile(staged[path], text, 0o666); err != nil || info == nil {
		return err
	}
	return os.Chmod(staged[path], info.Mode().Perm())
}
