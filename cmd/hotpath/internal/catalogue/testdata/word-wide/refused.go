package p

func downwards(d, s []byte) {
	for i := len(s) - 1; i >= 0; i-- {
		d[i] ^= s[i]
	}
}

func everyOther(d, s []byte) {
	for i := 0; i < len(s); i += 2 {
		d[i] ^= s[i]
	}
}

func byRunes(d []byte, s string) {
	for i := range s {
		d[i] = s[i]
	}
}

func valuesOfACopy(a [32]byte) [32]byte {
	for i, b := range a {
		a[i] ^= b
	}
	return a
}

func notBytes(d, s []int8) {
	for i := range s {
		d[i] ^= s[i]
	}
}

func sums(d, s []byte) {
	for i := range s {
		d[i] += s[i]
	}
}

func limitIsWritten(d, s []byte) {
	for i := 0; i < int(d[0]); i++ {
		d[i] ^= s[i]
	}
}

func counterOutlives(d, s []byte) (i int) {
	for i = 0; i < len(s); i++ {
		d[i] ^= s[i]
	}
	return i
}

func repeatingKey(d, key []byte) {
	for i := range d {
		d[i] ^= key[i%4]
	}
}

func reversed(d, s []byte, n int) {
	for i := range d {
		d[i] = s[n-i]
	}
}

func short(d, s []byte) {
	for i := 0; i < 4; i++ {
		d[i] ^= s[i]
	}
}

func inMap(d map[int]byte, s []byte) {
	for i := range s {
		d[i] = s[i]
	}
}

func shortArray(key *[4]byte, s []byte, n int) {
	for i := 0; i < n; i++ {
		key[i] ^= s[i]
	}
}
