package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
)

const abcSHA256 = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"

func TestEveryUntaggedListIsRecognised(t *testing.T) {
	inTree(t, map[string]string{"a": "abc", "b": "other"})
	var all string
	for _, a := range algo.All() {
		lengths := []string{"0"}
		if a.Adjustable() {
			lengths = append(lengths, "128", "160", "200", "256")
		}
		for _, bits := range lengths {
			list := run("", "hotsum a b -l"+bits+" -a"+a.String()).stdout
			expect(t, list, "hotsum -c", result{stdout: "a: OK\nb: OK\n"})
			expect(t, strings.Replace(list, " b", " a", 1), "hotsum -c", result{"a: OK\na: FAILED\n", "1 computed", 1})
			// A stream cannot be read twice.
			must(t, os.WriteFile("SHA512SUMS", []byte(run("abc", "hotsum -l"+bits+" -a"+a.String()).stdout), 0o600))
			if bits != "200" && a != algo.MD5 && a != algo.SHA1 {
				expect(t, "abc", "hotsum -c SHA512SUMS", result{stdout: "-: OK\n"})
			}
			all += list
		}
	}
	expect(t, all, "hotsum -c --quiet", result{})

	must(t, os.WriteFile("two", []byte(run("abc", "hotsum -a md5,sha256").stdout), 0o600))
	expect(t, "abc", "hotsum -c two", result{stdout: "-: OK\n-: OK\n"})
	expect(t, "abc", "hotsum -a md5,blake2b -l 8", result{stdout: "MD5 (-) = " + abcMD5 + "\nBLAKE2b-8 (-) = 6b\n"})
}

func TestListsOfOtherPrograms(t *testing.T) {
	inTree(t, map[string]string{"a": "abc", "d/b,c": "abc", "d/100%": "abc", "d/app.zip": "abc", "d/app.zip.md5": abcMD5 + "\r\n"})
	const (
		hashdeep  = "%%%% HASHDEEP-1.0\n%%%% size,md5,sha256,filename\n## $ hashdeep -rl .\n##\n"
		opening   = "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\n# a: 3 bytes\n"
		signature = "-----BEGIN PGP SIGNATURE-----\nVersion: 1\n\n" + abcSHA256 + "\niQIzBAEBCAAd+/==\n=AbCd\n-----END PGP SIGNATURE-----\n"
		signed    = opening + "SHA256 (a) = " + abcSHA256 + "\n" + signature
	)
	for _, c := range []struct {
		list, args string
		want       result
	}{
		{md5Lines(`d\b,c`, `.\a`), "--ignore-missing", result{stdout: "d/b,c: OK\n./a: OK\n"}},
		{md5Lines(" d/100%", "a \t", `d\b,c `), "", result{stdout: "d/100%: OK\na: OK\nd/b,c: OK\n"}},
		{md5Lines(`d\gone `), "", result{"d\\gone : FAILED open or read\n", "could not be read", 1}},
		{"# note\r" + strings.ReplaceAll(md5Lines("a", "d/b,c"), "\n", "\r"), "", result{stdout: "a: OK\nd/b,c: OK\n"}},
		{strings.Repeat("# note\r", 200_000) + abcMD5 + "  a", "", result{stdout: "a: OK\n"}},
		{"", "d/app.zip.md5", result{stdout: "d/app.zip: OK\n"}},
		{strings.ToUpper(abcSHA256) + " ?SHA256*a\r\n", "", result{stdout: "a: OK\n"}},
		{"SHA256 (a) = ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0=\n", "", result{stdout: "a: OK\n"}},
		{"SHA2-256(a)= " + abcSHA256 + "\nSIZE (a) = 3\n", "", result{stdout: "a: OK\n"}},
		{signed, "", result{"a: OK\n", "the PGP signature was not checked", 0}},
		{opening + "- " + md5Lines("a") + signature, "--status", result{}},
		{signed + md5Lines("a"), "", result{"a: OK\n", "13: not checked: the line lies outside the signed text", 1}},
		{md5Lines("a") + signed, "--status", result{"", "1 checksum line lies outside the signed text", 1}},
		{signed + " " + signed, "", result{"a: OK\n", "outside the signed text", 1}},
		{strings.Replace(signed, "\n\n", "\n"+md5Lines("d/b,c")+"\n", 1), "", result{"a: OK\n", "3: not checked: the line lies outside", 1}},
		{strings.Replace(signed, "Hash: SHA256", "Hash: "+abcMD5, 1), "", result{"a: OK\n", "outside the signed text", 1}},
		{strings.Replace(signed, "Version: 1", "MD5(a)="+abcMD5, 1), "", result{"a: OK\n", "outside the signed text", 1}},
		{opening + "a: 0" + abcSHA256[1:] + "\n" + signature, "", result{"a: FAILED\n", "1 computed", 1}},
		{opening + md5Lines("a"), "", result{"a: OK\n", "ends before its signature does", 1}},
		{hashdeep + "3," + abcMD5 + "," + abcSHA256 + ",d/b,c\n", "", result{stdout: "d/b,c: OK\n"}},
		{hashdeep + "3," + abcMD5 + ",0" + abcSHA256[1:] + ",a\n", "", result{"a: FAILED\n", "1 computed", 1}},
		{hashdeep + "3," + abcMD5 + "," + abcSHA256[1:] + ",a\n", "", result{"", "5: not checked: damaged line: the SHA256", 1}},
		{hashdeep + "3," + abcMD5[:9], "", result{"", "5: not checked: damaged line", 1}},
		{"%%%% size,tiger,filename\n3," + abcSHA256[:48] + ",a\n", "", result{"", "computes none", 1}},
	} {
		expect(t, c.list, "hotsum -c --strict "+c.args, c.want)
	}
	expect(t, md5Lines("a "), "md5sum -c", result{"a : FAILED open or read\n", "could not be read", 1})
	expect(t, md5Lines("a")[1:]+md5Lines("a"), "md5sum -c", result{"a: OK\n", "improperly formatted", 0})
}

func TestExclude(t *testing.T) {
	names := []string{".git/x", "a.tmp", "d/a", "d/b.tmp", "d/e/a", "e"}
	files := map[string]string{}
	for _, name := range names {
		files["t/"+name] = "abc"
	}
	inTree(t, files)
	t.Chdir("t")
	here, err := os.Getwd()
	must(t, err)
	whole := run("", "hotsum -a md5 -r").stdout
	for patterns, kept := range map[string]string{
		"*.tmp":               ".git/x d/a d/e/a e",
		".*":                  "a.tmp d/a d/b.tmp d/e/a e",
		"e":                   ".git/x a.tmp d/a d/b.tmp",
		"e/":                  ".git/x a.tmp d/a d/b.tmp e",
		"./e":                 ".git/x a.tmp d/a d/b.tmp d/e/a",
		"d/*":                 ".git/x a.tmp e",
		"e/a --exclude *.tmp": ".git/x d/a e",
		"[!a-d]*":             "a.tmp d/a d/b.tmp",
		"t":                   strings.Join(names, " "),
	} {
		list := strings.ReplaceAll(md5Lines(strings.Fields(kept)...), "  ", "  ./")
		expect(t, "", "hotsum -a md5 -r --exclude "+patterns, result{stdout: list})
		// An audit leaves out the same files, whether or not they are listed.
		for _, list := range []string{list, whole, strings.ReplaceAll(whole, " ./", " "+filepath.ToSlash(here)+"/")} {
			expect(t, list, "hotsum --audit - --exclude "+patterns, result{stderr: count(int64(len(strings.Fields(kept))), "unchanged", "unchanged")})
		}
	}
	expect(t, "", "hotsum -a md5 -r --exclude *.tmp --exclude t a.tmp ../t/d/e", result{stdout: md5Lines("../t/d/e/a")})
}

func TestFiles0From(t *testing.T) {
	inTree(t, map[string]string{"a b": "abc", "d/c": "abc", "names": "a b\x00-\x00", "list": md5Lines("a b")})
	for _, c := range []struct {
		stdin, args string
		want        result
	}{
		{"abc", "names", result{stdout: md5Lines("a b", "-")}},
		{"d\x00a b", "- -r", result{stdout: md5Lines("d/c", "a b")}},
		{"", "-", result{}},
		{"", "- -c", result{"", "nothing was verified", 1}},
		{"", "- --check-etag " + abcMD5, result{"", "nothing was verified", 1}},
		{"list\x00", "- -c", result{stdout: "a b: OK\n"}},
		{"d\x00", "- --audit list", result{"d/c: ADDED\n", "1 unchanged", 1}},
		{"a b\x00", "- --check-etag " + abcMD5, result{stdout: "a b: OK\n"}},
		{"\x00a b\x00", "-", result{md5Lines("a b"), "name 1 is empty", 1}},
		{"-\x00a b\x00", "-", result{md5Lines("a b"), "holds the names", 1}},
		{"a b\nd/c\n", "-", result{"", "must end in NUL", 1}},
		{strings.Repeat("a b\n", 1<<19), "-", result{"", "must end in NUL", 1}},
		{"", "gone", result{"", "gone: ", 1}},
	} {
		expect(t, c.stdin, "hotsum -a md5 --files0-from "+c.args, c.want)
	}
}
