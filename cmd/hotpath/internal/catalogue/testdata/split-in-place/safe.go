package p

import "strings"

func spaced(s string) string {
	return strings.NewReplacer("x", " ", "e", "\u2003", "b", "\n").Replace(s)
}

func First(s string) string { return strings.Split(s, "a")[0] }

func Third(s string) string { return strings.Split(s, "b")[2] }

func Count(s string) (int, int) { return len(strings.Split(s, "aa")), 2 * len(strings.Split(s, "a")) }

func Pair(s string) (string, string) {
	parts := strings.SplitN(s, "e", 2)
	if len(parts) == 2 {
		return parts[0], parts[1]
	}
	return parts[0], ""
}

func Switch(s string) string {
	switch parts := strings.Split(s, "x"); len(parts) {
	case 1:
		return parts[0]
	case 3:
		return parts[1]
	}
	return "other"
}

func Options(s string) (name string, n int) {
	parts := strings.Split(s, "ab")
	for _, option := range parts[1:] {
		n += len(option)
	}
	return parts[len(parts)-1], n
}

func Range(s string) (out string) {
	for _, s := range strings.Split(s, "aa") { // each part
		if s == "" {
			continue
		}
		out += s + "|"
	}
	return out
}

func Numbered(s string) (n int) {
	lines := strings.Split(s, "x")
outer:
	for i, line := range lines {
		for range line {
			n += i
			continue outer
		}
	}
	return n
}

func Adjacent(s string) (n int) {
	lines := strings.Split(s, "x")
	for i, line := range lines {
		n += i * len(line)
	}
	return n
}

func Captured(s string) string {
	var last func() string
	for _, part := range strings.Split(s, "e") {
		if last == nil {
			last = func() string { return part }
		}
	}
	return last()
}

func Redeclared(s string) (n int) {
	for _, part := range strings.Split(s, "e") {
		part := len(part)
		n = 3*n + part
	}
	return n
}

func Words(s string) (out string) {
	for _, word := range strings.Fields(spaced(s)) {
		out += word + "|"
	}
	return out
}

func SecondWord(s string) (string, int) {
	words := strings.Fields(spaced(s))
	return words[1], len(strings.Fields(spaced(s)))
}
