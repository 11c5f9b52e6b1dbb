/* A fake library, for faults that the real ones cannot be made to show. */
#include <stddef.h>

typedef enum { fakeOk, fakeFailed } fakeStatus_t;
typedef enum { fakeColorNegative = -1, fakeColorRed, fakeColorGreen } fakeColor_t;
typedef enum { fakeAttributeDepth } fakeAttribute_t;
typedef enum {
    fakeFaultNone,
    fakeFaultCreateFails,
    fakeFaultCreateGivesNull,
    fakeFaultDestroyFails,
    fakeFaultJunkOutput,
    fakeFaultNewerValues,
    fakeFaultOtherSize
} fakeFault_t;

typedef struct fakeThing* fakeThing_t;
typedef struct fakeHolder* fakeHolder_t;
typedef int (*fakeCallback_t)(int value);

fakeStatus_t fakeSetFault(fakeFault_t fault);
fakeStatus_t fakeGetDestroyed(int* count);
fakeStatus_t fakeNotExported(void);

fakeStatus_t fakeCreateThing(fakeThing_t* thing);
fakeStatus_t fakeDestroyThing(fakeThing_t thing);
fakeStatus_t fakeSetThing(fakeThing_t thing, fakeColor_t color);
fakeStatus_t fakeGetThing(fakeThing_t thing, fakeColor_t* color);
fakeStatus_t fakeThingGetAttribute(fakeThing_t thing, fakeAttribute_t attribute, void* buffer,
                                   size_t size, size_t* written);
/* Calls back from the middle of its work. */
fakeStatus_t fakeThingVisit(fakeThing_t thing, fakeCallback_t callback, int* result);

fakeStatus_t fakeCreateHolder(fakeHolder_t* holder);
fakeStatus_t fakeDestroyHolder(fakeHolder_t holder);
fakeStatus_t fakeHolderHold(fakeHolder_t holder, fakeThing_t thing);
fakeStatus_t fakeHolderGetColor(fakeHolder_t holder, fakeColor_t* color);
fakeStatus_t fakeHolderListen(fakeHolder_t holder, fakeCallback_t callback);
fakeStatus_t fakeHolderNotify(fakeHolder_t holder, int value, int* result);
