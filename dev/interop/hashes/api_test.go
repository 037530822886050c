package hashes

import (
	"fmt"
	"go/types"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

var replaced = map[string]string{
	module + "/md5":     "crypto/md5",
	module + "/sha1":    "crypto/sha1",
	module + "/sha256":  "crypto/sha256",
	module + "/sha512":  "crypto/sha512",
	module + "/blake2b": "golang.org/x/crypto/blake2b",
	module + "/blake2s": "golang.org/x/crypto/blake2s",
}

// declaration describes all of an object that a caller can depend on, and so
// leaves out its package's path and the names of parameters.
func declaration(object types.Object) string {
	describe := func(t types.Type) string { return types.TypeString(t, types.RelativeTo(object.Pkg())) }
	signature := func(t types.Type) string {
		s := t.(*types.Signature)
		var in, out []string
		for v := range s.Params().Variables() {
			in = append(in, describe(v.Type()))
		}
		for v := range s.Results().Variables() {
			out = append(out, describe(v.Type()))
		}
		return fmt.Sprintf("%q %q variadic=%t", in, out, s.Variadic())
	}
	switch object := object.(type) {
	case *types.Const:
		return fmt.Sprintf("const %s = %s", describe(object.Type()), object.Val())
	case *types.Func:
		return "func " + signature(object.Type())
	case *types.TypeName:
		if face, ok := object.Type().Underlying().(*types.Interface); ok {
			var methods []string
			for m := range face.Methods() {
				methods = append(methods, m.Name()+signature(m.Type()))
			}
			return "interface " + strings.Join(methods, "; ")
		}
	}
	return types.ObjectString(object, types.RelativeTo(object.Pkg()))
}

func TestExportsAreASuperset(t *testing.T) {
	goCommand(t, ".", nil, "version") // package packages needs it
	var paths []string
	for ours, theirs := range replaced {
		paths = append(paths, ours, theirs)
	}
	scopes := map[string]*types.Scope{}
	for _, p := range must(packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, paths...)) {
		if len(p.Errors) > 0 {
			t.Fatal(p.Errors)
		}
		scopes[p.PkgPath] = p.Types.Scope()
	}
	for ours, theirs := range replaced {
		compared := 0
		for _, name := range scopes[theirs].Names() {
			want, got := scopes[theirs].Lookup(name), scopes[ours].Lookup(name)
			switch {
			case !want.Exported():
				continue
			case got == nil:
				t.Errorf("%s lacks %s", ours, name)
			case declaration(got) != declaration(want):
				t.Errorf("%s.%s is\n%s, want\n%s", ours, name, declaration(got), declaration(want))
			}
			compared++
		}
		if compared < 4 {
			t.Errorf("only %d names of %s were found", compared, theirs)
		}
	}
}

// Callers reach more methods than the interfaces name, by type assertion.
func TestValuesHaveTheirMethods(t *testing.T) {
	check := func(ours, theirs any) {
		for method, want := range reflect.ValueOf(theirs).Methods() {
			got := reflect.ValueOf(ours).MethodByName(method.Name)
			if !got.IsValid() || got.Type().String() != want.Type().String() {
				t.Errorf("%T lacks the method %s %s", ours, method.Name, want.Type())
			}
		}
	}
	key := []byte("key")
	for _, d := range dropIns {
		check(must(d.ours(key)), must(d.theirs(key)))
	}
	for _, v := range []variant{variantB, variantS} {
		check(must(v.newXOF(0, key)), must(v.theirXOF(0, key)))
	}
}
