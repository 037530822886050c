package catalogue

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// scratchInOwner needs bytes that go to a method, such as Write, whose contract
// forbids keeping them, and nowhere else, in a method with a pointer receiver.
var scratchInOwner = optimisation{id: "scratch-in-owner", cures: []Kind{Escape}, gain: 0.8, advise: adviseScratchInOwner}

func adviseScratchInOwner(f *function, s Symptom) Remedy {
	n := s.Node
	v, fn := holder(n), f.object()
	if v == nil || fn.Signature().Recv() == nil || v.Kind() != types.LocalVar || !typed.Is[*ast.FuncDecl](n.Func()) {
		return Remedy{}
	}
	receiver := fn.Signature().Recv()
	owner, ok := receiver.Type().(*types.Pointer)
	array, isArray := v.Type().Underlying().(*types.Array)
	lent := func(use typed.Node) bool { return use.Parent().Calls(borrowers...) }
	if !ok || !isArray || !isByte(array.Elem()) || !token.IsIdentifier(receiver.Name()) || receiver.Name() == "_" || !f.Confined(v, lent) {
		return Remedy{}
	}
	if _, ok := owner.Elem().Underlying().(*types.Struct); !ok {
		return Remedy{}
	}
	field, t := v.Name()+"Scratch", n.TypeString(v.Type())
	value := t + "{}"
	if initial := f.Initial(v); initial.OK() {
		value = initial.String()
	}
	return Remedy{
		Text: fmt.Sprintf("the callee may not keep %s, so add the field %s %s to %s, and declare it so", v.Name(), field, t, n.TypeString(owner.Elem())),
		Code: code([]string{"%s := &%s.%s", "*%[1]s = %[4]s"}, v.Name(), receiver.Name(), field, value),
		Caveat: fmt.Sprintf("%s then writes to *%s, so calls on one value must not overlap, from other goroutines or from the callee",
			fn.Name(), receiver.Name()),
	}
}

// borrowers promise not to keep the bytes that they are given.
var borrowers = []string{
	"(io.Reader).Read", "(io.Writer).Write", "(io.ReaderAt).ReadAt", "(io.WriterAt).WriteAt", "io.ReadFull", "io.ReadAtLeast",
	"(net.Conn).Read", "(net.Conn).Write", "(crypto/cipher.Block).Encrypt", "(crypto/cipher.Block).Decrypt",
}
