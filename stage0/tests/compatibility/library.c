/* What the header of library.wat has promised. */
#include "library.h"
#include "pin.h"

typedef enum library_status status;
typedef struct library_imports imports;

MEMBER(struct library_v128, 0, bytes, uint8_t[16]);
MEMBER(imports, 0, host__log, uint32_t (*)(uint32_t, uint64_t, float, double, struct library_v128, uintptr_t));
MEMBER(imports, 8, my_x2Dhost__two_x2Eresults, void (*)(uint32_t *, double *));
MEMBER(imports, 16, host__base, uint64_t);

TYPE(library_bytes_memory, uint8_t *(uint64_t *));
TYPE(library_global_count, uint32_t *(void));
TYPE(library_global_scale, const float *(void));
TYPE(library_call_a_x2Eb, status(uint32_t, uintptr_t, uint64_t *, double *));

TYPE(library_instantiate, status(const imports *));
TYPE(library_set_arguments, void(char **));
TYPE(library_memory, uint8_t *(void));
TYPE(library_memory_size, uint64_t(void));
TYPE(library_memory_range, void *(uint64_t, uint64_t));
TYPE(library_trap, void(void));
TYPE(library_exit_status, uint32_t(void));
TYPE(library_message, const char *(status));
TYPE(library_report, void(status, int));
