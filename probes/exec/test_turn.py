from matrix import Codex, Model, control, probe, reply
def test_exec_completes_a_turn(codex, model):
    r = codex.exec("hello")
    assert len(r.requests)==1
    assert model.last.answer in r.stdout
