package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

const draft = ".SUMS.hotsum-update"

func expectList(t *testing.T, want string) {
	t.Helper()
	if got, err := os.ReadFile("SUMS"); string(got) != want {
		t.Errorf("the list has %d bytes, want %d; %v", len(got), len(want), err)
	}
}

// setUpUpdate makes a list of a part of the tree, and returns it.
func setUpUpdate(t *testing.T) string {
	setUp(t)
	old, _, _ := shell("./hotsum -r tree/0 | tee SUMS")
	return old
}

func expectUpToDate(t *testing.T) {
	t.Helper()
	if _, messages, status := shell("./hotsum --audit SUMS tree"); status != 0 {
		t.Errorf("the audit says %s", messages)
	}
	if _, err := os.Lstat(draft); err == nil {
		t.Error("the draft is left")
	}
}

// startLongUpdate returns once the update has written part of the new list, and is reading tree/z.
func startLongUpdate(t *testing.T) (cmd *exec.Cmd, messages *strings.Builder) {
	for i := range 600 {
		sparseFile(t, fmt.Sprint("tree/many/", i), 0)
	}
	sparseFile(t, "tree/z", 1<<40)
	cmd, messages = exec.Command("./hotsum", "--update", "SUMS", "tree"), new(strings.Builder)
	cmd.Stderr = messages
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Process.Kill() })
	for start := time.Now(); time.Since(start) < 5*time.Minute; time.Sleep(5 * time.Millisecond) {
		if info, err := os.Stat(draft); err == nil && info.Size() > 0 {
			return cmd, messages
		}
	}
	t.Fatal("the update wrote nothing")
	return nil, nil
}

func TestUpdateSurvivesARivalAndAKill(t *testing.T) {
	old := setUpUpdate(t)
	first, _ := startLongUpdate(t)
	if _, messages, status := shell("./hotsum --update SUMS tree/1"); status != 1 || !strings.Contains(messages, "another update") {
		t.Errorf("the second update: status %d, %s", status, messages)
	}
	must(t, first.Process.Kill())
	_ = first.Wait()
	expectList(t, old)
	if report, _, _ := shell("./hotsum --audit SUMS --exclude 'tree/[1-9a-z]*'"); report != "" {
		t.Errorf("after the kill, the audit says %s", report)
	}
	must(t, os.Remove("tree/z"))
	shell("./hotsum --update SUMS tree")
	expectUpToDate(t)
}

func TestUpdateYieldsToAnEditor(t *testing.T) {
	old := setUpUpdate(t)
	update, messages := startLongUpdate(t)
	shell("echo '# edited' >>SUMS")
	must(t, os.Truncate("tree/z", 0))
	if update.Wait() == nil || !strings.Contains(messages.String(), "something else changed it") {
		t.Errorf("the update says %s", messages)
	}
	expectList(t, old+"# edited\n")
}

func TestRacingUpdatesLoseNothing(t *testing.T) {
	setUpUpdate(t)
	must(t, os.WriteFile(draft, []byte("stale"), 0o400))
	shell(`for d in tree/[1-9]; do
		(for try in $(seq 1000); do ./hotsum --update SUMS $d && break; sleep 0.02; done) &
	done; wait`)
	expectUpToDate(t)
}

// A limit on the size of files stands for the full disk.
func TestUpdateOnAFullDisk(t *testing.T) {
	old := setUpUpdate(t)
	for _, blocks := range []string{"0", "16"} {
		if _, messages, status := shell("ulimit -f " + blocks + "; ./hotsum --update SUMS tree"); status != 1 || !strings.Contains(messages, "not updated: File too large") {
			t.Errorf("status %d, %s", status, messages)
		}
		expectList(t, old)
	}
	// The report comes after the list.
	shell("./hotsum --update SUMS tree >/dev/full")
	expectUpToDate(t)
}
