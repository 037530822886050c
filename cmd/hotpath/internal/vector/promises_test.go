package vector_test

import (
	"encoding/hex"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/cpu"
)

func TestPromises(t *testing.T) {
	t.Parallel()
	if !hasKernels() {
		t.Skip("this processor runs no kernels")
	}
	m := newModule(t)
	m.write("dep/dep.go", "package dep\n\nconst Factor = 3\n")
	m.write("promises.go", read(t, "testdata/promises.go"))
	m.write("promises_test.go", read(t, "testdata/promises_test.go"))
	m.expand()
	for _, o := range m.expand() {
		if o.Stale {
			t.Errorf("%s differs in a second run", o.Path)
		}
	}
	m.run(nil, "test", "-vet=off", ".")
	m.write("dep/dep.go", "package dep\n\nconst Factor = 5\n")
	m.run(nil, "test", "-vet=off", "-run", "Constant|Kernels", ".")

	level := func(want string, env []string, flags ...string) {
		t.Helper()
		if out := m.run(env, append([]string{"test", "-vet=off", "-count=1", "-v", "-run", "Level|Constant", "."}, flags...)...); !strings.Contains(out, "level "+want) {
			t.Errorf("%s %s: got %s, want level %s", env, flags, out, want)
		}
	}
	if runtime.GOARCH == "amd64" {
		level("0", []string{"GODEBUG=gcshrinkstackoff=0,cpu.avx2=off"})
		level("1", []string{"GODEBUG=cpu.avx512f=off"})
		if cpu.X86.HasAVX512VPOPCNTDQ {
			level("2", nil)
		}
	}
	if proofs { // each builds the standard library again
		level("0", nil, "-tags", "purego")
		level("0", nil, "-race")
		m.run([]string{"GOARCH=386"}, "vet", ".")
		m.run([]string{"GOARCH=arm64"}, "vet", ".")
		for _, arch := range []string{"amd64", "arm64"} { // as for a debugger
			m.run([]string{"GOARCH=" + arch}, "test", "-c", "-vet=off", "-gcflags=-N -l", "-o", os.DevNull, ".")
		}
	}
}

func TestOldModule(t *testing.T) {
	t.Parallel()
	m := newModule(t)
	m.write("go.mod", "module loops\n\ngo 1.13\n")
	m.write("a.go", "package loops\n\nfunc min(a, b int32) int32 {\nif a < b {\nreturn a\n}\nreturn b\n}\n\n"+
		"//hotpath:expand Fast\nfunc f(dst, src []int32) {\n//hotpath:vector\nfor i, x := range src {\ndst[i] = min(x, 9)\n}\n}\n")
	m.expand()
	m.run(nil, "test", ".")
}

var (
	kernel = regexp.MustCompile(`(?ms)^TEXT ·\w+_(avx2|avx512|neon)\(SB\).*?^\tRET$`)

	// The vector instructions of AVX-512 F, BW, DQ and VL that kernels may have. Any other needs a feature of its own.
	common512 = regexp.MustCompile(`^(V(MOV(DQU\d+|D|Q)|P(BROADCAST|ADD|SUB|MULL|M(IN|AX)[SU]|S(LL|RL|RA)V?|ROL|CMP(EQ|GT|U)|EXTR|MOVM2)[BWDQ]|PMOV[BWDQ]2M|PMOV(ZX)?[BWDQ]{2}|` +
		`P(AND|ANDN|OR|XOR|TERNLOG)Q|PMULHUW|PMULUDQ|PMADDWD|PSADBW|PSHUF[BD]|PSRLDQ|PUNPCK[LH]\w+|(INSERT|EXTRACT|BROADCAST)I(32X4|64X4)|` +
		`(ADD|SUB|MUL|DIV|MIN|SQRT|CMP|RNDSCALE|FMADD231)P[SD]|CVT(DQ2PS|TPS2DQ|PS2PD|PD2PS)|ZEROUPPER)|K(MOV|ORTEST)Q)$`)
	scalar  = regexp.MustCompile(`^(MOV[BWLQ](Q[SZ]X)?|LEAQ|(ADD|SUB|AND|CMP|TEST|INC|BSF|IMUL3|SHR)[LQ]|J[A-Z]+|CALL|RET|NO_LOCAL_POINTERS)$`)
	listed  = regexp.MustCompile(`(?m)^\t0x([0-9a-f]{4,}) \d+ \(.*\)\t(V\w+)`)
	hexDump = regexp.MustCompile(`(?m)^\t0x[0-9a-f]{4,}((?: [0-9a-f]{2})+) `)
)

// checkGates fails if a kernel in the module has an instruction that its guard does not test the processor for.
func (m module) checkGates() {
	m.Helper()
	paths, _ := filepath.Glob(filepath.Join(m.dir, "*_amd64.s"))
	for _, path := range paths {
		guard := read(m.T, strings.TrimSuffix(path, "_amd64.s")+"_vector.go")
		for _, text := range kernel.FindAllStringSubmatch(read(m.T, path), -1) {
			for _, instruction := range regexp.MustCompile(`(?m)^\t([A-Z]\w+)`).FindAllStringSubmatch(text[0], -1) {
				switch name := instruction[1]; {
				case strings.HasPrefix(name, "VFM") && !strings.Contains(guard, `has("fma"`):
				case strings.HasPrefix(name, "VPOPCNT") && text[1] == "avx512" && strings.Contains(guard, `has("avx512vpopcntdq"`),
					scalar.MatchString(name), text[1] == "avx512" && common512.MatchString(name), text[1] == "avx2" && name[0] == 'V':
					continue
				}
				m.Errorf("%s: the %s kernel has %s", path, text[1], instruction[1])
			}
		}
	}
	// For AVX2 the assembler tells: it must not have needed the encoding of AVX-512.
	checked := 0
	listing := m.run([]string{"GOARCH=amd64"}, "build", "-asmflags=-S", ".")
	for _, function := range regexp.MustCompile(`(?m)^\S+_avx2 STEXT.*\n(\t.*\n)*`).FindAllString(listing, -1) {
		var machine []byte
		for _, row := range hexDump.FindAllStringSubmatch(function, -1) {
			machine, _ = hex.AppendDecode(machine, []byte(strings.ReplaceAll(row[1], " ", "")))
		}
		for _, instruction := range listed.FindAllStringSubmatch(function, -1) {
			at, _ := strconv.ParseInt(instruction[1], 16, 64)
			if checked++; machine[at] != 0xc4 && machine[at] != 0xc5 {
				m.Errorf("%s is not encoded as AVX", instruction[0])
			}
		}
	}
	if checked == 0 {
		m.Error("the assembler's listing has no AVX2 kernel")
	}
}

// plantFaults changes one instruction in each file of kernels, and fails unless each generated test then fails.
func (m module) plantFaults() {
	m.Helper()
	swaps := strings.NewReplacer("VPADD", "VPSUB", "VPSUB", "VPADD", "VADDP", "VSUBP", "VPMINS", "VPMAXS", "VPSRL", "VPSLL", "VPXOR", "VPOR")
	first := regexp.MustCompile(`(?s)^(.*?_loop1_avx2\(SB\).*?\nloop1:.*?\t)((?:VPADD|VPSUB|VADDP|VPMINS|VPSRL|VPXOR)\w* )`)
	var planted []string
	for _, name := range []string{"mix", "grey", "clamp", "divide", "rows", "countAbove", "bounds", "axpy", "dot", "permute", "stream", "sponge", "hashJobs", "scaleRows"} {
		paths, _ := filepath.Glob(filepath.Join(m.dir, "*_"+strings.ToLower(name)+"fast_expanded_amd64.s"))
		text := read(m.T, paths[0])
		match := first.FindStringSubmatch(text)
		m.write(filepath.Base(paths[0]), match[1]+swaps.Replace(match[2])+text[len(match[0]):])
		defer m.write(filepath.Base(paths[0]), text)
		planted = append(planted, "TestKernels_"+name+"Fast")
	}
	out, _ := m.try(nil, "test", "-vet=off", "-run", "^("+strings.Join(planted, "|")+")$", ".")
	for _, name := range planted {
		if !strings.Contains(out, "--- FAIL: "+name+" ") {
			m.Errorf("%s passes with a fault in its kernel", name)
		}
	}
}
