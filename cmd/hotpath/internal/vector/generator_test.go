package vector_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var (
	firstSeed = flag.Int("seed", 0, "the first seed of TestRandomLoops")
	seeds     = flag.Int("seeds", 12, "how many loops TestRandomLoops tries")
)

type number struct {
	name string
	bits int
}

func (n number) float() bool    { return n.name[0] == 'f' }
func (n number) unsigned() bool { return n.name[0] == 'u' }

var (
	integers = []number{{"uint8", 8}, {"int8", 8}, {"uint16", 16}, {"int16", 16}, {"uint32", 32}, {"int32", 32}, {"uint64", 64}, {"int64", 64}, {"int", 64}}
	floats   = []number{{"float32", 32}, {"float64", 64}}
)

// A variable is anything that the loop can name.
type variable struct {
	number
	text string
}

// A generator writes one function with a loop that can be compiled.
type generator struct {
	*rand.Rand
	types            []number
	params           []string
	read, written    []variable
	locals           []variable
	before           []string
	results, returns []string
	posts            []string
	names            int
	inner            bool // within an inner loop that is kept
	mayLeave         bool
	tables           map[number]string
}

func pick[T any](g *generator, list ...T) T { return list[g.IntN(len(list))] }

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) param(prefix, t string) string {
	name := g.name(prefix)
	g.params = append(g.params, name+" "+t)
	return name
}

// stream adds a parameter, and returns the elements of it that belong to turn i.
func (g *generator) stream(written bool) (list []variable) {
	t := pick(g, g.types...)
	add := func(t number, format string, args ...any) {
		list = append(list, variable{t, fmt.Sprintf(format, args...)})
	}
	some := func(n int, add func(j int)) {
		all, first := g.IntN(2) == 0, g.IntN(n)
		for j := range n {
			if all || j == first || g.IntN(2) == 0 {
				add(j)
			}
		}
	}
	switch form := g.IntN(12); {
	case form < 4:
		add(t, "%s[i]", g.param("s", "[]"+t.name))
	case form == 4:
		s, n := g.param("s", "[]"+t.name), pick(g, 2, 3, 4, 5, 8)
		some(n, func(j int) { add(t, "%s[%d*i+%d]", s, n, j) })
	case form == 5:
		n := pick(g, 1, 2, 3, 4, 7, 16, 19)
		s := g.param("s", fmt.Sprintf(pick(g, "[][%d]%s", "[][%d]%s", "[]*[%d]%s"), n, t.name))
		some(n, func(j int) { add(t, "%s[i][%d]", s, j) })
	case form == 6:
		fields := []number{t, pick(g, g.types...), pick(g, g.types...)}
		s := g.param("s", fmt.Sprintf("[]struct{ f0 %s; f1 %s; f2 %s }", fields[0].name, fields[1].name, fields[2].name))
		some(3, func(j int) { add(fields[j], "%s[i].f%d", s, j) })
	case form == 7:
		s, n := g.param("s", "[]"+t.name), pick(g, 1, 1, 2, 3)
		some(n, func(j int) { add(t, "%s[len(%[1]s)-%d*i-%d]", s, n, j+1) })
	case form == 8:
		s, n := g.param("p", "[]"+t.name), pick(g, 1, 2, 4, 6)
		some(n, func(j int) { add(t, "%s[%d]", s, j) })
		g.posts = append(g.posts, fmt.Sprintf("%s = %[1]s[%d:]", s, n))
		g.result("int", "len("+s+")")
	case form == 9:
		add(t, "%s[i+%s]", g.param("s", "[]"+t.name), g.param("k", "int"))
	case form == 10:
		s := g.param("s", "[][]"+t.name)
		some(5, func(j int) { add(t, "%s[i][%d]", s, j) })
	case written:
		add(t, "%s[i]", g.param("s", "[]"+t.name))
	default:
		s := g.param("s", "[]"+t.name)
		some(4, func(j int) { add(t, "%s[i+%d]", s, j) })
	}
	return list
}

func (g *generator) result(t, x string) {
	g.results, g.returns = append(g.results, t), append(g.returns, x)
}

func (g *generator) constant(t number) string {
	if t.float() {
		return pick(g, "0.0", "1", "-2.5", "0.1", "1e3")
	}
	n := pick(g, g.Uint64(), g.Uint64N(16), g.Uint64N(256), 1<<g.IntN(t.bits), 1<<g.IntN(t.bits)-1, 0xff00ff00ff00ff00, 1<<64-1)
	if t.unsigned() {
		return fmt.Sprint(n << (64 - t.bits) >> (64 - t.bits))
	}
	return fmt.Sprintf("(%d)", int64(n)<<(64-t.bits)>>(64-t.bits))
}

func (g *generator) convert(x string, from, to number) string {
	if from.float() && !to.float() && !g.mayLeave {
		return to.name + "(rank(" + x + "))" // a conversion could leave the loop
	}
	return to.name + "(" + x + ")"
}

func (g *generator) integer() number {
	if t := pick(g, g.types...); !t.float() {
		return t
	}
	return integers[0]
}

// expr returns an expression of type t, which is no constant.
func (g *generator) expr(t number, depth int) string {
	if depth <= 0 {
		v := pick(g, slices.Concat(g.read, g.read, g.written, g.locals, g.locals)...)
		return g.convert(v.text, v.number, t)
	}
	x := func() string { return g.expr(t, depth-1-g.IntN(2)) }
	y := func() string {
		if g.IntN(3) == 0 {
			return g.constant(t)
		}
		return x()
	}
	switch form := g.IntN(20); {
	case form < 3:
		from := pick(g, g.types...)
		return g.convert(g.expr(from, depth-1), from, t)
	case form == 3:
		return fmt.Sprintf("%s(%s, %s)", pick(g, "min", "max"), x(), y())
	case t.float() && form < 7:
		return fmt.Sprintf("%s(math.%s(float64(%s)))", t.name, pick(g, "Abs", "Sqrt", "Floor", "Trunc"), x())
	case t.float():
		return fmt.Sprintf("%s(%s %s %s)", t.name, x(), pick(g, "+", "-", "*", "/"), x())
	case form < 11:
		return fmt.Sprintf("(%s %s %s)", x(), pick(g, "+", "+", "-", "*", "&", "|", "^", "&^"), y())
	case form < 14:
		return fmt.Sprintf("(%s %s %d)", x(), pick(g, "<<", ">>", ">>"), pick(g, g.IntN(t.bits), g.IntN(t.bits/8)*8))
	case form == 14:
		return fmt.Sprintf("(%s %s (uint8(%s) & %d))", x(), pick(g, "<<", ">>"), g.expr(g.integer(), 0), pick(g, 3, t.bits-1, 255))
	case form == 15:
		divisor := pick(g, "3", "7", "10", "127", "4", g.constant(t))
		if strings.Trim(divisor, "()") == "0" {
			divisor = "1"
		}
		return fmt.Sprintf("(%s %s %s)", x(), pick(g, "/", "%"), divisor)
	case form == 16:
		return "(" + pick(g, "-", "^") + x() + ")"
	case form == 17:
		if g.tables[t] == "" {
			g.tables[t] = g.param("table", fmt.Sprintf("*[%d]%s", 512/t.bits>>g.IntN(3), t.name))
		}
		return fmt.Sprintf("%s[uint8(%s)%%uint8(len(%[1]s))]", g.tables[t], x())
	}
	name, extra := pick(g, "OnesCount", "Len", "TrailingZeros", "Reverse", "RotateLeft", "RotateLeft", "ReverseBytes"), ""
	if name == "RotateLeft" || name == "ReverseBytes" && t.bits == 8 {
		name, extra = "RotateLeft", ", "+pick(g, fmt.Sprint(g.IntN(128)-64), "8", "-16", "i")
	}
	return fmt.Sprintf("%s(bits.%s%d(uint%[3]d(%s)%s))", t.name, name, t.bits, x(), extra)
}

func (g *generator) condition(depth int) string {
	if depth > 0 && g.IntN(3) == 0 {
		return fmt.Sprintf("%s(%s %s %s)", pick(g, "", "!"), g.condition(depth-1), pick(g, "&&", "||"), g.condition(depth-1))
	}
	t := pick(g, g.types...)
	if x := g.expr(t, 0); g.IntN(6) == 0 {
		return fmt.Sprintf("(%s >= %s && %[1]s < %[3]s)", x, g.constant(t), g.constant(t))
	}
	return fmt.Sprintf("%s %s %s", g.expr(t, g.IntN(2)), pick(g, "<", "<=", ">", ">=", "==", "!="), pick(g, g.constant(t), g.expr(t, 0)))
}

func (g *generator) block(n, depth int) string {
	defer func(locals int) { g.locals = g.locals[:locals] }(len(g.locals))
	var text string
	for range n {
		text += g.statement(depth) + "\n"
	}
	return text
}

func (g *generator) statement(depth int) string {
	t := pick(g, g.types...)
	switch form := g.IntN(16); {
	case form < 3 || form < 6 && len(g.locals) == 0:
		v, x := variable{t, g.name("v")}, g.expr(t, 2)
		g.locals = append(g.locals, v)
		return fmt.Sprintf("%s := %s\n_ = %[1]s", v.text, x)
	case form < 6:
		v := pick(g, g.locals...)
		return fmt.Sprintf("%s %s %s", v.text, pick(g, "=", "+=", "-="), g.expr(v.number, 2))
	case form < 8 && depth > 0:
		text := fmt.Sprintf("if %s {\n%s%s}", g.condition(2), g.block(1+g.IntN(2), depth-1), pick(g, "", "", "", "continue\n"))
		if len(g.posts) > 0 {
			text = strings.ReplaceAll(text, "continue\n", "")
		}
		return text + pick(g, "", " else {\n"+g.block(1, depth-1)+"}")
	case form == 8 && depth > 0:
		return fmt.Sprintf("switch %s & 3 {\ncase 0:\n%s%scase 1, 2:\n%sdefault:\n%s}", g.expr(g.integer(), 0), g.block(1, 0), pick(g, "", "fallthrough\n"), g.block(1, 0), g.block(g.IntN(2), 0))
	case form == 9 && depth > 0 && !g.mayLeave:
		j, outer, count := g.name("j"), g.inner, pick(g, "3", "150", g.param("k", "int")+"%7")
		if outer {
			count = pick(g, "2", g.param("k", "int")+"%3+1")
		}
		g.read, g.inner = append(g.read, variable{integers[8], j}), true
		defer func() { g.read, g.inner = g.read[:len(g.read)-1], outer }()
		return fmt.Sprintf("for %s := range %s {\n_ = %[1]s\n%[3]s}", j, count, g.block(1+g.IntN(4), depth-1))
	case form == 10 && g.mayLeave:
		return fmt.Sprintf("if %s == 0x7d && %s {\n%s\n}", g.expr(integers[0], 0), g.condition(1), pick(g, "break loop", `panic("here")`))
	case form < 13 && !g.inner && len(g.results) < 5:
		t, r := g.integer(), g.name("r")
		g.before = append(g.before, fmt.Sprintf("%s := %s(%s)", r, t.name, g.constant(t)))
		g.result(t.name, r)
		x := g.expr(t, 1)
		return pick(g, r+" += "+x, r+" -= "+x, r+"++", r+" |= "+x, r+" ^= "+x, r+" &= "+x, r+" *= "+x,
			fmt.Sprintf("%s = min(%[1]s, %s)", r, x), fmt.Sprintf("if x := %s; x > %s {\n%[2]s = x\n}", x, r))
	}
	v := pick(g, g.written...)
	return v.text + " = " + g.expr(v.number, 3)
}

func randomLoop(name string, seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), tables: map[number]string{}}
	for limit := 2 + g.IntN(8); len(g.types) < 3; {
		g.types = append(g.types, integers[g.IntN(limit)])
	}
	if g.IntN(4) == 0 {
		g.types[0] = pick(g, floats...)
	}
	g.mayLeave = g.IntN(3) == 0
	for range 1 + g.IntN(2) {
		g.read, g.written = append(g.read, g.stream(false)...), append(g.written, g.stream(true)...)
	}
	first := g.read[0]
	if t := pick(g, g.types...); g.IntN(2) == 0 {
		g.read = append(g.read, variable{t, g.param("u", t.name)})
	}
	if g.IntN(4) == 0 {
		g.read = append(g.read, variable{integers[8], "i"})
	}
	body := g.block(1+g.IntN(6), 2)
	for _, v := range g.written {
		if g.IntN(4) == 0 && v != g.written[0] { // a mere move, which may widen or narrow
			body += fmt.Sprintf("%s = %s\n", v.text, g.expr(v.number, 0))
		} else if g.IntN(3) > 0 || v == g.written[0] {
			body += fmt.Sprintf("%s += %s\n", v.text, g.expr(v.number, 1))
		}
	}
	body = fmt.Sprintf("%s += %s\n", g.written[0].text, g.convert(first.text, first.number, g.written[0].number)) + body + strings.Join(g.posts, "\n")
	label := ""
	if strings.Contains(body, "break loop") {
		label = "loop:\n"
	}
	// Many loops end by a panic, and what they have stored by then is compared too.
	return fmt.Sprintf("//hotpath:expand %sFast\n//go:noinline\nfunc %[1]s(size []byte, %s) (%s) {\n%s\n//hotpath:vector\n%sfor i := range len(size) / %d {\n_ = i\n%s\n}\nreturn %s\n}\n\n",
		name, strings.Join(g.params, ", "), strings.Join(g.results, ", "), strings.Join(g.before, "\n"), label, pick(g, 1, 2, 8), body, strings.Join(g.returns, ", "))
}

const start = `package loops

import (
	"math"
	"math/bits"
)

var _, _ = math.Abs, bits.Len

func rank[T float32 | float64](x T) uint8 {
	if x > 1 {
		return 3
	}
	return 1
}

`

func TestRandomLoops(t *testing.T) {
	t.Parallel()
	const batch = 100
	for first := *firstSeed; first < *firstSeed+*seeds; first += batch {
		t.Run(fmt.Sprint(first), func(t *testing.T) {
			var functions []string
			for seed := first; seed < min(first+batch, *firstSeed+*seeds); seed++ {
				functions = append(functions, randomLoop(fmt.Sprint("f", seed), uint64(seed)))
			}
			m, text, refused := newModule(t), start, 0
			m.write("random.go", start+strings.Join(functions, ""))
			// By chance a loop may always leave, or have too many reductions.
			for i, err := range m.refusals() {
				if err == nil {
					text += functions[i]
				} else if refused++; refused > len(functions)/10 {
					t.Error(err)
				} else {
					t.Log(err)
				}
			}
			m.addPairs(map[string]string{"random.go": text})
			if m.testHere(); proofs {
				m.testEmulated()
				m.checkGates()
			}
		})
	}
}
