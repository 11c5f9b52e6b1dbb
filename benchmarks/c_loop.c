/* Calls cublasLtMatmul in a loop. Each of its sixteen arguments is a pointer or a size_t. */

typedef void *word;
typedef int matmul(word, word, word, word, word, word, word, word, word, word, word, word, word,
                   word, word, word);

int loop(matmul *call, const word *a, int count) {
    int status = 0;
    while (count-- && !status)
        status = call(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11],
                      a[12], a[13], a[14], a[15]);
    return status;
}
