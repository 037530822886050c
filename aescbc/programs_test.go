package aescbc

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"testing"

	"github.com/hotpath/hotpath/internal/kerneltest"
)

func TestAgainstOpenSSL(t *testing.T) {
	if testing.Short() {
		t.Skip("runs another program")
	}
	if _, err := exec.LookPath("openssl"); err != nil {
		if os.Getenv("HOTPATH_REQUIRE_TOOLS") == "1" {
			t.Fatal(err)
		}
		t.Skip(err)
	}
	r := kerneltest.NewRand(19)
	for i, n := range []int{0, 48, 100_003} {
		key, iv, plain := r.Bytes(keySizes[i]), r.Bytes(BlockSize), r.Bytes(n)
		openssl := func(direction string, in []byte) []byte {
			cmd := exec.Command("openssl", "enc", direction, fmt.Sprintf("-aes-%d-cbc", 8*len(key)),
				"-K", hex.EncodeToString(key), "-iv", hex.EncodeToString(iv))
			cmd.Stdin, cmd.Stderr = bytes.NewReader(in), t.Output()
			out, err := cmd.Output()
			if err != nil {
				t.Fatalf("%v: %v", cmd, err)
			}
			return out
		}
		if !bytes.Equal(openssl("-d", encryptInPieces(key, iv, plain, 1000)), plain) {
			t.Errorf("%d bytes: openssl decrypts ours to something else", n)
		}
		got, err := io.ReadAll(must(NewReader(bytes.NewReader(openssl("-e", plain)), key, iv)))
		if err != nil || !bytes.Equal(got, plain) {
			t.Errorf("%d bytes: we decrypt openssl's to something else, or %v", n, err)
		}
	}
}

// TestFallbackSettings runs itself and the known answers again under each setting.
func TestFallbackSettings(t *testing.T) {
	const child = "HOTPATH_EXPECT_FALLBACK"
	if os.Getenv(child) != "" {
		_, ours := must(NewCipher(zeroIV)).(*block)
		if ours || newEncrypter(zeroIV, zeroIV).s.std == nil || must(NewAEAD(make([]byte, 32))).(*AEAD).dec.std == nil {
			t.Fatal("the kernels are in use")
		}
		return
	}
	if testing.Short() || !useKernels() {
		t.Skip("runs another program, and needs kernels to turn off")
	}
	settings := []string{"fips140=on", "fips140=only"}
	if runtime.GOOS != "darwin" || runtime.GOARCH != "arm64" { // there, AES is taken for granted
		settings = append(settings, "cpu.aes=off")
	}
	for _, setting := range settings {
		cmd := exec.Command(os.Args[0], "-test.short", "-test.run", "FallbackSettings|SP80038A|AEADVectors|WriterAndReader")
		cmd.Env = append(os.Environ(), child+"=1", "GODEBUG="+setting)
		out, err := cmd.CombinedOutput()
		if cmd.Process == nil {
			t.Skipf("this program cannot start itself, as under an emulator: %v", err)
		}
		if err != nil {
			t.Errorf("GODEBUG=%s: %v\n%s", setting, err, out)
		}
	}
}
