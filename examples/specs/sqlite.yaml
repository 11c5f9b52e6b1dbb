# SQLite: an object that keeps another alive, and results that are borrowed text and bytes.
format: 2
library:
  name: sqlite
  title: SQLite
  prefixes: [sqlite3]
  header: {include: sqlite3.h}
  load: {sonames: [libsqlite3.so.0]}
  status: {type: int, success: [SQLITE_OK], text: sqlite3_errstr}

classes:
  Database:
    type: sqlite3
    create: sqlite3_open
    destroy: sqlite3_close_v2
    methods:
      sqlite3_errmsg:
      sqlite3_exec:
        summary: Run statements, and drop any rows that they give.
        name: execute
        parameters: {callback: {value: null}, arg3: {value: null}, errmsg: {value: null}}

  Statement:
    type: sqlite3_stmt
    create: sqlite3_prepare_v2
    destroy: sqlite3_finalize
    methods:
      sqlite3_prepare_v2:
        parameters:
          db: {keep: true}
          zSql: {name: sql}
          nByte: {value: -1}
          pzTail: {value: null}
      sqlite3_bind_text:
        parameters:
          arg1: {name: index}
          arg2: {name: value}
          arg3: {value: -1}
          arg4: {value: SQLITE_TRANSIENT}  # so SQLite makes its own copy
      sqlite3_bind_blob:
        parameters:
          arg1: {name: index}
          arg2: {name: value, length: n}
          arg4: {value: SQLITE_TRANSIENT}
      sqlite3_bind_int64:
        parameters: {arg1: {name: index}, arg2: {name: value}}
      sqlite3_step:
        summary: Go to the next row. The result is `raw.SQLITE_ROW`, or `raw.SQLITE_DONE` at the end.
        returns:
          error_if: returned not in (SQLITE_ROW, SQLITE_DONE)
          reason: sqlite3_errstr(returned)
      sqlite3_reset:
      sqlite3_column_int64:
      sqlite3_column_bytes: {returns_status: true}
      sqlite3_column_text:
        returns: {holds: str, length: "sqlite3_column_bytes(self, iCol)"}
      sqlite3_column_blob:
        summary: A copy of the column's bytes. It is None for NULL, and for an empty blob.
        returns: {holds: bytes, length: "sqlite3_column_bytes(self, iCol)"}

functions:
  sqlite3_errstr:
