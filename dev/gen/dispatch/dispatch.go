// Package dispatch writes the Go that chooses among a hash's kernels, and the
// table of how many lanes to fill on each kind of core.
package dispatch

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/dev/gen/emit"
)

// A Kernel is an assembly function, and when it may be called.
type Kernel struct {
	Name  string
	Needs string // a switch in internal/cpu
	Core  string // a kind of core there, or "" for any
	Lanes int    // 0 for a single stream
	// A kernel of two lanes that has an UpTo is called for one pair after
	// another, for up to that many lanes.
	UpTo int
}

// On returns k for that kind of core alone.
func (k Kernel) On(core string) Kernel {
	k.Core = core
	return k
}

// InPairs returns k as the kernel for up to that many lanes.
func (k Kernel) InPairs(upTo int) Kernel {
	k.UpTo = upTo
	return k
}

func (k Kernel) room() int { return max(k.Lanes, k.UpTo) }

func (k Kernel) condition() string {
	if k.Core == "" {
		return "cpu." + k.Needs
	}
	return fmt.Sprintf("cpu.%s && cpu.Core == cpu.%s", k.Needs, k.Core)
}

// A Hash lists the kernels of one algorithm, the preferred ones first.
type Hash struct {
	Name      string // of its lanes.Family
	Dir       string // of the package with its kernels
	Exported  bool   // other packages call them
	Strided   bool   // its lane kernels take the distance between blocks
	Approved  bool   // in FIPS 140 mode the portable function does all the work
	Portable  string // the function to call if no kernel applies
	AMD64     []Kernel
	ARM64     []Kernel
	Tunings   []Tuning
	BlockSize int
}

// name returns an identifier of the generated package.
func (h *Hash) name(lower string) string {
	if h.Exported {
		return strings.ToUpper(lower[:1]) + lower[1:]
	}
	return lower
}

// Single declares a single-stream kernel.
func (h *Hash) Single(name, needs string) (emit.Func, Kernel) {
	return emit.Func{
		Name:      name,
		Signature: fmt.Sprintf("func(h *%s, p []byte)", h.name("state")),
		Doc:       "compresses p, which is one or more whole blocks.",
	}, Kernel{Name: name, Needs: needs}
}

// Lanes declares a lane kernel.
func (h *Hash) Lanes(lanes int, needs string) (emit.Func, Kernel) {
	f := emit.Func{
		Name:      fmt.Sprintf("compress%d%s", lanes, needs),
		Signature: fmt.Sprintf("func(h *%s, src **byte, %s int)", h.name("state"), h.counts()),
		Doc:       fmt.Sprintf("compresses one or more blocks in each of %d lanes.\nBoth h and src point to arrays.", lanes),
	}
	return f, Kernel{Name: f.Name, Needs: needs, Lanes: lanes}
}

func (h *Hash) counts() string {
	if h.Strided {
		return "blocks, stride"
	}
	return "blocks"
}

// Files returns the hash's dispatch, for every architecture.
func (h *Hash) Files() []emit.File {
	return []emit.File{
		h.commonFile(),
		h.archFile("amd64", "!purego", h.AMD64),
		h.archFile("arm64", "!purego", h.ARM64),
		h.archFile("other", "purego || !(amd64 || arm64)", nil),
	}
}

func (h *Hash) commonFile() emit.File {
	widest := 0
	for _, k := range slices.Concat(h.AMD64, h.ARM64) {
		widest = max(widest, k.room())
	}
	var g emit.Go
	g.Line("package %s\n", path.Base(h.Dir))
	g.Line("// %s is the width of the widest lane kernel on any processor.\nconst %[1]s = %d\n", h.name("maxLanes"), widest)
	g.Line("// maxChunk is what one call of a single-stream kernel takes, in about 100 µs.\nconst maxChunk = 64 << 10\n")
	g.Line("// %s compresses p, which is one or more whole blocks.", h.name("compress"))
	g.Line("func %s(h *%s, p []byte) {", h.name("compress"), h.name("state"))
	g.Line("for len(p) > maxChunk {\n%s(h, p[:maxChunk])\np = p[maxChunk:]\n}\n%[1]s(h, p)\n}", h.name("compressChunk"))
	if h.Strided {
		g.Line("\n// compressLanes is compressStrided for consecutive blocks.")
		g.Line("func compressLanes(h []state, src []*byte, active, blocks int) {\ncompressStrided(h, src, active, blocks, %d)\n}", h.BlockSize)
	}
	return g.File(h.Dir + "/dispatch.go")
}

func (h *Hash) archFile(arch, constraint string, kernels []Kernel) emit.File {
	var g emit.Go
	g.Line("//go:build %s\n\npackage %s\n", constraint, path.Base(h.Dir))
	singles := slices.DeleteFunc(slices.Clone(kernels), func(k Kernel) bool { return k.Lanes > 0 })
	lanes := slices.DeleteFunc(slices.Clone(kernels), func(k Kernel) bool { return k.Lanes == 0 })
	if len(kernels) > 0 {
		g.Line("import (")
		if slices.ContainsFunc(lanes, func(k Kernel) bool { return k.UpTo > 0 }) {
			g.Line("\"unsafe\"\n")
		}
		g.Line("%q", module+"/internal/cpu")
		if len(lanes) > 0 {
			g.Line("%q", module+"/internal/lanes")
		}
		g.Line("%q\n)\n", module+"/internal/race")
	}
	h.chunkFunc(&g, singles)
	h.lanesFunc(&g, lanes)
	return g.File(fmt.Sprintf("%s/dispatch_%s.go", h.Dir, arch))
}

const module = "github.com/hotpath/hotpath"

func (h *Hash) chunkFunc(g *emit.Go, kernels []Kernel) {
	name := h.name("compressChunk")
	g.Line("// %s compresses from one block to maxChunk bytes.", name)
	if len(kernels) == 0 {
		g.Line("func %s(h *%s, p []byte) { %s(h, p) }\n", name, h.name("state"), h.Portable)
		return
	}
	g.Line("// It is not inlined, because its stack check is where the runtime can stop a")
	g.Line("// goroutine that is otherwise always in assembly.\n//\n//go:noinline")
	g.Line("func %s(h *%s, p []byte) {\nrace.Read(p)\nrace.WriteValue(h)\nswitch {", name, h.name("state"))
	if h.Approved {
		g.Line("case cpu.FIPS:\n%s(h, p)", h.Portable)
	}
	for _, k := range kernels {
		g.Line("case %s:\n%s(h, p)", k.condition(), k.Name)
	}
	g.Line("default:\n%s(h, p)\n}\n}\n", h.Portable)
}

func (h *Hash) lanesFunc(g *emit.Go, kernels []Kernel) {
	name, stride := h.name("compressLanes"), fmt.Sprint(h.BlockSize)
	if h.Strided {
		name, stride = "compressStrided", "stride"
	}
	signature := fmt.Sprintf("func %s(h []%s, src []*byte, active, %s int) {", name, h.name("state"), h.counts())
	noKernel := fmt.Sprintf("panic(%q)", path.Base(h.Dir)+": no lane kernel")
	if len(kernels) == 0 {
		g.Line("// %s is never reached, because no batch is large enough.\n%s\n%s\n}", name, signature, noKernel)
		return
	}
	g.Line("// %s compresses 1 to lanes.MaxStep blocks in each of the first active", name)
	g.Line("// lanes, of which there are no more than the shape's width. The kernel may be")
	g.Line("// wider, and then overwrites what follows in h and src. Like %s,", h.name("compressChunk"))
	g.Line("// this is where a loop over kernel calls can be stopped.\n//\n//go:noinline")
	g.Line("%s\nlanes.TellRaceDetector(src[:active], blocks, %d, %s)\nswitch {", signature, h.BlockSize, stride)
	for _, k := range kernels {
		g.Line("case active <= %d && %s:", k.room(), k.condition())
		if k.UpTo > 0 {
			g.Line("for i := 0; i+1 < active; i += 2 {\n_, _ = h[i+1], src[i+1]\n%s(&h[i], &src[i], %s)\n}", k.Name, h.counts())
			g.Line("if last := active - 1; last%%2 == 0 {\n%s(&h[last], unsafe.Slice(src[last], blocks*%d))\n}", h.name("compressChunk"), h.BlockSize)
			continue
		}
		g.Line("lanes.FillIdle(src[:%d], active)", k.Lanes)
		g.Line("%s(&h[:%d][0], &src[0], %s)", k.Name, k.Lanes, h.counts())
	}
	g.Line("default:\n%s\n}\n}", noKernel)
}
