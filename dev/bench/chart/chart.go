// Package chart draws the benchmark's results as small SVG images. An image
// follows the reader's light or dark scheme, and brings its own background in
// case the page around it does not.
package chart

import (
	"bytes"
	"fmt"
	"html"
)

// A Role gives a bar or line its colour, which is the same in every chart.
type Role string

// The roles.
const (
	Ours    Role = "ours"
	Native  Role = "native"
	GoToday Role = "go"
)

// Series returns the role of line i in a chart whose lines are all ours. There are eight.
func Series(i int) Role { return Role(fmt.Sprint("series", i%8)) }

const (
	margin   = 16
	plotTop  = 48 // below the title
	noteRoom = 28
)

// Blue, orange and grey stay apart under the common kinds of colour blindness.
const style = `svg{font:12px system-ui,sans-serif}
text{fill:#1f2328}.paper{fill:#fff;stroke:#d1d9e0}.grid{stroke:#d1d9e0}.dim{fill:#59636e}
.ours{color:#0969da}.native{color:#d97706}.go{color:#818b98}
.title{font-size:15px}.title,.strong{font-weight:600}.note{font-size:11px}
.end{text-anchor:end}.middle{text-anchor:middle}.bar{fill:currentColor}
polyline{fill:none;stroke:currentColor;stroke-width:2;stroke-linejoin:round}
.series0,.series4{color:#2f81f7}.series1,.series5{color:#d97706}.series2,.series6{color:#818b98}.series3,.series7{color:#cc79a7}
.series4,.series5,.series6,.series7{stroke-dasharray:5 3}
@media(prefers-color-scheme:dark){text{fill:#f0f6fc}.paper{fill:#0d1117;stroke:#3d444d}.grid{stroke:#3d444d}
.dim{fill:#9198a1}.ours{color:#58a6ff}.native{color:#f0a43a}}`

type canvas struct{ bytes.Buffer }

func newCanvas(width, height float64, title, note string) *canvas {
	c := new(canvas)
	c.printf(`<svg xmlns="http://www.w3.org/2000/svg" width="%g" height="%g" viewBox="0 0 %[1]g %[2]g" role="img">`, width, height)
	c.printf("<title>%s</title>\n<style>%s</style>", html.EscapeString(title), style)
	c.printf(`<rect class="paper" x=".5" y=".5" width="%g" height="%g" rx="6"/>`, width-1, height-1)
	c.text("title", margin, 27, title)
	c.text("note dim", margin, height-12, note)
	return c
}

func (c *canvas) printf(format string, args ...any) { fmt.Fprintf(c, format+"\n", args...) }

func (c *canvas) text(class string, x, y float64, s string) {
	c.printf(`<text class="%s" x="%.1f" y="%.1f">%s</text>`, class, x, y, html.EscapeString(s))
}

func (c *canvas) finish() []byte {
	c.printf("</svg>")
	return c.Bytes()
}
