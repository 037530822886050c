//go:build !purego

package cpu

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestGODEBUGTurnsSHAOffInSilence(t *testing.T) {
	if !SHANI {
		t.Skip("needs SHA-NI")
	}
	for setting, want := range map[string]string{
		"cpu.sha=off":            strings.Replace(inUse(), "+sha", "", 1),
		"cpu.sha=off,cpu.sha=on": inUse(),
	} {
		cmd := exec.Command(os.Args[0], "-test.run=^TestExpectedBackends$")
		cmd.Env = append(os.Environ(), "GODEBUG="+os.Getenv("GODEBUG")+","+setting, "HOTPATH_BACKENDS="+want)
		if out, err := cmd.CombinedOutput(); err != nil || strings.Contains(string(out), "GODEBUG") {
			t.Errorf("%s: %v\n%s", setting, err, out)
		}
	}
}
