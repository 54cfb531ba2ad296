/* The user database, which on Linux is /etc/passwd alone. */
#pragma once
#include <sys/types.h>

struct passwd {
    char *pw_name, *pw_passwd;
    uid_t pw_uid;
    gid_t pw_gid;
#ifdef __APPLE__
    long pw_change;
    char *pw_class, *pw_gecos, *pw_dir, *pw_shell;
    long pw_expire;
#else
    char *pw_gecos, *pw_dir, *pw_shell;
#endif
};

struct passwd *getpwnam(const char *);
struct passwd *getpwuid(uid_t);
int getpwnam_r(const char *, struct passwd *, char *, size_t, struct passwd **);
int getpwuid_r(uid_t, struct passwd *, char *, size_t, struct passwd **);

#ifdef __linux__
struct passwd *getpwent(void);
void setpwent(void);
void endpwent(void);

struct __file;
struct passwd *fgetpwent(struct __file *);
int putpwent(const struct passwd *, struct __file *);
#endif
