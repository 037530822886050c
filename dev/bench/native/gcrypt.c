//go:build native

#include "peer.h"

#include <gcrypt.h>
#include <stdlib.h>

static const char *start(void) {
	const char *version = gcry_check_version(NULL);
	gcry_control(GCRYCTL_INITIALIZATION_FINISHED, 0);
	return version;
}

// The one-shot call keeps its context on the stack.
static void run_hash(task *t) {
	EACH_STREAM(s, t) gcry_md_hash_buffer(t->peer.variant, s->dst, s->src, s->len);
}

static void set_up(gcry_cipher_hd_t handle, const stream *s) {
	MUST(gcry_cipher_setkey(handle, s->key, AES_KEY_SIZE) == 0);
	MUST(gcry_cipher_setiv(handle, s->iv, AES_IV_SIZE) == 0);
}

static bool prepare_cbc(task *t) {
	gcry_cipher_hd_t *handle = t->state = allocate(t->count * sizeof *handle);
	EACH_STREAM(s, t) {
		MUST(gcry_cipher_open(handle, GCRY_CIPHER_AES128, GCRY_CIPHER_MODE_CBC, 0) == 0);
		set_up(*handle++, s);
	}
	return true;
}

static void run_encrypt(task *t) {
	gcry_cipher_hd_t *handle = t->state;
	EACH_STREAM(s, t) gcry_cipher_encrypt(*handle++, s->dst, s->len, s->src, s->len);
}

static void run_decrypt(task *t) {
	gcry_cipher_hd_t *handle = t->state;
	EACH_STREAM(s, t) gcry_cipher_decrypt(*handle++, s->dst, s->len, s->src, s->len);
}

static void release_cbc(task *t) {
	gcry_cipher_hd_t *handles = t->state;
	for (size_t i = 0; i < t->count; i++)
		gcry_cipher_close(handles[i]);
	free(handles);
}

// There is no set-up peer: libgcrypt puts off the decryption schedule until it first decrypts.
static const peer peers[] = {
	{"md5", "", run_hash, .variant = GCRY_MD_MD5},
	{"sha256", "", run_hash, .variant = GCRY_MD_SHA256},
	{"sha512", "", run_hash, .variant = GCRY_MD_SHA512},
	{"blake2b", "", run_hash, .variant = GCRY_MD_BLAKE2B_512},
	{"blake2s", "", run_hash, .variant = GCRY_MD_BLAKE2S_256},
	{"cbc-encrypt", "", run_encrypt, prepare_cbc, release_cbc},
	{"cbc-decrypt", "", run_decrypt, prepare_cbc, release_cbc},
};

const library gcrypt = {"libgcrypt", start, peers, LENGTH(peers)};
