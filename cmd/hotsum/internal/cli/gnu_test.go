package cli

import (
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
	"github.com/hotpath/hotpath/internal/kerneltest"
)

var oddNames = []string{"a", "b c", " lead", "*star", "-dash", "back\\slash", "new\nline", "cr\r", "both\\\n\r", "\xff\xfe", "p) = q", "é", "#"}

// withGNU runs f for each GNU program, in a directory of oddly named files.
func withGNU(t *testing.T, f func(t *testing.T, program string, compare func(stdin string, args ...string))) {
	if testing.Short() || runtime.GOOS != "linux" {
		t.Skip("starts programs, and needs file names of any bytes")
	}
	for _, a := range algo.All() {
		program := a.Program()
		if program == "" {
			continue
		}
		t.Run(program, func(t *testing.T) {
			if version, _ := exec.Command(program, "--version").Output(); !strings.Contains(string(version), "(GNU coreutils) 9.1\n") {
				if os.Getenv("HOTPATH_REQUIRE_TOOLS") == "1" {
					t.Fatalf("needs %s of GNU coreutils 9.1", program)
				}
				t.Skipf("needs %s of GNU coreutils 9.1", program)
			}
			files := map[string]string{"dir/f": ""}
			for _, name := range oddNames {
				files[name] = "abc"
			}
			inTree(t, files)
			f(t, program, func(stdin string, args ...string) {
				t.Helper()
				gnu := exec.Command(program, args...)
				gnu.Stdin = strings.NewReader(stdin)
				stdout, _ := gnu.Output()
				got := runArgs(stdin, append([]string{program}, args...)...)
				if want := gnu.ProcessState.ExitCode(); got.stdout != string(stdout) || got.status != want {
					t.Fatalf("%q, reading %q:\n got %d, %q, %q\nwant %d, %q", args, stdin, got.status, got.stdout, got.stderr, want, stdout)
				}
			})
		})
	}
}

// trials spends less on the SHA programs, which share md5sum's code here and in coreutils.
func trials(program string, n int) int {
	if strings.HasPrefix(program, "sha") {
		return n / 5
	}
	return n
}

func pick[T any](random kerneltest.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func TestCommandLinesMatchGNU(t *testing.T) {
	withGNU(t, func(t *testing.T, program string, compare func(string, ...string)) {
		list := run("", program+" a").stdout
		must(t, os.WriteFile("list", []byte(list+"oops\n"+strings.Replace(list, " a", " gone", 1)), 0o600))
		for _, style := range []string{"-t", "-b", "--tag", "-z", "--tag -z"} {
			compare("", append(append(strings.Fields(style), "--"), oddNames...)...)
		}
		for _, length := range []string{"0", "8", "+16", " 24", "0256", "512", "520", "7", "-8", "8 ", "", "0x10", "1K", "=8", "99999999999999999992"} {
			compare("", "--tag", "-l"+length, "a")
			compare("", "--length", length, "-l8", "a")
		}
		hashing := strings.Fields("a a - dir gone -b -t -z --tag -bz -l 256 -tl8 --len=16 --bin --ze --ta -- list")
		checking := strings.Fields("list list - -c -cw --che --ignore-missing --i --quiet --q --status --stat --strict --str --warn")
		wrong := append(strings.Fields("--t --st --s --check=1 --=x --- -h -r -j2 -x -c=1 -test.v --length --nonsense"), "")
		random := kerneltest.NewRand(1)
		for i := range trials(program, 400) {
			words, args := hashing, []string(nil)
			if i%2 == 0 {
				words, args = checking, []string{"-c"}
			}
			for range random.IntN(5) {
				args = append(args, pick(random, words...))
			}
			if i%3 == 0 {
				args = append(args, pick(random, pick(random, hashing, checking, wrong)...))
			}
			compare(list, args...)
		}
		t.Setenv("POSIXLY_CORRECT", "1")
		compare("", "-b", "a", "--tag", "--")
	})
}

// randomLine writes a line in one of the usual forms, and may then damage it.
func randomLine(random kerneltest.Rand, program string) string {
	args := []string{program, pick(random, "-t", "-t", "-b", "--tag")}
	if program == "b2sum" {
		args = append(args, pick(random, "-l0", "-l0", "-l8", "-l256"))
	}
	line := runArgs(pick(random, "abc", "x"), append(args, "--", pick(random, pick(random, oddNames...), "a", "-"))...).stdout
	for range random.IntN(3) {
		edit := pick(random, [][2]string{
			{"  ", " "}, {"  ", "\t"}, {"  ", "\t*"}, {" (", "("}, {" (", "  ("}, {" = ", "="}, {" = ", "\t=  "}, {"", " "}, {"", "\\"},
			{"", "#"}, {"", "\n"}, {"\n", "\r\n"}, {"\n", "\r\r\n"}, {"\n", " \n"}, {"\n", "x\n"}, {"\n", "\x00x\n"}, {"\n", "\\\n"},
			{"\n", ""}, {"\n", "\n \n"}, {"a\n", "\n"}, {"a\n", "dir\n"}, {"a\n", "a/b\n"}, {"(a)", "()"}, {"d", "D"}, {"9", "8"},
			{"9", ""}, {"9", "g"}, {" ", "\x00 "}, {"2b", "2bp"}, {"2b", "2s"}, {"2b ", "2b-512 "}, {"-256", "-0x100"},
			{"-256", "- +0400"}, {"-256", "-248"}, {"-8", "-08"}, {"-8", "-"}, {"MD5", "md5"}, {"MD5", "MD5-128"},
			{"SHA", "sha"}, {"SHA", "SHA2-"}, {"SHA", "SHA-"}, {"SHA256", "SHA256-256"},
		}...)
		line = strings.Replace(line, edit[0], edit[1], 1)
	}
	return line
}

func TestCheckingMatchesGNU(t *testing.T) {
	withGNU(t, func(t *testing.T, program string, compare func(string, ...string)) {
		random := kerneltest.NewRand(2)
		for range trials(program, 700) {
			var lists [2]string
			for range 1 + random.IntN(5) {
				lists[random.IntN(2)] += randomLine(random, program)
			}
			must(t, os.WriteFile("list", []byte(lists[1]), 0o600))
			option := pick(random, "-w", "--strict", "--strict", "--quiet", "--status", "--ignore-missing")
			operands := pick(random, "-", "list", "- list", "list -")
			compare(lists[0], append([]string{"-c", option}, strings.Fields(operands)...)...)
		}
	})
}
