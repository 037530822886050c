package p

// Dot stops at a zero.
func Dot(a, b []byte) (sum int) {
	for i, x := range a {
		if x == 0 { // the end
			break
		}
		sum += int(x) * int(b[i])
	}
	return sum
}

func least(a, b int) int {
	if a < b {
		return a
	}
	return b
}

// Table fills in an edit distance.
func Table(d [][]int, s, t string, rows, columns int) {
	for i := 1; i <= rows%8; i++ {
		for j := 1; j <= columns; j++ {
			if s[i-1] == t[j-1] {
				d[i][j] = d[i-1][j-1]
			} else {
				d[i][j] = least(d[i-1][j], d[i][j-1]) + j
			}
		}
	}
}

// Image has rows of pixels.
type Image struct {
	Pix    []byte
	Stride int
}

func Row(m *Image, y, from, to int) {
	for x := from; x < to; x++ {
		m.Pix[y*m.Stride+x]++
	}
}

func Carry(digits []byte, top, carry int) int {
	for j := top; j > 0; j-- {
		carry += 256 * int(digits[j])
		digits[j-1] = byte(carry % 58)
		carry /= 58
	}
	return carry
}

func Rises(a, b []byte, n int) (count int) {
	for i := 0; i < n; i++ {
		if b[i] > 9 && i+1 < len(a) && a[i+1] > a[i] {
			count++
		}
	}
	return count
}

func Sometimes(a []byte, n int) (sum byte) {
	var table [20]byte
	const letter = 'a' - 'a'
	for i := letter + n; i < 2e1; i++ {
		if table[i] += byte(i); sum < 200 {
			sum += a[i-n] + table[i]
		}
	}
	return sum
}

// Ported declares its counter as C does.
func Ported(a []byte, m, n int) {
	var i int
	for i = n & 7; i < 20; i++ {
		a[i] = byte(i)
	}
	for i = 0; i < 9-m&3; i++ {
		a[i+n>>1]++
	}
}
