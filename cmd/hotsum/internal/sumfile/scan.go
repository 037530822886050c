package sumfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
)

// MaxLine is the length in bytes of the longest line, without its ending.
const MaxLine = 1 << 20

const byteOrderMark = "\uFEFF"

var (
	errLongLine = errors.New("longer than 1 MiB, so this is no checksum file")
	errUTF32    = errors.New("the text is in UTF-32; save it as UTF-8")
	errMixed    = errors.New("lines in another encoding have been added to the UTF-16 text")
	errOddUTF16 = errors.New("the UTF-16 text ends in the middle of a character")
)

// A Scanner yields the lines of a checksum file, without byte-order marks
// or line endings. It turns UTF-16 into UTF-8, and leaves
// any other bytes as they are, since file names need have no encoding.
type Scanner struct {
	// AllowCR lets a lone CR end the lines of a file that has no LF.
	AllowCR bool
	// KeepAll keeps empty lines, and comments that begin with #.
	KeepAll bool

	lines  *bufio.Scanner
	line   Line
	offset int64 // of the next line
	number int64
	err    error

	utf16        bool
	endsInCR     bool
	unterminated bool // the line has no newline
}

// A Line is a line's text and its place.
type Line struct {
	Text string
	Span
}

// A Span is the place of a line. The offsets are those in the file, unless that is in UTF-16.
type Span struct {
	Number     int64 // from 1
	Start, End int64 // of the text
	Next       int64 // past the line's ending
}

// NewScanner returns a Scanner of r, whose first bytes it reads.
func NewScanner(r io.Reader) *Scanner {
	s := new(Scanner)
	s.lines = bufio.NewScanner(s.decode(bufio.NewReaderSize(r, 16<<10)))
	s.lines.Buffer(make([]byte, 16<<10), len(byteOrderMark)+MaxLine+len("\r\n"))
	s.lines.Split(s.split)
	return s
}

func (s *Scanner) split(data []byte, atEOF bool) (int, []byte, error) {
	if s.AllowCR && s.number == 1 && (atEOF || len(data) > MaxLine) {
		s.endsInCR = !bytes.Contains(data, []byte("\n")) && bytes.Contains(data, []byte("\r"))
	}
	if s.endsInCR {
		if end := bytes.IndexAny(data, "\r\n"); end >= 0 {
			s.offset += int64(end + 1)
			return end + 1, data[:end], nil
		}
	}
	n, line, err := bufio.ScanLines(data, atEOF)
	s.unterminated = n > 0 && data[n-1] != '\n'
	s.offset += int64(n)
	return n, line, err
}

// Scan advances to the next line, and reports whether there is one.
func (s *Scanner) Scan() bool {
	for s.err == nil {
		s.number++
		start := s.offset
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
		switch {
		case len(line) > MaxLine:
			s.refuseLine()
		case s.utf16 && s.unterminated && bytes.HasSuffix(line, []byte("\uFFFD")): // the decoder's mark for half a character
			s.err = errOddUTF16
		case s.utf16 && holdsNarrowDigest(line):
			s.err = errMixed
		case s.KeepAll || len(line) > 0 && line[0] != '#':
			end := start + int64(len(s.lines.Bytes()))
			s.line = Line{string(line), Span{s.number, end - int64(len(line)), end, s.offset}}
			return true
		}
	}
	return false
}

// holdsNarrowDigest recognises what decoding as UTF-16 makes of a digest in ASCII. It would pass for prose.
func holdsNarrowDigest(line []byte) bool {
	digits := 0
	for _, c := range string(line) {
		if digits += 2; c > 0xffff || !isHex(string([]byte{byte(c >> 8), byte(c)})) {
			digits = 0
		} else if digits >= 2*shortestUsual-2 {
			return true
		}
	}
	return false
}

func (s *Scanner) refuseLine() { s.err = fmt.Errorf("line %d is %w", s.number, errLongLine) }

// Line returns the current line.
func (s *Scanner) Line() Line { return s.line }

// Oddity names what keeps hotsum from writing text like that so far, or returns "".
func (s *Scanner) Oddity() string {
	switch {
	case s.utf16:
		return "is in UTF-16"
	case s.endsInCR:
		return "has lines that end in CR alone"
	}
	return ""
}

// Err returns what ended the scan before the end of the file, if anything.
func (s *Scanner) Err() error { return s.err }

// decode recognises UTF-16 by its mark, or by the zero halves of the ASCII
// characters with which every line begins.
func (s *Scanner) decode(r *bufio.Reader) io.Reader {
	head, err := r.Peek(4)
	if err != nil {
		if err != io.EOF {
			s.err = err
		}
		if mark := string(head); mark == "\xff\xfe" || mark == "\xfe\xff" {
			head = nil
		}
		return bytes.NewReader(head) // a terminal reports its end only once
	}
	order := unicode.LittleEndian
	switch start := string(head); {
	case start == "\xff\xfe\x00\x00", start == "\x00\x00\xfe\xff":
		s.err = errUTF32
	case start[:2] == "\xff\xfe", head[0] != 0 && head[1] == 0 && head[2] != 0 && head[3] == 0:
	case start[:2] == "\xfe\xff", head[0] == 0 && head[1] != 0 && head[2] == 0 && head[3] != 0:
		order = unicode.BigEndian
	default:
		return r
	}
	s.utf16 = true
	return unicode.UTF16(order, unicode.IgnoreBOM).NewDecoder().Reader(r)
}
