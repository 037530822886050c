package prove

import (
	"go/parser"
	"go/token"
	"testing"
)

func TestConstraintOf(t *testing.T) {
	for _, c := range []struct{ name, comment, want string }{
		{"linux.go", "", ""},
		{"block_generic.go", "", ""},
		{"block_arm64.go", "", "arm64"},
		{"block_linux_arm64_test.go", "", "linux && arm64"},
		{"block_arm64_linux.pb.go", "", "linux"},
		{"block_amd64.go", "//go:build purego || !gc", "(purego || !gc) && amd64"},
		{"block.go", "// +build a b\n// +build c", "(a || b) && c"},
	} {
		file, err := parser.ParseFile(token.NewFileSet(), c.name, c.comment+"\n\npackage p\n\n//go:build late\n", parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		if got := constraintOf(c.name, file); got != c.want {
			t.Errorf("%s with %q: got %q, want %q", c.name, c.comment, got, c.want)
		}
	}
}
