package render

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/explain"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/heat"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

const markup = `</td></script><img src=x onerror="document.title='ran'">`

const fixture = "package p\n\nfunc F(p []byte, f func(string)) (sum byte) {\n\tfor i := range 9 {\n" +
	"\t\tsum += p[i] // \x1b[2J" + markup + "\n\t\tf(`" + markup + "`)\n\t}\n\treturn sum\n}\n\nfunc Hottest() {}\n"

func explainFixture(t *testing.T) *explain.Report {
	dir := t.TempDir()
	for name, text := range map[string]string{"go.mod": "module p\n\ngo 1.26\n", "p.go": fixture} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	r, err := explain.Run(t.Context(), explain.Options{Build: typed.Config{Dir: dir, Env: []string{"GOWORK=off"}}})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestPageOpensOnHottestFunction(t *testing.T) {
	r := explainFixture(t)
	r.Heat, r.Samples = heat.New(r.Program, heat.Scope{}), 100
	for name, samples := range map[string]float64{"p.F": 10, "p.Hottest": 90} {
		r.Heat.Hits = append(r.Heat.Hits, &heat.Hit{Site: heat.Site{Func: r.Program.Lookup(name)[0]}, Samples: samples})
	}
	var html bytes.Buffer
	if err := HTML(&html, r); err != nil {
		t.Fatal(err)
	}
	if heading := regexp.MustCompile(`<h2>.*`).Find(html.Bytes()); !bytes.Contains(heading, []byte("p.Hottest")) {
		t.Errorf("the first heading is %s", heading)
	}
}

func TestTextKeepsSourceInert(t *testing.T) {
	var out bytes.Buffer
	if err := Text(&out, explainFixture(t)); err != nil {
		t.Fatal(err)
	}
	if text := out.String(); strings.Contains(text, "\x1b") || !strings.Contains(text, "sum += p[i]") {
		t.Errorf("got %q", text)
	}
}

// probe is added to the page. It clicks a line, and puts what it then sees in the title.
const probe = `<script>onload = () => {
	const line = document.getElementById("f0-5");
	line.querySelector(".text").click();
	const has = (selector) => document.querySelector(selector) !== null;
	document.title = [
		document.title,
		"images=" + document.images.length,
		"fetched=" + performance.getEntriesByType("resource").length,
		"text=" + line.textContent.includes("<img src=x"),
		"margin=" + line.querySelector(".margin summary").textContent,
		"check=" + has(".assembly .check.selected"),
		"spill=" + (has(".assembly .spill") && has(".assembly .reload")),
		"link=" + has(document.querySelector(".findings a").hash),
		"fits=" + (document.documentElement.scrollWidth <= innerWidth),
		getComputedStyle(document.body).backgroundColor,
	].join("; ");
}</script>`

func TestPageInChromium(t *testing.T) {
	chromium, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("HOTPATH_REQUIRE_TOOLS") == "1" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	var html bytes.Buffer
	if err := HTML(&html, explainFixture(t)); err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	file := filepath.Join(dir, "page.html")
	if err := os.WriteFile(file, append(html.Bytes(), probe...), 0o666); err != nil {
		t.Fatal(err)
	}
	const dark, light = "0", "1"
	for scheme, background := range map[string]string{light: "rgb(255, 255, 255)", dark: "rgb(20, 23, 28)"} {
		args := []string{
			"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
			"--disable-component-update", "--disable-sync", "--user-data-dir=" + filepath.Join(dir, "profile"),
			"--blink-settings=preferredColorScheme=" + scheme, "--dump-dom", "file://" + filepath.ToSlash(file),
		}
		if os.Geteuid() == 0 {
			args = append(args, "--no-sandbox")
		}
		dom, err := exec.CommandContext(t.Context(), chromium, args...).Output()
		if err != nil {
			t.Fatal(err)
		}
		want := "<title>hotpath explain; images=0; fetched=0; text=true; margin=bounds; check=true; spill=true; link=true; fits=true; " + background
		if got := regexp.MustCompile(`<title>[^<]*`).Find(dom); string(got) != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
