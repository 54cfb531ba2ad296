/* Telling a program of an event as its struct sigevent asks, and the threads that wait for such events. */
#pragma once
#include <signal.h>

/* Starts a detached thread with the program's signals blocked, and the library's `also_blocked`. Answers as
   pthread_create does. */
int __start_helper(pthread_t *thread, const pthread_attr_t *attributes, unsigned long also_blocked,
                   void *(*function)(void *), void *argument);

/* Calls the event's function, in a thread that __start_helper started. The program's signals stay blocked,
   since it may have blocked them everywhere else to wait for them. */
void __call_notified(const struct sigevent *event);

/* Sends the event's signal as the end of a transfer, or calls its function in a new thread. */
void __notify(const struct sigevent *event);
