package p

func copied(a []int) ([]int, []int) {
	var out, saved []int
	for _, x := range a {
		saved = out
		out = append(out, x)
		out[0] = x
	}
	return out, saved
}

func handedOut(a []int, keep func([]int)) {
	var out []int
	for _, x := range a {
		out = append(out, x)
		keep(out)
	}
}

func pointed(a []int) (first *int) {
	var out []int
	for _, x := range a {
		out = append(out, x)
		if first == nil {
			first = &out[0]
		}
		out[0]++
	}
	return first
}

func capacity(a []int) int {
	var out []int
	for _, x := range a {
		out = append(out, x)
	}
	return cap(out)
}

func beyond(a []int) []int {
	var out []int
	for _, x := range a {
		out = append(out, x)
	}
	return out[:4]
}

func forked(a []int) ([]int, []int) {
	var out []int
	for _, x := range a {
		if x > 0 {
			out = append(out, x)
		}
	}
	return append(out, 1), append(out, 2)
}

func ranged(a []int) (n int) {
	var out []int
	out = append(out, a...)
	for _, x := range out {
		out = append(out, x)
		out[1]++
		n += x
	}
	return n
}

func recovered(a []int) (out []int) {
	defer func() { recover() }()
	for _, x := range a {
		out = append(out, 1/x)
	}
	return out
}

func jumps(a []int, keep func([]int)) {
	var out []int
again:
	for _, x := range a {
		out = append(out, x)
	}
	keep(out)
	goto again
}

func parameter(out, a []int) []int {
	for _, x := range a {
		out = append(out, x)
	}
	return out
}

type token int

func hidden(a []token) (token []token) {
	for _, x := range a {
		token = append(token, x)
	}
	return token
}

type list []int

func converted(a []int) int {
	var out []int
	for _, x := range a {
		out = append(out, x)
	}
	return cap(list(out[1:]))
}

func renamed(a []int) int {
	var out []int
	for _, x := range a {
		out = append(out, x)
	}
	other := out
	return cap(other)
}
