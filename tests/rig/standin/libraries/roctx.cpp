// Stand-in roctx: profiler ranges that go nowhere.
extern "C" int roctxRangePushA(const char*) { return 0; }

extern "C" int roctxRangePop() { return 0; }
