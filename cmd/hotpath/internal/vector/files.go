package vector

import (
	_ "embed"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"go/version"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/asm"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/lane"
)

var (
	//go:embed templates/helpers.txt
	helperTemplate string
	//go:embed templates/detect.txt
	detectTemplate string
)

// builds returns the constraint of those that run kernels. The tools that watch memory cannot see into assembly.
func (u *Unit) builds() string {
	builds := "(amd64 || arm64) && gc && !purego && !race && !msan && !asan"
	if v := u.Types.GoVersion(); v != "" && version.Compare(v, "go1.21") < 0 {
		builds += " && go1.21" // which lets the guard use all of package unsafe
	}
	return builds
}

// A File is one that goes beside the expanded function's.
type File struct {
	Suffix string // of its name
	Text   []byte
}

// Files returns those of u, for amd64 and maybe for arm64. importPath gives a package's path
// as an import spells it, and preamble what a file starts with that is only for some builds.
func (u *Unit) Files(arm64 bool, importPath func(string) string, preamble func(builds string) (string, error)) (files []File, err error) {
	if len(u.Loops) == 0 {
		return nil, nil
	}
	for _, f := range []struct{ suffix, builds, body string }{
		{"_vector.go", u.builds(), u.guards()},
		{"_other.go", "!(" + u.builds() + ")", u.stubs()},
		{"_kernel_test.go", u.builds(), u.test()},
		{"_amd64.s", u.builds(), u.assembly("amd64")},
		{"_arm64.s", u.builds(), u.assembly("arm64")},
	} {
		start, err := preamble(f.builds)
		text := []byte(start + f.body)
		if err == nil && path.Ext(f.suffix) == ".go" {
			text, err = u.goFile(start, f.body, importPath)
		}
		if err != nil {
			return nil, err
		} else if arm64 || f.suffix != "_arm64.s" {
			files = append(files, File{f.suffix, text})
		}
	}
	return files, nil
}

var standardImports = map[string]string{
	"math": "math", "rand": "math/rand", "reflect": "reflect", "runtime": "runtime", "syscall": "syscall", "testing": "testing", "unsafe": "unsafe",
}

// goFile puts before body the imports that it needs.
func (u *Unit) goFile(start, body string, importPath func(string) string) ([]byte, error) {
	start += "package " + u.Types.Name() + "\n\n"
	file, err := parser.ParseFile(token.NewFileSet(), "", start+body, 0)
	if err != nil {
		return nil, err
	}
	needed := map[string]string{}
	for n := range ast.Preorder(file) {
		if selector, ok := n.(*ast.SelectorExpr); ok {
			if id, ok := selector.X.(*ast.Ident); ok && id.Obj == nil { // the parser's scopes are enough to tell a local name
				if to := u.imports[id.Name]; to != "" {
					needed[importPath(to)] = id.Name
				} else if to := standardImports[id.Name]; to != "" {
					needed[to] = id.Name
				}
			}
		}
	}
	var specs []string
	for _, to := range slices.Sorted(maps.Keys(needed)) {
		if spec := fmt.Sprintf("%q", to); needed[to] == path.Base(to) {
			specs = append(specs, spec)
		} else {
			specs = append(specs, needed[to]+" "+spec)
		}
	}
	if len(specs) > 0 {
		start += "import (\n" + strings.Join(specs, "\n") + "\n)\n\n"
	}
	return format.Source([]byte(start + body))
}

func (u *Unit) typeName(t types.Type) string {
	return types.TypeString(t, func(pkg *types.Package) string {
		if pkg == u.Types {
			return ""
		}
		name := "pkg_" + pkg.Name()
		for u.imports[name] != "" && u.imports[name] != pkg.Path() {
			name += "_"
		}
		u.imports[name] = pkg.Path()
		return name
	})
}

// line returns the line of source at pos.
func (u *Unit) line(pos token.Pos) string {
	if !pos.IsValid() || u.FileAt(pos) == nil {
		return ""
	}
	file := u.Fset.File(pos)
	text, _, _ := strings.Cut(string(u.FileAt(pos).Text[file.Offset(pos):min(file.Offset(pos)+200, file.Size())]), "\n")
	return strings.ToValidUTF8(strings.TrimRight(text, " \t\r\\{"), "")
}

func (u *Unit) guards() string {
	var out strings.Builder
	needsFMA, needsPopcnt := "", ""
	for _, l := range u.Loops {
		fmt.Fprintf(&out, "// %s makes as many turns of this loop as it safely can:\n//\n//\t%s\n%s\n", l.name, u.line(l.Pos), l.guard)
		fmt.Fprintf(&out, "type %s_args %s\n\n", l.name, l.args.Declaration())
		for _, k := range l.kernels {
			fmt.Fprintf(&out, "//go:noescape\nfunc %s_%s(a *%[1]s_args, from, to int64) int64\n\n", l.name, k.Name)
			if k.Uses(lane.FMA) {
				needsFMA = ` || !has("fma", leaf1C, 12)`
			}
			if k.Target == asm.AVX512 && k.Uses(lane.Pop) {
				needsPopcnt = ` && has("avx512vpopcntdq", leaf7C, 14)`
			}
		}
	}
	// A helper calls only those after it.
	for helper := range strings.SplitAfterSeq(strings.ReplaceAll(helperTemplate, "NAME", u.Name)+"\n", "\n}\n\n") {
		_, name, _ := strings.Cut(helper, "func ")
		if name, _, _ = strings.Cut(name, "("); name != "" && strings.Contains(out.String(), name+"(") {
			out.WriteString(helper)
		}
	}
	detect := strings.NewReplacer("NAME", u.Name, "NEEDS_FMA", needsFMA, "NEEDS_POPCNT", needsPopcnt).Replace(detectTemplate)
	if needsPopcnt == "" {
		detect = strings.Replace(detect, "leaf7C, xcr0 :=", "_, xcr0 :=", 1)
	}
	return out.String() + detect
}

func (u *Unit) stubs() string {
	text := fmt.Sprintf("// %s_level stays 0: this build runs the plain loops.\nvar %[1]s_level uint8\n\n", u.Name)
	for _, l := range u.Loops {
		text += fmt.Sprintf("func %s%s {\n%sreturn\n}\n\n", l.name, l.signature(u), l.start())
	}
	return text
}

func (u *Unit) assembly(arch string) string {
	parts := []string{asm.Preamble}
	for _, l := range u.Loops {
		for _, k := range l.kernels {
			if k.Arch == arch {
				parts = append(parts, k.Text(l.name+"_"+k.Name, l.args, u.line))
			}
		}
	}
	if slices.ContainsFunc(parts, func(text string) bool { return strings.Contains(text, "\tCALL yield<>") }) {
		parts = append(parts, asm.Yield)
	}
	parts = append(parts, asm.Getter(arch, u.Name+"_usable", u.Name+"_level"))
	if arch == "amd64" {
		parts = append(parts, fmt.Sprintf(asm.Features, u.Name+"_features"))
	}
	return strings.Join(parts, "\n")
}
