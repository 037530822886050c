package p

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
)

type counting struct{ strings.Builder }

func (c *counting) Write(b []byte) (int, error) { return 0, nil }

func ownBytes(b *bytes.Buffer)                 { b.WriteString(string(b.Next(4))) }
func anyWriter(w io.Writer, s string)          { w.Write([]byte(s)) }
func promoted(c *counting, b []byte)           { c.WriteString(string(b)) }
func deferred(w *strings.Builder, b []byte)    { defer w.WriteString(string(b)); b[0]++ }
func changed(b []byte, change func() byte) int { return strings.IndexByte(string(b), change()) }
func keeps(b []byte) string                    { return strings.TrimSpace(string(b)) }
func fromRunes(r []rune) bool                  { return strings.Contains(string(r), "a") }

func indexed(s string) (n int) {
	for i, r := range []rune(s) {
		n += i * int(r)
	}
	return n
}

func lastUse(w *bytes.Buffer, s string) { w.Write(json.RawMessage(s)) }
