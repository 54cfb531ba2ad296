/* Structures that the kernel, the wire or objects from gcc share. */
#define _GNU_SOURCE
#include <grp.h>
#include <ifaddrs.h>
#include <mntent.h>
#include <net/if.h>
#include <net/route.h>
#include <netdb.h>
#include <netinet/icmp6.h>
#include <netinet/if_ether.h>
#include <netinet/ip6.h>
#include <netinet/ip_icmp.h>
#include <netinet/tcp.h>
#include <netinet/udp.h>
#include <netpacket/packet.h>
#include <resolv.h>
#include <scsi/sg.h>
#include <shadow.h>
#include <stddef.h>
#include <sys/epoll.h>
#include <sys/msg.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <sys/signalfd.h>
#include <sys/sysinfo.h>
#include <sys/timex.h>
#include <sys/un.h>
#include <sys/vfs.h>
#include <utmp.h>

#define LAYOUT(tag, field) \
    printf(#tag ": %zu aligned to %zu, " #field " at %zu\n", sizeof(struct tag), _Alignof(struct tag), \
           offsetof(struct tag, field))

static void print_bytes(const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        printf("%02x", ((const unsigned char *)bytes)[i]);
    puts("");
}

int main(void) {
    LAYOUT(sockaddr_storage, ss_family); LAYOUT(sockaddr_un, sun_path); LAYOUT(sockaddr_in6, sin6_scope_id);
    LAYOUT(sockaddr_ll, sll_addr); LAYOUT(mmsghdr, msg_len); LAYOUT(in6_pktinfo, ipi6_ifindex);
    LAYOUT(group_source_req, gsr_source); LAYOUT(tcp_info, tcpi_rtt); LAYOUT(ifreq, ifr_mtu);
    LAYOUT(ifconf, ifc_req); LAYOUT(rtentry, rt_metric); LAYOUT(in6_rtmsg, rtmsg_flags); LAYOUT(arpreq, arp_dev);

    LAYOUT(udphdr, uh_sum); LAYOUT(icmp, icmp_seq); LAYOUT(icmphdr, un.frag.mtu); LAYOUT(ip6_hdr, ip6_hlim);
    LAYOUT(icmp6_hdr, icmp6_seq); LAYOUT(ether_header, ether_type); LAYOUT(ether_arp, arp_tpa);

    LAYOUT(addrinfo, ai_canonname); LAYOUT(hostent, h_addr_list); LAYOUT(ifaddrs, ifa_data);
    LAYOUT(group, gr_mem); LAYOUT(spwd, sp_flag); LAYOUT(mntent, mnt_passno); LAYOUT(utmp, ut_time);

    LAYOUT(epoll_event, data); LAYOUT(signalfd_siginfo, ssi_arch); LAYOUT(msqid_ds, msg_lrpid);
    LAYOUT(semid_ds, sem_ctime); LAYOUT(shmid_ds, shm_nattch); LAYOUT(sysinfo, mem_unit); LAYOUT(timex, tai);
    LAYOUT(statfs, f_flags); LAYOUT(sg_io_hdr, info);

    static const struct iphdr packet = {.ihl = 5, .version = 4, .ttl = 9};
    static const struct tcphdr segment = {.doff = 5, .syn = 1, .urg = 1, .check = 7};
    static const HEADER header = {.rd = 1, .opcode = 2, .qr = 1, .rcode = 3, .ad = 1, .ancount = 4};
    print_bytes(&packet, sizeof packet), print_bytes(&segment, sizeof segment);
    print_bytes(&header, sizeof header);
}
