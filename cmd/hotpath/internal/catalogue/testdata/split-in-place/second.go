package p

import "strings"

func SharesHelper(s string) string { return strings.Split(s, "é")[1] }
