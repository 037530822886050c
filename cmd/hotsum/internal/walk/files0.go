package walk

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/pipeline"
)

const longestName = 1 << 20

// ReadNames yields the names in source, each ended by NUL. from is the name of source.
func ReadNames(from string, source io.Reader, yield func(Entry) bool) error {
	names := bufio.NewScanner(source)
	names.Buffer(nil, longestName+1)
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
		in := Entry{Name: names.Text()}
		switch {
		case in.Name == "":
			in = Entry{Name: from, Err: fmt.Errorf("name %d is empty", number)}
		case in.Name == pipeline.StdinName && from == pipeline.StdinName:
			in.Err = errors.New("standard input holds the names, so it cannot be one of them")
		case unterminated && strings.Contains(in.Name, "\n") && pipeline.IsAbsent(in.Name):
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
