package cpu

import (
	"os"
	"slices"
	"testing"
)

func inUse() string {
	hash, aes := HashBackends(), AESBackends()
	return hash[len(hash)-1].Name + "," + aes[len(aes)-1].Name
}

// A run that silently fell back to portable Go would prove nothing about the
// kernels, so each CI run names the backends that it is there to test.
func TestExpectedBackends(t *testing.T) {
	want := os.Getenv("HOTPATH_BACKENDS")
	if want == "" {
		t.Skipf("HOTPATH_BACKENDS is not set; running on %s", inUse())
	}
	if got := inUse(); got != want {
		t.Fatalf("running on %s, want %s", got, want)
	}
}

func TestCombinations(t *testing.T) {
	base, wide, wider, apart, absent := true, true, true, true, false
	var names []string
	for _, b := range combinations("none", []feature{
		{"base", &base, ""}, {"wide", &wide, "base"}, {"wider", &wider, "wide"}, {"absent", &absent, "base"}, {"apart", &apart, "base"},
	}) {
		names = append(names, b.Name)
	}
	if want := []string{"none", "base", "wide", "wider", "apart", "wide+apart", "wider+apart"}; !slices.Equal(names, want) {
		t.Errorf("got %q, want %q", names, want)
	}
}

func TestSelect(t *testing.T) {
	before, core := inUse(), Core
	for _, list := range []func() []Backend{HashBackends, AESBackends} {
		for _, b := range list() {
			restore := b.Select()
			if now := list(); now[len(now)-1].Name != b.Name {
				t.Errorf("%s selected, but %s is in use", b.Name, now[len(now)-1].Name)
			}
			restore()
		}
	}
	reached := map[Kind]bool{}
	for _, b := range HashTunings() {
		restore := b.Select()
		reached[Core] = true
		restore()
	}
	if (AVX2 || NEON) && slices.ContainsFunc(kinds, func(k Kind) bool { return !reached[k] }) {
		t.Errorf("the tunings reach %v, want %v", reached, kinds)
	}
	if inUse() != before || Core != core {
		t.Errorf("restored %s on %v, want %s on %v", inUse(), Core, before, core)
	}
}

func TestKinds(t *testing.T) {
	for name, c := range map[string]struct{ got, want Kind }{
		"Cascade Lake":    {x86Kind("GenuineIntel", 0x50657), Skylake},
		"Sapphire Rapids": {x86Kind("GenuineIntel", 0x806f8), Skylake},
		"a new Intel":     {x86Kind("GenuineIntel", 0x400f10), Common},
		"Zen 1":           {x86Kind("AuthenticAMD", 0x800f12), Zen1},
		"Zen 2":           {x86Kind("AuthenticAMD", 0x830f10), Common},
		"Zen 4":           {x86Kind("AuthenticAMD", 0xa10f11), Common},
		"Zen 5":           {x86Kind("AuthenticAMD", 0xb00f21), Zen5},
		"Zen 5, mobile":   {x86Kind("AuthenticAMD", 0xb60f00), Zen5},
		"Zen 6":           {x86Kind("AuthenticAMD", 0xb50f00), Common},
		"Zen 6, later":    {x86Kind("AuthenticAMD", 0xb80f00), Common},
		"another vendor":  {x86Kind("CentaurHauls", 0x6fe), Common},
		"Cortex-A53":      {armKind(0x410fd034), InOrder},
		"Cortex-A72":      {armKind(0x410fd083), Common},
	} {
		if c.got != c.want {
			t.Errorf("%s: %v, want %v", name, c.got, c.want)
		}
	}
}

func TestTheLastSettingWins(t *testing.T) {
	for godebug, want := range map[string]bool{
		"": false, "cpu.sha=off": true, "cpu.sha2=off": false, "x=1,cpu.sha=on,cpu.sha=off": true, "cpu.sha=off,cpu.sha=on": false,
		"cpu.all=off": true, "cpu.all=off,cpu.sha=on": false, "cpu.sha=off,cpu.all=on": false, "cpu.sha=off,cpu.sha=maybe": true,
	} {
		if got := turnedOff(godebug, "sha"); got != want {
			t.Errorf("%q: off is %t", godebug, got)
		}
	}
}
