/* The commands that every SCSI device with a medium knows. */
#pragma once
#ifndef __linux__
#error only Linux has this header
#endif

#define TEST_UNIT_READY 0x00
#define REQUEST_SENSE 0x03
#define INQUIRY 0x12
#define START_STOP 0x1b
#define ALLOW_MEDIUM_REMOVAL 0x1e
#define READ_CAPACITY 0x25
