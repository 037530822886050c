package sumfile

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"
)

func toUTF16(s string, bigEndian bool) string {
	var b []byte
	for _, unit := range utf16.Encode([]rune(s)) {
		if bigEndian {
			unit = unit<<8 | unit>>8
		}
		b = append(b, byte(unit), byte(unit>>8))
	}
	return string(b)
}

func scanAll(r io.Reader) (string, error) {
	var all strings.Builder
	lines := NewScanner(r)
	for lines.Scan() {
		fmt.Fprintf(&all, "%d:%s|", lines.Line().Number, lines.Line().Text)
	}
	return all.String(), lines.Err()
}

func TestScannerReadsTextAsItIsSaved(t *testing.T) {
	const clean, want = "one\n\n# note\nñ\u010a \U0001F600\n", "1:one|4:ñ\u010a \U0001F600|"
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	for name, text := range map[string]string{
		"clean":            clean,
		"CRLF":             crlf,
		"no final newline": strings.TrimSuffix(clean, "\n"),
		"mark":             byteOrderMark + crlf,
		"joined marks":     byteOrderMark + strings.Replace(clean, "#", byteOrderMark+"#", 1),
		"UTF-16LE":         toUTF16(byteOrderMark+crlf, false),
		"UTF-16BE":         toUTF16(byteOrderMark+clean, true),
		"bare UTF-16LE":    toUTF16(clean, false),
		"bare UTF-16BE":    toUTF16(crlf, true),
	} {
		for _, r := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
			if got, err := scanAll(r); got != want || err != nil {
				t.Errorf("%s: got %q, %v", name, got, err)
			}
		}
	}
}

func TestScannerOnDamagedText(t *testing.T) {
	for _, c := range []struct {
		text, want string
		err        error
	}{
		{"", "", nil},
		{"a", "1:a|", nil},
		{"\xff\xfe", "", nil},
		{"\xff\xfea\x00\x00\xd8\n\x00b\x00", "1:a\uFFFD|2:b|", nil},
		{"\xff\xfea\x00\n\x00b", "1:a|", errOddUTF16},
		{"\xff\xfea\x00\n\x00b\x00\x00\xd8", "1:a|", errOddUTF16},
		{"\xff\xfea\x00\n\x00" + digits + "  b\n", "1:a|", errMixed},
		{"\xff\xfe\x00\x00a\x00\x00\x00", "", errUTF32},
	} {
		if got, err := scanAll(strings.NewReader(c.text)); got != c.want || !errors.Is(err, c.err) {
			t.Errorf("%q: got %q, %v", c.text, got, err)
		}
	}
}

func TestScannerDropsALineThatAnErrorCutShort(t *testing.T) {
	r := io.MultiReader(strings.NewReader("whole\nhal"), iotest.ErrReader(io.ErrNoProgress))
	if got, err := scanAll(r); got != "1:whole|" || !errors.Is(err, io.ErrNoProgress) {
		t.Errorf("got %q, %v", got, err)
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { clear(p); return len(p), nil }

func TestLineLimit(t *testing.T) {
	longest := strings.Repeat("x", MaxLine)
	if got, err := scanAll(strings.NewReader(longest + "\r\n")); len(got) != MaxLine+len("1:|") || err != nil {
		t.Errorf("the longest line: %d bytes, %v", len(got), err)
	}
	for _, rest := range []io.Reader{strings.NewReader(longest + "x\nlast\n"), endless{}} {
		got, err := scanAll(io.MultiReader(strings.NewReader("first\n"), rest))
		if got != "1:first|" || !errors.Is(err, errLongLine) || !strings.HasPrefix(err.Error(), "line 2 ") {
			t.Errorf("got %.20q, %v", got, err)
		}
	}
}

func TestSpansAreTheFilesOffsets(t *testing.T) {
	const text = byteOrderMark + "one\r\n\n# note\n" + byteOrderMark + "last"
	lines := NewScanner(iotest.OneByteReader(strings.NewReader(text)))
	lines.KeepAll = true
	var endings string
	for lines.Scan() {
		line := lines.Line()
		if text[line.Start:line.End] != line.Text {
			t.Errorf("%+v is at %q", line, text[line.Start:line.End])
		}
		endings += text[line.End:line.Next] + "|"
	}
	if endings != "\r\n|\n|\n||" {
		t.Errorf("the endings are %q", endings)
	}
}
