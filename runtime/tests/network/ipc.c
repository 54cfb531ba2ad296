/* System V's queues, semaphores and shared memory, mounting and capabilities, on a private machine. */
#include "private.h"

#include <sys/msg.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>

#include "../system/show.h"

int capget(void *, void *), capset(void *, const void *), pivot_root(const char *, const char *);

union semun {
    int value;
    struct semid_ds *status;
};

int main(void) {
    enter_private_machine();
    struct stat file;
    stat("/etc", &file);
    key_t key = ftok("/etc", 0x185);
    SHOW((unsigned)key >> 24), SHOW((key & 0xffff) == (file.st_ino & 0xffff)), SHOW(ftok("/none", 1));

    struct {
        long type;
        char text[8];
    } first = {1, "one"}, second = {2, "two"};
    struct msqid_ds queue_status;
    SHOW(msgget(key, 0));
    int queue = msgget(key, IPC_CREAT | 0640);
    SHOW(msgsnd(queue, &first, 4, 0)), SHOW(msgsnd(queue, &second, 4, 0));
    SHOW(msgctl(queue, IPC_STAT, &queue_status));
    SHOW(queue_status.msg_qnum), SHOW(queue_status.msg_perm.mode), SHOW(queue_status.msg_lspid == getpid());
    SHOW(msgrcv(queue, &first, 8, 2, 0)), SHOW_TEXT(first.text), SHOW(msgrcv(queue, &first, 8, 2, IPC_NOWAIT));
    SHOW(msgctl(queue, IPC_RMID, NULL));

    int set = semget(IPC_PRIVATE, 3, 0600);
    struct sembuf take = {1, -2, IPC_NOWAIT};
    SHOW(semctl(set, 1, SETVAL, (union semun){3})), SHOW(semop(set, &take, 1)), SHOW(semop(set, &take, 1));
    take.sem_flg = 0;
    SHOW(semtimedop(set, &take, 1, &(struct timespec){0, 1000})), SHOW(semctl(set, 1, GETVAL));
    struct semid_ds set_status = {0};
    SHOW(semctl(set, 0, IPC_STAT, (union semun){.status = &set_status})), SHOW(set_status.sem_nsems);
    SHOW(semctl(set, 0, IPC_RMID));

    struct shmid_ds segment_status;
    int segment = shmget(IPC_PRIVATE, 5000, 0600);
    char *writer = shmat(segment, NULL, 0), *reader = shmat(segment, NULL, SHM_RDONLY);
    strcpy(writer, "shared"), SHOW_TEXT(reader), SHOW(shmdt(writer));
    SHOW(shmctl(segment, IPC_STAT, &segment_status));
    SHOW(segment_status.shm_segsz), SHOW(segment_status.shm_nattch), SHOW(shmctl(segment, IPC_RMID, NULL));
    SHOW(shmat(-1, NULL, 0));

    struct statfs volume;
    struct statvfs portable;
    SHOW(mount("none", "/dev", "tmpfs", MS_NOEXEC | MS_RDONLY, "nr_inodes=77")), SHOW(statfs("/dev", &volume));
    SHOW(volume.f_type), SHOW(volume.f_files), SHOW(volume.f_namelen), SHOW(statvfs("/dev", &portable));
    SHOW(portable.f_flag & (ST_RDONLY | ST_NOEXEC | ST_NODEV)), SHOW(umount("/dev"));
    SHOW(umount2("/dev", MNT_DETACH));
    SHOW(pivot_root("/none", "/none"));

    /* Without its effective capabilities the process may mount no more. */
    enum { VERSION_3 = 0x20080522 };
    unsigned header[2] = {VERSION_3}, sets[2][3];
    SHOW(capget(header, sets)), sets[0][0] = 0, SHOW(capset(header, sets));
    SHOW(mount("none", "/dev", "tmpfs", 0, NULL));
}
