//go:build go1.22

package p

import "fmt"

func head[T any](n int, all ...T) T {
	if len(all) <= n {
		panic(fmt.Sprint("want ", n, " of ", fmt.Sprint(all)))
	}
	return all[0]
}

func Generic(b []byte, n int) byte { return head(n, b...) }
