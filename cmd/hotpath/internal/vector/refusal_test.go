package vector_test

import (
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func TestRefusals(t *testing.T) {
	t.Parallel()
	m, text := newModule(t), read(t, "testdata/refused.go")
	m.write("refused.go", text)
	lines, form := strings.Split(text, "\n"), regexp.MustCompile(`refused\.go:(\d+):\d+: cannot vectorise: .+; .+`)
	for i, err := range m.refusals() {
		if err == nil || !form.MatchString(err.Error()) {
			t.Errorf("function %d: got %v, want a line, a cause and a change", i, err)
			continue
		}
		line, _ := strconv.Atoi(form.FindStringSubmatch(err.Error())[1])
		if _, want, _ := strings.Cut(lines[line-1], "// "); want == "" || !regexp.MustCompile(want).MatchString(err.Error()) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLoopsOutOfReach(t *testing.T) {
	t.Parallel()
	const loop = "(xs []int) {\n//hotpath:vector\nfor i := range xs {\nxs[i]++\n}\n}\n"
	for _, c := range []struct{ file, text, want string }{
		{"a.go", "func f" + loop, "not in a function that is marked //hotpath:expand"},
		{"a.go", "//hotpath:expand fast\nfunc g() { f(nil) }\n\n//go:noinline\nfunc f" + loop, "f is not inlined"},
		{"a_test.go", "//hotpath:expand fast\nfunc f" + loop, "move the function out of the test file"},
		{"a.go", "var fast_level int\n\n//hotpath:expand fast\nfunc f" + loop, "the package declares fast_level"},
	} {
		m := newModule(t)
		m.write(c.file, "package loops\n\n"+c.text)
		if outputs, err := m.load(); err == nil || !strings.Contains(err.Error(), c.want) || len(outputs) > 0 {
			t.Errorf("got %d files and %v, want none and %q", len(outputs), err, c.want)
		}
	}
}
