package cli

import (
	"os"
	"strings"
	"testing"
)

func TestNameFirstAndGPG(t *testing.T) {
	inTree(t, map[string]string{"a.bin": "abc", "b c": "abc", "ab": "abc", "cd": "abc", "x,hash,path": "abc"})
	// As gpg 2.2 prints them. It breaks the line after a long name.
	const (
		md5    = "90 01 50 98 3C D2 4F B0  D6 96 3F 7D 28 E1 7F 72\n"
		sha1   = "A999 3E36 4706 816A BA3E  2571 7850 C26C 9CD0 D89D\n"
		sha256 = "BA7816BF 8F01CFEA 414140DE 5DAE2223 B00361A3 96177A9C B410FF61\n            F20015AD\n"
		both   = "a.bin: OK\nb c: OK\n"
	)
	for _, c := range []struct {
		list, args string
		want       result
	}{
		{"a.bin " + abcSHA256 + "\nb c:\t" + abcMD5, "", result{stdout: both}},
		{"a.bin: " + sha256 + "b c: " + sha1, "", result{stdout: both}},
		{"a.bin: \n" + sha256 + "\nb c: " + md5, "", result{stdout: both}},
		{"a.bin: SHA256 = " + sha256 + "b c: \n  SHA1 = " + sha1, "", result{stdout: both}},
		{"a.bin: " + strings.Replace(sha256, "15AD", "15AE", 1), "", result{"a.bin: FAILED\n", "1 computed", 1}},
		{"b c: " + md5 + "a.bin: " + sha256[:50], "", result{"b c: OK\n", "2: not checked", 1}},
		{"a.bin " + abcMD5 + "\nother.zip " + abcMD5, "--ignore-missing", result{stdout: "a.bin: OK\n"}},
		{md5Lines("a.bin") + "The sum of x is " + abcMD5, "--ignore-missing", result{"a.bin: OK\n", "may be no name", 1}},
		{md5Lines("a.bin") + "SHA-256: " + abcSHA256, "--ignore-missing", result{"a.bin: OK\n", "may be no name", 1}},
		{md5Lines("a.bin", "ab"+abcMD5+"  cd"), "--ignore-missing", result{"a.bin: OK\n", "may be no name", 1}},
		// Short digests and names like them are no groups of one digest.
		{"63906248  ab\n63906248  cd\n", "-l 32", result{stdout: "ab: OK\ncd: OK\n"}},
		{"6b  x,hash,path\n", "-l 8", result{stdout: "x,hash,path: OK\n"}},
		{"6b  ab\n6b  cd\n", "-l 8", result{stdout: "ab: OK\ncd: OK\n"}},
	} {
		expect(t, c.list, "hotsum -c --strict "+c.args, c.want)
	}
}

func TestPowerShell(t *testing.T) {
	inTree(t, map[string]string{"d/a b": "abc"})
	digest := strings.ToUpper(abcSHA256)
	const table = "\r\nAlgorithm       Hash        Path\r\n---------       ----        ----\r\n"
	const heading = "#TYPE Microsoft.Powershell.Utility.FileHash\r\n\"Algorithm\",\"Hash\",\"Path\"\r\n"
	for _, list := range []string{
		table + "SHA256          " + digest + `       d\a b      ` + "\r\n\r\n",
		heading + `"SHA256","` + digest + `","d\a b"` + "\r\n",
		"Path;Hash\nd/a b;" + digest + "\n;\n",
		"Hash,Path\n" + digest + " ,d/a b\n",
	} {
		expect(t, list, "hotsum -c --strict", result{stdout: "d/a b: OK\n"})
		expect(t, strings.Replace(list, "BA78", "BA79", 1), "hotsum -c", result{"d/a b: FAILED\n", "1 computed", 1})
		expect(t, list+strings.Replace(list, digest, "", 1), "hotsum -c", result{"d/a b: OK\n", "no digest where one belongs", 1})
	}
}

func TestEveryLineWithoutItsDigestFails(t *testing.T) {
	inTree(t, map[string]string{"a": "abc", "big file": "x"})
	for _, line := range []string{
		strings.Repeat(" ", 34) + "gone", "  big file", " *big file", "big file:", "big file ", "  gone.mov", "MD5 (gone) = ",
		"%%%% size,md5,filename\n3,,gone",
	} {
		expect(t, md5Lines("a")+line+"\n", "hotsum -c --ignore-missing", result{"a: OK\n", "1 line could NOT be checked", 1})
	}
}

func TestListKeepsItsNamesPromise(t *testing.T) {
	inTree(t, map[string]string{"a": "abc"})
	for _, c := range []struct {
		list, writing, checking string
		kept                    bool
	}{
		{"SHA256SUMS", "-a md5", "", false},
		{"SHA256SUMS", "-a md5 --tag", "-a sha256", false},
		{"SHA256SUMS", "--etag 1", "", false},
		{"SHA256SUMS", "-l 8 --tag", "", false},
		{"B2SUMS", "-a sha1", "", false},
		{"B3SUMS", "-a md5", "", false},
		{"SHA1SUMS", "-a md5", "", false},
		{"SHA256SUMS", "-a md5", "-a md5", true},
		{"SHA256SUMS", "-a md5,sha256", "", true},
		{"SHA256SUMS", "-l 128", "", true},
		{"B2SUMS", "-l 160", "", true},
		{"MD5SUMS", "-a sha1", "", true},
	} {
		must(t, os.WriteFile(c.list, []byte(run("", "hotsum a "+c.writing).stdout), 0o600))
		for _, mode := range []string{"-c " + c.list, "a --audit " + c.list, "a --update " + c.list} {
			if got := run("", "hotsum "+mode+" "+c.checking); (got.status == 0) != c.kept || !c.kept && strings.Contains(got.stdout, "OK") {
				t.Errorf("%+v, %s: %+v", c, mode, got)
			}
		}
	}
}

func TestListInAnotherFolder(t *testing.T) {
	inTree(t, map[string]string{"dl/a": "abc", "dl/d/b": "abc", "dl/SUMS": md5Lines("a", "d/b"), "dl/win": md5Lines(`d\b`)})
	const beside = "the files beside it were read"
	expect(t, "", "hotsum -c dl/SUMS", result{"dl/a: OK\ndl/d/b: OK\n", beside, 0})
	expect(t, "", "hotsum -c dl/win", result{"dl/d/b: OK\n", beside, 0})
	expect(t, "", "hotsum --audit dl/SUMS dl --exclude win", result{"", "2 unchanged", 0})
	expect(t, "", "md5sum -c --status dl/SUMS", result{"", "a: ", 1})

	// The originals must not answer for a copy that is empty, or lacks a file.
	must(t, os.Mkdir("copy", 0o700))
	t.Chdir("copy")
	expect(t, "", "hotsum --audit ../dl/SUMS", result{"", "no listed file is there", 1})
	must(t, os.Mkdir("d", 0o700))
	expect(t, "", "hotsum -c ../dl/SUMS", result{"a: FAILED open or read\nd/b: FAILED open or read\n", "another a lies beside the list", 1})
	must(t, os.WriteFile("d/b", []byte("abc"), 0o600))
	expect(t, "", "hotsum -c ../dl/SUMS", result{"a: FAILED open or read\nd/b: OK\n", "could not be read", 1})
	must(t, os.WriteFile("a", []byte("abc"), 0o600))
	expect(t, "", "hotsum -c ../dl/SUMS", result{"a: OK\nd/b: OK\n", "another a lies beside the list", 0})
}

func TestListNamedAfterItsFile(t *testing.T) {
	inTree(t, map[string]string{"dl/app.tgz": "abc"})
	for list, want := range map[string]string{
		md5Lines("/build/dist/app.tgz"):        "dl/app.tgz: OK\n",
		md5Lines(`C:\build\app.tgz`):           "dl/app.tgz: OK\n",
		md5Lines("other.tgz"):                  "other.tgz: FAILED open or read\n",
		md5Lines("x86/app.tgz", "arm/app.tgz"): "x86/app.tgz: FAILED open or read\narm/app.tgz: FAILED open or read\n",
	} {
		must(t, os.WriteFile("dl/app.tgz.md5", []byte(list), 0o600))
		if got := run("", "hotsum -c dl/app.tgz.md5"); got.stdout != want {
			t.Errorf("%q: %+v", list, got)
		}
	}
}
