package etag

import (
	"crypto/md5"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hotpath/hotpath/internal/kerneltest"
)

func reference(data []byte, partSize int) ETag {
	var sums []byte
	for len(sums) == 0 || len(data) > 0 {
		n := min(partSize, len(data))
		sum := md5.Sum(data[:n])
		sums, data = append(sums, sum[:]...), data[n:]
	}
	return ETag{md5.Sum(sums), int64(len(sums) / md5.Size)}
}

func TestKnownETag(t *testing.T) {
	s := NewSplitter([]int64{5 * mib})
	_, _ = s.Write(make([]byte, 5*mib+1))
	want, err := Parse(`"92F3A08AA3B1D7EB318AB9C2FC4A6EC3-2"`)
	if got := s.Finish()[0].Multipart(); got != want || err != nil {
		t.Errorf("got %x, want %x, %v", got, want, err)
	}
}

func TestSplitter(t *testing.T) {
	random := kerneltest.NewRand(1)
	sizes := []int64{1, 64, 100, 128, 1000, 1 << 40}
	for range 40 {
		data := random.Bytes(random.Length(11, 64))
		s := NewSplitter(sizes)
		for piece := range slices.Chunk(data, 1+random.IntN(700)) {
			_, _ = s.Write(piece)
		}
		uploads := s.Finish()
		for i, size := range sizes {
			want := reference(data, int(min(size, 1<<30)))
			if got := uploads[i].Multipart(); got != want || got.Parts != Count(int64(len(data)), size) {
				t.Fatalf("%d bytes in parts of %d: got %x, want %x", len(data), size, got, want)
			}
		}
		if got := uploads[len(sizes)-1].Whole(); got != (ETag{Sum: md5.Sum(data)}) {
			t.Fatalf("%d bytes sent whole: got %x", len(data), got)
		}
	}
}

func TestParseSize(t *testing.T) {
	for text, want := range map[string]int64{"1": 1, "9B": 9, "8MiB": 8 << 20, "8m": 8 << 20, "16 KiB": 16 << 10, "5G": 5 << 30} {
		if got, err := ParseSize(text); got != want || err != nil {
			t.Errorf("ParseSize(%q) = %d, %v", text, got, err)
		}
	}
	for text, cause := range map[string]string{
		"": "positive", "0": "positive", "-8M": "positive", "1.5G": "whole", "8X": "such as", "MiB": "such as",
		"8MB": "write 8MiB", "9999999999G": "too large", "99999999999999999999": "too large",
	} {
		if _, err := ParseSize(text); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("ParseSize(%q): %v, want %q", text, err, cause)
		}
	}
}

func TestLikelyPartSizes(t *testing.T) {
	for _, c := range [][2]int64{
		{5*mib + 1, 5 * mib}, {1 << 30, 8 * mib}, {100e6, 15 * mib}, {1 << 30, 7 * mib}, {3e9, 100e6},
		{17 * mib, 17_179_870}, {100 << 30, 17_179_870}, {1 << 30, 528 * mib}, {1 << 40, 112 * mib}, {3 << 40, 320 * mib},
		{30e6 + 1, 10e6 + 1}, {1 << 40, 128 * mib}, {1<<40 + 1, (1<<40+1)/maxParts + 1},
	} {
		fileSize, partSize := c[0], c[1]
		parts := Count(fileSize, partSize)
		sizes := LikelyPartSizes(fileSize, parts)
		if !slices.Contains(sizes, partSize) || slices.ContainsFunc(sizes, func(s int64) bool { return Count(fileSize, s) != parts }) {
			t.Errorf("%d bytes in %d parts of %d: got %d", fileSize, parts, partSize, sizes)
		}
	}
	if sizes := LikelyPartSizes(1<<30, 1<<29); sizes != nil {
		t.Errorf("absurdly many parts: got %d", sizes)
	}
}

func TestS3Limits(t *testing.T) {
	for _, c := range []struct {
		file, part, adjusted int64
		fault                string
	}{
		{80_000 * mib, 8 * mib, 8 * mib, ""},
		{80_000*mib + 1, 8 * mib, 16 * mib, "10001 parts"},
		{1 << 40, 7 * mib, 112 * mib, "149797 parts"},
		{mib, mib, 5 * mib, ""},
		{mib + 1, mib, 5 * mib, "under 5 MiB"},
		{0, 1, 5 * mib, ""},
		{5 << 30, 6 << 30, 5 << 30, ""},
		{5<<30 + 1, 6 << 30, 5 << 30, "over 5 GiB"},
	} {
		fault, adjusted := Unreportable(c.file, c.part), AdjustedPartSize(c.file, c.part)
		if !strings.Contains(fault, c.fault) || (fault == "") != (c.fault == "") || adjusted != c.adjusted {
			t.Errorf("%+v: %q, %d", c, fault, adjusted)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"8MiB", "8MB", strings.Repeat("aB", 16), `\"` + strings.Repeat("0", 32) + `-17\"`} {
		f.Add(seed, int64(1<<30))
	}
	f.Fuzz(func(t *testing.T, text string, fileSize int64) {
		if size, err := ParseSize(text); err == nil {
			if again, _ := ParseSize(FormatSize(size)); size <= 0 || again != size {
				t.Errorf("%q reads as %d, then as %d", text, size, again)
			}
		}
		if e, err := Parse(text); err == nil && e.Parts != 0 {
			if again, _ := Parse(fmt.Sprintf("%x-%d", e.Sum, e.Parts)); again != e {
				t.Errorf("%q reads as %x, then as %x", text, e, again)
			}
			fileSize = max(fileSize, 0)
			for _, size := range LikelyPartSizes(fileSize, e.Parts) {
				if Count(fileSize, size) != e.Parts {
					t.Errorf("parts of %d do not cut %d bytes into %d", size, fileSize, e.Parts)
				}
			}
		}
	})
}
