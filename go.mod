module github.com/hotpath/hotpath

go 1.26

require (
	golang.org/x/sys v0.42.0
	golang.org/x/term v0.1.0
	golang.org/x/text v0.3.8
)
