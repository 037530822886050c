package p

import (
	"fmt"
	"strings"
)

// Buffer is read and written.
type Buffer struct {
	Data []byte
	At   int
}

// Next reads a byte.
func Next(b *Buffer) byte { return b.next() }

func (b *Buffer) next() byte {
	if b.At >= len(b.Data) { // rare
		// Say where.
		return fmt.Sprintf("%d of %s", b.At, strings.Repeat("!", len(b.Data)))[0]
	}
	return b.Data[b.At]
}

func Digit(n int) (text string, err error) {
	if uint(n) < 10 {
		return "digit", nil
	}
	// The general case.
	defer func() { text += "." }()
	text = fmt.Sprint(n)
	return
} // Digit

func Room(b *Buffer, n int) int {
	if n > b.At {
		b.Data = append(b.Data, strings.Repeat(fmt.Sprint(n), 2)...)
		b.At += len(b.Data)
	}
	return b.At
}

func Check(s string, limit int) {
	if over := len(s) - limit; over > 0 {
		panic(fmt.Sprintf("%q is %d too long", strings.ToUpper(s), over))
	}
}
