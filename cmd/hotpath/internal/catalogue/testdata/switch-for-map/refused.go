package p

import "crypto/sha256"

type flag bool

var (
	Exported  = map[string]int{"a": 1}
	written   = map[string]int{"a": 1}
	counted   = map[string]int{"a": 1}
	elsewhere = map[string]int{"a": 1}
	variable  = map[string]int{"a": unrelated}
	anyKey    = map[interface{}]int{"a": 1}
	flagged   = map[string]int{"a": 1}
	ordered   = map[string]int{"a": 1}
	early     = isEarly("a")
	late      = map[string]int{"a": 1}
	current   string
)

func exported(s string) int       { return Exported[s] }
func writes(s string) int         { written[s]++; return written["a"] }
func counts(s string) int         { return counted[s] + len(counted) }
func inAnotherBuild(s string) int { return elsewhere[s] }
func varies(s string) int         { return variable[s] }
func mayPanic(k interface{}) int  { return anyKey[k] }
func order(next func() int) int   { return ordered[current] + next() }
func isEarly(s string) int        { return late[s] }

func namedBool(s string) (n int, ok flag) {
	n, ok = flagged[s]
	return n, ok
}

func localConstant(s string) int {
	const one = 1
	m := map[string]int{"a": one}
	return m[s]
}

// Without its values, nothing would import the package, which registers a hash.
var sizes = map[string]int{"sha256": sha256.Size}

func hasSize(s string) bool { _, ok := sizes[s]; return ok }
