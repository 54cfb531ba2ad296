/* The messages of DNS, and reading their records. */
#pragma once
#ifndef __linux__
#error only Linux has this header
#endif
#include <stdint.h>
#include <sys/types.h>

#define NS_PACKETSZ 512
#define NS_MAXMSG 65535
#define NS_MAXDNAME 1025
#define NS_MAXCDNAME 255
#define NS_MAXLABEL 63
#define NS_HFIXEDSZ 12
#define NS_QFIXEDSZ 4
#define NS_RRFIXEDSZ 10
#define NS_INT16SZ 2
#define NS_INT32SZ 4
#define NS_INADDRSZ 4
#define NS_IN6ADDRSZ 16
#define NS_CMPRSFLGS 0xc0
#define NS_DEFAULTPORT 53

typedef enum { ns_s_qd, ns_s_an, ns_s_ns, ns_s_ar, ns_s_max } ns_sect;
typedef enum { ns_o_query } ns_opcode;
typedef enum { ns_r_noerror, ns_r_formerr, ns_r_servfail, ns_r_nxdomain, ns_r_notimpl, ns_r_refused } ns_rcode;
typedef enum { ns_c_in = 1, ns_c_chaos = 3, ns_c_any = 255 } ns_class;
typedef enum {
    ns_t_invalid, ns_t_a, ns_t_ns, ns_t_cname = 5, ns_t_soa, ns_t_ptr = 12, ns_t_hinfo, ns_t_mx = 15, ns_t_txt,
    ns_t_aaaa = 28, ns_t_srv = 33, ns_t_naptr = 35, ns_t_opt = 41, ns_t_any = 255
} ns_type;

/* The older names. */
#define PACKETSZ NS_PACKETSZ
#define MAXDNAME NS_MAXDNAME
#define HFIXEDSZ NS_HFIXEDSZ
#define QFIXEDSZ NS_QFIXEDSZ
#define RRFIXEDSZ NS_RRFIXEDSZ
#define QUERY ns_o_query
#define C_IN ns_c_in
#define T_A ns_t_a
#define T_NS ns_t_ns
#define T_CNAME ns_t_cname
#define T_SOA ns_t_soa
#define T_PTR ns_t_ptr
#define T_MX ns_t_mx
#define T_TXT ns_t_txt
#define T_AAAA ns_t_aaaa
#define T_SRV ns_t_srv
#define T_ANY ns_t_any

typedef struct {
    unsigned id : 16, rd : 1, tc : 1, aa : 1, opcode : 4, qr : 1, rcode : 4, cd : 1, ad : 1, unused : 1, ra : 1;
    unsigned qdcount : 16, ancount : 16, nscount : 16, arcount : 16;
} HEADER;

typedef struct {
    const unsigned char *__start, *__end;
    uint16_t __id, __flags, __counts[ns_s_max];
    const unsigned char *__sections[ns_s_max];
    int __section, __nth; /* of the record at __next */
    const unsigned char *__next;
} ns_msg;

#define ns_msg_base(message) ((message).__start)
#define ns_msg_end(message) ((message).__end)
#define ns_msg_size(message) ((message).__end - (message).__start)
#define ns_msg_id(message) ((message).__id)
#define ns_msg_count(message, section) ((message).__counts[section])

typedef struct {
    char name[NS_MAXDNAME];
    uint16_t type, rr_class;
    uint32_t ttl;
    uint16_t rdlength;
    const unsigned char *rdata;
} ns_rr;

#define ns_rr_name(record) ((record).name[0] ? (record).name : ".")
#define ns_rr_type(record) ((ns_type)(record).type)
#define ns_rr_class(record) ((ns_class)(record).rr_class)
#define ns_rr_ttl(record) ((record).ttl)
#define ns_rr_rdlen(record) ((record).rdlength)
#define ns_rr_rdata(record) ((record).rdata)

int ns_initparse(const unsigned char *, int, ns_msg *);
int ns_parserr(ns_msg *, ns_sect, int, ns_rr *);
int ns_name_uncompress(const unsigned char *, const unsigned char *, const unsigned char *, char *, size_t);
unsigned ns_get16(const unsigned char *);
unsigned long ns_get32(const unsigned char *);
