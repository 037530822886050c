package sumfile

import (
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
)

// A GNUParser accepts exactly the lines that md5sum, or its like in GNU coreutils
// 9.1, accepts, oddities included. One parser serves all the files of a run.
type GNUParser struct {
	Algorithm algo.Algorithm

	// The first untagged line decides whether a mode character, space or
	// asterisk, comes before the names of this run.
	decided, hasMode bool
}

// Parse splits a line, or reports false if it is improperly formatted.
func (p *GNUParser) Parse(line string) (e Entry, ok bool) {
	line, escaped := strings.CutPrefix(strings.TrimLeft(line, blanks), `\`)
	if rest, tagged := strings.CutPrefix(line, p.Algorithm.String()); tagged {
		e, ok = p.parseTagged(rest)
	} else {
		e, ok = p.parseUntagged(line)
	}
	if ok && escaped {
		e.Name, ok = unescape(e.Name)
	}
	e.Name = beforeNUL(e.Name)
	return e, ok
}

func beforeNUL(s string) string {
	s, _, _ = strings.Cut(s, "\x00")
	return s
}

func (p *GNUParser) parseTagged(rest string) (Entry, bool) {
	spec := p.Algorithm.Full()
	if p.Algorithm.Adjustable() && rest != "" {
		switch rest[0] {
		case '-':
			var bits uint64
			if bits, rest = cutCInteger(rest[1:]); bits == 0 || bits > 512 || bits%8 != 0 {
				return Entry{}, false
			}
			spec.Size = int(bits / 8)
		case '(':
		default:
			rest = rest[1:] // whatever it is, so that BLAKE2bp reads as BLAKE2b
		}
	}
	rest, opened := strings.CutPrefix(strings.TrimPrefix(rest, " "), "(")
	name, digits, ok := cutTagged(rest)
	digest, err := hex.DecodeString(beforeNUL(digits))
	return Entry{Name: name, Digest: digest, Spec: spec}, opened && ok && err == nil && len(digest) == spec.Size
}

// cutCInteger reads a number as C's strtoul does in base 0. It returns 0 if there is none.
func cutCInteger(s string) (n uint64, rest string) {
	s = strings.TrimPrefix(strings.TrimLeft(s, " \t\v\f\r"), "+")
	base, digits := 10, "0123456789"
	if strings.HasPrefix(s, "0x") || strings.HasPrefix(s, "0X") {
		s, base, digits = s[2:], 16, "0123456789abcdefABCDEF"
	} else if strings.HasPrefix(s, "0") {
		base, digits = 8, "01234567"
	}
	rest = strings.TrimLeft(s, digits)
	n, _ = strconv.ParseUint(s[:len(s)-len(rest)], base, 64)
	return n, rest
}

func (p *GNUParser) parseUntagged(line string) (Entry, bool) {
	digits := hexPrefix(line)
	shortest := len("ff ")
	if !p.Algorithm.Adjustable() {
		shortest = 2*p.Algorithm.Full().Size + len(" x")
	}
	if len(line) < max(shortest, digits+1) || digits%2 != 0 || !p.Algorithm.Allows(digits/2) ||
		line[digits] != ' ' && line[digits] != '\t' {
		return Entry{}, false
	}
	name := line[digits+1:]
	couldHaveMode := len(name) > 1 && (name[0] == ' ' || name[0] == '*')
	if !p.decided {
		p.decided, p.hasMode = true, couldHaveMode
	}
	if p.hasMode {
		if !couldHaveMode {
			return Entry{}, false
		}
		name = name[1:]
	}
	digest, err := hex.DecodeString(line[:digits])
	return Entry{Name: name, Digest: digest, Spec: algo.Spec{Algorithm: p.Algorithm, Size: digits / 2}}, err == nil
}
