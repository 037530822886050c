package walk

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/hotpath/hotpath/internal/kerneltest"
)

func TestGlob(t *testing.T) {
	for _, c := range []struct{ pattern, matches, others string }{
		{"[[:digit:]]*", "1 2024.jpg", "a d] :"},
		{"[-a]*", "-x a", "b"},
		{"[a-]", "- a", "b"},
		{"[]a]", "] a", "["},
		{"[!]a]", "b", "] a"},
		{"[^[:upper:][:punct:]]", "a é", "É _"},
		{`\*[\]]`, "*]", "a]"},
		{"?", "é \xff", "ab"},
		{"\xff*", "\xffa", "\xfea \uFFFD"},
		{"*a*b", "ab aab.b", "aba"},
		{"[[.-.][=a=]]", "- a", "."},
	} {
		g, err := compile(c.pattern)
		if err != nil {
			t.Fatalf("%s: %v", c.pattern, err)
		}
		for names, want := range map[string]bool{c.matches: true, c.others: false} {
			for name := range strings.FieldsSeq(names) {
				if g.match(name) != want {
					t.Errorf("%q on %q: want %v", c.pattern, name, want)
				}
			}
		}
	}
}

func TestGlobMatchesAsBashDoes(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil && os.Getenv("HOTPATH_REQUIRE_TOOLS") != "1" || testing.Short() {
		t.Skip("needs bash")
	}
	random := kerneltest.NewRand(1)
	some := func(least, most int, words string) (s string) {
		choices := strings.Fields(words)
		for range least + random.IntN(most-least+1) {
			s += choices[random.IntN(len(choices))]
		}
		return s
	}
	var cases []string
	var ours []bool
	for len(cases) < 5000 {
		members := some(0, 1, "! ^") + some(0, 1, "- ]") + some(1, 2, `a b 1 ! \] a-c Z-a 0-9 [:digit:] [:alpha:] [:upper:] [:punct:]`) + some(0, 1, "-")
		pattern := some(0, 2, `* ? a \* ]`) + "[" + members + "]" + some(0, 2, "* ? b -")
		if g, err := compile(pattern); err == nil {
			name := some(1, 3, "a b c Z 1 - ] ! ^ *")
			cases, ours = append(cases, pattern+" "+name+"\n"), append(ours, g.match(name))
		}
	}
	bash := exec.Command("bash", "-c", `LC_ALL=C; while read -r p n; do case $n in $p) printf y;; *) printf n;; esac; done`)
	bash.Stdin = strings.NewReader(strings.Join(cases, ""))
	theirs, err := bash.Output()
	if err != nil || len(theirs) != len(cases) {
		t.Fatalf("bash gave %d answers, %v", len(theirs), err)
	}
	for i, c := range cases {
		if ours[i] != (theirs[i] == 'y') {
			t.Errorf("%q: we say %v", c, ours[i])
		}
	}
}
