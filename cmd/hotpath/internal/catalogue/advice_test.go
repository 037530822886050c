package catalogue_test

import (
	"go/ast"
	"strings"
	"testing"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/catalogue"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

const advised = `package p

func pooled(i int) byte { var big [1 << 20]byte; return big[i] }

var first = pooledEarly(0)

func pooledEarly(i int) byte { var big [1 << 20]byte; return big[i] }

func pooledBySize(i int) byte { var big [1 << 20 << (^uint(0) >> 63)]byte; return big[i] }

type point struct{ x int }

func made() *point { return &point{} }

func recovered(n int) *point { defer func() { _ = recover() }(); return &point{1 / n} }

var _, _ = made().x, recovered(0).x

var small, wrapped = []int{1, 2}, []int{1, 2}

func indexed(i int) int { return small[i&1] + len(small) }

func measured(i int) int { return wrapped[i&1] + int(byte(len(wrapped)+254)) }

type stepper interface{ step() }

type hopper interface{ hop() }

func (point) step() {}

func steps(s stepper) { for { s.step() } }

func hops(h hopper) { for { h.hop() } }

var x, y float64

//go:noinline
func alone() {}

//go:noinline
func barrier() {}

func callsAlone() { alone() }

func rounds() { x *= y; barrier(); y += x }

func runes(s string) int {
	r := []rune(s)
	return len(r)
}
`

// advise returns the remedy for the first node of a function that starts with text.
func advise(pkg *typed.Package, kind catalogue.Kind, function, text string) catalogue.Remedy {
	for n := range pkg.Decl(pkg.Types.Scope().Lookup(function)).Func().Body().All() {
		if _, ok := n.Syntax().(ast.Expr); ok && strings.HasPrefix(n.String(), text) && !typed.Is[*ast.BinaryExpr](n) {
			return new(catalogue.Advisor).Advise(catalogue.Symptom{
				Kind: kind, Node: n, Callee: pkg.Decl(n.Callee()).Func(), Why: facts.Inlining{Reason: "marked go:noinline"},
			})
		}
	}
	panic("no " + text + " in " + function)
}

func TestAdviceWithoutCaveatIsSafe(t *testing.T) {
	pkg := load(t, map[string]string{
		"go.mod": "module m\n\ngo 1.21\n", "p.go": advised,
		"p_test.go": "package p\n\ntype mock struct{}\n\nfunc (mock) hop() {}\n",
	})
	for _, c := range []struct {
		id             catalogue.ID
		kind           catalogue.Kind
		function, text string
		safe           bool
	}{
		{"use-pool", catalogue.TooLarge, "pooled", "big", true},
		{"use-pool", catalogue.TooLarge, "pooledEarly", "big", false},
		{"use-pool", catalogue.TooLarge, "pooledBySize", "big", false},
		{"return-value", catalogue.Escape, "made", "&", true},
		{"return-value", catalogue.Escape, "recovered", "&", false},
		{"fixed-array", catalogue.Bounds, "indexed", "small", true},
		{"fixed-array", catalogue.Bounds, "measured", "wrapped", false},
		{"concrete-type", catalogue.Indirect, "steps", "s.", true},
		{"concrete-type", catalogue.Indirect, "hops", "h.", false},
		{"drop-noinline", catalogue.NotInlined, "callsAlone", "alone", true},
		{"drop-noinline", catalogue.NotInlined, "rounds", "barrier", false},
	} {
		if r := advise(pkg, c.kind, c.function, c.text); (r.ID == c.id && r.Caveat == "") != c.safe {
			t.Errorf("%s, for which %s is safe: %v, gets %s %q", c.function, c.id, c.safe, r.ID, r)
		}
	}
	if r := advise(pkg, catalogue.Oversized, "runes", "[]rune"); !strings.Contains(r.Code, "\n\treturn buf[:n]\n}") {
		t.Errorf("the helper is shown as:\n%s", r.Code)
	}
}
