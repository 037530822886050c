package spiabi

import (
	"fmt"
	"os"
	"os/exec"
	"reflect"
	"runtime"
	"strings"
	"testing"
)

func TestKnownNumbers(t *testing.T) {
	for archs, want := range map[string][3]uint32{
		"386 amd64 arm arm64 loong64 riscv64 s390x": {0x40206b00, 0x80046b05, 511},
		"mips mipsle mips64 mips64le ppc64 ppc64le": {0x80206b00, 0x40046b05, 255},
	} {
		for arch := range strings.FieldsSeq(archs) {
			r := requestsFor(arch)
			if got := [3]uint32{r.Message(1), r.ReadMode32, uint32(r.MaxTransfers)}; got != want {
				t.Errorf("%s: got %#x, want %#x", arch, got, want)
			}
		}
	}
	if TransferSize != 32 {
		t.Errorf("a Transfer has %d bytes, want 32", TransferSize)
	}
}

// assertions returns C that compiles only if the headers agree with us.
func assertions(r Requests) string {
	var c strings.Builder
	c.WriteString("#include <linux/spi/spidev.h>\n#define T struct spi_ioc_transfer\n")
	equal := func(expression string, value any) {
		fmt.Fprintf(&c, "_Static_assert((%s) == %dU, %q);\n", expression, value, expression)
	}
	equal("sizeof(T)", TransferSize)
	names := strings.Fields("tx_buf rx_buf len speed_hz delay_usecs bits_per_word cs_change tx_nbits rx_nbits word_delay_usecs pad")
	for field := range reflect.TypeFor[Transfer]().Fields() {
		name := names[field.Index[0]]
		equal("__builtin_offsetof(T, "+name+")", field.Offset)
		equal("sizeof(((T *)0)->"+name+")", field.Type.Size())
	}
	equal("SPI_CPHA", CPHA)
	equal("SPI_CPOL", CPOL)
	equal("SPI_CS_HIGH", CSHigh)
	equal("SPI_LSB_FIRST", LSBFirst)
	equal("SPI_3WIRE", ThreeWire)
	equal("SPI_NO_CS", NoCS)
	equal("(SPI_TX_DUAL | SPI_TX_QUAD | SPI_TX_OCTAL | SPI_RX_DUAL | SPI_RX_QUAD | SPI_RX_OCTAL)", BusWidths)
	equal("SPI_IOC_RD_MODE32", r.ReadMode32)
	equal("SPI_IOC_WR_MODE32", r.WriteMode32)
	equal("SPI_IOC_WR_BITS_PER_WORD", r.WriteBitsPerWord)
	equal("SPI_IOC_WR_MAX_SPEED_HZ", r.WriteMaxSpeedHz)
	for n := range r.MaxTransfers + 1 {
		equal(fmt.Sprintf("SPI_IOC_MESSAGE(%d)", n), r.Message(n))
	}
	equal(fmt.Sprintf("SPI_MSGSIZE(%d)", r.MaxTransfers+1), 0)
	return c.String()
}

func TestAgainstKernelHeaders(t *testing.T) {
	if testing.Short() || runtime.GOOS != "linux" {
		t.Skip("runs a C compiler on Linux's headers")
	}
	// Nothing is run, so the host's compiler serves for the foreign headers too.
	for _, c := range []struct{ goarch, dir, debianPackage string }{
		{runtime.GOARCH, "/usr/include", "linux-libc-dev"},
		{"mips", "/usr/mips-linux-gnu/include", "linux-libc-dev-mips-cross"},
		{"ppc64le", "/usr/powerpc64le-linux-gnu/include", "linux-libc-dev-ppc64el-cross"},
	} {
		t.Run(c.goarch, func(t *testing.T) {
			_, err := exec.LookPath("cc")
			if err == nil {
				_, err = os.Stat(c.dir + "/linux/spi/spidev.h")
			}
			if err != nil {
				if os.Getenv("HOTPATH_REQUIRE_TOOLS") == "1" {
					t.Fatalf("needs cc and %s: %v", c.debianPackage, err)
				}
				t.Skipf("needs cc and %s: %v", c.debianPackage, err)
			}
			cc := exec.Command("cc", "-fsyntax-only", "-I", c.dir, "-x", "c", "-")
			cc.Stdin = strings.NewReader(assertions(requestsFor(c.goarch)))
			if out, err := cc.CombinedOutput(); err != nil {
				t.Errorf("%v\n%.2000s", err, out)
			}
		})
	}
}
