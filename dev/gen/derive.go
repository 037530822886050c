package main

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/hotpath/hotpath/dev/gen/emit"
)

// derive returns the Go files that are renamed copies of hand-written ones.
func derive(root string) ([]emit.File, error) {
	var all []emit.File
	var errs []error
	add := func(files []emit.File, err error) { all, errs = append(all, files...), append(errs, err) }
	// No shared file may name a hash that it serves, other than its own, or a
	// size that is true of only one.
	fromMD5 := func(pkg, name string) emit.Derivation {
		return emit.Derivation{
			Rename:      []string{"md5", pkg, "lanes.MD5", "lanes." + name},
			Unshareable: regexp.MustCompile(`(?i)sha-?(1|256|512)|blake2|[^.]\b(?-i:MD5)\b|\b(16|63|64|128)[ -](bytes?|bits?)\b`),
		}
	}

	// Every hash has the batch driver. MD5, SHA-1 and SHA-2 also buffer and pad alike.
	driver := []string{"batch.go", "batch_finish.go", "batch_parts.go", "batch_shared.go", "batch_write.go", "batch_test.go"}
	padded := append(slices.Clone(driver), "digest.go", "lockstep.go", "marshal.go", "summany.go", "summany_test.go", "trailer.go")
	add(fromMD5("blake2b", "BLAKE2b").Files(root, "md5", "blake2b", driver...))
	add(fromMD5("blake2s", "BLAKE2s").Files(root, "md5", "blake2s", driver...))
	add(fromMD5("sha256", "SHA256").Files(root, "md5", "sha256", padded...))
	add(fromMD5("sha512", "SHA512").Files(root, "md5", "sha512", append(padded, "shared.go", "staged.go")...))
	add(fromMD5("sha1", "SHA1").Files(root, "md5", "sha1", append(padded, "staged.go")...))
	withoutSHANI, err := fromMD5("sha256", "SHA256").File(root, "md5/staged.go", "sha256/staged.go")
	withoutSHANI.Data = bytes.Replace(withoutSHANI.Data, []byte("package "), []byte("//go:build purego || !amd64\n\npackage "), 1)
	add([]emit.File{withoutSHANI}, err)

	wider := emit.Derivation{
		Rename:      []string{"256", "512"},
		Unshareable: regexp.MustCompile(`(?i)512|\b(32|64)[ -](bytes?|bits?)\b`),
	}
	add(wider.Files(root, "sha256", "sha512", "hmac.go", "hmac_test.go", "kernels.go"))
	add(wider.Files(root, "internal/sha256block", "internal/sha512block", "standard.go"))

	mac512, err := wider.File(root, "aescbc/mac256.go", "aescbc/mac512.go")
	add([]emit.File{mac512}, err)

	names, err := sharedBLAKE2Files(root)
	errs = append(errs, err)
	add(emit.Derivation{
		Rename:      []string{"blake2b", "blake2s", "BLAKE2b", "BLAKE2s", "blake2xb", "blake2xs", "BLAKE2Xb", "BLAKE2Xs"},
		Unshareable: regexp.MustCompile(`(?i)blake2x?s|\b(128|512)\b|\b64[ -](bytes?|bits?)\b`),
	}.Files(root, "blake2b", "blake2s", names...))
	return all, errors.Join(errs...)
}

// sharedBLAKE2Files lists the hand-written files of blake2b, but for those that
// hold what truly differs from blake2s.
func sharedBLAKE2Files(root string) (names []string, err error) {
	own := regexp.MustCompile(`^(variant|variant_test|example_test)\.go$`)
	paths, err := filepath.Glob(filepath.Join(root, "blake2b", "*.go"))
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if name := filepath.Base(path); !own.MatchString(name) && !bytes.HasPrefix(data, []byte("// Code generated")) {
			names = append(names, name)
		}
	}
	return names, nil
}
