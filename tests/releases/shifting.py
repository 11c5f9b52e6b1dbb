"""A C library of our own whose three releases differ in every way that a package must bridge.

The real releases that the rig can load renumber nothing, so this one does. It stores what it is
given, and `demoSeen` shows which number that was.
"""

from .support import VERSIONED, Demo

RELEASES = ("1.0", "2.0", "3.0")

HEADER = """
    #include <stddef.h>
    #define DEMO_MAJOR {major}
    #define DEMO_MINOR 0
    typedef struct Pen* demoPen_t;
    #if DEMO_MAJOR == 1
    typedef enum {{ DEMO_OK, DEMO_BAD }} demoStatus_t;
    typedef enum {{ DEMO_RED, DEMO_GREEN, DEMO_GREY, DEMO_MAUVE, DEMO_TAN = 9 }} demoColor_t;
    typedef enum {{ DEMO_BOLD = 1, DEMO_WIDE = 2 }} demoStyle_t;
    typedef enum {{ DEMO_PEN_COLOR, DEMO_PEN_STYLE }} demoPenKey_t;
    typedef struct {{ int x; }} demoPoint_t;
    int demoRetired(void);
    int demoScale(int value);
    #elif DEMO_MAJOR == 2
    typedef enum {{ DEMO_OK, DEMO_BUSY, DEMO_BAD }} demoStatus_t;
    typedef enum {{ DEMO_RED, DEMO_BLUE, DEMO_GRAY, DEMO_GREEN }} demoColor_t;
    #else
    typedef enum {{ DEMO_OK, DEMO_BUSY, DEMO_BAD }} demoStatus_t;
    typedef enum {{ DEMO_RED, DEMO_BLUE, DEMO_GRAY, DEMO_GREEN, DEMO_TAN = 9 }} demoColor_t;
    #endif
    #if DEMO_MAJOR > 1
    typedef enum {{ DEMO_DASHED = 1, DEMO_BOLD = 2, DEMO_WIDE = 4 }} demoStyle_t;
    typedef enum {{ DEMO_PEN_WIDTH, DEMO_PEN_COLOR, DEMO_PEN_STYLE }} demoPenKey_t;
    typedef struct {{ int tag; int x; }} demoPoint_t;
    int demoFresh(void);
    int demoScale(int value, int factor);
    #endif
    demoStatus_t demoVersion(int* major, int* minor);
    demoStatus_t demoPaint(demoColor_t color);
    demoStatus_t demoPaintGreen(demoColor_t color);
    demoStatus_t demoPaintAll(int count, const demoColor_t* colors);
    demoStatus_t demoDraw(demoStyle_t style);
    demoStatus_t demoColorOf(int number, demoColor_t* color);
    demoStatus_t demoStyleOf(int number, demoStyle_t* style);
    demoStatus_t demoOrigin(demoPoint_t* point);
    demoStatus_t demoFail(void);
    int demoSeen(void);
    demoStatus_t demoPenCreate(demoPen_t* pen);
    demoStatus_t demoPenDestroy(demoPen_t pen);
    demoStatus_t demoPenSet(demoPen_t pen, demoPenKey_t key, const void* value, size_t size);
    demoStatus_t demoPenGet(demoPen_t pen, demoPenKey_t key, void* value, size_t size, size_t* n);
    int demoPenStored(demoPen_t pen, int key);
"""

SOURCE = """
    #include <stdio.h>
    #include <stdlib.h>
    struct Pen { int values[3]; };
    static int seen;
    #if DEMO_MAJOR == 1
    int demoRetired(void) { return 1; }
    int demoScale(int value) { return 2 * value; }
    #else
    int demoFresh(void) { return 2; }
    int demoScale(int value, int factor) { return value * factor; }
    #endif
    demoStatus_t demoVersion(int* major, int* minor) {
        return sscanf(getenv("DEMO_REPORTS"), "%d.%d", major, minor) == 2 ? DEMO_OK : DEMO_BAD;
    }
    demoStatus_t demoPaint(demoColor_t color) { seen = color; return 0; }
    demoStatus_t demoPaintGreen(demoColor_t color) { seen = color; return 0; }
    demoStatus_t demoPaintAll(int n, const demoColor_t* all) { seen = all[n - 1]; return 0; }
    demoStatus_t demoDraw(demoStyle_t style) { seen = style; return 0; }
    demoStatus_t demoColorOf(int number, demoColor_t* color) { *color = number; return 0; }
    demoStatus_t demoStyleOf(int number, demoStyle_t* style) { *style = number; return 0; }
    demoStatus_t demoOrigin(demoPoint_t* point) { point->x = 7; return 0; }
    demoStatus_t demoFail(void) { return DEMO_BAD; }
    int demoSeen(void) { return seen; }
    demoStatus_t demoPenCreate(demoPen_t* pen) { *pen = calloc(1, sizeof **pen); return 0; }
    demoStatus_t demoPenDestroy(demoPen_t pen) { free(pen); return 0; }
    demoStatus_t demoPenSet(demoPen_t pen, demoPenKey_t key, const void* value, size_t size) {
        pen->values[key] = *(const int*)value;
        return 0;
    }
    demoStatus_t demoPenGet(demoPen_t pen, demoPenKey_t key, void* value, size_t size, size_t* n) {
        *(int*)value = pen->values[key];
        *n = sizeof(int);
        return 0;
    }
    int demoPenStored(demoPen_t pen, int key) { return pen->values[key]; }
"""

LIBRARY = f"""prefixes: [demo]
  {VERSIONED.replace("{", "{function: demoVersion, ")}
  status: {{type: demoStatus_t, success: [DEMO_OK]}}
  conventions: {{type: "demo{{}}_t", create: "demo{{}}Create", destroy: "demo{{}}Destroy"}}"""

FIRST_SPEC = """
    enums:
      Status: {prefix: DEMO_}
      Color: {prefix: DEMO_}
      Style: {prefix: DEMO_, flags: true}
      PenKey: {prefix: DEMO_PEN_}
    records:
      Point: {fields: [x]}
    functions:
      demoPaint:
      demoPaintGreen: {parameters: {color: {value: DEMO_GREEN}}}
      demoPaintAll: {parameters: {colors: {length: count}}}
      demoDraw:
      demoColorOf: {out: [color]}
      demoStyleOf: {out: [style]}
      demoOrigin: {out: [point]}
      demoFail:
      demoSeen:
      demoRetired:
      demoScale:
"""

LATER_SPEC = """
      demoFresh:
    classes:
      Pen:
        methods:
          demoPenStored:
        attributes:
          - get: demoPenGet
            set: demoPenSet
            members:
              DEMO_PEN_WIDTH: {type: int32_t}
              DEMO_PEN_COLOR: {type: int32_t, holds: Color}
              DEMO_PEN_STYLE: {type: uint32_t, holds: Style}
"""


def header(release):
    return HEADER.format(major=release[0])


def build(folder):
    """Adopt the releases one by one, as a maintainer would, and compile each."""
    demo = Demo(folder)
    demo.write_spec(FIRST_SPEC, LIBRARY)
    for release in RELEASES:
        demo.store(release, header(release))
        demo.write_spec(FIRST_SPEC + LATER_SPEC, LIBRARY)
        demo.write("demo.h", header(release))
        demo.compile(SOURCE)
        demo.library.rename(folder / release / "libdemo.so")
    return demo
