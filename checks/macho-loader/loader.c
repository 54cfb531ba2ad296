/* Runs a Mach-O executable on Linux, as the kernel and dyld would: loader PROGRAM [ARGUMENT...]

   It maps the file away from its linked address, applies its chained fixups, and binds its imports to the
   stand-in for libSystem that lies beside the loader. That library is loaded in the same way, and its own
   imports are the loader's `host_` functions and, with the prefix `linux_`, those of glibc. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bridge.h"
#include "loader.h"

#ifdef __aarch64__
enum { PROCESSOR = 0x0100000c, PAGE = 16384 };
#else
enum { PROCESSOR = 0x01000007, PAGE = 4096 };
#endif

#define MAGIC 0xfeedfacf
#define LC_MAIN 0x80000028
#define LC_DYLD_CHAINED_FIXUPS 0x80000034
enum { LC_SYMTAB = 2, LC_SEGMENT_64 = 0x19 };
enum { MH_PIE = 0x200000, MH_HAS_TLV_DESCRIPTORS = 0x800000, SG_READ_ONLY = 0x10 };
enum {
    S_MOD_INIT_FUNC_POINTERS = 9,
    S_THREAD_LOCAL_REGULAR = 0x11,
    S_THREAD_LOCAL_ZEROFILL,
    S_THREAD_LOCAL_VARIABLES,
};
enum { POINTER_64 = 2, POINTER_64_OFFSET = 6, NO_CHAIN = 0xffff, DEFINED_EXTERNAL = 0xf, MOST_SEGMENTS = 8 };

struct header {
    uint32_t magic, processor, subtype, kind, command_count, commands_size, flags, reserved;
};

struct command {
    uint32_t kind, size, words[];
};

struct section {
    char name[16], segment[16];
    uint64_t address, size;
    uint32_t offset, align, relocations, relocation_count, flags, reserved[3];
};

struct segment {
    uint32_t kind, command_size;
    char name[16];
    uint64_t address, size, offset, file_size;
    uint32_t most_protection, protection, section_count, flags;
    struct section sections[];
};

struct symbol {
    uint32_t name;
    uint8_t kind, section;
    uint16_t description;
    uint64_t value;
};

struct fixups {
    uint32_t version, starts, imports, names, import_count, import_format, name_format;
};

struct chain_starts {
    uint32_t size;
    uint16_t page_size, format;
    uint64_t segment_offset;
    uint32_t unused;
    uint16_t page_count, pages[];
};

struct image {
    const char *file;
    const struct segment *segments[MOST_SEGMENTS];
    unsigned segment_count;
    const struct command *symbols, *fixups, *main;
    /* The header's linked address, and how far from it the image lies. */
    uint64_t base;
    uintptr_t slide;
};

typedef void *resolver(const char *name);

static struct image library;

static void require(int holds, const char *rule) {
    if (!holds)
        host_refuse("the file breaks a rule:", rule);
}

static void read_commands(struct image *image) {
    const struct header *header = (const void *)image->file;
    require(header->magic == MAGIC && header->processor == PROCESSOR, "it is Mach-O for this processor");
    const struct command *command = (const void *)(header + 1);
    for (uint32_t i = 0; i < header->command_count; i++) {
        if (command->kind == LC_SEGMENT_64 && image->segment_count < MOST_SEGMENTS)
            image->segments[image->segment_count++] = (const void *)command;
        else if (command->kind == LC_SYMTAB)
            image->symbols = command;
        else if (command->kind == LC_DYLD_CHAINED_FIXUPS)
            image->fixups = command;
        else if (command->kind == LC_MAIN)
            image->main = command;
        command = (const void *)((const char *)command + command->size);
    }
    require(image->segment_count >= 2 && image->symbols && image->fixups,
            "it has segments, symbols and fixups");
}

/* Mach-O's bits of protection are Linux's. */
static void map_segments(struct image *image, int fd) {
    const struct segment *last = image->segments[image->segment_count - 1];
    unsigned first = image->segments[0]->protection == 0;
    image->base = image->segments[first]->address;
    size_t span = last->address + last->size - image->base;
    char *area = mmap(NULL, span + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    require(area != MAP_FAILED, "it fits in memory");
    image->slide = ((uintptr_t)area + PAGE) / PAGE * PAGE - image->base;
    require(image->slide != 0, "it can lie elsewhere than it was linked");
    for (unsigned i = first; i < image->segment_count; i++) {
        const struct segment *segment = image->segments[i];
        char *start = (char *)(segment->address + image->slide);
        require(segment->address % PAGE == 0 && segment->offset % PAGE == 0, "each segment starts a page");
        require(mprotect(start, segment->size, segment->protection) == 0,
                "each segment lies within the image");
        if (segment->file_size)
            require(mmap(start, segment->file_size, segment->protection, MAP_PRIVATE | MAP_FIXED, fd,
                         segment->offset) == start, "each segment can be mapped");
    }
}

static uint64_t fixed_word(const struct image *image, uint64_t word, unsigned format, void **imports) {
    if (word >> 63)
        return (uintptr_t)imports[word & 0xffffff] + (word >> 24 & 0xff);
    uint64_t target = (word & 0xfffffffff) + (format == POINTER_64_OFFSET ? image->base : 0);
    return (target + image->slide) | (word >> 36 & 0xff) << 56;
}

static void walk_chains(const struct image *image, const struct chain_starts *starts, void **imports) {
    require(starts->format == POINTER_64 || starts->format == POINTER_64_OFFSET,
            "its chains have 64-bit words");
    char *start = (char *)(image->base + image->slide + starts->segment_offset);
    for (unsigned page = 0; page < starts->page_count; page++, start += starts->page_size) {
        for (unsigned at = starts->pages[page], step = at != NO_CHAIN; step; at += step) {
            uint64_t word;
            require(at + sizeof word <= starts->page_size, "each chain stays on its page");
            memcpy(&word, start + at, sizeof word);
            step = (word >> 51 & 0xfff) * 4;
            word = fixed_word(image, word, starts->format, imports);
            memcpy(start + at, &word, sizeof word);
        }
    }
}

static void apply_fixups(const struct image *image, resolver *resolve) {
    const char *table = image->file + image->fixups->words[0];
    const struct fixups *fixups = (const void *)table;
    require(fixups->version == 0 && fixups->import_format == 1 && !fixups->name_format,
            "its fixups are plain");
    void **imports = calloc(fixups->import_count + 1, sizeof *imports);
    for (uint32_t i = 0; i < fixups->import_count; i++) {
        const char *name = table + fixups->names + (((const uint32_t *)(table + fixups->imports))[i] >> 9);
        if (!(imports[i] = resolve(name)))
            host_refuse("there is no import", name);
    }
    const uint32_t *segments = (const void *)(table + fixups->starts);
    require(segments[0] == image->segment_count, "its fixups count every segment");
    for (unsigned i = 0; i < image->segment_count; i++) {
        if (!segments[1 + i])
            continue;
        const struct chain_starts *starts = (const void *)((const char *)segments + segments[1 + i]);
        require(image->segments[i]->protection & PROT_WRITE, "fixups lie only in writable segments");
        require(starts->segment_offset == image->segments[i]->address - image->base,
                "chains name their segment");
        walk_chains(image, starts, imports);
    }
}

static void prepare_section(const struct image *image, const struct section *section) {
    char *start = (char *)(section->address + image->slide);
    unsigned kind = section->flags & 0xff;
    require(kind != S_MOD_INIT_FUNC_POINTERS, "it leaves no constructor to dyld");
    if (kind == S_THREAD_LOCAL_REGULAR || kind == S_THREAD_LOCAL_ZEROFILL) {
        if (!thread_template)
            thread_template = start;
        thread_template_size = start + section->size - thread_template;
    } else if (kind == S_THREAD_LOCAL_VARIABLES) {
        require(((const struct header *)image->file)->flags & MH_HAS_TLV_DESCRIPTORS, "it flags descriptors");
        for (void **descriptor = (void **)start; (char *)descriptor < start + section->size; descriptor += 3)
            descriptor[0] = (void *)find_thread_local;
    }
}

static void load(struct image *image, const char *path, resolver *resolve) {
    struct stat status;
    int fd = open(path, O_RDONLY);
    if (fd < 0 || fstat(fd, &status) < 0)
        host_refuse("cannot read", path);
    image->file = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    require(image->file != MAP_FAILED, "it is not empty");
    read_commands(image);
    map_segments(image, fd);
    close(fd);
    apply_fixups(image, resolve);
    for (unsigned i = 0; i < image->segment_count; i++) {
        const struct segment *segment = image->segments[i];
        for (unsigned nth = 0; nth < segment->section_count; nth++)
            prepare_section(image, &segment->sections[nth]);
        if (segment->flags & SG_READ_ONLY)
            mprotect((void *)(segment->address + image->slide), segment->size, PROT_READ);
    }
}

static void *find_in_linux(const char *name) {
    static const char prefix[] = "_linux_";
    return dlsym(RTLD_DEFAULT, name + (strncmp(name, prefix, strlen(prefix)) == 0 ? strlen(prefix) : 1));
}

static void *find_in_library(const char *name) {
    const uint32_t *table = library.symbols->words;
    const struct symbol *symbols = (const void *)(library.file + table[0]);
    for (const struct symbol *symbol = symbols; symbol < symbols + table[1]; symbol++)
        if (symbol->kind == DEFINED_EXTERNAL && strcmp(library.file + table[2] + symbol->name, name) == 0)
            return (void *)(symbol->value + library.slide);
    return NULL;
}

int main(int argc, char **argv, char **envp) {
    if (argc < 2)
        host_refuse("usage:", "loader PROGRAM [ARGUMENT...]");
    char *path;
    if (asprintf(&path, "%s/libSystem.dylib", dirname(strdup(argv[0]))) < 0)
        abort();
    load(&library, path, find_in_linux);
    if (getentropy(find_in_library("___stack_chk_guard"), sizeof(long)) < 0)
        abort();
    static struct image program;
    load(&program, argv[1], find_in_library);
    require(program.main && (((const struct header *)program.file)->flags & MH_PIE),
            "it is a PIE with LC_MAIN");
    make_thread_locals();
    uint64_t offset;
    memcpy(&offset, program.main->words, sizeof offset);
    int (*entry)(int, char **, char **, char **) = (void *)(program.base + program.slide + offset);
    return entry(argc - 1, argv + 1, envp, (char *[]){NULL});
}
