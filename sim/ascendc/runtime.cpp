// The child's side of the channel to the simulator: batching of calls, one fiber for each core, and crash reports.
// It is a unit of its own so that the system's headers do not take names from the user's kernel.
#include <elf.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <ucontext.h>
#include <unistd.h>

using Word = long;
extern char __executable_start, etext, *__libc_stack_end;
Word block_idx, block_num;

namespace ascendsim {
struct Ticket { Word number; };
struct Place { Word address, nbytes; };
void* current_pipe;

namespace {
// These agree with child.py.
enum Command { START, RESUME, RETURN, MAP, HIDE, UNMAP };
enum Marker { DEFINE = -1, END_OF_LOOP = -2 };
constexpr Word UB_BASE = 1L << 28, UB_BACKING = 1 << 20, WINDOW_BITS = 35, WINDOWS = 4096;

constexpr Word STACK_BYTES = 1 << 23, BATCH = 1 << 13, MAX_KEY = 512, MAX_FRAMES = 48;
constexpr Word CALLS = 1 << 16, OPEN_LOOPS = 32, LOOP_LENGTH = 1 << 12, PLACES = 1024;

struct Fiber { ucontext_t context; char* stack; Word block; void* pipe; } fibers[512], *fiber;
ucontext_t host;
void (*body)(void*);
void* body_arguments;
int from_simulator, to_simulator, crash_channel, memory_file;

Word batch[4 * BATCH], batched = 2, answer[BATCH];
bool unsettled;
struct { char kind; Word value; } key[MAX_KEY];
Word key_length, moving[MAX_KEY], moving_length, operand, tickets;
bool has_operand;
unsigned long hash;
struct { unsigned long hash; Word number; } calls[CALLS];
Word call_count;
struct Loop { Word call, ticket, length, addresses[LOOP_LENGTH]; } loops[OPEN_LOOPS];
Word loop_count;
struct { Word ticket; Place place; } places[PLACES];
struct { Word epoch, word; } remembered[64];
Word epoch = 1;
struct { Word start, end; } windows[WINDOWS];

template <typename Transfer> void transfer_all(Transfer transfer, int channel, void* data, Word nbytes)
{
    for (Word done = 0, step; done < nbytes; done += step)
        if ((step = transfer(channel, (char*)data + done, nbytes - done)) <= 0) _exit(1);
}

void flush(bool waits)
{
    batch[0] = batched - 2, batch[1] = waits;
    transfer_all(write, to_simulator, batch, 8 * batched);
    batched = 2;
}

void close_loops()
{
    for (Loop* loop = loops; loop < loops + loop_count; ++loop) {
        batch[batched++] = loop->call, batch[batched++] = loop->ticket, batch[batched++] = loop->length;
        memcpy(batch + batched, loop->addresses, 8 * loop->length);
        if ((batched += loop->length) > BATCH) flush(false);
    }
    batch[batched++] = END_OF_LOOP;
    loop_count = 0;
}

// Return addresses, as offsets in the executable, from a frame out to the first of its fiber or of the host.
Word walk(Word* frame, Word* found)
{
    Word count = 0;
    const char* stack = fiber ? fiber->stack : __libc_stack_end - STACK_BYTES;
    while (count < MAX_FRAMES && (unsigned long)((char*)frame - stack) < STACK_BYTES - 16) {
        if ((char*)frame[1] > &__executable_start && (char*)frame[1] < &etext) found[count++] = (char*)frame[1] - &__executable_start - 1;
        if ((Word*)frame[0] <= frame) break;
        frame = (Word*)frame[0];
    }
    return count;
}

#define MIX(value) (hash = (hash ^ (value)) * 0x9E3779B97F4A7C15, hash ^= hash >> 29)
#define ADD_TO_KEY(new_kind, new_value) (key[key_length].kind = new_kind, MIX(key[key_length++].value = (Word)new_value))

// A call's first use defines it, as JSON: its frames, then its name and constant arguments.
void define(Word number, const Word* frames, Word depth)
{
    char *text = (char*)(batch + batched + 3), *end = text + sprintf(text, "[[0");
    for (Word at = 0; at < depth; ++at) end += sprintf(end, ",%ld", frames[at]);
    *end++ = ']';
    for (Word at = 0; at < key_length; ++at) {
        char kind = key[at].kind;
        end += sprintf(end, kind == '[' ? ",[\"%.200s\"" : kind == ']' ? "]" : kind == 't' ? ",\"%.200s\"" : ",%ld", key[at].value);
    }
    Word length = (end + sprintf(end, "]]       ") - text) / 8;
    batch[batched] = DEFINE, batch[batched + 1] = number, batch[batched + 2] = length;
    batched += 3 + length;
}

Word call_number()
{
    Word frames[MAX_FRAMES], depth = walk((Word*)__builtin_frame_address(0), frames);
    for (Word at = 0; at < depth; ++at) MIX(frames[at]);
    if (call_count > CALLS / 2 && !loop_count) memset(calls, call_count = 0, sizeof calls);
    Word slot = hash % CALLS;
    while (calls[slot].hash && calls[slot].hash != hash) slot = (slot + 1) % CALLS;
    if (!calls[slot].hash) calls[slot] = {hash, call_count++}, define(calls[slot].number, frames, depth);
    key_length = 0, hash = 1;
    return calls[slot].number;
}

void append_call()
{
    Word number = call_number();
    batch[batched++] = number;
    for (Word at = 0; at < moving_length; ++at) batch[batched++] = moving[at];
    if (has_operand) batch[batched++] = operand;
    moving_length = has_operand = 0;
}

void run_block();

// Obeys the simulator until it answers the host code.
void serve()
{
    for (Word header[2];;) {
        transfer_all(read, from_simulator, header, sizeof header);
        transfer_all(read, from_simulator, answer, 8 * header[1]);
        char* address = (char*)answer[0];
        if (header[0] == RETURN) return;
        if (header[0] == MAP) {
            if (mmap(address, answer[1], PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED_NOREPLACE, memory_file, answer[2]) != address) _exit(1);
            windows[answer[0] >> WINDOW_BITS] = {answer[0], answer[0] + answer[1]};
        }
        if (header[0] == HIDE) mprotect(address, answer[1], PROT_NONE);
        if (header[0] == UNMAP) munmap(address, answer[1]), windows[answer[0] >> WINDOW_BITS] = {};
        if (header[0] > RESUME) continue;
        fiber = fibers + answer[header[1] - 1];
        if (header[0] == START) {
            if (!fiber->stack) fiber->stack = (char*)mmap(0, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
            mprotect(fiber->stack, 1 << 16, PROT_NONE);
            fiber->block = answer[0], fiber->pipe = nullptr;
            getcontext(&fiber->context);
            fiber->context.uc_stack = {fiber->stack, 0, STACK_BYTES};
            makecontext(&fiber->context, run_block, 0);
        }
        if (block_idx != fiber->block) ++epoch;
        block_idx = fiber->block, current_pipe = fiber->pipe;
        swapcontext(&host, &fiber->context);
        fiber->pipe = current_pipe, fiber = nullptr;
    }
}

const Word* wait()
{
    flush(true);
    unsettled = false;
    if (fiber) swapcontext(&fiber->context, &host);
    else serve();
    return answer;
}

void report_crash(int signal, siginfo_t*, void* raw)
{
    mcontext_t& registers = ((ucontext_t*)raw)->uc_mcontext;
#ifdef __aarch64__
    Word counter = registers.pc, frame = registers.regs[29];
#else
    Word counter = registers.gregs[REG_RIP], frame = registers.gregs[REG_RBP];
#endif
    Word report[2 + MAX_FRAMES] = {signal, (char*)counter < &etext ? (char*)counter - &__executable_start : 0};
    if (signal == SIGTERM && !fiber) frame = 0;  // the simulator asks where a kernel is, and none is running
    transfer_all(write, crash_channel, report, 8 * (2 + walk((Word*)frame, report + 2)));
    if (signal != SIGTERM) close_loops(), flush(false);
    _exit(128 + signal);
}

__attribute__((constructor(101))) void connect()
{
    const char* channels = getenv("ASCENDSIM_CHANNELS");
    if (!channels) return;
    sscanf(channels, "%d %d %d %d", &from_simulator, &to_simulator, &crash_channel, &memory_file);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setvbuf(stdout, nullptr, _IOLBF, 0);
    static char spare[1 << 17];
    stack_t stack{spare, 0, sizeof spare};
    sigaltstack(&stack, nullptr);
    struct sigaction action{};
    action.sa_sigaction = report_crash, action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGTERM};
    for (int signal : signals) sigaction(signal, &action, nullptr);
    hash = 1;
}
}  // namespace

void open_list(const char* name) { ADD_TO_KEY('[', name); }
void close_list() { ADD_TO_KEY(']', 0); }
void put_word(Word value) { ADD_TO_KEY('w', value); }
void put_text(const char* text) { ADD_TO_KEY('t', text); }
void put_moving(Word value) { moving[moving_length++] = value; }
void put_operand(Word value) { operand = value, has_operand = true; }
Ticket new_ticket() { return {++tickets}; }
char* ub_pointer(Word address) { return (char*)(UB_BASE + (fiber - fibers) * UB_BACKING + address); }

void send()
{
    if (loop_count) close_loops();
    if (!strchr((char*)key[0].value, '/')) ++epoch;  // the table's calls are named ROW/FORM
    append_call();
    unsettled = true;
    if (batched > BATCH) flush(false);
}

const Word* send_and_wait() { return send(), wait(); }
void settle() { if (unsettled) wait(); }

Word ask_once(const char* name, Word argument)
{
    if (remembered[argument].epoch != epoch) {
        open_list(name), put_word(argument), append_call();
        const Word word = wait()[0];
        remembered[argument] = {epoch, word};
    }
    return remembered[argument].word;
}

Place place_of(Ticket ticket)
{
    auto& known = places[ticket.number % PLACES];
    if (known.ticket != ticket.number) {
        open_list("Resolve"), open_list("ticket"), put_moving(ticket.number), close_list(), append_call();
        wait();
        known = {ticket.number, {answer[0], answer[1]}};
    }
    return known.place;
}

void* in_gm(const void* pointer)
{
    static char* copies[32];
    auto* header = (Elf64_Ehdr*)&__executable_start;
    auto* segments = (Elf64_Phdr*)(&__executable_start + header->e_phoff);
    for (int at = 0; fiber && at < header->e_phnum && at < 32; ++at) {
        const char* start = &__executable_start + segments[at].p_vaddr;
        if (segments[at].p_type != PT_LOAD || (unsigned long)((char*)pointer - start) >= segments[at].p_memsz) continue;
        if (!copies[at]) {
            open_list("Constants"), put_word(segments[at].p_memsz);
            copies[at] = (char*)memcpy((void*)send_and_wait()[0], start, segments[at].p_filesz);
        }
        return copies[at] + ((char*)pointer - start);
    }
    return (void*)pointer;
}

void* touch(const char* op, Ticket ticket, Word address, Word nbytes)
{
    static Word dummy[2];
    bool is_gm = ticket.number < 0;
    if (!is_gm) address += place_of(ticket).address;
    if (loop_count == OPEN_LOOPS) close_loops();
    if (unsettled) wait();
    open_list("Touch"), put_text(op), put_word(nbytes);
    Word call = call_number();
    Loop* loop = loops;
    while (loop < loops + loop_count && (loop->call != call || loop->ticket != ticket.number)) ++loop;
    if (loop == loops + loop_count) ++loop_count, loop->call = call, loop->ticket = ticket.number, loop->length = 0;
    loop->addresses[loop->length++] = address;
    if (loop->length == LOOP_LENGTH) close_loops();
    if (batched > BATCH) flush(false);
    auto& window = windows[(unsigned long)address >> WINDOW_BITS & (WINDOWS - 1)];
    if (is_gm ? address >= window.start && address + nbytes <= window.end : address >= 0 && address + nbytes <= UB_BACKING)
        return is_gm ? (char*)address : ub_pointer(address);
    return memset(dummy, 0, sizeof dummy);
}

void launch(const char* name, Word blocks, void (*new_body)(void*), void* arguments)
{
    body = new_body, body_arguments = arguments, block_num = blocks, tickets = 1;
    // Sites and tickets are numbered afresh in each launch.
    memset(places, 0, sizeof places);
    memset(calls, call_count = 0, sizeof calls);
    open_list("Launch"), put_text(name), put_word(blocks), send_and_wait();
}

namespace {
void run_block() { body(body_arguments), open_list("BlockEnd"), send_and_wait(); }
}
}  // namespace ascendsim
