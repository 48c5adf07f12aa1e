// How a call reaches the simulator. Nothing here knows what any call means.
#pragma once
#include <stddef.h>
#include <stdint.h>

#include <type_traits>

namespace ascendsim {
using Word = int64_t;

// A call is its name and its constant words, which are sent once, and its moving words, which are sent every time.
void open_list(const char* name);
void close_list();
void put_word(Word value);
void put_text(const char* text);
void put_moving(Word value);
void put_operand(Word value);
void send();
// Sends the call and waits until it has taken effect.
const Word* send_and_wait();
void settle();
// For a question whose answer no call of the instruction table can change. The argument is below 64.
Word ask_once(const char* name, Word argument);

// A ticket stands for an object that the simulator makes: a queue, or a buffer. 0 is none, and 1 is the whole of UB.
struct Ticket { Word number; };
Ticket new_ticket();
struct Place { Word address, nbytes; };
Place place_of(Ticket ticket);
char* ub_pointer(Word address);
// The same pointer, unless it is to one of the kernel's own constant tables, which the device keeps in GM.
void* in_gm(const void* pointer);
// Lists a scalar access, and returns its memory; or a dummy, if that is not the kernel's. Ticket -1 means GM.
void* touch(const char* op, Ticket ticket, Word address, Word nbytes);

void launch(const char* name, Word blocks, void (*body)(void*), void* arguments);
extern void* current_pipe;

template <typename T> struct Identity { using Type = T; };
template <typename T> using Same = typename Identity<T>::Type;  // keeps an argument out of type deduction

template <typename T> constexpr const char* dtype_name()
{
    using U = std::remove_cv_t<T>;
    constexpr const char* integers[] = {"uint8", "int8", "uint16", "int16", "uint32", "int32", "", "", "uint64", "int64"};
    if constexpr (std::is_same_v<U, bool>) return "bool";
    else if constexpr (std::is_integral_v<U>) return integers[sizeof(U) / 2 * 2 + std::is_signed_v<U>];
    else if constexpr (std::is_floating_point_v<U>) return sizeof(U) == 4 ? "float32" : "float64";
    else return U::dtype;
}

template <typename T> constexpr bool is_whole = std::is_integral_v<T> || std::is_enum_v<T>;
template <typename T> Word to_word(const T& value)
{
    if constexpr (is_whole<T>) return Word(value);
    else return __builtin_bit_cast(Word, double(value));
}
template <typename T> T from_word(Word word)
{
    if constexpr (is_whole<T>) return T(word);
    else return T(__builtin_bit_cast(double, word));
}

// Each kind of argument has a put_argument; the generated ones for structs are found by argument-dependent lookup.
template <typename T> auto put_argument(const T& value) -> decltype(void(double(value)))
{
    if constexpr (is_whole<T>) put_word(Word(value));
    else open_list("float"), put_word(to_word(value)), close_list();
}
inline void put_argument(const char* text) { put_text(text); }
inline void put_argument(Ticket ticket) { open_list("ticket"), put_moving(ticket.number), close_list(); }

template <typename T> struct Scalar { T value; };
template <typename T> void put_argument(const Scalar<T>& scalar)
{
    open_list("scalar"), put_word(!is_whole<T>), put_operand(to_word(scalar.value)), close_list();
}

template <typename T> struct Items { const T* first; int count; };
template <typename T> void put_argument(const Items<T>& items)
{
    open_list("tuple");
    for (int at = 0; at < items.count; ++at) put_argument(items.first[at]);
    close_list();
}

template <typename... Fields> void put_struct(const char* name, const Fields&... fields)
{
    open_list(name), (put_argument(fields), ...), close_list();
}

template <typename... Arguments> void record(const char* name, const Arguments&... arguments)
{
    open_list(name), (put_argument(arguments), ...), send();
}
template <typename... Arguments> const Word* ask(const char* name, const Arguments&... arguments)
{
    open_list(name), (put_argument(arguments), ...);
    return send_and_wait();
}
}  // namespace ascendsim

extern int64_t block_idx, block_num;
