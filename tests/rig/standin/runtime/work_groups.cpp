// Running a grid on the calling thread. Groups go one by one. The work-items of a group are
// fibers, which give way to each other at barriers.
#include <sys/mman.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "runtime.h"
#include "work_item.h"

standin_position standin_work_item;

// Leave the current stack, noting its top in `saved`, and carry on with another. swapcontext
// does the same far more slowly, because it makes a system call.
extern "C" __attribute__((visibility("hidden"))) void switch_stack(void** saved, void* next);
asm(R"(
    .pushsection .text
switch_stack:
    push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
    ret
    .popsection
)");

namespace {

using standin::max_group_size;

constexpr size_t saved_registers = 6;  // As pushed above.
constexpr size_t stack_size = 256 << 10;
constexpr size_t guard_size = 4 << 10;

enum class State { not_started, ready, at_wave_sync, at_barrier, finished };

struct Item {
    void* stack_pointer;
    State state;
};

ihipModuleSymbol_t::Wrapper kernel;
const void* kernel_arguments;
Item items[max_group_size];
size_t item_count;
size_t current;
void* scheduler_stack_pointer;

void make_current(size_t index) {
    const size_t* size = standin_work_item.local_size;
    current = index;
    standin_work_item.local_id[0] = index % size[0];
    standin_work_item.local_id[1] = index / size[0] % size[1];
    standin_work_item.local_id[2] = index / size[0] / size[1];
}

void give_way(State state) {
    items[current].state = state;
    switch_stack(&items[current].stack_pointer, scheduler_stack_pointer);
}

// An item that finishes hands its stack to the next, so a kernel without barriers needs one fiber.
[[noreturn]] void fiber_main() {
    for (;;) {
        items[current].state = State::ready;
        kernel(kernel_arguments);
        bool next_is_new =
            current + 1 < item_count && items[current + 1].state == State::not_started;
        if (!next_is_new) give_way(State::finished);  // Never resumed.
        items[current].state = State::finished;
        make_current(current + 1);
    }
}

char* map_stacks() {
    void* memory = mmap(nullptr, max_group_size * stack_size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) {
        perror("stand-in: cannot map the work-items' stacks");
        abort();
    }
    char* stacks = static_cast<char*>(memory);
    for (size_t index = 0; index < max_group_size; index++)
        mprotect(stacks + index * stack_size, guard_size, PROT_NONE);
    return stacks;
}

// A stack from which switch_stack "returns" into fiber_main.
void* new_stack(size_t index) {
    static char* const stacks = map_stacks();
    size_t stagger = index % 64 * 64;  // Or every stack top would compete for one cache set.
    void** top = reinterpret_cast<void**>(stacks + (index + 1) * stack_size - stagger);
    *--top = nullptr;  // fiber_main's own return address, which also aligns the stack.
    *--top = reinterpret_cast<void*>(fiber_main);
    return top - saved_registers;
}

// Give a turn to each item that is not held at a barrier. The order matters: MIOpen's block-wise
// reductions with indices count on lock step, which only ascending order imitates.
void take_turns(bool descending) {
    for (size_t turn = 0; turn < item_count; turn++) {
        size_t index = descending ? item_count - 1 - turn : turn;
        Item& item = items[index];
        if (item.state == State::finished || item.state == State::at_barrier) continue;
        if (item.state == State::not_started) item.stack_pointer = new_stack(index);
        make_current(index);
        switch_stack(&scheduler_stack_pointer, item.stack_pointer);
    }
}

// Make ready the items that wait in this state, and say whether there were any.
bool release(State waiting) {
    bool any = false;
    for (size_t index = 0; index < item_count; index++) {
        if (items[index].state != waiting) continue;
        items[index].state = State::ready;
        any = true;
    }
    return any;
}

void run_group(bool descending) {
    const size_t* size = standin_work_item.local_size;
    item_count = size[0] * size[1] * size[2];
    std::fill_n(items, item_count, Item{nullptr, State::not_started});
    // A barrier opens only when no item is still on its way there.
    do take_turns(descending);
    while (release(State::at_wave_sync) || release(State::at_barrier));
}

}  // namespace

void standin_barrier() { give_way(State::at_barrier); }

void standin_wave_sync() { give_way(State::at_wave_sync); }

void standin::run_grid(ihipModuleSymbol_t::Wrapper wrapper, const void* arguments,
                       const size_t (&global_size)[3], const size_t (&local_size)[3]) {
    kernel = wrapper;
    kernel_arguments = arguments;
    bool descending = getenv("STANDIN_REVERSE");
    standin_position& position = standin_work_item;
    size_t group_total = 1;
    for (int axis = 0; axis < 3; axis++) {
        position.global_size[axis] = global_size[axis];
        position.full_local_size[axis] = local_size[axis];
        position.group_count[axis] = (global_size[axis] + local_size[axis] - 1) / local_size[axis];
        group_total *= position.group_count[axis];
    }
    for (size_t group = 0; group < group_total; group++) {
        size_t rest = group;
        for (int axis = 0; axis < 3; axis++) {
            position.group_id[axis] = rest % position.group_count[axis];
            rest /= position.group_count[axis];
            size_t items_left = global_size[axis] - position.group_id[axis] * local_size[axis];
            position.local_size[axis] = std::min(local_size[axis], items_left);
        }
        run_group(descending);
    }
}
