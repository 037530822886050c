package sumfile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"unicode/utf16"
	"unicode/utf8"
)

// MaxLine is the length in bytes of the longest line, without its ending.
const MaxLine = 1 << 20

const byteOrderMark = "\uFEFF"

var (
	errLongLine = errors.New("longer than 1 MiB, so this is no checksum file")
	errUTF32    = errors.New("the text is in UTF-32; save it as UTF-8")
	errOddUTF16 = errors.New("the UTF-16 text ends in the middle of a character")
)

// A Scanner yields the lines of a checksum file, without byte-order marks,
// line endings, empty lines or comments. It turns UTF-16 into UTF-8, and leaves
// any other bytes as they are, since file names need have no encoding.
type Scanner struct {
	lines  *bufio.Scanner
	text   string
	number int64
	err    error

	unterminated bool // the line has no newline
}

// NewScanner returns a Scanner of r, whose first bytes it reads.
func NewScanner(r io.Reader) *Scanner {
	decoded, err := decode(bufio.NewReaderSize(r, 16<<10))
	s := &Scanner{lines: bufio.NewScanner(decoded), err: err}
	s.lines.Buffer(make([]byte, 16<<10), len(byteOrderMark)+MaxLine+len("\r\n"))
	s.lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		n, line, err := bufio.ScanLines(data, atEOF)
		s.unterminated = n > 0 && data[n-1] != '\n'
		return n, line, err
	})
	return s
}

// Scan advances to the next line, and reports whether there is one.
func (s *Scanner) Scan() bool {
	for s.err == nil {
		s.number++
		if !s.lines.Scan() {
			if s.err = s.lines.Err(); errors.Is(s.err, bufio.ErrTooLong) {
				s.refuseLine()
			}
			return false
		}
		if s.unterminated && s.lines.Err() != nil {
			continue // half a line could name another file; the next turn finds the error
		}
		// Any line may have a mark: files get joined.
		line := bytes.TrimPrefix(s.lines.Bytes(), []byte(byteOrderMark))
		if len(line) > MaxLine {
			s.refuseLine()
		} else if len(line) > 0 && line[0] != '#' {
			s.text = string(line)
			return true
		}
	}
	return false
}

func (s *Scanner) refuseLine() { s.err = fmt.Errorf("line %d is %w", s.number, errLongLine) }

// Text returns the current line.
func (s *Scanner) Text() string { return s.text }

// Number returns the current line's number, counting from 1.
func (s *Scanner) Number() int64 { return s.number }

// Err returns what ended the scan before the end of the file, if anything.
func (s *Scanner) Err() error { return s.err }

// decode recognises UTF-16 by its mark, or by the zero halves of the ASCII
// characters with which every line begins.
func decode(r *bufio.Reader) (io.Reader, error) {
	head, err := r.Peek(4)
	if err != nil {
		if err == io.EOF {
			err = nil
		}
		if mark := string(head); mark == "\xff\xfe" || mark == "\xfe\xff" {
			head = nil
		}
		return bytes.NewReader(head), err // a terminal reports its end only once
	}
	switch start := string(head); {
	case start == "\xff\xfe\x00\x00", start == "\x00\x00\xfe\xff":
		return r, errUTF32
	case start[:2] == "\xff\xfe", head[0] != 0 && head[1] == 0 && head[2] != 0 && head[3] == 0:
		return &utf16Reader{r: r, order: binary.LittleEndian}, nil
	case start[:2] == "\xfe\xff", head[0] == 0 && head[1] != 0 && head[2] == 0 && head[3] != 0:
		return &utf16Reader{r: r, order: binary.BigEndian}, nil
	}
	return r, nil
}

// A utf16Reader yields UTF-8, a line or less at a time.
type utf16Reader struct {
	r       *bufio.Reader
	order   binary.ByteOrder
	decoded bytes.Buffer
	err     error
}

func (u *utf16Reader) Read(p []byte) (int, error) {
	for c := rune(0); u.err == nil && u.decoded.Len() < len(p) && c != '\n'; {
		if c, u.err = u.next(); u.err == nil {
			u.decoded.WriteRune(c)
		}
	}
	if u.decoded.Len() == 0 {
		return 0, u.err
	}
	return u.decoded.Read(p)
}

func (u *utf16Reader) next() (rune, error) {
	c, err := u.peekUnit()
	if err != nil {
		return 0, err
	}
	_, _ = u.r.Discard(2) // what was peeked is there
	if !utf16.IsSurrogate(c) {
		return c, nil
	}
	low, err := u.peekUnit()
	if errors.Is(err, io.EOF) {
		err = errOddUTF16
	}
	if c = utf16.DecodeRune(c, low); c != utf8.RuneError {
		_, _ = u.r.Discard(2)
	}
	return c, err
}

func (u *utf16Reader) peekUnit() (rune, error) {
	unit, err := u.r.Peek(2)
	switch {
	case err == nil:
		return rune(u.order.Uint16(unit)), nil
	case err == io.EOF && len(unit) == 1:
		err = errOddUTF16
	}
	return 0, err
}
