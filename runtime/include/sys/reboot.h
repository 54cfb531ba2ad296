/* Stopping or restarting the machine. */
#pragma once
#ifndef __linux__
#error only Linux has this header
#endif

#define RB_AUTOBOOT 0x01234567
#define RB_HALT_SYSTEM 0xcdef0123
#define RB_POWER_OFF 0x4321fedc
#define RB_SW_SUSPEND 0xd000fce2
#define RB_KEXEC 0x45584543
#define RB_ENABLE_CAD 0x89abcdef
#define RB_DISABLE_CAD 0

int reboot(int);
