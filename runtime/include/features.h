/* Programs include this to learn which libc they have. This one defines no name such as __GLIBC__. */
