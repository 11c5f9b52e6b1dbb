# Zstandard: buffers on the host, results that are lengths, and errors that a function tells.
format: 2
library:
  name: zstd
  title: Zstandard
  prefixes: [ZSTD]
  header: {include: zstd.h}
  load: {sonames: [libzstd.so.1]}

functions:
  ZSTD_isError: {returns: {holds: bool}}
  ZSTD_getErrorName:
  ZSTD_versionString:
  ZSTD_compressBound:
    returns: &checked
      error_if: ZSTD_isError(returned)
      reason: ZSTD_getErrorName(returned)

  ZSTD_compress:
    summary: One frame that holds `src`.
    returns: *checked
    parameters:
      dst: {out: true, capacity: dstCapacity, length: returned}
      dstCapacity: {value: ZSTD_compressBound(srcSize)}
      src: {length: srcSize}
      compressionLevel: {name: level, default: 3}

  ZSTD_getFrameContentSize:
    summary: The size of what a frame holds.
    parameters: {src: {length: srcSize}}
    returns:
      error_if: returned >= ZSTD_CONTENTSIZE_ERROR
      reason: "'this is no frame, or one that does not state its size'"

  ZSTD_decompress:
    summary: Decompress into `dst`, and return how many bytes that gave.
    returns: *checked
    parameters:
      dst: {access: write, length: dstCapacity}
      src: {length: compressedSize}
