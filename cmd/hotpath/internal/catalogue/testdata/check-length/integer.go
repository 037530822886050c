//go:build go1.22

package p

func Scale(dst, src []byte, n, at int) {
	for i := range min(n, 30) {
		dst[i] = src[at+i] * 3
	}
}
