package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hotpath/hotpath/dev/bench/results"
)

func TestFiguresAreCurrent(t *testing.T) {
	const root = "../../.."
	files, err := generate(root)
	if err != nil {
		t.Fatal(err)
	}
	if files["README.md"] == nil || files["docs/performance.md"] == nil {
		t.Error("the README or docs/performance.md has no markers")
	}
	for name, want := range files {
		if got, _ := os.ReadFile(filepath.Join(root, name)); !bytes.Equal(got, want) {
			t.Errorf("%s is stale: run go run ./dev/bench/figures", name)
		}
	}
}

func sample(processor, name string, overGo, overNative float64) results.File {
	return results.File{Processor: processor, Suites: map[string]results.Suite{"dropin": {Commit: "abc1234", Rows: []results.Row{{
		Name: name, Bytes: 16 << 10, Nanoseconds: 16384, Peers: []results.Peer{
			{Name: "crypto/md5", Ratio: overGo},
			{Name: "libb2", Kind: results.Native, Ratio: 5},
			{Name: "OpenSSL 3.0.1 (EVP)", Kind: results.Native, Ratio: overNative},
			{Name: "other work", Kind: results.ForScale, Ratio: 0.1},
		},
	}}}}}
}

func TestBlocks(t *testing.T) {
	all := processors{sample(standIn, "MD5 Sum, 16 KiB", 0.98, 0.8), sample(reference, "MD5 Sum, 16 KiB", 12.4, 0.9)}
	earlier := sample(standIn, "MD5 Sum, 1 KiB", 3, 1).Suites["dropin"]
	earlier.Rows = append(earlier.Rows, all[0].Suites["dropin"].Rows...)
	all[0].Suites["dropin"] = earlier
	for name, c := range map[string]struct{ want, not string }{
		"headline": {"| MD5 | 0.98x to 12x | not timed |", "BLAKE2"},
		"dropin":   {"| MD5 Sum | 3.0x† | 12x | 1000 MB/s | 0.90x OpenSSL |", "0.98x"},
		"others":   {"| MD5 | 0.98x |", reference},
		"runs":     {"abc1234: dropin", "old"},
		"losses":   {"--- |\n| MD5 Sum | OpenSSL | 16 KiB: 0.90x | 16 KiB: 0.80x |\n<!--", "libb2"},
		"hotsum":   {"No results are saved.", "|"},
	} {
		got, err := all.fill("before\n<!-- figures: " + name + " -->\nold\n<!-- end -->\nafter\n")
		if err != nil || !strings.Contains(got, c.want) || strings.Contains(got, c.not) || !strings.HasSuffix(got, "\n<!-- end -->\nafter\n") {
			t.Errorf("%s: want %q and not %q; got %v and\n%s", name, c.want, c.not, err, got)
		}
	}
}

func TestBadMarkers(t *testing.T) {
	for page, want := range map[string]string{
		"<!-- figures: none -->\n<!-- end -->\n":                              `no figures named "none"`,
		"<!-- figures: runs -->\ntext\n":                                      "lack",
		"<!-- figures: runs -->\ntext\n<!-- figures: few -->\n<!-- end -->\n": "lack",
	} {
		if _, err := (processors{}).fill(page); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", page, err, want)
		}
	}
}
