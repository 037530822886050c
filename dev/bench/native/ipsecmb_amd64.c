//go:build native

#include "peer.h"

#include <intel-ipsec-mb.h>
#include <stdlib.h>
#include <string.h>

// The library's lanes count bytes in 16 bits.
enum { MAX_LENGTH = 65534, HASH_BLOCK = 64, MD5_SIZE = 16, SHA256_SIZE = 32, SHA512_SIZE = 64 };

// A schedule fills whole cache lines.
typedef struct {
	_Alignas(64) uint8_t keys[11 * 16];
} schedule;

// What a stream keeps of its key.
typedef struct {
	schedule cipher;                                // in the direction at work
	uint8_t inner[SHA256_SIZE], outer[SHA256_SIZE]; // HMAC's states after the key
} secrets;

// What a frame needs while the library works on it.
typedef struct {
	uint8_t received[TAG_SIZE], computed[TAG_SIZE];
} tags;

typedef struct {
	IMB_MGR *manager;
	secrets *pool, **keys; // for each stream, a place in the pool
	IMB_JOB *jobs;         // for each stream, filled in once
	IMB_JOB burst[IMB_MAX_BURST_SIZE];
	tags tags[IMB_MAX_BURST_SIZE];
	IMB_CIPHER_DIRECTION direction;
	_Alignas(16) uint8_t inner[MD5_SIZE], outer[MD5_SIZE]; // HMAC's states after the key
} state;

static const char *start(void) { return imb_get_version_str(); }

// The variant is the manager's architecture. The newest is not always the fastest.
static bool prepare_manager(task *t) {
	static const struct {
		uint64_t features;
		void (*init)(IMB_MGR *);
	} managers[IMB_ARCH_NUM] = {
		[IMB_ARCH_SSE] = {IMB_CPUFLAGS_SSE, init_mb_mgr_sse},
		[IMB_ARCH_AVX2] = {IMB_CPUFLAGS_AVX2, init_mb_mgr_avx2},
		[IMB_ARCH_AVX512] = {IMB_CPUFLAGS_AVX512, init_mb_mgr_avx512},
	};
	if (managers[t->peer.variant].features & ~imb_get_feature_flags())
		return false;
	state *st = t->state = allocate(sizeof *st);
	MUST(st->manager = alloc_mb_mgr(0));
	managers[t->peer.variant].init(st->manager);
	MUST(imb_get_errno(st->manager) == 0);
	return true;
}

static void release(task *t) {
	state *st = t->state;
	free_mb_mgr(st->manager);
	free(st->pool);
	free(st->keys);
	free(st->jobs);
	free(st);
}

static bool fits_lanes(const task *t) {
	EACH_STREAM(s, t) {
		if (s->len == 0 || s->len > MAX_LENGTH)
			return false;
	}
	return true;
}

static void submit(IMB_MGR *manager) {
	for (IMB_JOB *done = IMB_SUBMIT_JOB_NOCHECK(manager); done;)
		done = IMB_GET_COMPLETED_JOB(manager);
}

static void flush(IMB_MGR *manager) {
	while (IMB_FLUSH_JOB(manager)) {
	}
}

static bool prepare_lanes(task *t) { return fits_lanes(t) && prepare_manager(t); }

static bool prepare_hmac(task *t) {
	if (!prepare_lanes(t))
		return false;
	state *st = t->state;
	uint8_t pad[HASH_BLOCK];
	IMB_MD5_ONE_BLOCK(st->manager, memset(pad, 0x36, sizeof pad), st->inner);
	IMB_MD5_ONE_BLOCK(st->manager, memset(pad, 0x5c, sizeof pad), st->outer);
	return true;
}

static inline void run_hash(task *t, IMB_HASH_ALG hash, size_t size) {
	state *st = t->state;
	EACH_STREAM(s, t) {
		IMB_JOB *job = IMB_GET_NEXT_JOB(st->manager);
		job->cipher_mode = IMB_CIPHER_NULL;
		job->cipher_direction = IMB_DIR_ENCRYPT;
		job->chain_order = IMB_ORDER_HASH_CIPHER;
		job->hash_alg = hash;
		job->src = s->src;
		job->hash_start_src_offset_in_bytes = 0;
		job->msg_len_to_hash_in_bytes = s->len;
		job->auth_tag_output = s->dst;
		job->auth_tag_output_len_in_bytes = size;
		job->u.HMAC._hashed_auth_key_xor_ipad = st->inner;
		job->u.HMAC._hashed_auth_key_xor_opad = st->outer;
		submit(st->manager);
	}
	flush(st->manager);
}

static void run_hmac(task *t) { run_hash(t, IMB_AUTH_MD5, MD5_SIZE); }

static void run_sha256(task *t) { run_hash(t, IMB_AUTH_SHA_256, SHA256_SIZE); }

static void run_sha512(task *t) { run_hash(t, IMB_AUTH_SHA_512, SHA512_SIZE); }

// The library does not carry the chaining value over, and is not charged for that.
static inline void describe_cbc(IMB_JOB *job, const stream *s, const schedule *keys, IMB_CIPHER_DIRECTION direction) {
	job->cipher_mode = IMB_CIPHER_CBC;
	job->cipher_direction = direction;
	job->chain_order = IMB_ORDER_CIPHER_HASH;
	job->hash_alg = IMB_AUTH_NULL;
	job->enc_keys = job->dec_keys = keys;
	job->key_len_in_bytes = AES_KEY_SIZE;
	job->iv = s->iv;
	job->iv_len_in_bytes = AES_IV_SIZE;
	job->src = s->src;
	job->dst = s->dst;
	job->cipher_start_src_offset_in_bytes = 0;
	job->msg_len_to_cipher_in_bytes = s->len;
}

// The cipher's key starts at offset in each stream's.
static bool prepare_schedules(task *t, IMB_CIPHER_DIRECTION direction, size_t offset) {
	if (!prepare_manager(t))
		return false;
	state *st = t->state;
	st->direction = direction;
	st->pool = allocate(t->count * sizeof *st->pool);
	st->keys = allocate(t->count * sizeof *st->keys);
	for (size_t i = 0; i < t->count; i++) {
		schedule encrypt, decrypt;
		IMB_AES_KEYEXP_128(st->manager, t->streams[i].key + offset, &encrypt, &decrypt);
		st->keys[i] = &st->pool[key_slot(t, i)];
		st->keys[i]->cipher = direction == IMB_DIR_ENCRYPT ? encrypt : decrypt;
	}
	return true;
}

static bool prepare_cbc(task *t, IMB_CIPHER_DIRECTION direction) {
	if (!prepare_schedules(t, direction, 0))
		return false;
	state *st = t->state;
	st->jobs = allocate(t->count * sizeof *st->jobs);
	for (size_t i = 0; i < t->count; i++)
		describe_cbc(&st->jobs[i], &t->streams[i], &st->keys[i]->cipher, direction);
	return true;
}

static bool prepare_encrypt(task *t) { return fits_lanes(t) && prepare_cbc(t, IMB_DIR_ENCRYPT); }

static bool prepare_decrypt(task *t) { return prepare_cbc(t, IMB_DIR_DECRYPT); }

static void run_jobs(task *t) {
	state *st = t->state;
	for (size_t i = 0; i < t->count; i++) {
		describe_cbc(IMB_GET_NEXT_JOB(st->manager), &t->streams[i], &st->keys[i]->cipher, st->direction);
		submit(st->manager);
	}
	flush(st->manager);
}

static void run_bursts(task *t) {
	state *st = t->state;
	for (size_t done = 0, n; done < t->count; done += n) {
		n = t->count - done < IMB_MAX_BURST_SIZE ? t->count - done : IMB_MAX_BURST_SIZE;
		IMB_SUBMIT_CIPHER_BURST_NOCHECK(st->manager, st->jobs + done, n, IMB_CIPHER_CBC, st->direction, IMB_KEY_128_BYTES);
	}
}

// Streams too long for a lane are encrypted in pieces, each chained to the one before.
static bool prepare_pieces(task *t) { return !fits_lanes(t) && prepare_cbc(t, IMB_DIR_ENCRYPT); }

static void run_pieces(task *t) {
	enum { PIECE = 32 << 10 };
	state *st = t->state;
	for (size_t offset = 0, more = true; more; offset += PIECE) {
		more = false;
		EACH_STREAM(s, t) {
			if (offset >= s->len)
				continue;
			stream piece = {s->dst + offset, s->src + offset, s->len - offset, .iv = s->iv};
			if (offset > 0)
				piece.iv = piece.dst - AES_IV_SIZE;
			if (piece.len > PIECE) {
				piece.len = PIECE;
				more = true;
			}
			describe_cbc(IMB_GET_NEXT_JOB(st->manager), &piece, &st->keys[s - t->streams]->cipher, IMB_DIR_ENCRYPT);
			submit(st->manager);
		}
		flush(st->manager);
	}
}

static inline void set_up(task *t, bool two_keys) {
	state *st = t->state;
	EACH_STREAM(s, t) {
		schedule encrypt, decrypt;
		IMB_AES_KEYEXP_128(st->manager, s->key + two_keys * AES_KEY_SIZE, &encrypt, &decrypt);
		if (two_keys)
			(t->peer.variant == IMB_ARCH_SSE ? aes_keyexp_128_enc_sse : aes_keyexp_128_enc_avx2)(s->key, &encrypt);
		if (s->len) {
			describe_cbc(IMB_GET_NEXT_JOB(st->manager), s, &encrypt, IMB_DIR_ENCRYPT);
			submit(st->manager);
			flush(st->manager);
		}
	}
}

static void run_set_up(task *t) { set_up(t, false); }

static void run_set_up_two_keys(task *t) { set_up(t, true); }

static bool prepare_frames(task *t, IMB_CIPHER_DIRECTION direction) {
	if (!fits_lanes(t) || !prepare_schedules(t, direction, TAG_SIZE))
		return false;
	state *st = t->state;
	for (size_t i = 0; i < t->count; i++) {
		uint8_t inner[HASH_BLOCK], outer[HASH_BLOCK];
		for (size_t j = 0; j < HASH_BLOCK; j++) {
			uint8_t key = j < TAG_SIZE ? t->streams[i].key[j] : 0;
			inner[j] = key ^ 0x36;
			outer[j] = key ^ 0x5c;
		}
		IMB_SHA256_ONE_BLOCK(st->manager, inner, st->keys[i]->inner);
		IMB_SHA256_ONE_BLOCK(st->manager, outer, st->keys[i]->outer);
	}
	return true;
}

static bool prepare_seal(task *t) { return prepare_frames(t, IMB_DIR_ENCRYPT); }

static bool prepare_open(task *t) { return prepare_frames(t, IMB_DIR_DECRYPT); }

// The library hashes one run of bytes, so the header's length goes where the tag belongs.
static inline void describe_frame(IMB_JOB *job, const stream *s, const secrets *key, tags *tags, IMB_CIPHER_DIRECTION direction) {
	enum { PREFIX = HEADER_SIZE + AES_IV_SIZE };
	static const uint8_t header_bits[8] = {[7] = 8 * HEADER_SIZE};
	bool sealing = direction == IMB_DIR_ENCRYPT;
	size_t padded = sealing ? s->len / AES_IV_SIZE * AES_IV_SIZE + AES_IV_SIZE : s->len - TAG_SIZE;
	uint8_t *body = (uint8_t *)s->src;
	if (sealing)
		memset(body + s->len, padded - s->len, padded - s->len);
	else
		memcpy(tags->received, body + padded, TAG_SIZE);
	memcpy(body + padded, header_bits, sizeof header_bits);

	describe_cbc(job, &(stream){s->dst, body - PREFIX, padded, .iv = s->iv}, &key->cipher, direction);
	job->cipher_start_src_offset_in_bytes = PREFIX;
	job->chain_order = sealing ? IMB_ORDER_CIPHER_HASH : IMB_ORDER_HASH_CIPHER;
	job->hash_alg = IMB_AUTH_HMAC_SHA_256;
	job->hash_start_src_offset_in_bytes = 0;
	job->msg_len_to_hash_in_bytes = PREFIX + padded + sizeof header_bits;
	job->auth_tag_output = sealing ? body + padded : tags->computed;
	job->auth_tag_output_len_in_bytes = TAG_SIZE;
	job->u.HMAC._hashed_auth_key_xor_ipad = key->inner;
	job->u.HMAC._hashed_auth_key_xor_opad = key->outer;
}

// Unlike us, the peer decrypts before the tag is checked, and leaves the padding unchecked.
static inline void run_frames(task *t, bool bursts) {
	state *st = t->state;
	for (size_t done = 0, n; done < t->count; done += n) {
		n = t->count - done < IMB_MAX_BURST_SIZE ? t->count - done : IMB_MAX_BURST_SIZE;
		const stream *group = t->streams + done;
		for (size_t i = 0; i < n; i++) {
			IMB_JOB *job = bursts ? &st->burst[i] : IMB_GET_NEXT_JOB(st->manager);
			describe_frame(job, &group[i], st->keys[done + i], &st->tags[i], st->direction);
			if (!bursts)
				submit(st->manager);
		}
		if (bursts) {
			IMB_SUBMIT_CIPHER_BURST_NOCHECK(st->manager, st->burst, n, IMB_CIPHER_CBC, st->direction, IMB_KEY_128_BYTES);
			IMB_SUBMIT_HASH_BURST_NOCHECK(st->manager, st->burst, n, IMB_AUTH_HMAC_SHA_256);
		} else {
			flush(st->manager);
		}
		for (size_t i = 0; i < n && st->direction == IMB_DIR_DECRYPT; i++) {
			MUST(memcmp(st->tags[i].received, st->tags[i].computed, TAG_SIZE) == 0);
			memcpy((uint8_t *)group[i].src + group[i].len - TAG_SIZE, st->tags[i].received, TAG_SIZE);
		}
	}
}

static void run_frame_jobs(task *t) { run_frames(t, false); }

static void run_frame_bursts(task *t) { run_frames(t, true); }

#define PEERS_OF(name, architecture) \
	{"hmac-md5", "HMAC, " name, run_hmac, prepare_hmac, release, architecture}, \
	{"sha256", name, run_sha256, prepare_lanes, release, architecture}, \
	{"sha512", name, run_sha512, prepare_lanes, release, architecture}, \
	{"seal", name " jobs", run_frame_jobs, prepare_seal, release, architecture}, \
	{"seal", name " bursts", run_frame_bursts, prepare_seal, release, architecture}, \
	{"open", name " jobs", run_frame_jobs, prepare_open, release, architecture}, \
	{"open", name " bursts", run_frame_bursts, prepare_open, release, architecture}, \
	{"cbc-encrypt", name " jobs", run_jobs, prepare_encrypt, release, architecture}, \
	{"cbc-encrypt", name " bursts", run_bursts, prepare_encrypt, release, architecture}, \
	{"cbc-encrypt", name " in pieces", run_pieces, prepare_pieces, release, architecture}, \
	{"cbc-decrypt", name " bursts", run_bursts, prepare_decrypt, release, architecture}, \
	{"cbc-set-up", name, run_set_up, prepare_manager, release, architecture}, \
	{"cbc-set-up-two-keys", name, run_set_up_two_keys, prepare_manager, release, architecture}

static const peer peers[] = {
	PEERS_OF("SSE", IMB_ARCH_SSE),
	PEERS_OF("AVX2", IMB_ARCH_AVX2),
	PEERS_OF("AVX-512", IMB_ARCH_AVX512),
};

const library ipsec_mb = {"intel-ipsec-mb", start, peers, LENGTH(peers)};
