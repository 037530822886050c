package update

import (
	"bufio"
	"cmp"
	"io"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/sumfile"
)

// A draft is the new list: the old one's bytes, but for the edits, which come in order.
type draft struct {
	old    *bufio.Reader
	offset int64 // in old
	out    *bufio.Writer
	last   byte // that was written; a newline at first
	line   []byte
	edits  int
	err    error
}

func newDraft(out io.Writer, old io.Reader) *draft {
	const bufferSize = 64 << 10
	return &draft{old: bufio.NewReaderSize(old, bufferSize), out: bufio.NewWriterSize(out, bufferSize), last: '\n'}
}

func (d *draft) Write(p []byte) (int, error) {
	n, err := d.out.Write(p)
	if d.err = cmp.Or(d.err, err); n > 0 {
		d.last = p[n-1]
	}
	return n, err
}

// cut copies the old list up to start, and passes over it up to end.
func (d *draft) cut(start, end int64) {
	for d.offset < start && d.err == nil {
		kept, err := d.old.Peek(int(min(start-d.offset, int64(d.old.Size()))))
		_, _ = d.Write(kept)
		_, _ = d.old.Discard(len(kept))
		d.offset, d.err = d.offset+int64(len(kept)), cmp.Or(d.err, err)
	}
	_, err := d.old.Discard(int(end - start))
	d.offset, d.err = end, cmp.Or(d.err, err)
	d.edits++
}

func (d *draft) drop(line sumfile.Span) { d.cut(line.Start, line.Next) }

// replace keeps the line's ending.
func (d *draft) replace(line sumfile.Span, style sumfile.Style, e sumfile.Entry) {
	d.cut(line.Start, line.End)
	d.put(style, e)
}

func (d *draft) put(style sumfile.Style, e sumfile.Entry) {
	d.line = style.Append(d.line[:0], e)
	_, _ = d.Write(d.line[:len(d.line)-len("\n")])
}

// copyRest ends the edits of the old lines.
func (d *draft) copyRest() {
	_, err := d.old.WriteTo(d)
	d.err = cmp.Or(d.err, err)
}

// add follows copyRest.
func (d *draft) add(style sumfile.Style, e sumfile.Entry, crlf bool) {
	ending := []byte("\r\n")
	if !crlf {
		ending = ending[1:]
	}
	if d.last == '\r' {
		_, _ = d.Write([]byte("\n"))
	} else if d.last != '\n' {
		_, _ = d.Write(ending)
	}
	d.put(style, e)
	_, _ = d.Write(ending)
	d.edits++
}

func (d *draft) flush() error { return cmp.Or(d.err, d.out.Flush()) }
