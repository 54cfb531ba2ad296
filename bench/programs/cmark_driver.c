/* cmark-gfm: parse Markdown, and write it as HTML and as Markdown again. */
#include "common.h"
#include "cmark-gfm.h"

enum { TEXT_SIZE = 256 << 10, ROUNDS = 24 };

/* Puts marks around some words of the text, and before some of its lines. */
static char *make_markdown(const unsigned char *text)
{
    static const char *const starts[] = {"", "", "", "", "\n", "\n", "\n## ", "- ", "  - ", "1. ", "> ", "\n    "};
    static const char *const marks[][2] = {
        {"*", "*"}, {"**", "**"}, {"`", "`"}, {"[", "](/a/page \"title\")"}, {"<b>", "</b>"}, {"", " &amp;"}, {"\"", "\""},
    };
    char *document = xmalloc(8 * TEXT_SIZE), *end = document;
    const char *const *mark = NULL;
    for (int i = 0; i < TEXT_SIZE; i++) {
        int is_gap = text[i] <= ' ';
        if (is_gap && mark)
            end = stpcpy(end, mark[1]);
        *end++ = (char)text[i];
        if (text[i] == '\n')
            end = stpcpy(end, starts[rng_next() % 12]);
        if (is_gap && (mark = rng_next() % 6 ? NULL : marks[rng_next() % 7]))
            end = stpcpy(end, mark[0]);
    }
    *end = '\0';
    return document;
}

int main(void)
{
    char *markdown = make_markdown(make_input(TEXT_SIZE)), *html = NULL, *again = NULL;
    for (int round = 0; round < ROUNDS; round++) {
        cmark_node *tree = cmark_parse_document(markdown, strlen(markdown), CMARK_OPT_SMART | CMARK_OPT_VALIDATE_UTF8);
        free(html);
        free(again);
        html = cmark_render_html(tree, CMARK_OPT_DEFAULT, NULL);
        again = cmark_render_commonmark(tree, CMARK_OPT_DEFAULT, 72);
        cmark_node_free(tree);
    }
    printf("html %08x\n", (unsigned)hash_bytes(HASH_INIT, html, strlen(html)));
    printf("markdown %08x\n", (unsigned)hash_bytes(HASH_INIT, again, strlen(again)));
    return 0;
}
