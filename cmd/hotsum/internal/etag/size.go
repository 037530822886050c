package etag

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

const (
	mib = 1 << 20

	// S3's limits, to which uploaders fit their part size. The last part may be smaller.
	maxParts     = 10_000
	smallestPart = 5 * mib
	largestPart  = 5120 * mib

	consolePart     = 17_179_870 // of S3's web console
	minioStep       = 16 * mib   // minio-go takes the multiple of this that makes 10,000 parts or fewer
	minioStreamPart = 528 * mib  // which is this, if it must allow for a stream of 5 TiB
)

// UnknownSize stands for the size of a stream.
const UnknownSize = -1

var unitShifts = map[string]int{"": 0, "b": 0, "k": 10, "kib": 10, "m": 20, "mib": 20, "g": 30, "gib": 30}

// ParseSize reads a part size such as 8MiB, 8M or 8388608.
func ParseSize(s string) (int64, error) {
	unit := strings.TrimLeft(s, "0123456789")
	n, err := strconv.ParseInt(s[:len(s)-len(unit)], 10, 64)
	unit = strings.ToLower(strings.TrimPrefix(unit, " "))
	shift, known := unitShifts[unit]
	switch {
	case err == nil && (unit == "kb" || unit == "mb" || unit == "gb"):
		return 0, fmt.Errorf("programs disagree on what %[1]sB is: write %[2]d%[1]siB, as the AWS CLI means it, or a number of bytes",
			strings.ToUpper(unit[:1]), n)
	case errors.Is(err, strconv.ErrRange) || n > math.MaxInt64>>shift:
		return 0, errors.New("the size is too large")
	case err != nil || !known || n == 0:
		return 0, errors.New("a size is a positive whole number of bytes, KiB, MiB or GiB, such as 8MiB")
	}
	return n << shift, nil
}

// FormatSize writes a size that ParseSize reads.
func FormatSize(n int64) string {
	if n%mib == 0 {
		return strconv.FormatInt(n/mib, 10) + "MiB"
	}
	return strconv.FormatInt(n, 10)
}

// Count returns the number of parts of a file.
func Count(fileSize, partSize int64) int64 { return max(fileSize-1, 0)/partSize + 1 }

// Unreportable says why S3 would refuse a file in such parts, or returns "".
func Unreportable(fileSize, partSize int64) string {
	switch parts := Count(fileSize, partSize); {
	case parts > maxParts:
		return fmt.Sprintf("it has %d parts, and the limit is 10,000", parts)
	case parts > 1 && partSize < smallestPart:
		return "its parts are under 5 MiB"
	case min(fileSize, partSize) > largestPart:
		return "it has a part over 5 GiB"
	}
	return ""
}

// AdjustedPartSize returns the size that the AWS CLI uses when it is set to partSize.
func AdjustedPartSize(fileSize, partSize int64) int64 {
	for Count(fileSize, partSize) > maxParts {
		partSize *= 2
	}
	return min(max(partSize, smallestPart), largestPart)
}

// usualSizes are uploaders' defaults, then the round numbers that people choose.
var usualSizes = []int64{
	8 * mib, 5 * mib, 16 * mib, 15 * mib, consolePart, minioStreamPart,
	10 * mib, 20 * mib, 25 * mib, 32 * mib, 50 * mib, 64 * mib,
	100 * mib, 128 * mib, 200 * mib, 250 * mib, 256 * mib, 500 * mib, 512 * mib,
	1024 * mib, 2048 * mib, 4096 * mib, 5120 * mib, 8e6, 10e6, 16e6, 50e6, 100e6,
}

// LikelyPartSizes returns the part sizes to try for a file whose ETag names
// the given number of parts. There may be none.
func LikelyPartSizes(fileSize, parts int64) []int64 {
	switch {
	case parts == 1:
		return []int64{math.MaxInt64}
	case fileSize == UnknownSize:
		return usualSizes
	}
	even, fitted := Count(fileSize, parts), Count(fileSize, maxParts)
	candidates := append(slices.Clone(usualSizes), even, fitted, fileSize/maxParts+1, Count(fileSize/maxParts, minioStep)*minioStep)
	for i := range int64(4) { // the smallest whole numbers of MiB that could fit
		candidates = append(candidates, (Count(even, mib)+i)*mib)
	}
	var sizes []int64
	for _, size := range candidates {
		// S3 takes no parts under 5 MiB, though other servers do. The bound of 1 MiB keeps the work in proportion.
		if size >= mib && Count(fileSize, size) == parts && !slices.Contains(sizes, size) {
			sizes = append(sizes, size)
		}
	}
	return sizes
}
