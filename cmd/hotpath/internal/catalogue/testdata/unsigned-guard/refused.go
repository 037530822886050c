package p

func effectFirst(s []byte, i int, seen *int) {
	for ; i < len(s); i++ {
		*seen++
		s[i] = 0
	}
}

func callFirst(s []byte, i int, f func() byte) (x byte) {
	for ; i < len(s); i++ {
		x = s[i] + f()
	}
	return x
}

func notAlwaysIndexed(s []byte, i int) {
	for ; i < len(s); i++ {
		if i >= 0 && s[i] == 0 {
			return
		}
	}
}

func otherSlice(s, t []byte, i int) {
	for i < len(s) && t[i] == 0 {
		i++
	}
}

func breaksWhileNegative(s []byte, i int) int {
	for i < len(s) {
		if s[i] == 0 {
			i = -1
			break
		}
		i++
	}
	return i
}

func closureAssigns(s []byte, i int) {
	fail := func() { i = -1 }
	for ; i < len(s); i++ {
		if s[i] == 0 {
			fail()
			break
		}
	}
}

func inclusive(s []byte, i int) {
	for i <= len(s) && s[i] == 0 {
		i++
	}
}

func inMap(m map[int]byte, i int) {
	for i < len(m) && m[i] == 0 {
		i++
	}
}
