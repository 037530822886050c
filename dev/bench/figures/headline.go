package main

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/hotpath/hotpath/dev/bench/results"
)

// A headline names the rows for one stream and for a batch.
type headline struct{ title, stream, batch string }

// pair gives our speed over Go's in both rows.
func (h headline) pair(rows []results.Row) string {
	stream, _ := named(rows, h.stream)
	batch, _ := named(rows, h.batch)
	return strings.TrimSuffix(over(stream, results.Replaced)+" / "+over(batch, results.Replaced), " / ")
}

// headlines are what the README and the chart show.
var headlines = []headline{
	{"MD5", "MD5 Sum, 16 KiB", "MD5 SumMany, 96 x 16 KiB"},
	{"SHA-1", "SHA-1 Sum, 16 KiB", "SHA-1 SumMany, 96 x 16 KiB"},
	{"SHA-256", "SHA-256 Sum, 16 KiB", "SHA-256 SumMany, 96 x 16 KiB"},
	{"SHA-512", "SHA-512 Sum, 16 KiB", "SHA-512 SumMany, 96 x 16 KiB"},
	{"BLAKE2b", "BLAKE2b Sum, 16 KiB", "BLAKE2b SumMany, 64 x 16 KiB"},
	{"BLAKE2s", "BLAKE2s Sum, 16 KiB", "BLAKE2s SumMany, 64 x 16 KiB"},
	{"AES-128-CBC encryption", "AES-128 CBC encrypt, 16 KiB", "AES-128 EncryptMany, 64 x 1 KiB"},
	{"AES-128-CBC decryption", "AES-128 CBC decrypt, 16 KiB", ""},
	{"CBC with HMAC-SHA-256, sealing 120 B", "A128CBC-HS256 Seal, 120 B", "A128CBC-HS256 SealMany, 128 x 120 B"},
	{"CBC with HMAC-SHA-256, opening 120 B", "A128CBC-HS256 Open, 120 B", "A128CBC-HS256 OpenMany, 128 x 120 B"},
}

// programHeadlines picks the rows of whole programs by pattern.
var programHeadlines = []struct{ suite, pattern, title, peer string }{
	{"parts", `^SHA-256 SumParts, .* x 128 KiB$`, "One cached file in [parts](docs/hashes.md) of 128 KiB", "crypto/sha256"},
	{"parts", `^MD5 SumParts, 16 x 8 MiB$`, "The same in parts of 8 MiB, as for S3", "crypto/md5"},
	{"store", `^64 uploads of .* MiB, MD5$`, "An HTTP [object store](docs/shared.md#the-object-store) with 64 large uploads, for each CPU second", "crypto/md5"},
	{"gateway", `in memory, 1 at a time$`, "A [gateway](docs/gateway.md) to 100,000 in-memory connections", "crypto/cipher and crypto/hmac"},
	{"gateway", `sockets, 1 at a time$`, "The same on 2,000 sockets, where the kernel takes most of the time", "crypto/cipher and crypto/hmac"},
	{"hotsum", `^256 files of .*, MD5$`, "[hotsum](docs/hotsum.md) on many large files, on two cores", "md5sum"},
}

// overGo returns our ratio to the first peer in each row that matches.
func overGo(rows []results.Row, pattern string) (found []float64) {
	wanted := regexp.MustCompile(pattern)
	for _, row := range rows {
		if wanted.MatchString(row.Name) && len(row.Peers) > 0 {
			found = append(found, row.Peers[0].Ratio)
		}
	}
	return found
}

func exactly(name string) string { return "^" + regexp.QuoteMeta(name) + "$" }

func (all processors) headline() string {
	var streams, wide, narrow []results.Row
	var wideNames, narrowNames []string
	for _, f := range all {
		rows := saved(f, librarySuites...)
		streams = append(streams, rows...)
		// Only a processor with AVX-512 runs the suite avx2.
		if held := saved(f, "avx2"); len(held) > 0 {
			wide, narrow, wideNames = append(wide, rows...), append(narrow, held...), append(wideNames, f.Processor)
		} else {
			narrow, narrowNames = append(narrow, rows...), append(narrowNames, f.Processor)
		}
	}
	text := results.Heading("Speed over Go today", "One stream:", "A batch, with AVX-512:", "A batch, with AVX2:")
	for _, h := range headlines {
		batches := func(rows []results.Row) string {
			if h.batch == "" {
				return ""
			}
			return cmp.Or(span(overGo(rows, exactly(h.batch))), "not timed")
		}
		if stream := span(overGo(streams, exactly(h.stream))); stream != "" {
			text += results.Line(h.title, stream, batches(wide), batches(narrow))
		}
	}
	return text + fmt.Sprintf("\nEach is the range over the processors that have the figure: %s with and without AVX-512,\nand %s without.",
		strings.Join(wideNames, " and "), strings.Join(narrowNames, " and "))
}

func (all processors) programs() string {
	text := results.Heading("Whole program", "Speed:", "Over", "On")
	for _, h := range programHeadlines {
		var ratios []float64
		var names []string
		for _, f := range all {
			if found := overGo(saved(f, h.suite), h.pattern); len(found) > 0 {
				ratios, names = append(ratios, found...), append(names, f.Processor)
			}
		}
		if len(ratios) > 0 {
			text += results.Line(h.title, span(ratios), h.peer, strings.Join(names, ", "))
		}
	}
	return text
}
