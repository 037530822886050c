package p

import (
	"bytes"
	"fmt"
	"strings"
)

type entry = struct {
	Name  string
	Count int
}

type level int

func (level) String() string { return "level" }

type label string

func Key(ns string, n int) string { return fmt.Sprintf("%s/%d", ns, n) }

func Fields(e *entry) string { return fmt.Sprintf("%s: %v%%", e.Name, e.Count) }

func Clock(hour, minute int, b byte) string { return fmt.Sprintf("%02d:%02d.%04x", hour, minute, b) }

func Named(n int, s string) string { return fmt.Sprintf("%d=%s", level(n), label(s)) }

func LocalFormat(s string, n int) string {
	format := "%q has %x"
	return fmt.Sprintf(format, s, n)
}

func Sliced(s string, b []byte) string { return fmt.Sprintf("%s.%s", s, b)[1:] }

func Print(a, b int, s string) string { return fmt.Sprint(a, b, s, a > b) + fmt.Sprintln(s) }

func Error(s string, c byte) error { return fmt.Errorf("%s: bad character %c", s, c) }

func Calls(s string) string {
	n := 0
	next := func() int { n++; return n }
	return fmt.Sprintf("%d %s %d", next(), s, next())
}

func Stored(e *entry, list []byte, i int) []byte {
	names := make([]string, 4)
	names[i] = fmt.Sprintf("%s-%s", e.Name, e.Name)
	return append(list[:0:0], names[0]...)
}

func Later(e *entry) (string, int) {
	rename := func() int { e.Name = "new"; return 0 }
	return fmt.Sprintf("<%s>", e.Name), rename()
}

func pick(s string, n int) interface{} { return []interface{}{s, n, level(n), nil}[n&3] }

func Any(s string, n int) string {
	v := pick(s, n)
	return fmt.Sprintf("%s=%s", s, v) + "."
}

func Fprintf(k string, n int) string {
	var b bytes.Buffer
	fmt.Fprintf(&b, "%s=%d\n", k, n)
	return b.String()
}

func WriteSprintf(k string) string {
	var b strings.Builder
	_, _ = b.WriteString(fmt.Sprintf("%q,", k))
	return b.String()
}

func Partial(e *entry) (written string) {
	b := new(bytes.Buffer)
	defer func() { recover(); written = b.String() }()
	fmt.Fprintf(b, "[%s %d]", e.Name, e.Count)
	return ""
}

func WriteAny(s string, n int) string {
	var b bytes.Buffer
	v := pick(s, n)
	fmt.Fprint(&b, v)
	fmt.Fprintf(&b, " %v", pick(s, n+1))
	return b.String()
}

const pathFormat = "%s/%s"

func Path(dir, name string) string { return fmt.Sprintf(pathFormat, dir, name) }

// Two formats have one body, and different comments.
func Twins(a, b int) (string, string) { return fmt.Sprintf("%d,%d", a, b), fmt.Sprintf("%v,%v", a, b) }

const noVerbs = "it failed"

func Plain() error { return fmt.Errorf(noVerbs) }

func FallsBackOnLocalFormat(s string, n int) string {
	var b strings.Builder
	v := pick(s, n)
	format := "<%v>"
	fmt.Fprintf(&b, format, v)
	return b.String()
}
