package remedies

import (
	"fmt"
	"math/bits"
	"regexp"
	"slices"
	"strconv"
)

func mixValues(a, b, c, d uint32) (uint32, uint32, uint32, uint32) {
	a += b
	d = bits.RotateLeft32(d^a, -16)
	c += d
	b = bits.RotateLeft32(b^c, -12)
	return a + b + c + d, b, c, d
}

func digit(x byte) (int, error) {
	if x > 'z' {
		return 0, fmt.Errorf("%s is no digit", strconv.Itoa(int(x)))
	}
	return int(x), nil
}

func moveRarePathBefore(p []byte) (sum int) {
	for _, x := range p {
		n, _ := digit(x)
		sum += n
	}
	return sum
}

func stillLarge(x byte) (int, error) {
	if x > 'z' {
		return 0, fmt.Errorf("%d is no digit", x)
	}
	return strconv.Atoi(string(x))
}

func moveRarePathMissStillLarge(x byte) (int, error) { return stillLarge(x) }

//go:noinline
func pinnedDouble(x byte) int { return 2 * int(x) }

func double(x byte) int { return 2 * int(x) }

func dropNoinlineBefore(p []byte) (sum int) {
	for _, x := range p {
		sum += pinnedDouble(x)
	}
	return sum
}

func dropNoinlineAfter(p []byte) (sum int) {
	for _, x := range p {
		sum += double(x)
	}
	return sum
}

type counter struct{ depth, sum int }

func (c *counter) leave()  { c.depth-- }
func (c *counter) rescue() { _ = recover() }

func (c *counter) addDeferred(x byte) {
	c.depth++
	defer c.leave()
	c.sum += int(x)
}

func (c *counter) add(x byte) {
	c.depth++
	c.sum += int(x)
	c.leave()
}

func (c *counter) divide(x int) {
	defer c.rescue()
	c.sum /= x
}

func avoidDeferBefore(p []byte) int {
	var c counter
	for _, x := range p {
		c.addDeferred(x)
	}
	return c.sum + c.depth
}

func avoidDeferAfter(p []byte) int {
	var c counter
	for _, x := range p {
		c.add(x)
	}
	return c.sum + c.depth
}

func avoidDeferMissRecovers(c *counter) { c.divide(0) }

type adder interface{ add(byte) }

var (
	tally       = new(counter)
	sink  adder = tally
)

//go:noinline
func concreteTypeBefore(p []byte) int {
	to := sink
	for _, x := range p {
		to.add(x)
	}
	return len(p) + tally.depth
}

func concreteTypeAfter(p []byte) int {
	to := sink
	if concrete, ok := to.(*counter); ok {
		for _, x := range p {
			concrete.add(x)
		}
	} else {
		return concreteTypeBefore(p)
	}
	return len(p) + tally.depth
}

func concreteTypeMissVaries(all []adder) {
	for _, to := range all {
		to.add(1)
	}
}

func compileOnceBefore(p []byte) int { return len(regexp.MustCompile(`\w+`).Find(p)) }

func compileOnceMissEarly(s string) bool { return regexp.MustCompile(`a`).MatchString(s) }

var _ = compileOnceMissEarly("")

func compileOnceMissVariable(s string) bool { return regexp.MustCompile(s).MatchString(s) }
func compileOnceMissInvalid(s string) bool  { return regexp.MustCompile(`(`).MatchString(s) }

func compileOnceMissLongest(s string) string {
	re := regexp.MustCompile(`a+?`)
	re.Longest()
	return re.FindString(s)
}

func useStrconvBefore(p []byte) int {
	return len(fmt.Sprintf("%d of %v!", len(p), uint16(cap(p))))
}

type level int

func (l level) String() string { return "high" }

func useStrconvMissStringer(l level) string              { return fmt.Sprintf("%v", l) }
func useStrconvMissOrder(n *int, next func() int) string { return fmt.Sprintf("%d-%d", *n, next()) }

func useStrconvMissWidth(n int) string { return fmt.Sprintf("%3d", n) }

func arrayForMapBefore(p []byte) (most int) {
	seen := make(map[byte]uint16)
	for _, x := range p {
		seen[x]++
		most = max(most, int(seen[x]))
	}
	return most
}

func arrayForMapAfter(p []byte) (most int) {
	var seen [256]uint16
	for _, x := range p {
		seen[x]++
		most = max(most, int(seen[x]))
	}
	return most
}

func arrayForMapMissLen(p []byte) int {
	seen := make(map[byte]bool)
	for _, x := range p {
		seen[x] = false
	}
	return len(seen)
}

func arrayForMapMissPresent(x byte) bool {
	seen := map[byte]int{1: 0}
	_, ok := seen[x]
	return ok
}

func sliceQueueBefore(p []byte) (sum int) {
	queue := make(chan byte, 1)
	for _, x := range p {
		queue <- x
		sum += int(<-queue)
	}
	return sum
}

func sliceQueueAfter(p []byte) (sum int) {
	var queue []byte
	for _, x := range p {
		queue = append(queue, x)
		x = queue[0]
		queue = slices.Delete(queue, 0, 1)
		sum += int(x)
	}
	return sum
}

func sliceQueue2Before(p []byte) (sum int) {
	queue := make(chan byte, len(p))
	for _, x := range p {
		queue <- x
	}
	for len(queue) > 0 {
		sum = 3*sum + int(<-queue)
	}
	return sum
}

func sliceQueue2After(p []byte) (sum int) {
	var queue []byte
	for _, x := range p {
		queue = append(queue, x)
	}
	for len(queue) > 0 {
		x := queue[0]
		queue = queue[1:]
		sum = 3*sum + int(x)
	}
	return sum
}

func sliceQueueMissShared(hand func(chan byte)) byte {
	queue := make(chan byte, 1)
	hand(queue)
	return <-queue
}

func sliceQueueMissSemaphore(work func()) {
	slots := make(chan struct{}, 4)
	slots <- struct{}{}
	work()
	<-slots
}

func sliceQueueMissDropsWhenFull(p []byte) byte {
	queue := make(chan byte, 4)
	for _, x := range p {
		select {
		case queue <- x:
		default:
		}
	}
	return <-queue
}

func sliceQueueMissWaitsForEither(done chan bool) byte {
	queue := make(chan byte, 1)
	queue <- 1
	select {
	case x := <-queue:
		return x
	case <-done:
		return 0
	}
}

func compileOnceMissMethodValue(s string) string {
	re := regexp.MustCompile(`a+?`)
	prefer := re.Longest
	prefer()
	return re.FindString(s)
}

func useStrconv2Before(p []byte) int { return len(fmt.Sprintf("%d/%d", len(p), cap(p))[:1]) }
