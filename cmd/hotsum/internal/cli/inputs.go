package cli

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/pipeline"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/sumfile"
)

// An input is a file to read, or something that could not be read.
type input struct {
	name  string
	found bool // in a directory, as a regular file
	err   error
}

// operands yields the names on the command line, or in the file of --files0-from.
func (c *command) operands(yield func(input) bool) {
	if c.namesFile == nil {
		for _, name := range c.files {
			if !yield(input{name: name}) {
				return
			}
		}
		return
	}
	source, err := c.open(*c.namesFile)
	if err == nil {
		defer source.Close()
		err = c.readNames(source, yield)
	}
	if err != nil {
		yield(input{name: *c.namesFile, err: err})
	}
}

// open opens a list for the submitter to read.
func (c *command) open(name string) (io.ReadCloser, error) {
	if name == pipeline.StdinName {
		return io.NopCloser(c.stdin), nil
	}
	return pipeline.Open(name)
}

func (c *command) readNames(source io.Reader, yield func(input) bool) error {
	names := bufio.NewScanner(source)
	names.Buffer(nil, sumfile.MaxLine+1)
	unterminated := false
	names.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if end := bytes.IndexByte(data, 0); end >= 0 {
			return end + 1, data[:end], nil
		}
		if unterminated = atEOF && len(data) > 0; unterminated {
			return len(data), data, nil
		}
		return 0, nil, nil
	})
	const hint = "names must end in NUL, as find -print0 writes them"
	for number := 1; names.Scan() && names.Err() == nil; number++ { // half a name could be another file's
		in := input{name: names.Text()}
		switch {
		case in.name == "":
			in = input{name: *c.namesFile, err: fmt.Errorf("name %d is empty", number)}
		case in.name == pipeline.StdinName && *c.namesFile == pipeline.StdinName:
			in.err = errors.New("standard input holds the names, so it cannot be one of them")
		case unterminated && strings.Contains(in.name, "\n") && isAbsent(in.name):
			return errors.New(hint + ", not in a newline")
		}
		if !yield(in) {
			return nil
		}
	}
	if errors.Is(names.Err(), bufio.ErrTooLong) {
		return errors.New("a name is longer than 1 MiB; " + hint)
	}
	return names.Err()
}

// inputs yields the operands, with directories expanded if recursive.
func (c *command) inputs() iter.Seq[input] {
	return func(yield func(input) bool) {
		for in := range c.operands {
			if !c.expand(in, yield) {
				return
			}
		}
	}
}

func (o *options) expand(in input, yield func(input) bool) bool {
	if !o.recursive || in.err != nil || in.name == pipeline.StdinName {
		return yield(in)
	}
	switch info, _ := pipeline.Stat(in.name); {
	case o.exclusions.match(in.name, info.IsDir):
		return true
	case info.IsDir:
		return o.walk(in.name, yield)
	}
	return yield(in)
}

// walk yields the regular files under dir, depth first and in byte order, and
// follows no links. Unlike filepath.WalkDir it leaves dir as it was typed:
// cleaning would change what link/.. means.
func (o *options) walk(dir string, yield func(input) bool) bool {
	entries, err := pipeline.ReadDir(dir)
	if err != nil && !yield(input{name: dir, err: err}) {
		return false
	}
	bareDrive := len(dir) == len("C:") && dir == filepath.VolumeName(dir)
	if !os.IsPathSeparator(dir[len(dir)-1]) && !bareDrive {
		dir += "/" // on Windows too, so that the list can be checked anywhere
	}
	for i, entry := range entries {
		entries[i].Name = "" // a directory may hold millions
		switch name := dir + entry.Name; {
		case o.exclusions.match(name, entry.IsDir):
		case entry.IsDir && !o.walk(name, yield):
			return false
		case !entry.IsDir && !yield(input{name: name, found: true}):
			return false
		}
	}
	return true
}
