"""The tests' own waiting, on which every other test in the browser leans."""

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.SessionStatus_pb2 import SessionStatus

import fedq_core as fq

# Busy until the answer to the first key is surely waiting, unread, when the second is sent.
TWO_KEYS = """async (slider) => {
  const press = async () => {
    const before = rendered.requests;
    slider.stepUp();
    slider.dispatchEvent(new Event("input"));
    for (let i = 0; i < 1000 && rendered.requests === before; i++)
      await new Promise((then) => setTimeout(then));
  };
  await press();
  for (const end = performance.now() + 1000; performance.now() < end; );
  await press();
}"""


def test_an_older_run_is_not_taken_for_the_answer_to_a_newer_request(visit):
    here = visit(experiment=fq.Experiment(steps=1000, runs=2, seed=1))
    here.control("agents").get_by_role("slider").evaluate(TWO_KEYS)
    here.settle()
    assert here.experiment.agents == 16
    numbers = {
        field.name: field.number
        for message in (BackMsg, ClientState, ForwardMsg, SessionStatus)
        for field in message.DESCRIPTOR.fields
    }
    assert here.page.evaluate("rendered.FIELDS").items() <= numbers.items()
