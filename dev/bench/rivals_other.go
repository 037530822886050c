//go:build !amd64

package main

func sha256Server() []peer { return nil }
