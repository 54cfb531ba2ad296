/* Streams on files, memory and commands, and from several threads. */
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "seeded.h"

#define SHOW(expression) (errno = 0, show(#expression, (long)(expression)))

static void show(const char *what, long value) {
    printf("%s = %ld%s%s\n", what, value, value < 0 ? ", " : "", value < 0 ? strerror(errno) : "");
}

static long size_of(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? status.st_size : -1;
}

/* Seeded reads, writes and seeks of every size, on one file. */
static void random_operations(int buffering) {
    static char data[30000], line[100];
    FILE *file = fopen("random", "w+");
    setvbuf(file, NULL, buffering, 0);
    for (int i = 0; i < 1500 * ROUNDS; i++) {
        size_t size = below(10) ? below(60) : below(sizeof data - 1);
        long result = 0;
        if (below(4) == 0)
            fseek(file, below(100000), SEEK_SET);
        fseek(file, 0, SEEK_CUR);
        data[0] = '\0';
        switch (below(6)) {
        case 0:
            for (size_t at = 0; at < size; at++)
                data[at] = below(30) ? 'a' + below(26) : '\n';
            result = fwrite(data, 1, size, file), data[size] = '\0';
            break;
        case 1: result = fputc('0' + below(10), file) + fprintf(file, "%d\n", i); break;
        case 2: result = fread(data, 1, size, file), data[result] = '\0'; break;
        case 3: result = fgets(data, size % 100 + 1, file) != NULL; break;
        case 4: result = ungetc(fgetc(file), file) + fgetc(file); break;
        case 5: result = fseek(file, -(long)size, SEEK_END); break;
        }
        sprintf(line, "%ld %ld %d %d", result, ftell(file), feof(file), ferror(file));
        note(line), note(data);
    }
    fclose(file);
    report("random operations");
}

static void modes(void) {
    SHOW(fopen("missing", "r") ? 0 : -1);
    SHOW(fopen("file", "z") ? 0 : -1);
    FILE *file = fopen("file", "wx");
    SHOW(fopen("file", "wx") ? 0 : -1);
    SHOW(fgetc(file)), SHOW(ferror(file)), clearerr(file), SHOW(ferror(file));
    fputs("one\ntwo", file);
    SHOW(size_of("file")), fflush(NULL), SHOW(size_of("file"));
    fclose(file);
    file = fopen("file", "a");
    setvbuf(file, NULL, _IOLBF, 0);
    fputs("!", file), SHOW(size_of("file")), fputc('\n', file), SHOW(size_of("file"));
    file = freopen("file", "a", file);
    SHOW(ftell(file)), rewind(file), fputs("three", file), SHOW(ftell(file)), SHOW(fclose(file));

    file = fopen("file", "r");
    SHOW(fputc('x', file)), clearerr(file);
    SHOW(ungetc('>', file)), SHOW(fgetc(file)), SHOW(fgetc(file));
    fpos_t position;
    fgetpos(file, &position), fflush(file), SHOW(lseek(fileno(file), 0, SEEK_CUR));
    char *line = NULL;
    size_t capacity = 0;
    for (ssize_t length; (length = getline(&line, &capacity, file)) > 0;)
        printf("%zd [%s]\n", length, line);
    SHOW(feof(file)), SHOW(fsetpos(file, &position)), SHOW(getdelim(&line, &capacity, 'w', file));
    SHOW(fdopen(fileno(file), "w") ? 0 : -1);
    fclose(file), free(line);

    file = fopen("/dev/full", "w");
    SHOW(fputs("lost", file) >= 0), SHOW(fclose(file));
    char name[] = "tempXXXXXX", folder[] = "folderXXXXXX", bad[] = "XXX";
    SHOW(close(mkstemp(name))), SHOW(remove(name)), SHOW(remove(name)), SHOW(mkstemp(bad));
    SHOW(remove(mkdtemp(folder)));
}

static void memory(void) {
    char fixed[8] = "abc", word[8], *grown;
    FILE *file = fmemopen(fixed, sizeof fixed, "a+");
    fputs("de", file), rewind(file), puts(fgets(word, sizeof word, file));
    SHOW(fseek(file, 9, SEEK_SET)), SHOW(fileno(file)), fclose(file), puts(fixed);
    size_t size;
    file = open_memstream(&grown, &size);
    fflush(file), SHOW(size);
    fprintf(file, "%20000d", 1), fflush(file), SHOW(size), SHOW(strlen(grown));
    rewind(file), fputs("start", file), fclose(file), SHOW(size), SHOW(grown[4]);
    free(grown);
}

static void commands(void) {
    char line[32];
    FILE *from = popen("echo from a command; exit 3", "r");
    fputs(fgets(line, sizeof line, from), stdout);
    SHOW(fseek(from, 0, SEEK_SET)), SHOW(WEXITSTATUS(pclose(from)));
    FILE *first = popen("cat > first", "w"), *second = popen("cat > second", "w");
    fputs("12345", first), SHOW(pclose(first)), SHOW(pclose(second)), SHOW(size_of("first"));
    SHOW(system(NULL) != 0), SHOW(system("exit 7")), SHOW(system("kill -TERM $$"));
}

static void *write_lines(void *file) {
    for (int i = 0; i < 5000; i++) {
        fprintf(file, "%s %05d\n", "line", i);
        flockfile(file);
        fputs("line ", file), fputs("00000", file), putc_unlocked('\n', file);
        funlockfile(file);
    }
    return NULL;
}

static void threads(void) {
    FILE *file = tmpfile();
    pthread_t writers[4];
    for (size_t i = 0; i < COUNT(writers); i++)
        pthread_create(&writers[i], NULL, write_lines, file);
    for (size_t i = 0; i < COUNT(writers); i++)
        pthread_join(writers[i], NULL);
    rewind(file);
    int whole = 0;
    for (char line[32]; fgets(line, sizeof line, file);)
        whole += strlen(line) == 11 && strncmp(line, "line ", 5) == 0;
    SHOW(whole);
}

static void say_goodbye(void) {
    printf("flushed after the handlers");
}

int main(void) {
    atexit(say_goodbye);
    random_operations(_IOFBF), random_operations(_IOLBF), random_operations(_IONBF);
    modes();
    memory();
    commands();
    threads();
    fflush(stdout), dup2(1, 2), errno = ENOENT, perror("perror");
}
