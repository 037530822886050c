package sumfile

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"reflect"
	"strings"
	"testing"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
)

// digits are 32 of them.
const digits = "900150983cd24fb0d6963f7d28e17f72"

const grouped = "90 01 50 98 3C D2 4F B0  D6 96 3F 7D 28 E1 7F 72"

func parse(listName string, rules *Rules, line string) ([]Claim, error) {
	return NewParser(listName, rules).Parse(nil, line)
}

var wellFormed = []struct {
	line, name, tag string
	parts           int64
}{
	{line: digits + "  a", name: "a"},
	{line: digits + " *a", name: "a"},
	{line: digits + " a", name: "a"},
	{line: digits + "\ta b ", name: "a b "},
	{line: digits + "   a", name: " a"},
	{line: digits + " *", name: "*"},
	{line: digits + "  (a) = 00", name: "(a) = 00"},
	{line: " \t" + strings.ToUpper(digits) + "  a", name: "a"},
	{line: digits + `  a\nb`, name: `a\nb`},
	{line: `\` + digits + `  a\nb\\c\r`, name: "a\nb\\c\r"},
	{line: digits + "  \xff", name: "\xff"},
	{line: digits + "-12  a", name: "a", tag: "MD5", parts: 12},
	{line: `"` + digits + `-2"` + "\ta", name: "a", tag: "MD5", parts: 2},
	{line: `"` + digits + `" a`, name: "a", tag: "MD5"},
	{line: "MD5 (a) = " + digits, name: "a", tag: "MD5"},
	{line: "MD5(a)= " + digits + " ", name: "a", tag: "MD5"},
	{line: "md5   (a) = b) = " + digits, name: "a) = b", tag: "MD5"},
	{line: `\BLAKE2b-128 (a\n) = ` + digits, name: "a\n", tag: "BLAKE2b-128"},
	{line: "BLAKE2sp-128 (a) = " + digits, name: "a", tag: "BLAKE2sp-128"},
	{line: "BLAKE2S-128(a)= " + digits, name: "a", tag: "BLAKE2s-128"},
	{line: "BLAKE2b128(a)= " + digits, name: "a", tag: "BLAKE2b-128"},
	{line: "MD5 (a) = kAFQmDzST7DWlj99KOF/cg==", name: "a", tag: "MD5"},
	{line: "kAFQmDzST7DWlj99KOF/cg==  a", name: "a"},
	{line: digits + " ?MD5*a*b", name: "a*b", tag: "MD5"},
	{line: digits + "  ?MD5*a", name: "?MD5*a"},
	{line: "a b.txt\t" + digits + " ", name: "a b.txt"},
	{line: "2024 " + digits, name: "2024"},
	{line: "a: " + digits, name: "a"},
	{line: "a = " + digits, name: "a"},
	{line: "a: b: " + grouped, name: "a: b"},
	{line: "a:    MD5 = " + grouped, name: "a", tag: "MD5"},
	{line: grouped, name: "dir/app.zip"},
	{line: "MD5       " + digits + "    C:\\a b   ", name: `C:\a b`, tag: "MD5"},
	{line: `"MD5","` + digits + `","a,""b"`, name: `a,"b`, tag: "MD5"},
	{line: "MD5;" + digits + ";a", name: "a", tag: "MD5"},
	{line: digits, name: "dir/app.zip"},
	{line: digits + "  ", name: "dir/app.zip"},
	{line: digits + "   ", name: " "},
}

func TestParse(t *testing.T) {
	for _, c := range wellFormed {
		claims, err := parse("dir/app.zip.md5", new(Rules), c.line)
		if err != nil || len(claims) != 1 {
			t.Fatalf("%q: %+v, %v", c.line, claims, err)
		}
		if e := claims[0]; e.Name != c.name || hex.EncodeToString(e.Digest) != digits || e.Spec.String() != c.tag || e.Parts != c.parts {
			t.Errorf("%q: %+v", c.line, e)
		}
	}
}

// unusable maps lines that were meant as checksums to a part of their error.
var unusable = map[string]string{
	digits:                                "name is missing",
	digits + " ":                          "name is missing",
	digits[:10]:                           "name is missing",
	digits[1:] + "  a":                    "odd number of digits, 31",
	digits[2:] + "  a":                    "no usual digest has 30",
	digits[:8] + "a0  a":                  "no usual digest has 10",
	"9O" + digits[2:] + "  a":             `"O" in place 2`,
	"9O" + digits[2:] + digits + "  a":    `"O" in place 2`,
	digits[:5] + " " + digits[5:] + "  a": "damaged",
	digits + "-0  a":                      `"-" in place 33`,
	digits + "*name.txt":                  `"*" in place 33`,
	strings.Repeat(digits, 5) + "  a":     "no digest has 160",
	digits + "  a\x00" + digits + "  b":   "NUL",
	strings.Repeat("\x00", 512):           "NUL",
	`\` + digits + `  a\t`:                "escape",
	`\` + digits + `  a\`:                 "escape",
	"kAFQmDzST7DWlj99KOF/c==  a":          "damaged",
	"MD5 () = " + digits:                  "name is missing",
	"MD5 (a":                              "expected",
	"MD5 (a) =":                           "expected",
	"MD5 (a) " + digits:                   "expected",
	"MD5 (a) = x" + digits[1:]:            "expected",
	"MD5 (a) = " + digits[2:]:             "30 digits, but MD5 has 32",
	"BLAKE2b (a) = " + digits:             "32 digits, but BLAKE2b has 128",
	"BLAKE2s-512 (a) = " + digits:         "BLAKE2s has no digest of the length",
	"BLAKE2b-12 (a) = " + digits:          "BLAKE2b has no digest of the length",
	"SHA3-256 (a) = " + digits + digits:   `"SHA3-256"`,
	"SHA512-256 (a) = " + digits + digits: `"SHA512-256"`,
	"SHA2-512/256(a)= " + digits + digits: `"SHA2-512/256"`,
	noDigest + "  big file":               "no digest where",
	noDigest + "  #1":                     "no digest where",
	"                           ERROR  a": "no digest where",
	"  a.txt":                             "no digest where",
	" *dir/a":                             "no digest where",
	`"MD5","","a"`:                        "no digest where",
	"MD5  " + digits + "  C:\\a...":       "cut the row",
	"MD5  " + digits[:20] + "...  a":      "cut the row",
	"a: RMD160 = " + grouped:              "RMD160",
	"a " + digits[1:]:                     "holds a digest",
	"a," + digits + ",3":                  "damaged",
	"a.bin " + digits[:9]:                 "holds a digest",
	"# note\r" + digits + "  a":           "holds a digest",
	`{"a": "` + digits + `"}`:             "holds a digest",
	"a md5:" + digits:                     "holds a digest",
	"a " + strings.ReplaceAll(strings.ReplaceAll(grouped, "  ", " "), " ", ":"): "holds a digest",
	"kAFQmDzST7DWlj99KOF/cg==-3  a":                                             "holds a digest",
	"a sha256-ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0=":                     "holds a digest",
	"a,sha256=ungWv48Bz-pBQUDeXa4iI7ADYaOWF3qctBD_YfIAFa0,3":                    "holds a digest",
	digits + " ?XXH128*a":                                                       `"XXH128"`,
}

func TestDamageIsToldFromProse(t *testing.T) {
	for line, cause := range unusable {
		if _, err := parse("sums", new(Rules), line); !IsUncheckable(err) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: %#v, want %q", line, err, cause)
		}
	}
	for _, line := range []string{
		"Hash: SHA256", `\`, "\x00", "MD5 (obsolete):", "SHA256 checksums", "be careful", "20240131  release", "a1b2c3d4 Fix a typo", "Note (a) = face",
		"-----", "  indented prose.", "  * a point", "  Note:", "see https://example.org/Downloads/Release2024/Notes.html",
		"123e4567-e89b-12d3-a456-426614174000 is an identifier", "ABCD 1234 ABCD 1234", strings.Repeat("mQINBF", 10) + "abcd",
	} {
		if _, err := parse("sums", new(Rules), line); err == nil || IsUncheckable(err) {
			t.Errorf("%q: %#v", line, err)
		}
	}
	for _, line := range []string{"  ", " # note", "; note", "SIZE (a) = 1234"} {
		if claims, err := parse("sums", new(Rules), line); err != nil || claims != nil {
			t.Errorf("%q: %v, %v", line, claims, err)
		}
	}
}

// No slip of one character before the name may turn a checksum into prose.
func TestNoSlipPassesForProse(t *testing.T) {
	for _, c := range [][2]string{{digits + "  a.txt", digits + "  "}, {digits + digits + " *a.txt", digits + digits + " *"}, {"MD5 (a.txt) = " + digits, ""}} {
		line := c[0]
		for i := range cmp.Or(len(c[1]), len(line)) {
			for _, slip := range []string{"", "x", " ", "0", "\x00", line[i:i+1] + "x", line[i:i+1] + " "} {
				damaged := line[:i] + slip + line[i+1:]
				if claims, err := parse("sums", new(Rules), damaged); claims == nil && !IsUncheckable(err) {
					t.Errorf("%q: %v", damaged, err)
				}
			}
		}
	}
}

func TestCandidates(t *testing.T) {
	key := algo.Keying{Key: []byte("k")}
	for _, c := range []struct {
		list  string
		rules Rules
		size  int
		want  string // the candidates, or their start and "...", or ? and a part of the error
	}{
		{"MD5SUMS", Rules{}, 16, "MD5, BLAKE2b-128, BLAKE2s-128, BLAKE2bp-128 or BLAKE2sp-128"},
		{"-", Rules{}, 32, "SHA256, BLAKE2b-256, BLAKE2s, BLAKE2bp-256 or BLAKE2sp"},
		{"-", Rules{}, 64, "BLAKE2b, SHA512 or BLAKE2bp"},
		{"dir.b2/x.md5", Rules{}, 16, "MD5,..."},
		{"B2SUMS", Rules{}, 16, "BLAKE2b-128, MD5,..."},
		{"B2SUMS", Rules{}, 15, "BLAKE2b-120"},
		{"b2sums.txt", Rules{}, 32, "BLAKE2b-256,..."},
		{"BLAKE2SSUMS", Rules{}, 32, "BLAKE2s,..."},
		{"x.blake2bp", Rules{}, 64, "BLAKE2bp,..."},
		{"sha256.go.sum", Rules{}, 64, "BLAKE2b,..."},
		{"md5-1.0.tar.sha512", Rules{}, 64, "SHA512,..."},
		{"MD5SUMS", Rules{}, 20, "SHA1,..."},
		{"sums", Rules{}, 24, "BLAKE2b-192,..."},
		{"sums", Rules{Size: 32}, 32, "BLAKE2b-256, SHA256,..."},
		{"SHA256SUMS", Rules{Chosen: []algo.Algorithm{algo.BLAKE2sp}}, 32, "BLAKE2sp"},
		{"sums", Rules{Chosen: []algo.Algorithm{algo.MD5, algo.SHA256}}, 32, "SHA256"},
		{"sums", Rules{Chosen: []algo.Algorithm{algo.MD5}}, 32, "?not MD5, but may be SHA256"},
		{"MD5SUMS", Rules{}, 15, "?MD5 has no digest of 30"},
		{"SHA256SUMS", Rules{}, 31, "?SHA256 has no digest of 62"},
		{"B3SUMS", Rules{}, 32, "?BLAKE3"},
		// A key rules out what ignores it, and a short digest gets one try.
		{"MD5SUMS", Rules{Keying: key}, 16, "BLAKE2b-128, BLAKE2s-128, BLAKE2bp-128 or BLAKE2sp-128"},
		{"SHA512SUMS", Rules{Keying: key}, 64, "BLAKE2b or BLAKE2bp"},
		{"sums", Rules{Keying: algo.Keying{Salt: []byte("s")}}, 64, "BLAKE2b or BLAKE2bp"},
		{"sums", Rules{Keying: key, Size: 8}, 8, "BLAKE2b-64"},
		{"sums", Rules{Keying: key}, 8, "?can be guessed"},
	} {
		claims, err := parse(c.list, &c.rules, strings.Repeat("ab", c.size)+"  a")
		var ok bool
		if err != nil {
			ok = IsUncheckable(err) && c.want[0] == '?' && strings.Contains(err.Error(), c.want[1:])
		} else {
			got := either(claims[0].Candidates.Specs)
			start, cut := strings.CutSuffix(c.want, "...")
			ok = got == c.want || cut && strings.HasPrefix(got, start)
		}
		if !ok {
			t.Errorf("%+v: got %+v, %v", c, claims, err)
		}
	}
}

func TestCompanion(t *testing.T) {
	for list, want := range map[string]string{
		"a.zip.md5": "a.zip", "d/a.SHA256": "d/a", "a.iso.sha512sum.txt": "a.iso", "a.checksum": "a",
		"a.zip.txt": "", "MD5SUMS": "", "d/.md5": "", "-": "", "-.md5": "", "a.md5.bak": "",
	} {
		if got := CompanionOf(list); got != want {
			t.Errorf("%s is about %q, want %q", list, got, want)
		}
	}
}

// FuzzList holds that no input breaks the readers, and that every entry they
// return is written as a line that reads back the same.
func FuzzList(f *testing.F) {
	for _, c := range wellFormed {
		f.Add([]byte(c.line + "\r\n"))
	}
	for line := range unusable {
		f.Add([]byte(line))
	}
	f.Add([]byte("BLAKE2b-0x80 (a) = " + digits + "\nff a"))
	f.Add([]byte("%%%% size,md5,filename\n3," + digits + ",a,b"))
	f.Add([]byte("-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\n- " + digits + " a"))
	f.Add([]byte(toUTF16(byteOrderMark+digits+"  \U0001F600\n", false)))
	f.Fuzz(func(t *testing.T, list []byte) {
		own, gnu := NewParser("a.sum", new(Rules)), []GNUParser{{Algorithm: algo.MD5}, {Algorithm: algo.BLAKE2b}}
		for lines := NewScanner(bytes.NewReader(list)); lines.Scan(); {
			claims, _ := own.Parse(nil, lines.Line().Text)
			for _, c := range claims {
				c.Spec = c.Candidates.Specs[0]
				checkRoundTrip(t, c.Entry)
			}
			for i := range gnu {
				if e, ok := gnu[i].Parse(lines.Line().Text); ok && e.Name != "" {
					checkRoundTrip(t, e)
				}
			}
		}
	})
}

func checkRoundTrip(t *testing.T, e Entry) {
	if e.Spec.Size != len(e.Digest) || !e.Spec.Algorithm.Allows(e.Spec.Size) || strings.Contains(e.Name, "\x00") {
		t.Fatalf("unsound entry %+v", e)
	}
	for _, style := range []Style{{}, {Binary: true}, {Tagged: e.Parts == 0}} {
		line := style.Append(nil, e)
		lines := NewScanner(bytes.NewReader(line))
		if !lines.Scan() && len(line) > MaxLine {
			continue
		}
		got, err := parse("-", &Rules{Chosen: []algo.Algorithm{e.Spec.Algorithm}}, lines.Line().Text)
		if err != nil || len(got) != 1 {
			t.Fatalf("%q reads as %+v, %v", line, got, err)
		}
		if got[0].Spec = got[0].Candidates.Specs[0]; !reflect.DeepEqual(got[0].Entry, e) {
			t.Fatalf("%q reads as %+v, want %+v", line, got[0].Entry, e)
		}
	}
}
