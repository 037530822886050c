package kerneltest

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// RerunFIPSOnly runs the top-level test t again under GODEBUG=fips140=only, which
// cannot be set once a process has started.
func RerunFIPSOnly(t *testing.T) {
	t.Helper()
	child := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "GODEBUG=fips140=only")
	out, err := child.CombinedOutput()
	switch _, ran := errors.AsType[*exec.ExitError](err); {
	case err != nil && !ran:
		t.Skipf("cannot start this binary, as under an emulator: %v", err)
	case strings.Contains(string(out), "FIPS 140-3 mode is"): // not supported in this build
		t.Skipf("%s", out)
	case err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()):
		t.Errorf("%v\n%s", err, out)
	}
}
