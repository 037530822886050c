package p

import (
	"context"
	"fmt"
	"log"
	"runtime"
)

func recovers(n int) {
	if n > 0 {
		fmt.Println(n, n, n, n, recover())
	}
}

func looksAtCaller(n int) {
	if n > 0 {
		fmt.Println(runtime.Caller(n + n + n))
	}
}

func assignsLocal(n int) int {
	if n > 0 {
		n = len(fmt.Sprint(n, n, n, n))
	}
	return n
}

func defersPastPart(n int, p *int) {
	if n > 0 {
		defer fmt.Println(n, n, n, n, n)
	}
	*p++
}

func sometimesReturns(n int) int {
	if n > 0 {
		if fmt.Sprint(n, n, n) == "" {
			return 1
		}
	}
	return n
}

func resultAlreadySet(n int) (r int) {
	r = 1
	if n > 0 {
		fmt.Println(n, n, n, n, n, n)
		return
	}
	return
}

func aliased(n int) int {
	p := &n
	if n > 0 {
		*p = len(fmt.Sprint(n, n, n))
		return n
	}
	return 0
}

func shadows(n int) int {
	if n > 0 {
		n, err := fmt.Println(n, n, n)
		_ = err
		return n
	}
	return 0
}

func localType(n int) {
	type id int
	v := id(n)
	if n > 0 {
		fmt.Println(v, v, v, v, v, v)
	}
}

func localConstant(n int) {
	const k = 1
	if n > 0 {
		fmt.Println(k, n, n, n, n, n)
	}
}

func jumpsOut(n int) {
	if n > 0 {
		fmt.Println(n, n, n, n, n, n)
		goto end
	}
end:
}

func output(text string) { log.Output(3, text) }

func logsItsCaller(n int) {
	if n > 0 {
		output(fmt.Sprint(n, n, n, n))
	}
}

func unknownLogger(n int, l interface{ Output(int, string) }) {
	if n > 0 {
		l.Output(2, fmt.Sprint(n, n, n, n))
	}
}

// The module is too old to name the type of value.
func needsAny() {
	if value := anyOf; value != nil {
		fmt.Println(fmt.Sprint(value), value, value)
	}
}

var anyOf = context.Background().Value(0)
