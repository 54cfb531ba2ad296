/* The files of users, groups, passwords, shells, sessions and mounts, on a private machine. */
#include "private.h"

#include <grp.h>
#include <mntent.h>
#include <pwd.h>
#include <shadow.h>
#include <utmpx.h>

#include "../system/show.h"

#define PRINT(kind, entry) \
    ({ \
        __auto_type printed = entry; \
        printed ? put##kind##ent(printed, stdout) : puts(#entry " is null"); \
    })

static char buffer[512];

static void users(void) {
    write_file("/etc/passwd", "root:x:0:0:Root:/root:/bin/sh\n#old:x:5:5:::\n\nbad:x::0:::\nworse:x:1a:0:::\n"
                              "ann:x:1000:100:Ann, the first:/home/ann:\nbig:*:4000000000:7:::/bin/false");
    PRINT(pw, getpwnam("ann")), PRINT(pw, getpwuid(4000000000)), PRINT(pw, getpwnam("an"));
    PRINT(pw, getpwuid(5));
    PRINT(pw, getpwnam("bad")), PRINT(pw, getpwnam("worse"));
    for (struct passwd *user; (user = getpwent());)
        PRINT(pw, user);
    setpwent(), PRINT(pw, getpwent()), endpwent(), PRINT(pw, fgetpwent(fopen("/etc/passwd", "r")));
    struct passwd entry, *found;
    SHOW(getpwnam_r("ann", &entry, buffer, 10, &found)), SHOW(!found);
    SHOW(getpwnam_r("nobody", &entry, buffer, sizeof buffer, &found)), SHOW(!found);
    SHOW(putpwent(&(struct passwd){"a:b", "", 1, 1, "", "", ""}, stdout));

    write_file("/etc/shadow", "root:*:19000:0:99999:7:::\nann:$6$salt$hash:::::1:2:3\n");
    PRINT(sp, getspnam("ann")), SHOW(getspnam("root")->sp_inact), PRINT(sp, getspnam("bob"));
    PRINT(sp, getspent()), PRINT(sp, getspent()), PRINT(sp, getspent()), endspent();

    write_file("/etc/shells", "# comment\n/bin/sh\n\n/bin/other # comment\n");
    SHOW_TEXT(getusershell()), SHOW_TEXT(getusershell()), SHOW(!getusershell());
    setusershell(), SHOW_TEXT(getusershell()), endusershell();
}

static void groups(void) {
    write_file("/etc/group", "root:x:0:\nusers:x:100:ann\nstaff::50:bob,ann,cy\nanns:x:7:anna\nlast:x:9:ann\n");
    FILE *file = fopen("/etc/group", "a");
    fputs("crowd:x:11:first", file);
    for (int i = 0; i < 3000; i++)
        fprintf(file, ",member%d", i);
    fclose(file);
    PRINT(gr, getgrnam("staff")), PRINT(gr, getgrgid(0)), PRINT(gr, getgrnam("ann")), PRINT(gr, getgrgid(8));
    SHOW_TEXT(getgrnam("crowd")->gr_mem[3000]), SHOW(!getgrgid(11)->gr_mem[3001]);
    for (struct group *group; (group = getgrent());)
        SHOW(getgrgid(0) && 1), SHOW_TEXT(group->gr_name);
    endgrent();
    struct group entry, *found;
    SHOW(getgrgid_r(50, &entry, buffer + 3, 100, &found)), PRINT(gr, found);
    SHOW(getgrnam_r("crowd", &entry, buffer, sizeof buffer, &found)), SHOW(!found);

    gid_t list[4] = {0};
    int count = 2;
    SHOW(getgrouplist("ann", 100, list, &count) < 0), SHOW(count), SHOW(list[1]), SHOW(list[2]);
    SHOW(getgrouplist("ann", 100, list, &count)), SHOW(list[0]), SHOW(list[2]);
    /* A user namespace refuses it. */
    if (SHOW(initgroups("ann", 1)) == 0)
        SHOW(getgroups(4, list)), SHOW(list[0]), SHOW(list[3]);
}

static void sessions(void) {
    write_file("/now", ""), write_file("/ever", "");
    struct utmpx boot = {BOOT_TIME}, ann = {USER_PROCESS, 7, "tty1", "1", "ann"}, bob = {USER_PROCESS, 8, "tty2", "2", "bob"};
    SHOW(utmpxname("/now")), setutxent(), SHOW(!getutxent());
    SHOW(!pututxline(&boot)), SHOW(!pututxline(&ann)), SHOW(!pututxline(&bob));
    setutxent();
    struct utmpx ended = *getutxline(&ann);
    ended.ut_type = DEAD_PROCESS;
    SHOW(!pututxline(&ended)), setutxent(), SHOW(getutxline(&ann) ? 0 : -1);
    setutxent(), SHOW(getutxid(&bob)->ut_pid), SHOW(!getutxid(&boot)), setutxent();
    for (struct utmpx *it; (it = getutxent()); updwtmpx("/ever", it))
        printf("%d %d %s %s\n", it->ut_type, it->ut_pid, it->ut_line, it->ut_user);
    endutxent();
    struct stat status;
    SHOW(stat("/ever", &status)), SHOW(status.st_size);
}

static void mounts(void) {
    write_file("/etc/fstab", "# comment\n\n  /dev/a\t/ ext4 rw,errors=remount-ro,size=1 1 2\nnone /a\\040b tmpfs\n");
    FILE *file = setmntent("/etc/fstab", "a+");
    SHOW(addmntent(file, &(struct mntent){"back\\slash", "/tab\there", "none", "ro", 3, 4})), rewind(file);
    for (struct mntent *it; (it = getmntent(file));)
        printf("%s|%s|%s|%s|%d|%d|%s|%s\n", it->mnt_fsname, it->mnt_dir, it->mnt_type, it->mnt_opts, it->mnt_freq,
               it->mnt_passno, hasmntopt(it, "ro") ?: "-", hasmntopt(it, "size") ?: "-");
    rewind(file);
    struct mntent entry;
    SHOW_TEXT(getmntent_r(file, &entry, buffer, 20)->mnt_opts);
    SHOW_TEXT(getmntent_r(file, &entry, buffer, 99)->mnt_dir);
    SHOW(endmntent(file));
}

int main(void) {
    enter_private_machine();
    users();
    groups();
    sessions();
    mounts();
}
