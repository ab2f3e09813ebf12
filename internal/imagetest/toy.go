package imagetest

import "github.com/kxray/kxray/internal/kerneltest"

// Source is a toy with the shape of a kernel. Tests find its lines by their comments, with [Line].
func Source() kerneltest.Files {
	return kerneltest.Files{
		"include/linux/toy.h": header, "fs/write.c": write, "mm/page.c": page, "init/main.c": initial, "kernel/sched.c": sched,
		"arch/x86/entry.S": entry, "drivers/toy-disk.c": module, "toy.lds": script,
		// A decoy: built in a folder called "tools", the longest ending of the real file's path is this one.
		"tools/fs/write.c": "",
	}.Whole()
}

const header = `#define noinline __attribute__((noinline))
#define always static inline __attribute__((always_inline))
#define SYSCALL_DEFINE1(name, type, arg) \
	long __ia32_sys_##name(type arg) { return poke(arg) + 1; } \
	long __x64_sys_##name(type arg)
#define GETTER(name, \
	       value) int get_##name(void) { return value; }
#define per_cpu __attribute__((section(".data..percpu")))

struct list_head { struct list_head *next, *prev; };
typedef long word;
typedef short half;
typedef struct { int counter; } atomic_t;
enum mood { CALM, ANGRY = -2 };
struct packet {
	char tag;
	word length;
	unsigned int urgent : 1;
	int delta : 4;
	unsigned int : 3;
	unsigned int kind : 12;
	union {
		half port;
		struct { char low, high; };
	};
	enum mood mood;
	int (*send)(struct packet *, const char *const *);
	const char *name;
	struct hidden *hidden;
	half grid[2][3];
	_Bool done;
};
extern volatile long sink;
long poke(long);
always long bump(long n)
{
	return poke(n + 1) + sink; /* bump */
}
`

const write = `#include <linux/toy.h>
struct twin { char a; } write_twin;
always long check(long n)
{
	return bump(n) * sink; /* check */
}
noinline long toy_write(long n) /* toy_write */
{
	return check(n) - sink; /* write */
}
static noinline long helper(long n) /* fs helper */
{
	return sink + n;
}
static noinline long same(void) { return sink; } /* fs same */
SYSCALL_DEFINE1(write, long, n) /* sys_write */
{
	return toy_write(n) + helper(n) + same();
}
GETTER(answer, /* getter */
       42)
long last(void);
long across(void) { return last() * 3; } /* across */
#ifdef CONFIG_SMP
long lock(void) { return 1; } /* smp lock */
#else
long lock(void) { return 2; } /* up lock */
#endif
`

const page = `#include <linux/toy.h>
struct twin { long a, b; } page_twin;
struct hidden { int secret; } hidden = { 7 };
volatile long sink; /* sink */
static noinline long helper(long n) /* mm helper */
{
	sink = n; sink = n + 1; sink = n + 2; sink = n + 3; sink = n + 4; sink = n + 5;
	return sink;
}
static noinline long same(void) { return sink; } /* mm same */
noinline long poke(long n)
{
	return helper(n) + same();
}
noinline __attribute__((noreturn)) void panic(void)
{
	for (;;)
		sink++;
}
noinline void give_up(void)
{
	panic(); /* give up */
}
long last(void) { return sink; } /* last */
`

const initial = `#include <linux/toy.h>
const char linux_banner[] = "Linux version 6.12.1-toy (nobody) #1\n";
struct { char sysname[65], release[65]; } init_uts_ns = { "Linux", "6.12.1-toy" };
extern struct hidden hidden;
static int send(struct packet *p, const char *const *words) { struct local { char tag; } volatile l = { p->tag }; return l.tag; }
struct packet packet = { 'p', -5, 1, -3, 0xabc, { .port = 0x0102 }, ANGRY, send, "hello", &hidden, { { 1, 2, 3 }, { 4 } }, 1 };
atomic_t users = { 3 };
char huge[5 << 20];
`

const sched = `#include <linux/toy.h>
struct signal_struct { struct list_head thread_head; };
struct task_struct {
	unsigned int __state, flags;
	int exit_state;
	struct { struct list_head tasks; int pid, tgid; };
	struct task_struct *real_parent;
	struct signal_struct *signal;
	struct list_head thread_node;
	char comm[16];
};
extern struct task_struct init_task, shell, shell_thread, worker;
struct signal_struct shell_signal = { { &shell.thread_node } }, worker_signal = { { &worker.thread_node } };
struct task_struct init_task = { .tasks = { &shell.tasks }, .real_parent = &init_task, .comm = "swapper" };
struct task_struct shell = { 1, 0, 0, { { &worker.tasks }, 1, 1 }, &init_task, &shell_signal, { &shell_thread.thread_node }, "sh" };
struct task_struct shell_thread = { 0, 0, 0, { { 0 }, 3, 1 }, &init_task, &shell_signal, { &shell_signal.thread_head }, "sh-thread" };
struct task_struct worker = { 0x402, 0x200000, 0, { { &init_task.tasks }, 2, 2 }, &shell, &worker_signal, { &worker_signal.thread_head }, "worker" };

per_cpu long spare = 1, hits = 1;
long areas[3][2] = { { 10, 10 }, { 0, 0 }, { 12, 12 } };
void *__per_cpu_offset[3] = { areas[0], areas[1], areas[2] };
unsigned int nr_cpu_ids = 3;
unsigned long __cpu_possible_mask = 5;
`

const entry = `#define SYM_CODE_START(name) .globl name; name:
#define SYM_CODE_END(name) .size name, . - name
	.text
SYM_CODE_START(entry) /* entry */
	nop
inner:
	call toy_write /* entry call */
	ret
SYM_CODE_END(entry)
	.section .note.GNU-stack, ""
`

const module = `#include <linux/toy.h>
struct disk { char id; struct list_head queue; } disk;
long disk_read(long n)
{
	return bump(n) * sink; /* disk read */
}
__attribute__((section(".init.text"))) long disk_init(void)
{
	return sink; /* disk init */
}
`

const script = `SECTIONS {
	. = BASE;
	.text : { _stext = .; *(.text .text.*) }
	.notes : { *(.note.gnu.build-id) }
	.data : { *(.rodata .rodata.* .data .data.rel*) }
	.bss : { *(.bss COMMON) }
	.data..percpu 0 : { __per_cpu_start = .; *(.data..percpu) __per_cpu_end = .; }
}
`
