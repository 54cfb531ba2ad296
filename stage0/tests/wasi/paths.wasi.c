/* Uses the paths in its arguments and prints what it finds, which must be the same for the native build.
 *
 * What is linked changes how wasi-libc resolves a path, so USES says how much of it the program calls.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define ONE_CALL 1
#define FILES 2
#define GETCWD 3
#define GETCWD_ALLOCATING 4
#define GETCWD_ALONE 5
#define CHDIR 6
#define UNUSED_CHDIR 7

/* Like wasi-libc's variable for the working folder, but the program's own. */
const char *volatile separator = "/";

static void show(const char *path) {
    char line[64] = "nothing\n";
    FILE *file = fopen(path, "r");
    if (file) {
        fgets(line, sizeof line, file);
        fclose(file);
    }
    printf("%s: %s", path, file ? line : "cannot open\n");
}

static void show_folder(void) {
    char name[4096];
    puts(USES == GETCWD_ALLOCATING ? getcwd(NULL, 0) : getcwd(name, sizeof name));
}

/* `absolute` is a file, and without its first slash the name of another. */
static void use_two_paths(const char *absolute) {
    const char *relative = absolute + 1;
    struct stat file;
    printf("rename: %d\n", rename(absolute, "old") || rename(relative, absolute) || rename("old", relative));
    show(absolute), show(relative);
    printf("link: %d\n", unlink(relative) || link(absolute, relative));
    show(relative);
    printf("symlink: %d\n", symlink(absolute, "../pointer"));
    show("../pointer");
    printf("stat: %d\n", stat("/", &file) | stat("..", &file));
    printf("mkdir: %d\n", mkdir("../made", 0777) || rmdir(".././made/"));
    int folder = open("../other", O_RDONLY | O_DIRECTORY);
    printf("at: %d\n", fstatat(folder, "sub/deep", &file, 0) | fstatat(folder, absolute, &file, 0));
}

static void change_folder(const char *path) {
    printf("chdir %s: %d\n", path, chdir(path));
    show_folder();
    show("x"), show("../x");
}

#if USES == UNUSED_CHDIR
int never_called(void) { return chdir(".."); }
#endif

int main(int argc, char **argv) {
    if (USES == GETCWD || USES == GETCWD_ALLOCATING || USES == GETCWD_ALONE || USES == CHDIR)
        show_folder();
    for (int nth = 1; nth < argc && USES != GETCWD_ALONE; nth++)
        show(argv[nth]);
    if (USES != ONE_CALL && USES != GETCWD_ALONE)
        use_two_paths(argv[1]);
    if (USES == CHDIR) {
        change_folder("../link"), change_folder(".."), change_folder("missing"), change_folder(".//sub/.");
        change_folder(getenv("TOP")), change_folder("/");
        show(argv[1] + 1);
    }
    puts(separator);
}
