//go:build native

#include "peer.h"

#include <stdlib.h>

// MD5_Init and its kin are deprecated, but faster than EVP on short messages.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/evp.h>
#include <openssl/md5.h>
#include <openssl/sha.h>

static const char *start(void) { return OpenSSL_version(OPENSSL_VERSION_STRING); }

typedef SHA_CTX SHA1_CTX;

#define DEFINE_RUN(name, HASH) \
	static void name(task *t) { \
		EACH_STREAM(s, t) { \
			HASH##_CTX context; \
			HASH##_Init(&context); \
			HASH##_Update(&context, s->src, s->len); \
			HASH##_Final(s->dst, &context); \
		} \
	}

DEFINE_RUN(run_md5, MD5)
DEFINE_RUN(run_sha1, SHA1)
DEFINE_RUN(run_sha256, SHA256)
DEFINE_RUN(run_sha512, SHA512)

// The variant is the digest's size.
static bool prepare_blake2(task *t) {
	EVP_MD *digest = EVP_MD_fetch(NULL, t->peer.variant == 64 ? "BLAKE2B-512" : "BLAKE2S-256", NULL);
	t->state = EVP_MD_CTX_new();
	MUST(EVP_DigestInit_ex2(t->state, digest, NULL));
	EVP_MD_free(digest);
	return true;
}

static void run_blake2(task *t) {
	EACH_STREAM(s, t) {
		EVP_DigestInit_ex2(t->state, NULL, NULL);
		EVP_DigestUpdate(t->state, s->src, s->len);
		EVP_DigestFinal_ex(t->state, s->dst, NULL);
	}
}

static void release_blake2(task *t) { EVP_MD_CTX_free(t->state); }

enum { DECRYPT, ENCRYPT, BOTH };

static size_t context_count(const task *t) { return t->peer.variant == BOTH ? 2 : t->count; }

// There is a context for each stream, or for set-up one for each direction.
static bool prepare_cbc(task *t) {
	EVP_CIPHER *cipher = EVP_CIPHER_fetch(NULL, "AES-128-CBC", NULL);
	EVP_CIPHER_CTX **contexts = t->state = allocate(context_count(t) * sizeof *contexts);
	for (size_t i = 0; i < context_count(t); i++) {
		bool both = t->peer.variant == BOTH;
		const stream *s = &t->streams[both ? 0 : i];
		contexts[i] = EVP_CIPHER_CTX_new();
		MUST(EVP_CipherInit_ex2(contexts[i], cipher, s->key, s->iv, both ? (int)i : t->peer.variant, NULL));
	}
	EVP_CIPHER_free(cipher);
	return true;
}

// EVP_Cipher skips EVP_CipherUpdate's buffering and padding.
static void run_cbc(task *t) {
	EVP_CIPHER_CTX **context = t->state;
	EACH_STREAM(s, t) EVP_Cipher(*context++, s->dst, s->src, s->len);
}

static void run_set_up(task *t) {
	EVP_CIPHER_CTX **contexts = t->state;
	EACH_STREAM(s, t) {
		EVP_CipherInit_ex2(contexts[DECRYPT], NULL, s->key, s->iv, DECRYPT, NULL);
		EVP_CipherInit_ex2(contexts[ENCRYPT], NULL, s->key, s->iv, ENCRYPT, NULL);
		if (s->len)
			EVP_Cipher(contexts[ENCRYPT], s->dst, s->src, s->len);
	}
}

static void release_cbc(task *t) {
	EVP_CIPHER_CTX **contexts = t->state;
	for (size_t i = 0; i < context_count(t); i++)
		EVP_CIPHER_CTX_free(contexts[i]);
	free(contexts);
}

static const peer peers[] = {
	{"md5", "", run_md5},
	{"sha1", "", run_sha1},
	{"sha256", "", run_sha256},
	{"sha512", "", run_sha512},
	{"blake2b", "", run_blake2, prepare_blake2, release_blake2, 64},
	{"blake2s", "", run_blake2, prepare_blake2, release_blake2, 32},
	{"cbc-encrypt", "", run_cbc, prepare_cbc, release_cbc, ENCRYPT},
	{"cbc-decrypt", "", run_cbc, prepare_cbc, release_cbc, DECRYPT},
	{"cbc-set-up", "", run_set_up, prepare_cbc, release_cbc, BOTH},
};

const library openssl = {"OpenSSL", start, peers, LENGTH(peers)};
