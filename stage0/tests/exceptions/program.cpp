// Throws through destructors, virtual calls, loops and handlers, and prints every step.
#include <stdio.h>

struct Small {
    int code;
};

struct Large {
    double weight;
    long long count;
};

struct Stray {};

struct Noisy {
    int name;
    ~Noisy() { printf("~%d ", name); }
};

[[gnu::noinline]] int risk(int choice) {
    Noisy local{choice};
    switch (choice % 5) {
    case 1:
        throw Small{choice};
    case 2:
        throw Large{choice / 4.0, 1LL << choice};
    case 3:
        throw Stray{};
    }
    return choice * 3;
}

int (*volatile indirect)(int) = risk;

[[gnu::noinline]] int descend(int depth, int choice) {
    Noisy local{100 + depth};
    if (depth == 0)
        return indirect(choice);
    try {
        return descend(depth - 1, choice) + depth;
    } catch (Small &small) {
        if (++small.code % 3 == 0)
            return risk(small.code);
        throw;
    }
}

// Its destructor catches one exception while another is on its way.
struct Careful {
    int choice;
    ~Careful() {
        try {
            risk(choice);
        } catch (...) {
            printf("quiet ");
        }
    }
};

int odd(unsigned number, int, int, int, int, int, int, int, int, int last);

[[gnu::noinline]] int even(unsigned number, int a, int b, int c, int d, int e, int f, int g, int h, int last) {
    if (number == 0)
        return risk(last);
    [[clang::musttail]] return odd(number - 1, last, a, b, c, d, e, f, g, h);
}

[[gnu::noinline]] int odd(unsigned number, int a, int b, int c, int d, int e, int f, int g, int h, int last) {
    [[clang::musttail]] return even(number - 1, b, a, d, c, f, e, h, g, last);
}

int main() {
    double total = 0;
    long long count = 0;
    for (int choice = 0; choice < 20; choice++) {
        try {
            Careful careful{choice + 1};
            total += descend(choice % 4, choice);
            count += even(2 * choice, 0, 1, 2, 3, 4, 5, 6, 7, choice);
        } catch (Small small) {
            count += small.code;
        } catch (const Large &large) {
            total += large.weight;
            count += large.count;
        } catch (...) {
            try {
                throw;
            } catch (Stray) {
                total = -total;
            }
        }
        printf("%g %lld\n", total, count);
    }
}
