package p

import (
	"bytes"
	"os"
	"strings"
)

func notASCII(s string) bool      { return strings.ContainsAny(s, "aé") }
func invalid(s string) bool       { return strings.ContainsAny(s, "a\xff") }
func single(s string) bool        { return strings.ContainsAny(s, "a") }
func variable(s, set string) bool { return strings.ContainsAny(s, set) }
func bySystem(s string) bool      { return strings.ContainsAny(s, os.DevNull) }
func position(c byte) int         { return strings.IndexByte("abc", c) }
func notFirst(c byte) bool        { return strings.IndexByte("abc", c) > 0 }
func substring(b []byte) bool     { return strings.Contains("abc", string(b)) }
func emptyIsNil(b []byte) []byte  { return bytes.Trim(b, "ab") }
