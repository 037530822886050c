package main

import (
	"encoding/json"
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
)

var faultsPerKernel = flag.Int("faults", 0, "plant this many faults in each kernel, one at a time")

var (
	kernelStart = regexp.MustCompile(`(?m)^(?:TEXT ·|func )(\w+)`)
	// A fault changes a rotation's count or swaps an AES or SHA instruction for another.
	// Neither touches an address, so only a wrong result can reveal it.
	rotation  = regexp.MustCompile(`(?:\t(?:RO[LR]X?[LQW]?|VPROR[DQ]|VPSRL[DQ]|VPALIGNR|VSRI|VSLI|VEXT) +\$(?:0x)?|RotateLeft.*, -?)([0-9a-f]+)[,)]`)
	aesStep   = regexp.MustCompile(`\tV?AES(ENC|DEC|E |D |IMC X|IMC V)`)
	shaStep   = regexp.MustCompile(`\tSHA256(H2?) `)
	wrongStep = map[string]string{"ENC": "DEC", "DEC": "ENC", "E ": "D ", "D ": "E ", "IMC X": "DEC X", "IMC V": "MC V", "H": "H2", "H2": "H"}
)

// TestPlantedFaultsAreCaught shows that the library's tests can fail: it damages
// what the generator emits for one kernel at a time, and runs them on that.
// It needs a processor with AVX-512, SHA-NI and VAES, and qemu-aarch64, unless
// -run names some kernels, as in Faults/aescbc/amd64/expandKey.
func TestPlantedFaultsAreCaught(t *testing.T) {
	if *faultsPerKernel == 0 {
		t.Skip("needs -faults")
	}
	random := rand.New(rand.NewPCG(1, 1))
	for _, f := range generated(t) {
		if !regexp.MustCompile(`^(internal/)?\w+/(kernel\.go|.*\.s)$`).MatchString(f.Path) {
			continue
		}
		source := string(f.Data)
		unharmed := sync.OnceValues(func() (string, bool) { return testWith(t, f.Path, source) })
		starts := append(kernelStart.FindAllStringSubmatchIndex(source, -1), []int{len(source)})
		for i, start := range starts[:len(starts)-1] {
			name, from, to := source[start[2]:start[3]], start[0], starts[i+1][0]
			sites := faultSites(source[from:to])
			if len(sites) == 0 {
				t.Logf("%s: %s has no rotation or AES round", f.Path, name)
				continue
			}
			t.Run(f.Path+"/"+name, func(t *testing.T) {
				if out, passed := unharmed(); !passed {
					t.Fatalf("%s fails with no fault:\n%s", f.Path, out)
				}
				for range *faultsPerKernel {
					site := sites[random.IntN(len(sites))]
					begin, end := from+site[2], from+site[3]
					out, passed := testWith(t, f.Path, source[:begin]+damage(source[begin:end])+source[end:])
					if passed || !strings.Contains(out, "--- FAIL") {
						t.Errorf("no test caught the fault on line %d:\n%s", 1+strings.Count(source[:begin], "\n"), out)
					}
				}
			})
		}
	}
}

func faultSites(kernel string) [][]int {
	if sites := aesStep.FindAllStringSubmatchIndex(kernel, -1); sites != nil {
		return sites
	}
	if sites := shaStep.FindAllStringSubmatchIndex(kernel, -1); sites != nil {
		return sites
	}
	return rotation.FindAllStringSubmatchIndex(kernel, -1)
}

func damage(text string) string {
	if swapped, ok := wrongStep[text]; ok {
		return swapped
	}
	count := 5
	if n, _ := strconv.Atoi(text); n == count {
		count++
	}
	return strconv.Itoa(count)
}

// testWith runs a package's tests with one of its files replaced by source.
func testWith(t *testing.T, file, source string) (output string, passed bool) {
	dir := t.TempDir()
	original, err := filepath.Abs(filepath.Join(root, file))
	if err != nil {
		t.Fatal(err)
	}
	replacement, overlay := filepath.Join(dir, path.Base(file)), filepath.Join(dir, "overlay.json")
	mapping, _ := json.Marshal(map[string]any{"Replace": map[string]string{original: replacement}})
	for name, data := range map[string][]byte{replacement: []byte(source), overlay: mapping} {
		if err := os.WriteFile(name, data, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.Command("go", "test", "-short", "-failfast", "-vet=off", "-overlay", overlay)
	// The kernels in internal/sha256block are tested through package sha256.
	cmd.Dir = filepath.Join(root, strings.TrimSuffix(path.Base(path.Dir(file)), "block"))
	if strings.HasSuffix(file, "_arm64.s") {
		cmd.Args = append(cmd.Args, "-exec", "qemu-aarch64")
		cmd.Env = append(cmd.Environ(), "GOARCH=arm64")
	}
	out, err := cmd.CombinedOutput()
	return string(out), err == nil
}
