package fix

import (
	"slices"
	"testing"
)

func TestChanged(t *testing.T) {
	const rest = "func (t *T) G() {}\nfunc G() {}\nvar table = map[int]func(){}\n"
	tree := &tree{files: map[string][]byte{"a.go": []byte("package p\nfunc F() {}\n" + rest), "b.go": []byte("package p\nfunc H() {}\n")}}
	for text, want := range map[string][]string{
		"package p\n\n// F moves down.\nfunc F() {}\nfunc helper() {}\n" + rest:                      nil,
		"package p\nfunc F() { helper() }\n" + rest:                                                  {"F"},
		"package p\nfunc F() {}\nfunc (t *T) G() { F() }\nfunc G() {}\nvar table = [1]func(){nil}\n": {"*T.G", "table"},
	} {
		var got []string
		for _, d := range tree.changed(nil, map[string][]byte{"a.go": []byte(text), "new.s": []byte("TEXT ·f(SB)")}) {
			got = append(got, d.name)
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q, for\n%s", got, want, text)
		}
	}
}
