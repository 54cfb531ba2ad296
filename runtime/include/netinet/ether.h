/* Ethernet addresses as text, and their names in /etc/ethers. */
#pragma once
#include <netinet/if_ether.h>

struct ether_addr *ether_aton(const char *);
struct ether_addr *ether_aton_r(const char *, struct ether_addr *);
char *ether_ntoa(const struct ether_addr *);
char *ether_ntoa_r(const struct ether_addr *, char *);
int ether_hostton(const char *, struct ether_addr *);
