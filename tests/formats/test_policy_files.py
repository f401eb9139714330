import numpy as np
import pytest

import fedq_core as fq
from fedq_core.formats import policy_table
from fedq_core.formats.answers import Answers
from tests.files import HEAD, read, workbook
from tests.helpers import hostile_mdp, random_policies

TWO = read(HEAD + "x,a,y,1,0\nx,b,y,1,0\ny,a,x,1,0\ny,b,x,1,0\n", gamma=0.9)


@pytest.mark.parametrize(
    "content",
    [
        "state,action,probability\nx,a,0.25\nx,b,0.75\ny,b,1\n",
        "Policy\n\nP;State;Action\n25%;x;a\n3/4;x;b\n0,5;y;b\n0,5;y;b\n",
        "State\tb\ta\ny\t1\t\nx\t0.75\t0.25\n",
        ",a,b\nx,0.25,0.75\ny,0,1\n",
        "| state | a | b |\n|---|--:|:---|\n| x | 1/4 | 3/4 |\n| y | 0 | 1 |\n",
        workbook(policy=[["state", "a", "b"], ["x", 0.25, 0.75], ["y", 0, 1]]),
    ],
)
def test_policy_tables(content, tmp_path):
    (path := tmp_path / "policy").write_bytes(
        content.encode() if isinstance(content, str) else content
    )
    assert fq.load_policies(path, TWO).tolist() == [[[0.25, 0.75], [0, 1]]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("state,action\nx,a\n", "must cover state y"),
        ("state,action\nx,a\nz,a\n", "row 3, 'state' must be one of the MDP's"),
        ("state,a,b\nx,0.5,0.4\ny,1,0\n", "sums to 0.9 in state x"),
        ("ward,state,a\nN,x,1\nN,y,1\nS,x,1\nS,y,1\n", "'ward' was not used.*{'ward': 'agent'}"),
    ],
)
def test_policy_refusals(content, message):
    with pytest.raises(fq.InputError, match=message):
        policy_table.read(content.encode(), TWO, Answers())


def test_policies_survive_an_export():
    mdp = hostile_mdp()
    policies = random_policies(mdp, 12)
    again = policy_table.read(policy_table.write(mdp, policies, [mdp.start] * 12), mdp, Answers())
    assert np.array_equal(again.policies, policies)
