/* Going to and fro between the host's stack and the module's. */
#pragma once

/* In a function that __call_on_stack has called: where the unused part of the earlier stack starts. That is
   the frame record of __call_on_stack, to which the function's own leads. */
#define STACK_LEFT_BEHIND() (*(char **)__builtin_frame_address(0))

/* For a library's imports. The first traps if calls that go back and forth have nearly filled the host's stack.
   The second calls `function(argument)` there. */
void __wasm_need_host_stack(void);
void __wasm_call_host(void (*function)(void *), void *argument);
