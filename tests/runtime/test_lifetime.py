"""On the fake library, which counts its destroys and aborts on any use of a destroyed object."""

import copy
import ctypes
import gc
import pickle
import signal
import threading
import weakref

import pytest

from rocbind import Error, StateError, StatusError
from tests.codegen.support import Project


def test_close_with_and_collection_each_destroy_once(fake, destroyed):
    closed = fake.Thing()
    closed.close()
    closed.close()
    assert destroyed() == 1
    with fake.Thing() as scoped:
        assert not scoped.closed
    assert destroyed() == 2
    fake.Thing()
    assert destroyed() == 3
    del closed, scoped
    assert destroyed() == 3


def test_a_closed_object_refuses_every_use(fake):
    thing = fake.Thing(fake.Color.RED)
    thing.close()
    for use in thing.get, thing.as_raw, thing.__enter__, lambda: thing.depth:
        with pytest.raises(StateError, match="this Thing is closed"):
            use()
    with pytest.raises(StateError, match="thing: this Thing is closed"):
        fake.Holder().hold(thing)
    assert repr(thing) == "<Thing closed>"


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickle.dumps])
def test_objects_cannot_be_duplicated(fake, duplicate):
    with pytest.raises(TypeError, match="cannot be copied or pickled"):
        duplicate(fake.Thing())


def test_a_failed_create_destroys_nothing(fake, destroyed):
    fake.set_fault(fake.Fault.CREATE_FAILS)
    with pytest.raises(StatusError, match="fakeCreateThing failed with FAILED"):
        fake.Thing()
    fake.set_fault(fake.Fault.CREATE_GIVES_NULL)
    with pytest.raises(Error, match="fakeCreateThing reported success but gave a null pointer"):
        fake.Thing()
    gc.collect()
    assert destroyed() == 0


def test_a_constructor_whose_set_fails_leaks_nothing(fake, destroyed):
    with pytest.raises(ValueError, match="color"):
        fake.Thing(42)
    assert destroyed() == 1


def test_a_failed_destroy_raises_from_close_alone(fake, destroyed):
    closed, dropped = fake.Thing(), fake.Thing()
    fake.set_fault(fake.Fault.DESTROY_FAILS)
    with pytest.raises(StatusError, match="fakeDestroyThing"):
        closed.close()
    closed.close()
    del closed, dropped
    assert destroyed() == 2


def test_a_borrowed_object_is_never_destroyed(fake, destroyed):
    owner = fake.Thing(fake.Color.GREEN)
    with fake.Thing.from_raw(owner.as_raw()) as borrowed:
        assert borrowed.get() is fake.Color.GREEN
    assert destroyed() == 0
    borrowed = fake.Thing.from_raw(owner.as_raw())
    owner.close()
    with pytest.raises(StateError):
        borrowed.get()
    with pytest.raises(ValueError, match="must not be null"):
        fake.Thing.from_raw(0)


def test_a_temporary_lives_while_c_holds_it(fake, destroyed):
    holder = fake.Holder()
    holder.hold(fake.Thing(fake.Color.GREEN))
    gc.collect()
    assert (holder.get_color(), destroyed()) == (fake.Color.GREEN, 0)
    holder.hold(None)
    assert destroyed() == 1


def test_closing_a_held_object_waits_for_its_last_holder(fake, destroyed):
    thing, first, second = fake.Thing(fake.Color.GREEN), fake.Holder(), fake.Holder()
    first.hold(thing)
    second.hold(thing)
    thing.close()
    first.close()
    assert (thing.closed, second.get_color(), destroyed()) == (True, fake.Color.GREEN, 1)
    second.close()
    assert destroyed() == 3


def test_a_cycle_is_destroyed_holder_first(fake, destroyed):
    cycle = [fake.Thing(fake.Color.RED), fake.Holder()]
    cycle[1].hold(cycle[0])
    cycle[1].listen(cycle.index)
    del cycle
    gc.collect()
    assert destroyed() == 2


def test_a_callback_lives_as_long_as_its_object(fake):
    def double(value):
        return 2 * value

    holder, alive = fake.Holder(), weakref.ref(double)
    holder.listen(double)
    del double
    gc.collect()
    assert holder.notify(21) == 42
    holder.close()
    gc.collect()
    assert alive() is None


def interrupted(value):
    raise KeyboardInterrupt


@pytest.mark.parametrize(
    ("callback", "error", "message"),
    [
        (lambda value: value // 0, ZeroDivisionError, "by zero"),
        (lambda value: 2**32 + 1, OverflowError, "the result of callback"),
        (lambda value: None, TypeError, "the result of callback"),
        (interrupted, KeyboardInterrupt, None),
    ],
)
def test_a_callback_that_fails_fails_the_call(fake, capsys, callback, error, message):
    holder = fake.Holder()
    holder.listen(callback)
    with pytest.raises(error, match=message):
        holder.notify(1)
    holder.listen(abs)
    assert holder.notify(-1) == 1
    assert capsys.readouterr().err == ""


def test_a_callback_that_fails_in_no_call_of_ours_is_reported_and_gives_zero(fake, capsys):
    holder, result = fake.Holder(), ctypes.c_int(7)
    holder.listen(lambda value: value // 0)
    notify = fake.raw.fakeHolderNotify.resolve(None)
    notify(ctypes.c_void_p(holder.as_raw()), 1, ctypes.byref(result))
    assert result.value == 0
    assert "ZeroDivisionError" in capsys.readouterr().err
    assert fake.Thing(fake.Color.RED).get() is fake.Color.RED


def test_close_waits_for_a_call_in_another_thread(fake, destroyed):
    thing = fake.Thing(fake.Color.GREEN)
    closer = threading.Thread(target=thing.close)

    def during_the_call(value):
        closer.start()
        closer.join(0.05)
        return 10 + destroyed()

    assert thing.visit(during_the_call) == 10
    closer.join()
    assert destroyed() == 1


def test_exit_is_silent_with_objects_in_globals_cycles_and_threads(run_with_fake):
    result = run_with_fake("""
        import atexit, threading, fake

        thing, holder = fake.Thing(fake.Color.RED), fake.Holder()
        holder.hold(thing)
        cycle = [fake.Thing(), fake.Holder()]
        cycle[1].listen(cycle.index)
        cycle.append(cycle)
        atexit.register(thing.close)

        def churn():
            while True:
                fake.Holder().hold(fake.Thing(fake.Color.RED))

        started = threading.Event()
        threading.Thread(target=lambda: (started.set(), churn()), daemon=True).start()
        started.wait()
        fake.set_fault(fake.Fault.DESTROY_FAILS)
    """)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def test_a_forked_child_destroys_only_its_own_objects(run_with_fake):
    result = run_with_fake("""
        import os, sys, threading, warnings, fake

        closed, dropped, busy = (fake.Thing(fake.Color.GREEN) for _ in range(3))
        inside, leave = threading.Event(), threading.Event()
        wait = lambda value: inside.set() or leave.wait()
        threading.Thread(target=busy.visit, args=(wait,)).start()
        inside.wait()  # The fork comes while another thread holds an object's lock.
        warnings.simplefilter("ignore", DeprecationWarning)
        if not os.fork():
            busy.get()
            closed.close()
            del dropped
            inherited = fake.get_destroyed()
            fake.Thing().close()
            print(inherited, fake.get_destroyed())
            sys.exit()
        status = os.wait()[1]
        leave.set()
        print(status, closed.get().name, dropped.get().name)
    """)
    assert (result.stdout, result.stderr) == ("0 1\n0 GREEN GREEN\n", "")


def test_eight_threads_use_and_close_shared_objects(run_with_fake):
    result = run_with_fake("""
        import gc, itertools, random, sys, fake, rocbind
        from concurrent.futures import ThreadPoolExecutor

        sys.setswitchinterval(1e-6)
        made = itertools.count()

        def new(cls, *arguments):
            next(made)
            return cls(*arguments)

        things = [new(fake.Thing, 1) for _ in range(3)]
        holders = [new(fake.Holder) for _ in range(3)]

        def work(seed):
            pick = random.Random(seed)
            actions = [
                lambda at: things[at].get(),
                lambda at: things[at].depth,
                lambda at: things[at].close(),
                lambda at: things.__setitem__(at, new(fake.Thing, 1)),
                lambda at: holders[at].hold(pick.choice(things)),
                lambda at: holders[at].get_color(),
                lambda at: holders[at].close(),
                lambda at: holders.__setitem__(at, new(fake.Holder)),
            ]
            for _ in range(2500):
                try:
                    pick.choice(actions)(pick.randrange(3))
                except (rocbind.StateError, rocbind.StatusError):
                    pass

        with ThreadPoolExecutor(8) as pool:
            list(pool.map(work, range(8)))
        del things, holders
        gc.collect()
        print(next(made) - fake.get_destroyed())
    """)
    assert (result.returncode, result.stdout, result.stderr) == (0, "0\n", "")


def test_an_interrupt_that_comes_while_c_runs_is_not_lost_in_its_callback(tmp_path, capsys):
    project = Project(tmp_path)
    project.write("demo.h", "int visit(int (*visitor)(int));")
    project.compile(
        "#include <signal.h>\nint visit(int (*f)(int)) { raise(SIGALRM); return f(1); }"
    )
    project.write_spec("functions: {visit: }")
    demo, previous = project.bind(), signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            demo.visit(abs)
    finally:
        signal.signal(signal.SIGALRM, previous)
    assert capsys.readouterr().err == ""
