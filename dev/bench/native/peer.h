// What each library's file provides, and the calls that Go makes.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { AES_KEY_SIZE = 16, AES_IV_SIZE = 16, HEADER_SIZE = 8, TAG_SIZE = 16 };

// rust/src/lib.rs has the same layout.
typedef struct {
	uint8_t *dst;
	const uint8_t *src;
	size_t len;
	const uint8_t *key, *iv;
} stream;

typedef struct task task;

typedef struct {
	const char *algorithm, *method;
	// Processes each of the task's streams once.
	void (*run)(task *);
	// Optional. Sets the task's state, or returns false to decline the work.
	bool (*prepare)(task *);
	// Optional. Frees the task's state.
	void (*release)(task *);
	// Tells apart the peers that share their functions.
	int variant;
} peer;

// A task is a peer bound to its streams.
struct task {
	peer peer;
	const stream *streams;
	size_t count;
	void *state;
};

typedef struct {
	const char *name;
	// Initialises the library, if that is still to do, and returns its version.
	const char *(*start)(void);
	const peer *peers;
	size_t count;
} library;

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define EACH_STREAM(s, t) for (const stream *s = (t)->streams; s < (t)->streams + (t)->count; s++)

// Ends the program if a library's call has failed.
#define MUST(ok) ((ok) ? (void)0 : fail(__FILE__, #ok))
_Noreturn void fail(const char *file, const char *call);

// Returns zeroed memory that starts on a cache line, for free.
void *allocate(size_t size);

// Returns where stream i keeps its keys among those of all the task's streams.
// They lie in no order of address, as those of a server's connections would.
static inline size_t key_slot(const task *t, size_t i) { return i * 1000003 % t->count; }

const library *library_at(size_t index); // NULL after the last
const char *library_start(const library *);
task *task_new(peer, const stream *, size_t count); // NULL if the peer declines
void task_run(task *, size_t times);
void task_free(task *);
