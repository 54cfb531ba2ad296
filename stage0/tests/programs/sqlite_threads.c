/* SQLite as it is built by default: files through its Unix layer, from several threads at once. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "sqlite3.h"

enum { THREADS = 4, TRANSACTIONS = 20, ROWS = 50, PATIENCE_MS = 600000 };

struct writer {
    pthread_t thread;
    int number;
    sqlite3 *shared; /* or null, to use a connection of its own */
};

static void check(sqlite3 *db, int status) {
    if (status != SQLITE_OK) {
        fprintf(stderr, "status %d: %s\n", status, sqlite3_errmsg(db));
        exit(1);
    }
}

static int print_row(void *unused, int count, char **values, char **names) {
    (void)unused, (void)names;
    for (int i = 0; i < count; i++)
        printf("%s%c", values[i], i + 1 < count ? ' ' : '\n');
    return 0;
}

static void run(sqlite3 *db, const char *sql) {
    check(db, sqlite3_exec(db, sql, print_row, NULL, NULL));
}

static sqlite3 *open_database(void) {
    sqlite3 *db;
    int status = sqlite3_open("test.db", &db);
    check(db, status);
    sqlite3_busy_timeout(db, PATIENCE_MS);
    run(db, "pragma synchronous = off");
    return db;
}

static void *write_rows(void *argument) {
    struct writer *writer = argument;
    sqlite3 *db = writer->shared ? writer->shared : open_database();
    for (int i = 0; i < TRANSACTIONS; i++) {
        char *sql = sqlite3_mprintf("with n(k) as (select 1 union all select k + 1 from n where k < %d) "
                                    "insert into t select %d, k * %d, hex(zeroblob(k)) from n",
                                    ROWS, writer->number, i);
        run(db, sql);
        sqlite3_free(sql);
    }
    if (!writer->shared)
        check(db, sqlite3_close(db));
    return NULL;
}

static void write_in_threads(sqlite3 *shared) {
    struct writer writers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        writers[i] = (struct writer){.number = i, .shared = shared};
        if (pthread_create(&writers[i].thread, NULL, write_rows, &writers[i]) != 0)
            exit(1);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(writers[i].thread, NULL);
}

int main(void) {
    printf("threadsafe %d on %s\n", sqlite3_threadsafe(), sqlite3_vfs_find(NULL)->zName);
    sqlite3 *db = open_database();
    run(db, "create table t(writer, value, padding); create index by_value on t(value)");
    write_in_threads(NULL);
    write_in_threads(db);
    run(db, "pragma journal_mode = wal; pragma mmap_size = 1000000");
    write_in_threads(NULL);
    run(db, "pragma synchronous = full; begin; delete from t; rollback; vacuum");
    check(db, sqlite3_close(db));

    db = open_database();
    run(db, "pragma integrity_check");
    run(db, "select writer, count(*), sum(value), avg(length(padding)) from t group by writer");
    run(db, "select datetime(1700000000, 'unixepoch', 'localtime', 'utc'), printf('%.3f', 2 / 3.0)");
    check(db, sqlite3_close(db));
    return 0;
}
