// Package a64 writes arm64 assembly, for which there is no avo. It checks
// nothing: the assembler and go vet do.
package a64

import (
	"bytes"
	"fmt"
	"path"
	"strings"

	"github.com/hotpath/hotpath/dev/gen/emit"
)

// R is a general-purpose register. R18, R27 and up belong to the platform,
// the assembler and the runtime.
type R int

func (r R) String() string { return fmt.Sprintf("R%d", int(r)) }

// At returns the operand for the memory at r+n.
func (r R) At(n int) string { return offset(n, r) }

func offset(n int, base any) string { return fmt.Sprintf("%d(%v)", n, base) }

// V is a vector register.
type V int

func (v V) String() string { return fmt.Sprintf("V%d", int(v)) }

// As returns v in an arrangement such as "B16", "S4" or "D2".
func (v V) As(arrangement string) string { return fmt.Sprintf("V%d.%s", int(v), arrangement) }

// F returns the name under which FMOVQ, FLDPQ and FSTPQ take v.
func (v V) F() string { return fmt.Sprintf("F%d", int(v)) }

// Imm returns an immediate operand.
func Imm(n int) string { return fmt.Sprintf("$%d", n) }

// Pair returns the operand of a paired load or store.
func Pair(a, b any) string { return fmt.Sprintf("(%v, %v)", a, b) }

// List returns the operand of VLD1, VST1 and VTBL. The registers must be consecutive.
func List(arrangement string, vs ...V) string {
	names := make([]string, len(vs))
	for i, v := range vs {
		names[i] = v.As(arrangement)
	}
	return "[" + strings.Join(names, ", ") + "]"
}

// Asm accumulates one assembly file and its Go declarations.
type Asm struct {
	text  bytes.Buffer
	funcs []emit.Func
}

// Begin starts a function with the given sizes of locals and arguments.
// Locals start at 8(RSP), above the saved link register.
func (a *Asm) Begin(f emit.Func, frame, args int) {
	a.funcs = append(a.funcs, f)
	fmt.Fprintf(&a.text, "\nTEXT ·%s(SB), 0, $%d-%d\n", f.Name, frame, args)
}

// Op appends an instruction, its operands in Go's order.
func (a *Asm) Op(opcode string, operands ...any) {
	texts := make([]string, len(operands))
	for i, o := range operands {
		texts[i] = fmt.Sprint(o)
	}
	fmt.Fprintf(&a.text, "\t%s\n", strings.TrimSpace(opcode+" "+strings.Join(texts, ", ")))
}

// Vec appends an instruction whose vector operands all have one arrangement.
func (a *Asm) Vec(opcode, arrangement string, operands ...any) {
	arranged := make([]any, len(operands))
	for i, o := range operands {
		arranged[i] = o
		if v, ok := o.(V); ok {
			arranged[i] = v.As(arrangement)
		}
	}
	a.Op(opcode, arranged...)
}

// Label appends a label.
func (a *Asm) Label(name string) { fmt.Fprintf(&a.text, "\n%s:\n", name) }

// Comment appends a comment.
func (a *Asm) Comment(format string, args ...any) {
	fmt.Fprintf(&a.text, "\n\t// "+format+"\n", args...)
}

// Table defines read-only data of size-byte words and returns the operand that
// MOVD takes to load its address.
func (a *Asm) Table(name string, size int, words []uint64) string {
	a.text.WriteByte('\n')
	for i, w := range words {
		fmt.Fprintf(&a.text, "DATA %s<>+%d(SB)/%d, $0x%0*x\n", name, i*size, size, 2*size, w)
	}
	fmt.Fprintf(&a.text, "GLOBL %s<>(SB), RODATA|NOPTR, $%d\n", name, len(words)*size)
	return "$" + name + "<>(SB)"
}

// Files returns base_arm64.s and base_arm64.go, where base is a path such as
// "md5/kernels". Imports are those that the Go declarations need.
func (a *Asm) Files(base string, imports ...string) []emit.File {
	text := emit.Header + "//go:build !purego\n\n#include \"textflag.h\"\n" + a.text.String()
	return []emit.File{
		{Path: base + "_arm64.s", Data: []byte(text)},
		emit.Stubs(base+"_arm64.go", path.Base(path.Dir(base)), imports, a.funcs),
	}
}
