package p

// Skip finds a quote.
func Skip(data []byte, i int) int {
	for ; i < len(data); i++ {
		if data[i] == '"' {
			break
		}
	}
	return i
}

// Input is being scanned.
type Input struct{ Text string }

func isLow(c byte) bool { return c < 'x' }

func Word(in *Input, i int) int {
	for i < len(in.Text) && isLow(in.Text[i]) {
		i++
	} // of the word
	return i
}

func Hop(data []byte, i int) (hops int) {
	for i < len(data) {
		switch c := data[i]; {
		case hops > 50:
			return -1
		case c&1 == 0:
			i -= int(c & 7)
			break
		default:
			i += 3
		}
		hops++
	}
	return hops
}
