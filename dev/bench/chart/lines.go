package chart

import (
	"fmt"
	"math"
	"slices"
)

// Lines is a line chart. X is logarithmic, and Y linear from zero.
type Lines struct {
	Title, Note string
	Ticks       []Tick
	Lines       []Line
}

// A Tick labels a place on the X axis.
type Tick struct {
	X     float64
	Label string
}

// A Line is one contender's figures, in order of X.
type Line struct {
	Role   Role
	Name   string
	Points []Point
}

// A Point has positive coordinates.
type Point struct{ X, Y float64 }

const (
	linesWidth, linesHeight = 760, 320
	left, right             = 48, linesWidth - 36
	top, bottom             = plotTop + 24, linesHeight - noteRoom - 24
)

// SVG draws the chart.
func (l Lines) SVG() []byte {
	minX, maxX, maxY := math.Inf(1), 0.0, 0.0
	for _, line := range l.Lines {
		for _, p := range line.Points {
			minX, maxX, maxY = min(minX, p.X), max(maxX, p.X), max(maxY, p.Y)
		}
	}
	step := gridStep(maxY)
	steps := math.Ceil(maxY / step)
	toX := func(x float64) float64 { return left + (right-left)*math.Log(x/minX)/math.Log(maxX/minX) }
	toY := func(y float64) float64 { return bottom - (bottom-top)*y/(steps*step) }

	c := newCanvas(linesWidth, linesHeight, l.Title, l.Note)
	for i := 0.0; i <= steps; i++ {
		c.printf(`<path class="grid" d="M%d %.1fH%d"/>`, left, toY(i*step), right)
		c.text("dim end", left-6, toY(i*step)+4, fmt.Sprintf("%.3g", i*step))
	}
	for _, t := range l.Ticks {
		c.printf(`<path class="grid" d="M%.1f %dV%d"/>`, toX(t.X), top, bottom+4)
		c.text("dim middle", toX(t.X), bottom+17, t.Label)
	}
	x := float64(margin)
	for _, line := range l.Lines {
		c.printf(`<polyline class="%s" points="%g,%d %g,%[3]d"/>`, line.Role, x, plotTop, x+22)
		c.text("", x+28, plotTop+4, line.Name)
		x += float64(40 + 8*len(line.Name)) // no font metrics here: 8 pixels a letter is ample
	}
	for _, line := range slices.Backward(l.Lines) { // the first goes on top
		var points []byte
		for _, p := range line.Points {
			points = fmt.Appendf(points, " %.1f,%.1f", toX(p.X), toY(p.Y))
		}
		c.printf(`<polyline class="%s" points="%s"/>`, line.Role, points[1:])
	}
	return c.finish()
}

// gridStep returns the least round number of which six reach top.
func gridStep(top float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(top/6)))
	for _, factor := range []float64{1, 2, 5} {
		if 6*factor*unit >= top {
			return factor * unit
		}
	}
	return 10 * unit
}
