package remedies

import (
	"bytes"
)

var order = [3]uint8{14, 10, 4}

func expandBefore(p []byte) (sum int) {
	m := (*[16]byte)(p)
	for i := range order {
		sum = 3*sum + int(m[order[i]])
	}
	return sum
}

func expandMissVariable(p []byte) (sum int) {
	for i := range p {
		sum = 3*sum + int(order[i])
	}
	return sum
}

func expandMissData(p []byte) (sum int) {
	for i := range 8 {
		sum = 3*sum + int(order[p[i]])
	}
	return sum
}

func wordWideBefore(p []byte) int {
	dst, k := make([]byte, 100), key
	for i := range p {
		dst[i] = p[i] ^ k[i]
	}
	return int(dst[9])
}

func wordWide2Before(p []byte) int {
	var dst [32]byte
	for i, x := range p {
		dst[i] = x
	}
	return int(dst[5])
}

func wordWide3Before(p []byte) int {
	i := start(p)
	for ; i < len(p); i++ {
		if p[i] == ',' {
			break
		}
	}
	return i
}

func wordWide3After(p []byte) int {
	i := start(p)
	if i < len(p) {
		if skip := bytes.IndexByte(p[i:], ','); skip >= 0 {
			i += skip
		} else {
			i = len(p)
		}
	}
	return i
}

func wordWide4Before(p []byte) int {
	for i, x := range p {
		if x == ',' {
			return i + 1
		}
	}
	return -1
}

func wordWide4After(p []byte) int {
	if i := bytes.IndexByte(p, ','); i >= 0 {
		return i + 1
	}
	return -1
}

func wordWide5Before(p []byte) int {
	k := key
	for i := range p {
		if p[i] != k[i] {
			return 1
		}
	}
	return 0
}

func wordWide5After(p []byte) int {
	k := key
	if !bytes.Equal(p, k[:len(p):len(k)]) {
		return 1
	}
	return 0
}

func wordWideMissWider(a, b []uint16) {
	for i := range a {
		a[i] ^= b[i]
	}
}

func wordWideMissShortSearch(p []byte, n int) int {
	for i := 0; i < n; i++ {
		if p[i] == 0 {
			return i
		}
	}
	return -1
}

func wordWideMissPosition(a, b []byte) int {
	for i := range a {
		if a[i] != b[i] {
			return i
		}
	}
	return -1
}

var modulus = 251

//go:noinline
func constantDivisorBefore(p []byte) (sum int) {
	for _, x := range p {
		sum = (3*sum + int(x)) % modulus
	}
	return sum
}

func constantDivisorAfter(p []byte) (sum int) {
	if modulus == 251 {
		for _, x := range p {
			sum = (3*sum + int(x)) % 251
		}
	} else {
		return constantDivisorBefore(p)
	}
	return sum
}

func constantDivisorMissVaries(p []byte, d int) (sum int) {
	for _, x := range p {
		sum += int(x) / d
	}
	return sum
}

var _, _ = constantDivisorMissVaries(nil, 3), constantDivisorMissVaries(nil, 5)

func skipDivisionBefore(p []byte) (at int) {
	for range 100 {
		at = (at + 1) % (len(p) - 8)
	}
	return at
}

func skipDivisionAfter(p []byte) (at int) {
	for range 100 {
		next := at + 1
		if next < 0 || next >= len(p)-8 {
			next %= len(p) - 8
		}
		at = next
	}
	return at
}

func skipDivisionMissQuotient(p []byte) (at int) {
	for range 100 {
		at = (at + 1) / len(p)
	}
	return at
}

func skipDivisionMissGuarded(at, n int) bool { return n > 0 && (at+1)%n == 0 }

func skipDivisionMissCondition(at, n int) int {
	for (at+1)%n != 0 {
		at++
	}
	return at
}

func skipDivisionMissAfterCall(at *int, n int, move func() int) int { return move() + (*at+1)%n }

type row struct{ cells [64]byte }

func wordWideMissDiagonal(dst []byte, rows []row) {
	for i := range dst {
		dst[i] = rows[i].cells[i]
	}
}

func expand2Before(p []byte) (sum int) {
	m, i := (*[16]byte)(p), 0
	i = 0
	for i < 1 {
		sum += int(m[0])
		i++
	}
	for i < 3 {
		sum = 3*sum + int(m[order[i]])
		i++
	}
	return sum
}

func expandMissUnknownStart(m *[16]byte, i int) (sum int) {
	for i < 3 {
		sum += int(m[order[i]])
		i++
	}
	return sum
}

func expandMissStepsTwice(m *[16]byte) (sum int) {
	i := 0
	for i < 3 {
		sum += int(m[order[i]])
		i += sum & 1
		i++
	}
	return sum
}

func wordWide6Before(p []byte) int {
	dst, at := make([]byte, 40, 100), 20-len(p)/2
	for i := range p {
		dst[i+at] ^= p[i]
	}
	return int(dst[20])
}

func wordWideMissSearchFrom(p []byte, from int) bool {
	for i := range p {
		if p[from+i] == 0 {
			return true
		}
	}
	return false
}
