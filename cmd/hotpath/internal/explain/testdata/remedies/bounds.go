// Package remedies has functions for each remedy, named after it. Before gets
// the remedy. After has the code that it shows, and computes the same; there is
// none where that code is an edit of the catalogue. Each Miss has the same sort of finding, but breaks one precondition.
package remedies

var (
	key    = []byte("a key that is at least as long as the longest of the test's inputs, and then some more")
	offset = 3
)

func checkLengthBefore(p []byte) (sum int) {
	k := key
	for i := range p {
		sum += int(p[i]) * int(k[i]+1)
	}
	return sum
}

func checkLength3Before(p []byte) (sum int) {
	for i := range p {
		sum += int(key[i])
	}
	return sum
}

func checkLengthMissElement(a, b []int) (n int) {
	for _, i := range a {
		n += b[i]
	}
	return n
}

func checkLengthMissGrows(a, b []int) (n int) {
	for i := range a {
		b = append(b, i)
		n += b[i]
	}
	return n
}

func checkLengthMissGrownElsewhere(a []int, grow func()) (n int) {
	for i := range a {
		grow()
		n += int(key[i])
	}
	return n
}

func checkLengthMissSkips(a, b []int) (n int) {
	for i := 0; i < len(a); i++ {
		n += b[i]
		i += a[0]
	}
	return n
}

func windowBefore(p []byte) (sum int) {
	k, off := key, offset
	for i := range p {
		sum += int(k[i+off])
	}
	return sum
}

func windowMissMoves(a, b []int, off int) (n int) {
	for i := range a {
		n += b[i+off]
		off = n
	}
	return n
}

// start is negative for some inputs.
func start(p []byte) int { return len(p)%3 - offset + 2 }

func unsignedGuardBefore(p []byte) (sum int) {
	i := start(p)
	for ; i < len(p); i++ {
		sum += int(p[i])
	}
	return sum
}

func unsignedGuardMissLater(p []byte, i int) (sum int) {
	for i < len(p) {
		i += 2
		sum += int(p[i])
	}
	return sum
}

func unsignedGuardMissSkipsNegative(p []byte, i int) (sum int) {
	for ; i < len(p); i++ {
		if i%8 < -1 {
			continue
		}
		sum += int(p[i])
	}
	return sum
}

func checkEarlyBefore(p []byte) int {
	return int(p[0]) + int(p[2]) + int(p[5]) + int(p[7])
}

func checkEarlyAfter(p []byte) int {
	_ = p[7]
	return int(p[0]) + int(p[2]) + int(p[5]) + int(p[7])
}

func checkEarlyMissExit(p []byte) int {
	n := int(p[0])
	if n == 0 {
		return 0
	}
	return n + int(p[7])
}

func checkEarlyMissCondition(p []byte) bool { return p[0] == 0 || p[7] == 0 }

var (
	weights  = []int{3, 1, 4, 1, 5, 9, 2, 6}
	replaced = []int{3, 1, 4, 1, 5, 9, 2, 6}
)

func fixedArrayBefore(p []byte) (sum int) {
	for _, x := range p {
		sum += weights[x%8]
	}
	return sum
}

func fixedArrayAfter(p []byte) (sum int) {
	var weights = [8]int{3, 1, 4, 1, 5, 9, 2, 6}
	for _, x := range p {
		sum += weights[x%8]
	}
	return sum
}

func fixedArrayMissRange(x byte) int { return weights[x] }
func fixedArrayMissSigned(x int) int { return weights[x%8] }

func fixedArrayMissReplaced(x byte, with []int) int {
	defer func() { replaced = with }()
	return replaced[x%8]
}

type ticker struct {
	buf  []int
	tick chan int
	each func(func() bool)
}

func checkLengthMissReceives(t *ticker, a []int) (n int) {
	for i := range a {
		<-t.tick
		n += t.buf[i]
	}
	return n
}

func checkLengthMissIterates(t *ticker, a []int) (n int) {
	for i := range a {
		for range t.each {
		}
		n += t.buf[i]
	}
	return n
}
