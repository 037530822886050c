// Package sumfile writes and reads checksum files.
//
// Reading has three steps. A [Scanner] undoes what editors and shells do to
// text. A [Parser], or a [GNUParser], splits a line. [Rules] find
// its algorithm, or the few that it may be.
package sumfile

import (
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
)

// An Entry is a digest in a checksum file, and the name that goes with it.
type Entry struct {
	Name   string
	Digest []byte
	Spec   algo.Spec // zero if the line does not say
	Parts  int64     // not zero if Digest is a multipart ETag's
}

// A Style is a way to write entries.
type Style struct {
	Tagged bool // MD5 (name) = digest
	Binary bool // digest *name
	Zero   bool // lines end in NUL, and names are not escaped

	// Other programs' habits, which an update keeps.
	Upper bool // digits in upper case
	Bare  bool // digest name
}

// StyleOf returns the style, if any, in which e is written as line.
func StyleOf(line string, e Entry) (Style, bool) {
	var buffer [512]byte
	for _, upper := range [...]bool{false, true} {
		for _, form := range [...]Style{{}, {Binary: true}, {Tagged: true}, {Bare: true}} {
			form.Upper = upper
			if written := form.Append(buffer[:0], e); string(written[:len(written)-1]) == line {
				return form, true
			}
		}
	}
	return Style{}, false
}

func (s Style) appendDigest(dst, digest []byte) []byte {
	if s.Upper {
		return append(dst, strings.ToUpper(hex.EncodeToString(digest))...)
	}
	return hex.AppendEncode(dst, digest)
}

// Append appends e's line to dst.
func (s Style) Append(dst []byte, e Entry) []byte {
	name := e.Name
	if !s.Zero && strings.ContainsAny(name, "\\\n\r") {
		dst, name = append(dst, '\\'), escaper.Replace(name)
	}
	if s.Tagged {
		dst = append(append(dst, e.Spec.String()...), " ("...)
		dst = append(append(dst, name...), ") = "...)
		dst = s.appendDigest(dst, e.Digest)
	} else {
		dst = s.appendDigest(dst, e.Digest)
		if e.Parts > 0 {
			dst = strconv.AppendInt(append(dst, '-'), e.Parts, 10)
		}
		separator := "  "
		if s.Binary {
			separator = " *"
		} else if s.Bare {
			separator = " "
		}
		dst = append(append(dst, separator...), name...)
	}
	if s.Zero {
		return append(dst, 0)
	}
	return append(dst, '\n')
}

// AppendVerdict appends the line that reports on a checked file. As in GNU
// coreutils 9.1, only a newline makes it escape the name.
func AppendVerdict(dst []byte, name, verdict string) []byte {
	if strings.Contains(name, "\n") {
		dst, name = append(dst, '\\'), escaper.Replace(name)
	}
	dst = append(append(dst, name...), ": "...)
	return append(append(dst, verdict...), '\n')
}

// AppendMove appends the verdict on a file that was listed under another name.
func AppendMove(dst []byte, name, from string) []byte {
	if strings.Contains(name, "\n") || strings.Contains(from, "\n") {
		dst, name, from = append(dst, '\\'), escaper.Replace(name), escaper.Replace(from)
	}
	return AppendVerdict(dst, name, "MOVED from "+from)
}

var escaper = strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`)

// unescape undoes escaper, or reports false if it cannot have written s.
func unescape(s string) (string, bool) {
	name := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		c := s[i]
		if c == '\\' {
			if i++; i == len(s) {
				return "", false
			}
			which := strings.IndexByte(`\nr`, s[i])
			if which < 0 {
				return "", false
			}
			c = "\\\n\r"[which]
		}
		if c == 0 {
			return "", false
		}
		name = append(name, c)
	}
	return string(name), true
}
