package verb_test

import (
	"fmt"
	"go/types"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/catalogue/verb"
)

const program = `package main

import ("encoding/hex"; "fmt"; "math"; "math/rand"; "os"; "strconv")

var (
	integers = []int64{0, 1, -1, 9, 10, -10, 99, 100, 255, 0xD800, 0xFFFD, 0x110000, math.MaxInt32, math.MinInt32, math.MaxInt64, math.MinInt64}
	floats   = []float64{0, math.Copysign(0, -1), 0.5, 2.5, 1e-5, 1e-4, 1e5, 1e6, 1e20, 1e21, 1e300, 5e-324, math.Inf(1), math.Inf(-1), math.NaN()}
	texts    = []string{"", "a", "%%s", "\"\n\\", "é世", "\xff\x00", "\u2028\U0010ffff"}
	values   = []interface{}{nil, "a", "", 1, []byte("b"), os.ErrClosed, struct{ A int }{1}, (*os.PathError)(nil), Named_string("c")}
)

func check(spec string, x interface{}, text string, appended []byte) {
	if want := fmt.Sprintf(spec, x); text != want || string(appended) != ">"+want {
		fmt.Printf("%%s of %%T %%[2]v: got %%q and %%q, want %%q\n", spec, x, text, appended, want)
		os.Exit(1)
	}
}

func main() {
	r := rand.New(rand.NewSource(1))
	for i := 0; i < 200; i++ {
		integers = append(integers, int64(r.Uint64())>>uint(r.Intn(64)))
		floats = append(floats, math.Float64frombits(r.Uint64()), r.NormFloat64()*math.Pow10(r.Intn(12)))
	}
	%s
}
%s`

func TestTranslationsAgreeWithFmt(t *testing.T) {
	declarations := map[string]string{}
	scope := verb.Scope{Import: path.Base, Helper: func(base, format string) string {
		declarations[base] = fmt.Sprintf(format, base)
		return base
	}}
	var checks strings.Builder
	kinds := map[verb.Kind]bool{}
	try := func(typ types.Type, samples string) {
		for spec := range strings.FieldsSeq("%v %+v %s %q %d %x %X %o %b %c %t %e %E %f %g %G %U %T %w %02d %05d %016x %070b %03v %05s %.2f %0.0f %08.3f %.3e %.4g %.0g %.3v %.2d %.1s") {
			pieces, err := verb.Parse(spec)
			if err != nil {
				t.Fatal(err)
			}
			p := pieces[0]
			if p.Operand, p.Type = "x", typ; p.Kind() != verb.Unknown {
				kinds[p.Kind()] = true
				fmt.Fprintf(&checks, "for _, v := range %s { x := %s(v); check(%q, x, %s, %s) }\n", samples, typ, spec, scope.Text(p), scope.Append(`[]byte(">")`, p))
			}
		}
	}
	for samples, names := range map[string]string{
		"integers": "int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 uintptr",
		"floats":   "float32 float64", "texts": "string", "[]bool{false, true}": "bool",
	} {
		for name := range strings.FieldsSeq(names) {
			typ := types.Universe.Lookup(name).Type()
			declarations[name] = fmt.Sprintf("type Named_%s %[1]s", name)
			try(typ, samples)
			try(types.NewNamed(types.NewTypeName(0, nil, "Named_"+name, nil), typ, nil), samples)
		}
	}
	try(types.NewSlice(types.Typ[types.Byte]), "texts")
	try(types.NewInterfaceType(nil, nil), "values")
	if want := int(verb.Quoted - verb.Literal); len(kinds) != want {
		t.Errorf("%d kinds are tested, want %d", len(kinds), want)
	}

	dir := t.TempDir()
	source := fmt.Sprintf(program, &checks, strings.Join(slices.Sorted(maps.Values(declarations)), "\n"))
	for name, text := range map[string]string{"go.mod": "module m\n\ngo 1.12\n", "main.go": source} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.CommandContext(t.Context(), "go", "run", ".")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOWORK=off", "GOFLAGS=")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestParse(t *testing.T) {
	pieces, err := verb.Parse("a%%b%02d%s\xff")
	var got []string
	for _, p := range pieces {
		got = append(got, p.Literal+"|"+p.Spec)
	}
	if want := []string{"a%b|", "|%02d", "|%s", "\xff|"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	for _, format := range []string{"%", "%5d", "%-s", "%+d", "%#v", "% x", "%[1]d", "%*d", "%.*f", "%.f", "%é", "%0%", "%0100d"} {
		if _, err := verb.Parse(format); err == nil {
			t.Errorf("%q is accepted", format)
		}
	}
}
