//nolint:errcheck // writes to these buffers cannot fail
package main

import (
	"bytes"
	"strings"

	"github.com/valyala/bytebufferpool"

	"github.com/hotpath/hotpath/bytebuf"
	"github.com/hotpath/hotpath/dev/bench/duel"
	"github.com/hotpath/hotpath/dev/bench/results"
)

func init() {
	suites["bytebuf"] = suite{rows: func(yield func(duel.Row) bool) {
		for _, row := range []duel.Row{
			writeThenString(0, 0), writeThenString(5, 1.8), writeThenString(64, 1.4),
			writeThenString(128, 1), writeThenString(1024, 1),
			writeThenBytes(5), writeThenBytes(64),
			grownWriteByte(), grownWrite(8), grownWriteString(8), grownReadByte(),
			pooledWrite(16), pooledWrite(1 << 10),
		} {
			if !yield(row) {
				return
			}
		}
	}}
}

// The contenders below are spelled out one by one: an interface or a type
// parameter would move the buffers to the heap, which is what is measured.

var (
	bufferString string
	bufferByte   byte
)

const presized = "bytes.NewBuffer of 64 B"

func writeThenString(size int, target float64) duel.Row {
	p := random.Bytes(size)
	row := duel.Row{Name: "Write " + sizeName(size) + ", String", Ours: func(n int) {
		for range n {
			var b bytebuf.Buffer
			b.Write(p)
			bufferString = b.String()
		}
	}, Peers: []duel.Contender{{Name: "bytes.Buffer", Target: target, Run: func(n int) {
		for range n {
			var b bytes.Buffer
			b.Write(p)
			bufferString = b.String()
		}
	}}, {Name: presized, Kind: results.Rival, Run: func(n int) {
		for range n {
			b := bytes.NewBuffer(make([]byte, 0, 64))
			b.Write(p)
			bufferString = b.String()
		}
	}}, {Name: "strings.Builder", Kind: results.Rival, Run: func(n int) {
		for range n {
			var b strings.Builder
			b.Write(p)
			bufferString = b.String()
		}
	}}}}
	row.Ours(1)
	mustAgree(row.Name, []byte(bufferString), p)
	return row
}

func writeThenBytes(size int) duel.Row {
	p := random.Bytes(size)
	row := duel.Row{Name: "Write " + sizeName(size) + ", Bytes", Ours: func(n int) {
		for range n {
			var b bytebuf.Buffer
			b.Write(p)
			bufferByte = b.Bytes()[0]
		}
	}, Peers: []duel.Contender{{Name: "bytes.Buffer", Run: func(n int) {
		for range n {
			var b bytes.Buffer
			b.Write(p)
			bufferByte = b.Bytes()[0]
		}
	}}, {Name: presized, Kind: results.Rival, Run: func(n int) {
		for range n {
			b := bytes.NewBuffer(make([]byte, 0, 64))
			b.Write(p)
			bufferByte = b.Bytes()[0]
		}
	}}}}
	row.Ours(1)
	mustAgree(row.Name, []byte{bufferByte}, p[:1])
	return row
}

// grownCalls is how many calls make one operation on a grown buffer.
const grownCalls = 256

// grownRow compares two loops over buffers that have already grown.
func grownRow(name string, target float64, ours func(*bytebuf.Buffer), theirs func(*bytes.Buffer)) duel.Row {
	a, b := new(bytebuf.Buffer), new(bytes.Buffer)
	ours(a)
	theirs(b)
	mustAgree(name, a.Bytes(), b.Bytes())
	return duel.Row{Name: "256 x " + name + ", grown", Ours: func(n int) {
		for range n {
			a.Reset()
			ours(a)
		}
	}, Peers: []duel.Contender{{Name: "bytes.Buffer", Target: target, Run: func(n int) {
		for range n {
			b.Reset()
			theirs(b)
		}
	}}}}
}

func grownWriteByte() duel.Row {
	return grownRow("WriteByte", 0.9, func(b *bytebuf.Buffer) {
		for i := range grownCalls {
			b.WriteByte(byte(i))
		}
	}, func(b *bytes.Buffer) {
		for i := range grownCalls {
			b.WriteByte(byte(i))
		}
	})
}

func grownWrite(size int) duel.Row {
	p := random.Bytes(size)
	return grownRow("Write "+sizeName(size), 0.9, func(b *bytebuf.Buffer) {
		for range grownCalls {
			b.Write(p)
		}
	}, func(b *bytes.Buffer) {
		for range grownCalls {
			b.Write(p)
		}
	})
}

func grownWriteString(size int) duel.Row {
	s := string(random.Bytes(size))
	return grownRow("WriteString "+sizeName(size), 0.9, func(b *bytebuf.Buffer) {
		for range grownCalls {
			b.WriteString(s)
		}
	}, func(b *bytes.Buffer) {
		for range grownCalls {
			b.WriteString(s)
		}
	})
}

func grownReadByte() duel.Row {
	p := random.Bytes(grownCalls)
	return grownRow("ReadByte", 0, func(b *bytebuf.Buffer) {
		b.Write(p)
		for range grownCalls {
			bufferByte, _ = b.ReadByte()
		}
	}, func(b *bytes.Buffer) {
		b.Write(p)
		for range grownCalls {
			bufferByte, _ = b.ReadByte()
		}
	})
}

func pooledWrite(size int) duel.Row {
	p := random.Bytes(size)
	ours, theirs := new(bytebuf.Pool), new(bytebufferpool.Pool)
	return duel.Row{Name: "Get, Write " + sizeName(size) + ", Put", Ours: func(n int) {
		for range n {
			b := ours.Get()
			b.Write(p)
			ours.Put(b)
		}
	}, Peers: []duel.Contender{{Name: "valyala/bytebufferpool", Kind: results.Rival, Target: 1, Run: func(n int) {
		for range n {
			b := theirs.Get()
			b.Write(p)
			theirs.Put(b)
		}
	}}}}
}
