package p

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"runtime"
	"time"
)

type sometimes int

var counter int

func bump() int { counter++; return counter }

func stringer(l level) string                 { return fmt.Sprintf("%v", l) }
func importedStringer(d time.Duration) string { return fmt.Sprint(d) }
func inAnotherBuild(s sometimes) string       { return fmt.Sprintf("%v", s) }
func anError(err error) string                { return fmt.Sprintf("%s", err) }
func wraps(err interface{}) error             { return fmt.Errorf("%w", err) }
func order() string                           { return fmt.Sprintf("%d-%d", counter, bump()) }
func twoPanics(a, b []int) string             { return fmt.Sprintf("%d%d", a[1], b[2]) }
func variable(format, s string) string        { return fmt.Sprintf(format, s) }
func bySystem(s string) string                { return fmt.Sprintf(runtime.GOOS+"%s", s) }
func width(s string) string                   { return fmt.Sprintf("%5s", s) }
func missing(s string) string                 { return fmt.Sprintf("%s%s", s) }
func wrongVerb(s string) string               { return fmt.Sprintf("%d", s) }
func bytesAsList(b []byte) string             { return fmt.Sprintf("%v", b) }
func wideCharacter(n int64) string            { return fmt.Sprintf("%c", n) }
func shift(n uint) string                     { return fmt.Sprintf("%x", 1<<n) }
func spread(args []interface{}) string        { return fmt.Sprintf("%v", args...) }
func constant() string                        { return fmt.Sprintf("%s", "a") }
func spaces(a, b interface{}) string          { return fmt.Sprint(a, b) }
func hidden(strconv int) string               { return fmt.Sprintf("%d", strconv) }
func hiddenType(int64 uint8, n int8) string   { return fmt.Sprintf("%d", n) }
func anyWriter(w io.Writer, s string)         { fmt.Fprintf(w, "%s,", s) }
func flushes(w *bufio.Writer, s string)       { fmt.Fprintf(w, "%s,", s) }
func ownBytes(b *bytes.Buffer, own []byte)    { fmt.Fprintf(b, "a%s", own) }
func deferred(b *bytes.Buffer, s string)      { defer fmt.Fprintf(b, "%s,", s) }

func counted(b *bytes.Buffer, s string) int {
	n, _ := fmt.Fprintf(b, "%s,", s)
	return n
}

type octet uint8

func hiddenConversion(o octet, uint8 int) string { return fmt.Sprintf("%d.%d", o, uint8) }
