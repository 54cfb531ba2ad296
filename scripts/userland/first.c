/* The first program in a root that holds only the toolchain and sources. It builds busybox, and so a shell and the
   basic tools, and hands over to that shell.

   busybox's own build needs a shell, make and sed. What it works out with them stands in comments of its sources,
   and is read from there here: the options, the files that each one needs, and the list of programs. */
#define _GNU_SOURCE
#include <err.h>
#include <glob.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define SPACES " \t\n"

typedef struct {
    char **items;
    size_t count;
} List;

static List chosen_options, sources;
static FILE *options_header, *applets_header;

/* The items end with a null pointer, as a program's arguments must. */
static void add(List *list, const char *text) {
    list->items = reallocarray(list->items, list->count + 2, sizeof(char *));
    if (!list->items || !(list->items[list->count] = strdup(text))) err(1, "no memory");
    list->items[++list->count] = NULL;
}

static void add_words(List *list, const char *text) {
    char *rest = strdup(text);
    for (char *word; (word = strsep(&rest, SPACES));)
        if (*word) add(list, word);
}

static FILE *open_file(const char *path, const char *mode) {
    FILE *file = fopen(path, mode);
    if (!file) err(1, "%s", path);
    return file;
}

static void close_file(FILE *file) {
    if (ferror(file) || fclose(file)) err(1, "a file could not be written");
}

static void write_file(const char *path, const char *text) {
    FILE *file = open_file(path, "w");
    fputs(text, file);
    close_file(file);
}

/* Gives `use` the rest of each line that starts with `start`, in all files that suit the pattern. */
static void each_line(const char *pattern, const char *start, void (*use)(const char *path, char *rest)) {
    glob_t found;
    if (glob(pattern, GLOB_BRACE, NULL, &found)) errx(1, "there is no %s", pattern);
    char *line = NULL;
    size_t room = 0;
    for (char **path = found.gl_pathv; *path; path++) {
        FILE *file = open_file(*path, "r");
        while (getline(&line, &room, file) > 0)
            if (!strncmp(line, start, strlen(start))) use(*path, line + strlen(start));
        close_file(file);
    }
}

static void run(const char *command, List more) {
    List words = {0};
    printf("+ %s\n", command);
    fflush(stdout);
    add_words(&words, command);
    for (size_t nth = 0; nth < more.count; nth++) add(&words, more.items[nth]);
    pid_t child;
    int status, error = posix_spawn(&child, words.items[0], NULL, NULL, words.items, environ);
    if (error) errx(1, "%s: %s", words.items[0], strerror(error));
    if (waitpid(child, &status, 0) < 0 || status) errx(1, "%s failed", words.items[0]);
}

static void choose_options(const char *path, char *line) {
    if (*line != '#') add_words(&chosen_options, line);
}

/* Null if the option is off. */
static const char *value_of(const char *name) {
    size_t length = strlen(name);
    for (char **option = chosen_options.items; *option; option++)
        if (!strncmp(*option, name, length) && strchr("=", (*option)[length]))
            return (*option)[length] ? *option + length + 1 : "1";
    return NULL;
}

static void define_option(const char *path, char *rest) {
    const char *name = strtok(rest, SPACES), *value = value_of(name);
    const char *kept = "(...) __VA_ARGS__", *dropped = "(...)";
    if (value) fprintf(options_header, "#define CONFIG_%s %s\n", name, value);
    fprintf(options_header, "#define ENABLE_%s %d\n", name, value != NULL);
    fprintf(options_header, "#define IF_%s%s\n", name, value ? kept : dropped);
    fprintf(options_header, "#define IF_NOT_%s%s\n", name, value ? dropped : kept);
}

static void add_source(const char *list_path, const char *object) {
    char *path;
    int folder = strrchr(list_path, '/') - list_path, stem = strlen(object) - strlen(".o");
    if (asprintf(&path, "%.*s/%.*s.c", folder, list_path, stem, object) < 0) err(1, "no memory");
    for (size_t nth = 0; nth < sources.count; nth++)
        if (!strcmp(sources.items[nth], path)) return;
    add(&sources, path);
}

/* The line is `y += OBJECTS`, or `$(CONFIG_OPTION) += OBJECTS`. */
static void add_sources(const char *path, char *rest) {
    char option[100];
    if (sscanf(rest, "$(CONFIG_%99[^)])", option) == 1 ? !value_of(option) : *rest != 'y') return;
    for (char *word = strtok(strchr(rest, '=') + 1, SPACES); word && *word != '#'; word = strtok(NULL, SPACES))
        if (strstr(word, ".o")) add_source(path, word);
}

static void copy_applet(const char *path, char *line) {
    fputs(line, applets_header);
}

static void fill_in_applets(const char *path, char *line) {
    if (strcmp(line, "INSERT\n")) copy_applet(path, line);
    else each_line("{*,*/*}/*.c", "//applet:", copy_applet);
}

static void write_headers(void) {
    options_header = open_file("include/autoconf.h", "w");
    fputs("#define AUTOCONF_TIMESTAMP \"\"\n#define BB_VER \"first\"\n", options_header);
    each_line("{Config.in,{*,*/*}/Config.src}", "config ", define_option);
    each_line("{*,*/*}/*.c", "//config:config ", define_option);
    close_file(options_header);

    applets_header = open_file("include/applets.h", "w");
    each_line("include/applets.src.h", "", fill_in_applets);
    close_file(applets_header);

    write_file("include/usage_compressed.h", "#define UNPACKED_USAGE_LENGTH 0\n");
    write_file("include/common_bufsiz.h", "#define COMMON_BUFSIZE 1024\n"
                                          "#define setup_common_bufsiz()\n"
                                          "extern char bb_common_bufsiz1[];\n");
    run("/bin/cc -w applets/applet_tables.c -o applet_tables", (List){0});
    run("./applet_tables include/applet_tables.h include/NUM_APPLETS.h", (List){0});
}

#define FOLDERS "{libbb,coreutils,coreutils/libcoreutils,debianutils,editors,findutils,shell}"

static void build_busybox(void) {
    if (chdir("/src/busybox")) err(1, "/src/busybox");
    each_line("/steps/busybox-options", "", choose_options);
    write_headers();
    each_line(FOLDERS "/Kbuild.src", "lib-", add_sources);
    each_line(FOLDERS "/*.c", "//kbuild:lib-", add_sources);
    run("/bin/cc -w -O2 -funsigned-char -D_GNU_SOURCE -DNDEBUG -Iinclude -Ilibbb -include include/autoconf.h "
        "applets/applets.c -o /bin/busybox",
        sources);
    run("/bin/busybox --install -s /bin", (List){0});
}

int main(int count, char **arguments) {
    List tools = {0};
    add_words(&tools, "cc as ld ar ranlib nm strip");
    if (chdir("/bin")) err(1, "/bin");
    for (char **tool = tools.items; *tool; tool++)
        if (symlink("bootlift", *tool)) err(1, "/bin/%s", *tool);
    build_busybox();
    arguments[0] = "/bin/sh";
    execv(arguments[0], arguments);
    err(1, "%s", arguments[0]);
}
