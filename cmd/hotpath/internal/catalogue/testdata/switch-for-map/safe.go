package p

type kind int

const (
	none kind = iota
	vowel
	other
)

// kinds has the letters that are known.
var kinds = map[string]kind{
	"a": vowel,
	"e": vowel, // the commonest
	// and the rest
	"b": other,
	"é": other,
}

var (
	unrelated = 1
	// quoted is a set.
	quoted = map[byte]struct{}{'"': {}, '\\': {}, '\n': {}}
)

func Kind(s string) int { return int(kinds[s[:len(s)%3]]) }

func Known(s string) (int, bool) {
	k, ok := kinds[s[:len(s)%3]]
	return int(k), ok
}

func Quoted(b []byte) (n int) {
	for _, c := range b {
		if _, ok := quoted[c]; ok {
			n += unrelated
		}
	}
	return n
}

func Local(n int) string {
	names := map[int]string{-1: "minus", 0: "zero", 2: "two"}
	return names[n] + names[n-1]
}
