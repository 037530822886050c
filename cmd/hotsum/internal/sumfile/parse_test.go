package sumfile

import (
	"bytes"
	"encoding/hex"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
)

// digits are 32 of them.
const digits = "900150983cd24fb0d6963f7d28e17f72"

var wellFormed = []struct {
	line, name, tag string
	parts           int64
}{
	{line: digits + "  a", name: "a"},
	{line: digits + " *a", name: "a"},
	{line: digits + " a", name: "a"},
	{line: digits + "\ta b ", name: "a b "},
	{line: digits + "   a", name: " a"},
	{line: digits + " *", name: "*"},
	{line: digits + "  (a) = 00", name: "(a) = 00"},
	{line: " \t" + strings.ToUpper(digits) + "  a", name: "a"},
	{line: digits + `  a\nb`, name: `a\nb`},
	{line: `\` + digits + `  a\nb\\c\r`, name: "a\nb\\c\r"},
	{line: digits + "  \xff", name: "\xff"},
	{line: digits + "-12  a", name: "a", tag: "MD5", parts: 12},
	{line: `"` + digits + `-2"` + "\ta", name: "a", tag: "MD5", parts: 2},
	{line: `"` + digits + `" a`, name: "a", tag: "MD5"},
	{line: "MD5 (a) = " + digits, name: "a", tag: "MD5"},
	{line: "MD5(a)= " + digits + " ", name: "a", tag: "MD5"},
	{line: "md5   (a) = b) = " + digits, name: "a) = b", tag: "MD5"},
	{line: `\BLAKE2b-128 (a\n) = ` + digits, name: "a\n", tag: "BLAKE2b-128"},
	{line: "BLAKE2sp-128 (a) = " + digits, name: "a", tag: "BLAKE2sp-128"},
	{line: "BLAKE2S-128(a)= " + digits, name: "a", tag: "BLAKE2s-128"},
	{line: "BLAKE2b128(a)= " + digits, name: "a", tag: "BLAKE2b-128"},
}

func TestParse(t *testing.T) {
	for _, c := range wellFormed {
		e, err := Parse(c.line)
		if err != nil || e.Name != c.name || hex.EncodeToString(e.Digest) != digits || e.Spec.String() != c.tag || e.Parts != c.parts {
			t.Errorf("Parse(%q) = %+v, %v", c.line, e, err)
		}
	}
}

var refused = []struct {
	line, cause string
	uncheckable bool
}{
	{line: "  ", cause: "no entry"},
	{line: " # note", cause: "no entry"},
	{line: "; note", cause: "no entry"},
	{line: "Hash: SHA256", cause: "expected"},
	{line: `\`, cause: "expected"},
	{line: digits, cause: "name is missing"},
	{line: digits + " ", cause: "name is missing"},
	{line: digits[1:] + "  a", cause: "odd number of digits, 31"},
	{line: digits + "-0  a", cause: "expected"},
	{line: digits + "  a\x00" + digits + "  b", cause: "NUL"},
	{line: `\` + digits + `  a\t`, cause: "escape"},
	{line: `\` + digits + `  a\`, cause: "escape"},
	{line: "MD5 () = " + digits, cause: "name is missing"},
	{line: "MD5 (a) " + digits, cause: "expected"},
	{line: "MD5 (a) = " + digits[2:], cause: "30 digits, but MD5 has 32"},
	{line: "BLAKE2b (a) = " + digits, cause: "32 digits, but BLAKE2b has 128"},
	{line: "BLAKE2s-512 (a) = " + digits, cause: "BLAKE2s has no digest of the length"},
	{line: "BLAKE2b-12 (a) = " + digits, cause: "BLAKE2b has no digest of the length"},
	{line: "SHA256 (a) = " + digits + digits, cause: `"SHA256"`, uncheckable: true},
	{line: "SHA2-256(a)= " + digits + digits, cause: `"SHA2-256"`, uncheckable: true},
}

func isUncheckable(err error) bool {
	_, ok := errors.AsType[*UncheckableError](err)
	return ok
}

func TestParseNamesTheCause(t *testing.T) {
	for _, c := range refused {
		if _, err := Parse(c.line); err == nil || !strings.Contains(err.Error(), c.cause) || isUncheckable(err) != c.uncheckable {
			t.Errorf("Parse(%q): %#v, want %q", c.line, err, c.cause)
		}
	}
}

func TestIdentify(t *testing.T) {
	for _, c := range []struct {
		file   string
		chosen algo.Algorithm
		size   int
		want   string // a tag, or ? and part of an uncheckable line's error, or ! and a malformed one's
	}{
		{"MD5SUMS", 0, 16, "MD5"},
		{"dir.b2/x.md5", 0, 16, "MD5"},
		{"B2SUMS", 0, 16, "BLAKE2b-128"},
		{"b2sums.txt", 0, 32, "BLAKE2b-256"},
		{"x.blake2s", 0, 32, "BLAKE2s"},
		{"BLAKE2SSUMS", 0, 32, "BLAKE2s"},
		{"x.blake2bp", 0, 64, "BLAKE2bp"},
		{"sha256.go.sum", 0, 64, "BLAKE2b"},
		{"-", 0, 16, "MD5"},
		{"-", 0, 64, "BLAKE2b"},
		{"SHA256SUMS", algo.BLAKE2sp, 32, "BLAKE2sp"},
		{"SHA256SUMS", 0, 32, "?name says SHA-256"},
		{"md5-1.0.tar.sha512", 0, 64, "?name says SHA-512"},
		{"sums", 0, 32, "?probably SHA-256"},
		{"MD5SUMS", 0, 32, "?probably SHA-256"},
		{"sums", 0, 20, "?probably SHA-1"},
		{"sums", 0, 24, "?cannot tell"},
		{"sums", algo.MD5, 32, "?not MD5, but may be SHA-256"},
		{"MD5SUMS", 0, 15, "!MD5 has no digest of 30"},
		{"sums", 0, 2, "!no usual digest has 4"},
	} {
		spec, err := NewClues(c.file, c.chosen).Identify(c.size)
		if err == nil && spec.String() != c.want ||
			err != nil && (!strings.Contains(err.Error(), c.want[1:]) || isUncheckable(err) != (c.want[0] == '?')) {
			t.Errorf("%+v: got %v, %v", c, spec, err)
		}
	}
}

// FuzzList holds that no input breaks the readers, and that every entry they
// return is written as a line that reads back the same.
func FuzzList(f *testing.F) {
	for _, c := range wellFormed {
		f.Add([]byte(c.line + "\r\n"))
	}
	for _, c := range refused {
		f.Add([]byte(c.line))
	}
	f.Add([]byte("BLAKE2b-0x80 (a) = " + digits + "\nff a"))
	f.Add([]byte(toUTF16(byteOrderMark+digits+"  \U0001F600\n", false)))
	f.Fuzz(func(t *testing.T, list []byte) {
		gnu := []GNUParser{{Algorithm: algo.MD5}, {Algorithm: algo.BLAKE2b}}
		for lines := NewScanner(bytes.NewReader(list)); lines.Scan(); {
			e, err := Parse(lines.Text())
			if err == nil && e.Spec.Algorithm == 0 {
				e.Spec, err = NewClues(e.Name, 0).Identify(len(e.Digest))
			}
			if err == nil {
				checkRoundTrip(t, e)
			}
			for i := range gnu {
				if e, ok := gnu[i].Parse(lines.Text()); ok && e.Name != "" {
					checkRoundTrip(t, e)
				}
			}
		}
	})
}

func checkRoundTrip(t *testing.T, e Entry) {
	if e.Spec.Size != len(e.Digest) || !e.Spec.Algorithm.Allows(e.Spec.Size) || strings.Contains(e.Name, "\x00") {
		t.Fatalf("unsound entry %+v", e)
	}
	for _, style := range []Style{{}, {Binary: true}, {Tagged: e.Parts == 0}} {
		line := style.Append(nil, e)
		lines := NewScanner(bytes.NewReader(line))
		if !lines.Scan() && len(line) > MaxLine {
			continue
		}
		got, err := Parse(lines.Text())
		if got.Spec.Algorithm == 0 {
			got.Spec = e.Spec
		}
		if err != nil || !reflect.DeepEqual(got, e) {
			t.Fatalf("%q reads as %+v, %v; want %+v", line, got, err, e)
		}
	}
}
