package sumfile

import (
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/etag"
)

const blanks = " \t"

// ErrNoEntry is Parse's result for a comment, or a line of blanks.
var ErrNoEntry = errors.New("no entry")

var (
	errShape  = errors.New(`expected "DIGEST  NAME" or "ALGORITHM (NAME) = DIGEST"`)
	errNoName = errors.New("the file name is missing")
	errEscape = errors.New(`the name has an escape other than \\, \n or \r`)
	errNUL    = errors.New("the line holds a NUL byte (lists written with --zero cannot be checked)")
)

// An UncheckableError is about a well-formed line whose file cannot be
// verified. Any other error from this package is about a malformed line.
type UncheckableError struct{ Reason string }

func (e *UncheckableError) Error() string { return e.Reason }

func uncheckable(format string, args ...any) error {
	return &UncheckableError{fmt.Sprintf(format, args...)}
}

// Parse splits a line of any algorithm. It sets Spec if the line has a tag or an ETag.
func Parse(line string) (e Entry, err error) {
	line = strings.TrimLeft(line, blanks)
	switch {
	case line == "" || line[0] == '#' || line[0] == ';':
		return e, ErrNoEntry
	case strings.Contains(line, "\x00"):
		return e, errNUL
	}
	line, escaped := strings.CutPrefix(line, `\`)
	end := strings.IndexAny(line, blanks+"(")
	if end < 0 {
		end = len(line)
	}
	if word, rest := line[:end], line[end:]; isDigest(word) && !strings.HasPrefix(rest, "(") {
		e, err = parseUntagged(word, rest)
	} else {
		e, err = parseTagged(word, rest)
	}
	if err != nil {
		return Entry{}, err
	}
	if e.Name == "" {
		return Entry{}, errNoName
	}
	if escaped {
		var ok bool
		if e.Name, ok = unescape(e.Name); !ok {
			return Entry{}, errEscape
		}
	}
	return e, nil
}

// isDigest reports whether word is hexadecimal, or an ETag as servers quote it.
func isDigest(word string) bool {
	if word != "" && hexPrefix(word) == len(word) {
		return true
	}
	_, err := etag.Parse(word)
	return err == nil
}

func hexPrefix(s string) int {
	for i := range len(s) {
		if c := s[i]; c-'0' > 9 && c|0x20-'a' > 5 {
			return i
		}
	}
	return len(s)
}

func parseUntagged(word, rest string) (e Entry, err error) {
	if hexPrefix(word) == len(word) {
		e.Digest, err = decodeDigest(word)
	} else {
		var tag etag.ETag
		tag, err = etag.Parse(word)
		e = Entry{Digest: tag.Sum[:], Spec: algo.MD5.Full(), Parts: tag.Parts}
	}
	if rest != "" {
		e.Name = rest[1:]
	}
	if len(e.Name) > 1 && (e.Name[0] == ' ' || e.Name[0] == '*') {
		e.Name = e.Name[1:]
	}
	return e, err
}

func decodeDigest(digits string) ([]byte, error) {
	if len(digits)%2 != 0 {
		return nil, fmt.Errorf("the digest has an odd number of digits, %d", len(digits))
	}
	return hex.DecodeString(digits)
}

func parseTagged(tag, rest string) (e Entry, err error) {
	rest, opened := strings.CutPrefix(strings.TrimLeft(rest, blanks), "(")
	name, digits, ok := cutTagged(rest)
	digits = strings.TrimRight(digits, blanks)
	if !opened || !ok || tag == "" || digits == "" || hexPrefix(digits) != len(digits) {
		return e, errShape
	}
	e.Name = name
	if e.Digest, err = decodeDigest(digits); err != nil {
		return e, err
	}
	if e.Spec, err = parseTag(tag); err == nil && e.Spec.Size != len(e.Digest) {
		err = fmt.Errorf("the digest has %d digits, but %v has %d", len(digits), e.Spec, 2*e.Spec.Size)
	}
	return e, err
}

// cutTagged splits "NAME) = DIGEST". The name may hold parentheses of its own.
func cutTagged(s string) (name, digits string, ok bool) {
	end := strings.LastIndexByte(s, ')')
	if end < 0 {
		return "", "", false
	}
	digits, ok = strings.CutPrefix(strings.TrimLeft(s[end+1:], blanks), "=")
	return s[:end], strings.TrimLeft(digits, blanks), ok
}

// parseTag also knows OpenSSL's spellings, BLAKE2B-512 and BLAKE2b512.
func parseTag(tag string) (algo.Spec, error) {
	if a := algo.Named(tag); a != 0 {
		return a.Full(), nil
	}
	name := strings.TrimRight(tag, "0123456789")
	a := algo.Named(strings.TrimSuffix(name, "-"))
	if a == 0 {
		return algo.Spec{}, uncheckable("the line is tagged %.40q, and only MD5 and BLAKE2 can be checked", tag)
	}
	bits, err := strconv.Atoi(tag[len(name):])
	if err != nil || bits%8 != 0 || !a.Allows(bits/8) {
		return algo.Spec{}, fmt.Errorf("%v has no digest of the length in the tag", a)
	}
	return algo.Spec{Algorithm: a, Size: bits / 8}, nil
}
