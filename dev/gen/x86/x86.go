// Package x86 wraps avo for the amd64 emitters.
package x86

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/parser"
	"go/types"
	"path"
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"

	"github.com/hotpath/hotpath/dev/gen/emit"
)

// Asm accumulates one assembly file and its Go declarations.
type Asm struct {
	*build.Context
	file   *build.Context // differs from Context while a Filler records
	funcs  []emit.Func
	tables map[string]operand.Mem
}

// New returns an empty file.
func New() *Asm {
	a := &Asm{Context: build.NewContext(), tables: map[string]operand.Mem{}}
	a.file = a.Context
	a.ConstraintExpr("!purego")
	return a
}

// Begin starts a function. Its pointer parameters may name types of the target
// package: avo sees them as *byte, so generating never has to load a package
// whose generated half may be missing.
func (a *Asm) Begin(f emit.Func) {
	a.funcs = append(a.funcs, f)
	signature, err := parser.ParseExpr(f.Signature)
	if err != nil {
		panic(fmt.Sprintf("%s: %v", f.Name, err))
	}
	ast.Inspect(signature, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.StarExpr:
			n.X = ast.NewIdent("byte")
		case *ast.ArrayType:
			if n.Len == nil {
				n.Elt = ast.NewIdent("byte")
			}
		}
		return true
	})
	a.Function(f.Name)
	a.SignatureExpr(types.ExprString(signature))
}

// Table returns the address of read-only data, which it defines on first use.
func Table[W uint8 | uint32 | uint64](a *Asm, name string, words []W) operand.Mem {
	if mem, ok := a.tables[name]; ok {
		return mem
	}
	a.tables[name] = a.file.StaticGlobal(name)
	a.file.DataAttributes(attr.RODATA | attr.NOPTR)
	for _, w := range words {
		switch w := any(w).(type) {
		case uint8:
			a.file.AppendDatum(operand.U8(w))
		case uint32:
			a.file.AppendDatum(operand.U32(w))
		case uint64:
			a.file.AppendDatum(operand.U64(w))
		}
	}
	return a.tables[name]
}

// Align pads with no-ops to a multiple of n bytes.
func (a *Asm) Align(n uint8) {
	a.Instruction(&ir.Instruction{Opcode: "PCALIGN", Operands: []operand.Op{operand.U8(n)}})
}

// Files returns base_amd64.s and base_amd64.go, where base is a path such as
// "md5/kernels". Imports are those that the Go declarations need.
func (a *Asm) Files(base string, imports ...string) []emit.File {
	file, err := a.Result()
	if err == nil {
		err = pass.Compile.Execute(file)
	}
	var text []byte
	if err == nil {
		text, err = printer.NewGoAsm(printer.Config{}).Print(file)
	}
	if err != nil {
		panic(fmt.Sprintf("%s: %v", base, err))
	}
	// avo's own header and signature comments name its command line and *byte.
	var out bytes.Buffer
	out.WriteString(emit.Header)
	for _, line := range strings.SplitAfter(string(text), "\n")[2:] {
		if !strings.HasPrefix(line, "// func ") {
			out.WriteString(line)
		}
	}
	return []emit.File{
		{Path: base + "_amd64.s", Data: out.Bytes()},
		emit.Stubs(base+"_amd64.go", path.Base(path.Dir(base)), imports, a.funcs),
	}
}
