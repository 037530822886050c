package p

func Join(a []byte) string {
	s := ""
	for _, x := range a {
		s += string(rune(x)) + ","
	}
	return s
}

func Wrap(text string) (lines []string) {
	var line = "> " + text[:len(text)/8]
	for _, r := range text {
		if len(line) > 8 {
			lines = append(lines, line[1:])
			line = ""
		}
		line = line + string(r)
	}
	return append(lines, line)
}

func Ordered(text string, n int) string {
	var s string
	word := "a"
	change := func() string { word += "b"; return "" }
	for i := 0; i < n%8; s += "." {
		s += word + change() + text[i:i+1]
		i++
	}
	return s
}

func Result(rows [][]int) (s string) {
	for _, row := range rows {
		for _, x := range row[:len(row)%3] {
			s += string(rune(x))
		}
		s += ";"
	}
	return s[1:]
}

func Shadows(s string, a []byte) string {
	{
		s := s + "a"
		for _, x := range a {
			s = s + string(rune(x))
		}
		return s
	}
}
