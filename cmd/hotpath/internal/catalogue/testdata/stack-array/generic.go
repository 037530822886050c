//go:build go1.22

package p

func last[T any](from []T, n int) T {
	held := make([]T, n)
	copy(held, from)
	return held[len(held)-1]
}

func Generic(b []byte, n int) byte { return last(b, n%300) }
