package cli

import (
	"crypto/md5"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/hotpath/hotpath/internal/kerneltest"
)

func referenceETag(data string, partSize int) string {
	var sums []byte
	for len(sums) == 0 || len(data) > 0 {
		n := min(partSize, len(data))
		sum := md5.Sum([]byte(data[:n]))
		sums, data = append(sums, sum[:]...), data[n:]
	}
	return fmt.Sprintf("%x-%d", md5.Sum(sums), len(sums)/md5.Size)
}

func TestETagsOfFilesAndStreams(t *testing.T) {
	random := kerneltest.NewRand(1)
	for _, c := range [][2]int{
		{0, 100}, {99, 100}, {100, 100}, {101, 100}, {70_000, 70_001}, {70_000, 70_000}, {70_000, 69_999},
		{70_000, 1000}, {200_000, 1 << 16}, {1 << 18, 1 << 17},
	} {
		data, partSize := string(random.Bytes(c[0])), c[1]
		inTree(t, map[string]string{"f": data})
		multipart, whole := referenceETag(data, partSize), fmt.Sprintf("%x", md5.Sum([]byte(data)))
		printed := multipart
		if len(data) < partSize {
			printed = whole
		}
		option := fmt.Sprintf("hotsum --etag %d ", partSize)
		want := result{stdout: printed + "  f\n" + printed + "  -\n"}
		if len(data) > partSize {
			want.stderr = "f: S3 could not report this ETag: its parts are under 5 MiB; the AWS CLI would use --etag 5MiB"
		}
		expect(t, data, option+"f -", want)
		for _, tag := range []string{multipart, whole} {
			expect(t, data, option+"f - --check-etag "+tag, result{stdout: "f: OK\n-: OK\n"})
		}
		expect(t, data, "hotsum f - --check-etag "+referenceETag(data, 1<<20), result{stdout: "f: OK\n-: OK\n"})
	}
}

func TestETagCheckFindsThePartSize(t *testing.T) {
	if testing.Short() {
		t.Skip("usual parts are large")
	}
	const known = "92f3a08aa3b1d7eb318ab9c2fc4a6ec3-2"
	zeros, data := strings.Repeat("\x00", 5<<20+1), string(kerneltest.NewRand(2).Bytes(17<<20))
	inTree(t, map[string]string{"zeros": zeros, "f": data})
	expect(t, "", "hotsum --etag 5MiB zeros", result{known + "  zeros\n", "send it whole, and get its plain MD5", 0})
	expect(t, "", "hotsum --etag 5MiB --etag-threshold 5MiB zeros", result{stdout: known + "  zeros\n"})
	expect(t, zeros, `hotsum --check-etag "`+known+`" zeros -`, result{stdout: "zeros: OK\n-: OK\n"})
	var list string
	for _, size := range []int{5 << 20, 6 << 20, 8 << 20, 15 << 20, 16 << 20, 10e6} {
		list += referenceETag(data, size) + "  f\n"
	}
	expect(t, list, "hotsum -c", result{stdout: strings.Repeat("f: OK\n", 6)})

	var numbers []byte // as seq 3000000 writes them
	for i := 1; len(numbers) < 17<<20; i++ {
		numbers = append(strconv.AppendInt(numbers, int64(i), 10), '\n')
	}
	must(t, os.WriteFile("console", numbers[:17<<20], 0o600))
	expect(t, "", "hotsum console --check-etag 91edfb17e5efc3099f87887ec451c8e1-2", result{stdout: "console: OK\n"})

	const failed = "f: FAILED\n"
	expect(t, "", "hotsum f --check-etag "+known, result{failed, "no match with parts of 16MiB, 15MiB, 17179870, 10MiB", 1})
	expect(t, "", "hotsum f --etag 5M --check-etag "+known, result{failed, "has 2 parts, but a part size of 5MiB makes 4", 1})
	expect(t, "", "hotsum f --check-etag "+known+"000", result{failed, "no usual part size", 1})
	expect(t, "", "hotsum f --status --check-etag "+known, result{status: 1})
	expect(t, "", "hotsum gone --check-etag "+known, result{"gone: FAILED open or read\n", "gone: ", 1})
	expect(t, "", "hotsum --etag 8M gone .", result{"", "hotsum: .: ", 1})
}

func TestETagThreshold(t *testing.T) {
	const partSize = 1 << 16
	random := kerneltest.NewRand(3)
	for _, size := range []int{0, 100, partSize, partSize + 1, 3 * partSize} {
		data := string(random.Bytes(size))
		inTree(t, map[string]string{"f": data})
		for _, threshold := range []int{0, 100, 101, partSize, 3 * partSize, 3*partSize + 1} {
			want := referenceETag(data, partSize)
			if size < threshold {
				want = fmt.Sprintf("%x", md5.Sum([]byte(data)))
			}
			line := fmt.Sprintf("hotsum --etag %d --etag-threshold %d f -", partSize, threshold)
			if got := run(data, line); got.stdout != want+"  f\n"+want+"  -\n" || got.status != 0 {
				t.Errorf("%s on %d bytes: %+v, want %s", line, size, got, want)
			}
		}
	}
}

func TestETagSaysWhenUploadersDisagree(t *testing.T) {
	inTree(t, map[string]string{"f": strings.Repeat("\x00", 10<<20), "small": "abc"})
	const plain, onePart = "f1c9645dbc14efddc7d8a322685f26eb", "9fbaeee0ccc66f9a8e3d3641dca37281-1"
	expect(t, "", "hotsum --etag 16MiB f", result{plain + "  f\n", "threshold of 8MiB, get " + onePart, 0})
	expect(t, "", "hotsum --etag 10MiB f", result{onePart + "  f\n", "send one part whole, and get " + plain, 0})
	expect(t, "", "hotsum --etag 16MiB --etag-threshold 8MiB f small", result{stdout: onePart + "  f\n" + md5Lines("small")})
	expect(t, "", "hotsum --etag 16MiB small", result{stdout: md5Lines("small")})
}
