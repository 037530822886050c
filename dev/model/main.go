// Model estimates the speed of the arm64 kernels where there is no arm64
// hardware. It builds them, finds each one's main loop, and prints the cycles
// for each byte that llvm-mca predicts. The models assume that all data is in
// the first-level cache and that no load waits for a store.
//
//	go run ./dev/model [-llvm SUFFIX] [-run REGEXP]
//
// It needs llvm-mca and llvm-objdump, version 19 or later.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const module = "github.com/hotpath/hotpath/"

var cores = []string{"cortex-a53", "cortex-a72", "neoverse-n1", "neoverse-v2"}

// A kernel is a function whose longest loop handles bytes in each iteration. That
// may hold no other loop, which leaves out SHA-256 in NEON lanes.
type kernel struct {
	pkg, name string
	bytes     int
}

var kernels = []kernel{
	{"md5", "compressGo", 64},
	{"md5", "compressScalar", 64},
	{"md5", "compress4NEON", 4 * 64},
	{"md5", "compress8NEON", 8 * 64},
	{"md5", "compress12NEON", 12 * 64},
	{"md5", "compress16NEON", 16 * 64},
	{"internal/sha256block", "compressSHA2", 64},
	{"internal/sha256block", "compress2SHA2", 2 * 64},
	{"blake2s", "compressBlock", 64},
	{"blake2s", "compressScalar", 64},
	{"blake2s", "compress4NEON", 4 * 64},
	{"blake2s", "compress8NEON", 8 * 64},
	{"blake2b", "compressBlock", 128},
	{"blake2b", "compressScalar", 128},
	{"blake2b", "compress4NEON", 4 * 128},
	{"aescbc", "encryptARMv8", 16},
	{"aescbc", "decryptARMv8", 8 * 16},
	{"aescbc", "encrypt2ARMv8", 2 * 16},
	{"aescbc", "encrypt4ARMv8", 4 * 16},
	{"aescbc", "encrypt8ARMv8", 8 * 16},
}

var llvmSuffix = flag.String("llvm", "", "`suffix` of the LLVM programs' names, such as -19")

func main() {
	log.SetFlags(0)
	log.SetPrefix("model: ")
	pattern := flag.String("run", "", "model only the kernels whose names match this `regexp`")
	flag.Parse()
	if err := run(*pattern); err != nil {
		log.Fatal(err)
	}
}

func run(pattern string) error {
	filter, err := regexp.Compile(pattern)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "model")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	fmt.Printf("| Kernel | %s |\n| --- |%s\n", strings.Join(cores, " | "), strings.Repeat(" ---: |", len(cores)))
	for _, k := range kernels {
		if !filter.MatchString(k.pkg + "." + k.name) {
			continue
		}
		loop, err := k.mainLoop(dir)
		if err != nil {
			return err
		}
		fmt.Printf("| %s.%s |", k.pkg, k.name)
		for _, core := range cores {
			cycles, err := cyclesPerIteration(loop, core)
			if err != nil {
				return err
			}
			fmt.Printf(" %.2f |", cycles/float64(k.bytes))
		}
		fmt.Println()
	}
	return nil
}

var (
	instructionLine = regexp.MustCompile(`(?m)^ *([0-9a-f]+):\s+(.*)$`)
	branchTarget    = regexp.MustCompile(`0x([0-9a-f]+) <.*`)
	totalCycles     = regexp.MustCompile(`Total Cycles: +(\d+)`)
)

// mainLoop returns the instructions that k's longest backward branch spans,
// or all of them if it has no loop.
func (k kernel) mainLoop(dir string) (string, error) {
	// The SHA-2 kernels are tested through their public package.
	tested := strings.TrimSuffix(filepath.Base(k.pkg), "block")
	binary := filepath.Join(dir, tested)
	if _, err := os.Stat(binary); err != nil {
		build := exec.Command("go", "test", "-c", "-o", binary, module+tested)
		build.Env = append(os.Environ(), "GOOS=linux", "GOARCH=arm64")
		if _, err := output(build); err != nil {
			return "", err
		}
	}
	symbol := module + k.pkg + "." + k.name
	listing, err := output(exec.Command("llvm-objdump"+*llvmSuffix, "--no-show-raw-insn", "--disassemble-symbols="+symbol+","+symbol+".abi0", binary))
	if err != nil {
		return "", err
	}
	var code, longest []string
	indexOf := map[string]int{}
	for _, m := range instructionLine.FindAllStringSubmatch(listing, -1) {
		indexOf[m[1]] = len(code)
		code = append(code, branchTarget.ReplaceAllString(m[2], "."))
		if target := branchTarget.FindStringSubmatch(m[2]); target != nil {
			// A branch to the first instruction ends stack growth, and is no loop.
			if start := indexOf[target[1]]; start > 0 && len(code)-start > len(longest) {
				longest = code[start:]
			}
			// An AES kernel has a loop for each key size, and the first is AES-128's.
			if loop := strings.Join(longest, "\n"); strings.Contains(loop, "aese") || strings.Contains(loop, "aesd") {
				return loop, nil
			}
		}
	}
	if len(code) == 0 {
		return "", fmt.Errorf("found no code for %s", symbol)
	}
	if longest == nil {
		longest = code[:max(0, slices.Index(code, "ret"))]
	}
	return strings.Join(longest, "\n"), nil
}

func cyclesPerIteration(loop, core string) (float64, error) {
	const iterations = 20
	mca := exec.Command("llvm-mca"+*llvmSuffix, "-mtriple=aarch64", "-mcpu="+core, "-mattr=+aes,+sha2",
		"-all-views=false", "-summary-view", "-iterations="+strconv.Itoa(iterations))
	mca.Stdin = strings.NewReader(loop)
	report, err := output(mca)
	if err != nil {
		return 0, err
	}
	m := totalCycles.FindStringSubmatch(report)
	if m == nil {
		return 0, fmt.Errorf("no cycle count in llvm-mca's report:\n%s", report)
	}
	cycles, err := strconv.ParseFloat(m[1], 64)
	return cycles / iterations, err
}

func output(cmd *exec.Cmd) (string, error) {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd.Args[0], err, &stderr)
	}
	return string(out), nil
}
