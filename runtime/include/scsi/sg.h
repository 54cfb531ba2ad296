/* Sending a command to a SCSI device. */
#pragma once
#ifndef __linux__
#error only Linux has this header
#endif

#define SG_GET_VERSION_NUM 0x2282
#define SG_IO 0x2285
#define SG_DXFER_NONE (-1)
#define SG_DXFER_TO_DEV (-2)
#define SG_DXFER_FROM_DEV (-3)

typedef struct sg_io_hdr {
    int interface_id, dxfer_direction;
    unsigned char cmd_len, mx_sb_len;
    unsigned short iovec_count;
    unsigned dxfer_len;
    void *dxferp;
    unsigned char *cmdp, *sbp;
    unsigned timeout, flags;
    int pack_id;
    void *usr_ptr;
    unsigned char status, masked_status, msg_status, sb_len_wr;
    unsigned short host_status, driver_status;
    int resid;
    unsigned duration, info;
} sg_io_hdr_t;
