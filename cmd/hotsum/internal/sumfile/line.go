package sumfile

import (
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/etag"
)

const blanks = " \t"

var (
	errShape  = errors.New(`expected "DIGEST  NAME" or "ALGORITHM (NAME) = DIGEST"`)
	errNoName = errors.New("the file name is missing")
	errEscape = errors.New(`the name has an escape other than \\, \n or \r`)
	errNUL    = errors.New("the line holds a NUL byte (lists written with --zero cannot be checked)")
)

// parseLine splits a line that stands by itself, and does not begin with a
// blank. The name is empty if the line has a digest and no more.
func parseLine(line string) (e Entry, err error) {
	line, escaped := strings.CutPrefix(line, `\`)
	word, rest := cutWord(line)
	if isDigest(word, rest) && !strings.HasPrefix(rest, "(") {
		e, err = parseUntagged(word, rest)
	} else {
		e, err = parseTagged(word, rest)
	}
	if err == nil && escaped {
		var ok bool
		if e.Name, ok = unescape(e.Name); !ok {
			err = errEscape
		}
	}
	return e, err
}

// cutWord splits off a line's digest or tag.
func cutWord(line string) (word, rest string) {
	if end := strings.IndexAny(line, blanks+"("); end >= 0 {
		return line[:end], line[end:]
	}
	return line, ""
}

// isDigest reports whether word is hexadecimal, an ETag as servers quote it, or
// in base64. That last is a digest only if a mode, as cksum writes it, follows.
func isDigest(word, rest string) bool {
	if isHex(word) {
		return true
	}
	if _, err := etag.Parse(word); err == nil {
		return true
	}
	digest, ok := decodeBase64(word)
	return ok && isUsualSize(len(digest)) && hasMode(rest)
}

func hasMode(rest string) bool { return strings.HasPrefix(rest, "  ") || strings.HasPrefix(rest, " *") }

func isHex(s string) bool { return s != "" && hexPrefix(s) == len(s) }

func hexPrefix(s string) int {
	for i := range len(s) {
		if c := s[i]; c-'0' > 9 && c|0x20-'a' > 5 {
			return i
		}
	}
	return len(s)
}

// decodeBase64 refuses damaged hexadecimal, though that may be sound base64.
func decodeBase64(s string) ([]byte, bool) {
	digest, err := base64.StdEncoding.Strict().DecodeString(s)
	return digest, err == nil && len(digest) >= shortestUsual && (!isMostlyHex(s) || strings.HasSuffix(s, "="))
}

func decodeDigest(text string) ([]byte, error) {
	if isHex(text) {
		if len(text)%2 != 0 {
			return nil, fmt.Errorf("the digest has an odd number of digits, %d", len(text))
		}
		return hex.DecodeString(text)
	}
	if digest, ok := decodeBase64(text); ok {
		return digest, nil
	}
	return nil, errShape
}

func parseUntagged(word, rest string) (e Entry, err error) {
	if e.Digest, err = decodeDigest(word); errors.Is(err, errShape) {
		var tag etag.ETag
		tag, err = etag.Parse(word)
		e = Entry{Digest: tag.Sum[:], Spec: algo.MD5.Full(), Parts: tag.Parts}
	}
	if rest == "" || rest == "  " || err != nil {
		return e, err
	}
	e.Name = rest[1:]
	if len(e.Name) > 1 && (e.Name[0] == ' ' || e.Name[0] == '*') {
		e.Name = e.Name[1:]
	} else if tag, name, ok := strings.Cut(e.Name, "*"); ok && len(tag) > 1 && tag[0] == '?' && name != "" {
		e.Name = name // DIGEST ?ALGORITHM*NAME
		e.Spec, err = parseTag(tag[1:], len(e.Digest))
	}
	return e, err
}

func parseTagged(tag, rest string) (e Entry, err error) {
	rest, opened := strings.CutPrefix(strings.TrimLeft(rest, blanks), "(")
	name, digits, ok := cutTagged(rest)
	switch {
	case !opened || !ok || tag == "":
		return e, errShape
	case name == "":
		return e, errNoName
	}
	e.Name = name
	if e.Digest, err = decodeDigest(strings.TrimRight(digits, blanks)); err == nil {
		e.Spec, err = parseTag(tag, len(e.Digest))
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

// cutTag splits a tag into its algorithm, which is zero if unknown, and the
// digits of any length. It also knows OpenSSL's BLAKE2B-512 and BLAKE2b512.
func cutTag(tag string) (a algo.Algorithm, bits string) {
	if a := algo.Named(tag); a != 0 {
		return a, ""
	}
	name := strings.TrimRight(tag, "0123456789")
	if a = algo.Named(strings.TrimSuffix(name, "-")); a != algo.MD5 && !a.Adjustable() {
		return 0, "" // SHA512-256 is an algorithm of its own
	}
	return a, tag[len(name):]
}

// parseTag returns what tag says of a digest of size bytes.
func parseTag(tag string, size int) (algo.Spec, error) {
	a, length := cutTag(tag)
	switch {
	case a == 0 && size < shortestDamaged/2:
		return algo.Spec{}, errShape
	case a == 0:
		return algo.Spec{}, uncheckable("the line is tagged %.40q, which hotsum does not compute", tag)
	}
	spec := a.Full()
	if length != "" {
		bits, err := strconv.Atoi(length)
		if spec.Size = bits / 8; err != nil || bits%8 != 0 || !a.Allows(spec.Size) {
			return algo.Spec{}, fmt.Errorf("%v has no digest of the length in the tag", a)
		}
	}
	if spec.Size != size {
		return algo.Spec{}, fmt.Errorf("the digest has %d digits, but %v has %d", 2*size, spec, 2*spec.Size)
	}
	return spec, nil
}
