enum colour { RED, GREEN = 5, BLUE = -1 };
typedef struct { int width, height; } extent;
struct large { long words[4]; };

struct shape {
    char name[4];
    extent size;
    enum colour colour;
    unsigned corners : 3;
    int tilt : 4;
    union { double real; unsigned long bits; };
    struct shape *next;
    int (*measure)(const struct shape *);
};

int area(const struct shape *shape);
