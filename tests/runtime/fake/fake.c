/* Objects are never freed, so that any use of a destroyed one is caught, and aborts. */
#include "fake.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

struct fakeThing {
    int live;
    fakeColor_t color;
};

struct fakeHolder {
    int live;
    fakeThing_t thing;
    fakeCallback_t callback;
};

static fakeFault_t fault;
static _Atomic int destroyed;
static int shut_down;

/* Real libraries tear down their own state as the process ends. */
__attribute__((destructor)) static void shut(void) { shut_down = 1; }

fakeStatus_t fakeSetFault(fakeFault_t chosen) {
    fault = chosen;
    return fakeOk;
}

fakeStatus_t fakeGetDestroyed(int* count) {
    *count = destroyed;
    return fakeOk;
}

fakeStatus_t fakeCreateThing(fakeThing_t* thing) {
    *thing = NULL;
    if (fault == fakeFaultCreateGivesNull) return fakeOk;
    *thing = calloc(1, sizeof **thing);
    (*thing)->live = fault != fakeFaultCreateFails;
    return (*thing)->live ? fakeOk : fakeFailed;
}

fakeStatus_t fakeDestroyThing(fakeThing_t thing) {
    assert(thing->live && !shut_down);
    thing->live = 0;
    destroyed++;
    return fault == fakeFaultDestroyFails ? fakeFailed : fakeOk;
}

fakeStatus_t fakeSetThing(fakeThing_t thing, fakeColor_t color) {
    assert(thing->live);
    thing->color = color;
    return fault == fakeFaultNewerValues ? 77 : fakeOk;
}

fakeStatus_t fakeGetThing(fakeThing_t thing, fakeColor_t* color) {
    assert(thing->live);
    *color = fault == fakeFaultJunkOutput || fault == fakeFaultNewerValues ? 99 : thing->color;
    return fault == fakeFaultJunkOutput ? fakeFailed : fakeOk;
}

fakeStatus_t fakeThingGetAttribute(fakeThing_t thing, fakeAttribute_t attribute, void* buffer,
                                   size_t size, size_t* written) {
    int depth = 3;
    assert(thing->live && attribute == fakeAttributeDepth && size >= sizeof depth);
    *written = fault == fakeFaultOtherSize ? 2 : sizeof depth;
    memcpy(buffer, &depth, *written);
    return fakeOk;
}

fakeStatus_t fakeThingVisit(fakeThing_t thing, fakeCallback_t callback, int* result) {
    *result = callback(thing->color);
    assert(thing->live);
    return fakeOk;
}

fakeStatus_t fakeCreateHolder(fakeHolder_t* holder) {
    *holder = calloc(1, sizeof **holder);
    (*holder)->live = 1;
    return fakeOk;
}

fakeStatus_t fakeDestroyHolder(fakeHolder_t holder) {
    assert(holder->live && !shut_down && (!holder->thing || holder->thing->live));
    holder->live = 0;
    destroyed++;
    return fakeOk;
}

fakeStatus_t fakeHolderHold(fakeHolder_t holder, fakeThing_t thing) {
    assert(holder->live && (!thing || thing->live));
    holder->thing = thing;
    return fakeOk;
}

fakeStatus_t fakeHolderGetColor(fakeHolder_t holder, fakeColor_t* color) {
    assert(holder->live);
    return holder->thing ? fakeGetThing(holder->thing, color) : fakeFailed;
}

fakeStatus_t fakeHolderListen(fakeHolder_t holder, fakeCallback_t callback) {
    holder->callback = callback;
    return fakeOk;
}

fakeStatus_t fakeHolderNotify(fakeHolder_t holder, int value, int* result) {
    *result = holder->callback(value);
    return fakeOk;
}
