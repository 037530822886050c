package main

import (
	"log"

	"github.com/hotpath/hotpath/internal/cpu"
)

// selectBackends leaves the best backend in place for an empty name.
func selectBackends(hashName, aesName string) {
	selectBackend(cpu.HashTunings(), hashName)
	selectBackend(cpu.AESBackends(), aesName)
}

func selectBackend(backends []cpu.Backend, name string) {
	if name == "" {
		return
	}
	var names []string
	for _, b := range backends {
		if b.Name == name {
			b.Select()
			return
		}
		names = append(names, b.Name)
	}
	log.Fatalf("no backend %q here; there are %q", name, names)
}
