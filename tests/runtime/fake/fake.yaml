format: 2
summary: A fake library, for faults that the real ones cannot be made to show.

library:
  name: fake
  title: the fake library
  prefixes: [fake]
  header: {include: fake.h}
  load:
    sonames: [libfake.so.1, libfake.so]
    wheel_folders: [fake_wheel*/lib]
    root_variables: [FAKE_PATH]
    roots: [default root]
  status: {type: fakeStatus_t, success: [fakeOk]}
  conventions:
    type: fake{}_t
    create: fakeCreate{}
    destroy: fakeDestroy{}

enums:
  Status: {prefix: fake}
  Color: {prefix: fakeColor}
  Fault: {prefix: fakeFault}
  Attribute: {prefix: fakeAttribute}

functions:
  fakeSetFault:
  fakeGetDestroyed: {out: [count]}
  fakeNotExported:

classes:
  Thing:
    methods:
      fakeSetThing: {effect: set}
      fakeGetThing: {out: [color]}
      fakeThingVisit: {out: [result]}
    attributes:
      - get: fakeThingGetAttribute
        members:
          fakeAttributeDepth: {type: int}
  Holder:
    methods:
      fakeHolderHold: {parameters: {thing: {keep: true, optional: true}}}
      fakeHolderGetColor: {out: [color]}
      fakeHolderListen:
      fakeHolderNotify: {out: [result]}
