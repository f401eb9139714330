"""Steps, gestures, and the case before."""

import fedq_core as fq
from fedq_core.experiment.drafts import Draft
from fedq_core.experiment.history import UNDO_DEPTH, EditorState, History


def at(tau, **more):
    return EditorState(fq.Experiment(tau=tau), **more)


def test_a_gesture_is_one_step_and_before_is_where_it_began():
    history = History(at(1))
    for tau in (2, 3, 4):
        history.record(at(tau), "drag")
        assert (history.past, history.before) == ((at(1),), at(1).case)
    history.record(at(5), "another drag")
    assert (history.past, history.before) == ((at(1), at(4)), at(4).case)
    history.undo()
    assert (history.now, history.before) == (at(4), at(5).case)
    history.record(at(6), "another drag")  # Undo has ended it
    assert (history.past, history.future) == ((at(1), at(4)), ())


def test_a_gesture_that_ends_where_it_began_leaves_no_trace():
    history = History(at(1))
    history.record(at(2))
    history.undo()
    for tau in (3, 1, 4, 1):
        history.record(at(tau), "drag")
    assert (history.past, history.future, history.before) == ((), (at(2),), at(2).case)
    history.record(at(3), "drag")
    history.forget_before()
    history.record(at(1), "drag")
    assert history.before is None


def test_pins_and_drafts_are_steps_that_leave_before_alone():
    history = History(at(1))
    history.record(at(1, tuned=True))
    history.record(pinned := at(1, tuned=True, pins=(at(2).case,)))
    history.record(pinned.with_draft(Draft()))
    assert history.now.pins == pinned.pins and history.now.tuned
    assert (len(history.past), history.before) == (3, at(1).case)


def test_the_oldest_steps_are_dropped():
    history = History(at(1))
    for tau in range(2, UNDO_DEPTH + 10):
        history.record(at(tau))
    assert len(history.past) == UNDO_DEPTH and history.past[-1] == at(UNDO_DEPTH + 8)
