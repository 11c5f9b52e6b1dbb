summary: The library's log, of which a process has one.

functions:
  cublasLtLoggerSetLevel:
    summary: "Log up to a level: 0 nothing, 1 errors, 2 kernels, 3 hints, 4 heuristics, 5 calls."
    parameters: {level: {min: 0, max: 5}}
  cublasLtLoggerSetMask:
    summary: Log some of the levels, with the bit `1 << level - 1` for each.
    parameters: {mask: {min: 0, max: 31}}
  cublasLtLoggerSetCallback:
    summary: Also pass each message to `callback(level, function, message)`; None stops that.
    parameters: {callback: {optional: true}}
  cublasLtLoggerOpenFile:
    summary: Write messages to a file, which is emptied first, and not to the console.
    parameters: {logFile: {name: path}}
  cublasLtLoggerSetFile:
    summary: Write messages to no file and no console. A callback still gets them.
    name: logger_unset_file
    # The library would go on writing to a FILE that its owner has closed.
    parameters: {file: {value: null}}
  cublasLtLoggerForceDisable:
    summary: End all logging for the life of the process, whatever is set later.
