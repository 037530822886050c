package p

type name string

func returnsEarly(a []string) (s string) {
	for _, x := range a {
		if s += x; x == "" {
			return
		}
	}
	return
}

func recovers(a []string) (s string) {
	defer func() { recover() }()
	for _, x := range a {
		s += x[1:]
	}
	return s
}

func breaksOut(s string, a []string) string {
outer:
	for s != "a" {
		for _, x := range a {
			if s += x; x == "" {
				break outer
			}
		}
	}
	return s
}

func named(a []name) name {
	var s name
	for _, x := range a {
		s += x
	}
	return s
}

func closure(a []string) func() string {
	s := ""
	for _, x := range a {
		s += x
	}
	return func() string { return s }
}

func pointer(a []string, f func(*string)) {
	s := ""
	for _, x := range a {
		s += x
		f(&s)
	}
}

func assigned(a []string) string {
	s := ""
	for _, x := range a {
		s += x
		s = s[1:]
	}
	return s
}

func doubled(a []string) string {
	s := "a"
	for _, x := range a {
		s += x + s
	}
	return s
}

func hidden(strings []string) string {
	s := ""
	for _, x := range strings {
		s += x
	}
	return s
}
