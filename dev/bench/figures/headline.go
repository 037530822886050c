package main

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/dev/bench/results"
)

// headlines names the rows that the README and the chart show.
var headlines = []struct{ title, stream, batch string }{
	{"MD5", "MD5 Sum, 16 KiB", "MD5 SumMany, 96 x 16 KiB"},
	{"SHA-256", "SHA-256 Sum, 16 KiB", "SHA-256 SumMany, 96 x 16 KiB"},
	{"SHA-512", "SHA-512 Sum, 16 KiB", "SHA-512 SumMany, 96 x 16 KiB"},
	{"BLAKE2b", "BLAKE2b Sum, 16 KiB", "BLAKE2b SumMany, 64 x 16 KiB"},
	{"BLAKE2s", "BLAKE2s Sum, 16 KiB", "BLAKE2s SumMany, 64 x 16 KiB"},
	{"AES-128-CBC encryption", "AES-128 CBC encrypt, 16 KiB", "AES-128 EncryptMany, 64 x 1 KiB"},
	{"CBC with HMAC-SHA-256, 120 B", "A128CBC-HS256 Seal, 120 B", "A128CBC-HS256 SealMany, 128 x 120 B"},
	{"AES-128-CBC decryption", "AES-128 CBC decrypt, 16 KiB", ""},
}

// programHeadlines picks the rows of whole programs by pattern.
var programHeadlines = []struct{ suite, pattern, title, peer string }{
	{"store", `^64 uploads of .* MiB, MD5$`, "An HTTP [object store](docs/shared.md#the-object-store) with 64 large uploads, for each CPU second", "crypto/md5"},
	{"gateway", `in memory, 1 at a time$`, "A [gateway](docs/gateway.md) to 100,000 in-memory connections", "crypto/cipher and crypto/hmac"},
	{"gateway", `sockets, 1 at a time$`, "The same on 2,000 sockets, where the kernel takes most of the time", "crypto/cipher and crypto/hmac"},
	{"hotsum", `^256 files of .*, MD5$`, "[hotsum](docs/hotsum.md) on many large files, on two cores", "md5sum"},
}

// span gives the range over the processors of our ratio to the first peer, in the rows that match.
func (all processors) span(pattern string, suites ...string) string {
	wanted := regexp.MustCompile(pattern)
	var found []float64
	for _, f := range all {
		for _, row := range anyRows(f, suites...) {
			if wanted.MatchString(row.Name) && len(row.Peers) > 0 {
				found = append(found, row.Peers[0].Ratio)
			}
		}
	}
	if len(found) == 0 {
		return ""
	}
	low, high := times(slices.Min(found)), times(slices.Max(found))
	if low == high {
		return low
	}
	return low + " to " + high
}

func exactly(name string) string { return "^" + regexp.QuoteMeta(name) + "$" }

func (all processors) headline() string {
	text := results.Heading("Speed over Go today", "One stream:", "A batch:", "A batch, held to AVX2:")
	for _, h := range headlines {
		if stream := all.span(exactly(h.stream), librarySuites...); stream != "" {
			text += results.Line(h.title, stream, all.span(exactly(h.batch), librarySuites...), all.span(exactly(h.batch), "avx2"))
		}
	}
	var whole, apart []string
	for _, f := range all {
		if len(saved(f, librarySuites...)) > 0 {
			whole = append(whole, f.Processor)
		} else {
			apart = append(apart, f.Processor)
		}
	}
	text += "\nEach is the range over the processors measured: " + strings.Join(whole, ", ")
	if len(apart) > 0 {
		text += " and, for some rows only, " + strings.Join(apart, " and ") + ",\nmeasured apart at an earlier commit"
	}
	return text + "."
}

func (all processors) programs() string {
	text := results.Heading("Whole program", "Speed:", "Over")
	for _, h := range programHeadlines {
		if span := all.span(h.pattern, h.suite); span != "" {
			text += results.Line(h.title, span, h.peer)
		}
	}
	return text
}
