package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/hotpath/hotpath/internal/race"
)

// The test binary is also the program, when linked under the program's name.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "hotsum" {
		main()
	}
	os.Exit(m.Run())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// setUp enters a directory with ./hotsum and a tree of files that each stay open for several rounds.
func setUp(t *testing.T) {
	if testing.Short() {
		t.Skip("starts programs")
	}
	self, err := os.Executable()
	must(t, err)
	t.Chdir(t.TempDir())
	must(t, os.Symlink(self, "hotsum"))
	for i := range 150 {
		sparseFile(t, fmt.Sprintf("tree/%d/%d", i%10, i), 200_000+int64(i))
	}
}

func sparseFile(t *testing.T, name string, size int64) {
	must(t, os.MkdirAll(filepath.Dir(name), 0o700))
	must(t, os.WriteFile(name, nil, 0o600))
	must(t, os.Truncate(name, size))
}

func shell(script string) (stdout, stderr string, status int) {
	var out, messages strings.Builder
	cmd := exec.Command("/bin/sh", "-c", script)
	cmd.Stdout, cmd.Stderr = &out, &messages
	_ = cmd.Run()
	return out.String(), messages.String(), cmd.ProcessState.ExitCode()
}

// withholdDescriptors keeps what the test inherited from the programs that it starts.
func withholdDescriptors(t *testing.T) {
	open, err := os.ReadDir("/proc/self/fd")
	must(t, err)
	for _, entry := range open {
		if fd, _ := strconv.Atoi(entry.Name()); fd > 2 {
			unix.CloseOnExec(fd)
		}
	}
}

func TestLowOpenFileLimit(t *testing.T) {
	setUp(t)
	withholdDescriptors(t)
	shell("./hotsum -r tree >B2SUMS")
	for _, args := range []string{"-r tree", "-c B2SUMS", "--etag 64K -r tree"} {
		want, _, _ := shell("./hotsum " + args)
		for _, limit := range []string{"ulimit -n 9", "exec 3<. 4<. 5<.; ulimit -n 12", "ulimit -n 12", "ulimit -n 40"} {
			got, messages, status := shell(limit + "; ./hotsum -j8 " + args)
			if got != want || strings.Count(got, "\n") != 150 || status != 0 {
				t.Errorf("%s after %s: status %d, %.300s", args, limit, status, messages)
			}
		}
	}
	for _, args := range []string{"--audit B2SUMS tree", "--update new tree/0", "--update new tree"} {
		if _, messages, status := shell("ulimit -n 10; ./hotsum -j8 " + args); status != 0 {
			t.Errorf("%s: status %d, %.300s", args, status, messages)
		}
	}
}

func TestFullDiskAndClosedPipe(t *testing.T) {
	setUp(t)
	if _, messages, status := shell("./hotsum -r tree >/dev/full"); status != 1 || messages != "hotsum: write error: No space left on device\n" {
		t.Errorf("full disk: status %d, %q", status, messages)
	}
	// The list is endless, so only the closed pipe can end the run.
	const endless = `yes "$(./hotsum tree/0/0)" 2>/dev/null | ./hotsum -c | head -n 1`
	for _, script := range []string{endless, "trap '' PIPE; " + endless} {
		if got, messages, _ := shell(script); got != "tree/0/0: OK\n" || messages != "" {
			t.Errorf("%s: %q, %q", script, got, messages)
		}
	}
}

// The process is measured while it waits for the end of its list: the usage
// reported at its exit would include the test's own memory.
func TestMemoryStaysFlat(t *testing.T) {
	setUp(t)
	if race.Enabled {
		t.Skip("the race detector multiplies memory")
	}
	sparseFile(t, "large", 256<<20)
	sparseFile(t, "empty", 0)
	const lines, emptyMD5 = 300_000, "d41d8cd98f00b204e9800998ecf8427e"
	cmd := exec.Command("./hotsum", "-c", "--quiet", "-j2")
	list, err := cmd.StdinPipe()
	must(t, err)
	verdicts, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	defer func() { list.Close(); _ = cmd.Wait() }()
	_, err = io.WriteString(list, "1f5039e50bd66b290c56684d8550c6c2  large\n"+strings.Repeat(emptyMD5+"  empty\n", lines)+emptyMD5+"  tree/0/0\n")
	must(t, err)
	if got, _ := bufio.NewReader(verdicts).ReadString('\n'); got != "tree/0/0: FAILED\n" {
		t.Fatalf("got %q", got)
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
	must(t, err)
	if peak, _ := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1])); peak > (64+2*16)<<10 {
		t.Errorf("the peak was %d KiB", peak)
	}
}

func openTerminal(t *testing.T) (screen, terminal *os.File) {
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		t.Skip("no pseudo-terminals:", err)
	}
	screen = os.NewFile(uintptr(fd), "screen")
	t.Cleanup(func() { screen.Close() })
	must(t, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(fd, unix.TIOCGPTN)
	must(t, err)
	terminal, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_WRONLY|unix.O_NOCTTY, 0)
	must(t, err)
	return screen, terminal
}

func TestProgressOnATerminal(t *testing.T) {
	setUp(t)
	sparseFile(t, "huge", 1<<40)
	screen, terminal := openTerminal(t)
	var piped bytes.Buffer
	var cmds []*exec.Cmd
	for _, stderr := range []io.Writer{&piped, terminal} {
		cmd := exec.Command("./hotsum", "-j1", "huge")
		cmd.Stderr = stderr
		must(t, cmd.Start())
		cmds = append(cmds, cmd)
	}
	terminal.Close()
	must(t, screen.SetReadDeadline(time.Now().Add(5*time.Minute)))
	line := regexp.MustCompile(`\r[\d.]+ .iB of 1\.0 TiB \(\d+%\), [\d.]+ .iB/s, \w+s left *\r`)
	shown := line.MatchReader(bufio.NewReader(screen))
	for _, cmd := range cmds {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	if !shown || piped.Len() > 0 {
		t.Errorf("shown on the terminal: %v; in the pipe: %q", shown, &piped)
	}
}
