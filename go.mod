module github.com/hotpath/hotpath

go 1.26

// These are the oldest versions that do the job, since importers must take them or newer ones.
require (
	// The first whose package cpu sees AES on Android arm64. It also sees AES on
	// Windows arm64 (as v0.43.0 alone does not).
	golang.org/x/sys v0.42.0
	// For hotsum's progress line.
	golang.org/x/term v0.1.0
	// For hotsum's UTF-16 lists: the first with no CVE-2020-14040 or CVE-2022-32149.
	golang.org/x/text v0.3.8
)
